"""Dividing utterances so that no model is scored on audio, a speaker or a sentence that it was trained on."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from workbench.corpus.recordings import Recording
from workbench.datasets.dataset import audio_name
from workbench.datasets.duplicates import find_copies
from workbench.datasets.utterances import Utterance
from workbench.errors import WorkbenchError
from workbench.progress import Progress

Group = TypeVar("Group", bound=Hashable)
Classes = Callable[[Utterance], Sequence[str]]
FEWEST = 2  # A class can be learnt from so many examples.
_ONE_LIST = 0.1  # With a smaller share of sentences unique to their side, everyone is reading one list.
_WORTH_REPEATING = 0.1  # Repetitions are held out in place of words if this share more of the tokens is then learnable.
_TRIAL_PARTS = 4  # One in so many groups is held out for a single trial.


@dataclass(frozen=True)
class Fold:
    train: list[Utterance]
    test: list[Utterance]


@dataclass(frozen=True)
class Split:
    folds: list[Fold]
    scored: set[Utterance]
    notes: list[str]


def _vowel_symbols(utterance: Utterance) -> list[str]:
    return [vowel.symbol for vowel in utterance.vowels]


def cross_validation(
    labelled: Sequence[Utterance], unlabelled: Sequence[Utterance], count: int, classes: Classes = _vowel_symbols
) -> Split:
    """Test each utterance once, in at most `count` folds. Speakers are held out if there are several.

    With one speaker, words and sentences are held out, unless that takes away the `classes` that are to be recognised
    in them. Then repetitions are.
    """
    speakers = len({utterance.speaker for utterance in labelled})
    if speakers < 2:
        return _one_speaker(labelled, unlabelled, count, classes)
    groups = {utterance: utterance.speaker for utterance in (*labelled, *unlabelled)}
    folds = _folds(labelled, groups, count)
    note = f"{len(folds)}-fold cross-validation over {speakers} speakers, with no speaker on both sides."
    if doubt := _doubt(labelled):
        note = f"{len(folds)}-fold cross-validation over {speakers} presumed speakers. {doubt}"
    sentences = {utterance: _sentence(utterance, across_speakers=True) for utterance in labelled}
    return _without_shared_sentences(folds, set(labelled), sentences, note)


def _one_speaker(labelled: Sequence[Utterance], unlabelled: Sequence[Utterance], count: int, classes: Classes) -> Split:
    sentences = {utterance: _sentence(utterance, across_speakers=False) for utterance in (*labelled, *unlabelled)}
    if len({sentences[utterance] for utterance in labelled}) < 2:
        raise WorkbenchError("Cross-validation needs two labelled speakers, or two different labelled recordings.")
    tokens = {utterance: tuple(classes(utterance)) for utterance in labelled}
    by_word = _folds(labelled, sentences, count, tokens)
    by_repetition = _folds(labelled, {utterance: audio_name(utterance) for utterance in sentences}, count, sentences)
    has_repetitions = len({sentences[utterance] for utterance in labelled}) < len(labelled)
    gain = _learnable_share(by_repetition, tokens) - _learnable_share(by_word, tokens)
    who = "one presumed speaker" if _doubt(labelled) else "one speaker"
    if has_repetitions and gain > _WORTH_REPEATING:
        folds = by_repetition
        note = (
            f"{len(folds)}-fold cross-validation over the repetitions of {who}, since holding out a word would remove "
            "its vowel from training. The scores hold for new repetitions, but not for new words or new speakers."
        )
    else:
        folds = by_word
        note = f"{len(folds)}-fold cross-validation over {who}, with no word or sentence on both sides."
    return Split(folds, set(labelled), [f"{note} {_doubt(labelled)}".strip()])


def _doubt(utterances: Sequence[Utterance]) -> str:
    """A warning, if any of their speakers is uncertain."""
    doubt = next((utterance.speaker_doubt for utterance in utterances if utterance.speaker_doubt), "")
    return f"Who is speaking is uncertain, so one person may be on both sides: {doubt.rstrip('.')}." if doubt else ""


def _dealt(sizes: Counter[Group], count: int, kinds: Mapping[Group, Hashable] | None = None) -> dict[Group, int]:
    """Deal groups into at most `count` parts of about one size. Groups of one kind are spread over the parts."""
    loads, part_of = [0] * min(count, len(sizes)), {}
    alike: Counter[tuple[Hashable, int]] = Counter()
    for group, size in sizes.most_common():
        kind = kinds[group] if kinds else group
        *_, part = min((alike[kind, part], load, part) for part, load in enumerate(loads))
        part_of[group] = part
        loads[part] += size
        alike[kind, part] += 1
    return part_of


def _folds(
    labelled: Sequence[Utterance],
    groups: Mapping[Utterance, str],
    count: int,
    kinds: Mapping[Utterance, Hashable] | None = None,
) -> list[Fold]:
    """Folds that keep each group together, and test everything in `groups`. A copy is tested with its original."""
    sizes = Counter(groups[utterance] for utterance in labelled)
    fold_of = _dealt(sizes, count, {groups[each]: kinds[each] for each in labelled} if kinds else None)
    originals = {(audio_name(each), each.tier_speaker): fold_of[groups[each]] for each in labelled}
    places = {
        each: originals.get((audio_name(each), each.tier_speaker), fold_of.get(group, 0))
        for each, group in groups.items()
    }
    return [
        Fold([each for each in labelled if places[each] != number], [each for each in places if places[each] == number])
        for number in range(min(count, len(sizes)))
    ]


def _learnable_share(folds: Sequence[Fold], tokens: Mapping[Utterance, Sequence[str]]) -> float:
    """The share of tested tokens whose class has enough examples on the other side of their fold."""
    learnable = 0
    for fold in folds:
        examples = Counter(name for utterance in fold.train for name in tokens[utterance])
        learnable += sum(examples[name] >= FEWEST for utterance in fold.test for name in tokens.get(utterance, ()))
    return learnable / max(1, sum(map(len, tokens.values())))


def held_out(
    train: Sequence[Utterance], labelled: Sequence[Utterance], unlabelled: Sequence[Utterance], progress: Progress
) -> Split:
    """Train on one set and test on another. Audio that is in both, under any name or format, is only tested."""
    test = [*labelled, *unlabelled]
    paths = {utterance: utterance.recording.audio.resolve() for utterance in (*test, *train)}
    originals = find_copies(list(dict.fromkeys(paths.values())), progress)
    tested = {paths[utterance] for utterance in test}
    apart = [utterance for utterance in train if originals.get(paths[utterance], paths[utterance]) not in tested]
    if not apart:
        raise WorkbenchError("No labelled recording is left to train on: a test recording is never trained on.")
    note = f"Trained on {len(apart)} recordings and tested on {len(test)} others."
    if len(apart) < len(train):
        note += f" {len(train) - len(apart)} more hold a test recording's audio, and were not trained on."
    if shared := sorted({each.speaker for each in apart} & {each.speaker for each in test}):
        note += f" Speakers on both sides, so the scores do not hold for new speakers: {', '.join(shared[:10])}."
    elif doubt := _doubt([*apart, *labelled]):
        note += f" {doubt}"
    sentences = {utterance: _sentence(utterance, across_speakers=True) for utterance in (*apart, *labelled)}
    return _without_shared_sentences([Fold(apart, test)], set(labelled), sentences, note)


def trial(utterances: Sequence[Utterance], testable: Sequence[Utterance]) -> Fold:
    """Hold out about a quarter of the `testable` recordings, whole, and train on the rest of `utterances`.

    Speakers are held out if there are several, and otherwise sentences, or failing those single recordings.
    """
    parts: dict[Recording, list[Utterance]] = defaultdict(list)
    for utterance in testable:
        parts[utterance.recording].append(utterance)
    groups: dict[Recording, tuple[str, ...]] = {}
    for key in (lambda each: each.speaker, lambda each: _sentence(each, across_speakers=False), audio_name):
        groups = {recording: tuple(map(key, own)) for recording, own in parts.items()}
        if len(set(groups.values())) > 1:
            break
    part_of = _dealt(Counter(groups.values()), _TRIAL_PARTS)
    last = max(part_of.values())
    tested = {recording for recording, group in groups.items() if part_of[group] == last}
    return Fold(
        [utterance for utterance in utterances if utterance.recording not in tested],
        [utterance for utterance in testable if utterance.recording in tested],
    )


def _without_shared_sentences(
    folds: list[Fold], labelled: set[Utterance], sentences: Mapping[Utterance, str], note: str
) -> Split:
    shared: set[Utterance] = set()
    for fold in folds:
        trained = {sentences[utterance] for utterance in fold.train}
        shared |= {utterance for utterance in fold.test if utterance in labelled and sentences[utterance] in trained}
    if not shared:
        return Split(folds, labelled, [note])
    if len(labelled - shared) < _ONE_LIST * len(labelled):
        one_list = "All speakers read one list, so the scores hold for new speakers but not for new words."
        return Split(folds, labelled, [note, one_list])
    left_out = f"{len(shared)} recordings of sentences that both sides read are recognised but left out of the scores."
    return Split(folds, labelled - shared, [note, left_out])


def _sentence(utterance: Utterance, across_speakers: bool) -> str:
    """What identifies the thing said: its words; failing those, the file's name or its string of phones."""
    if words := re.findall(r"\w+", re.sub("['’]", "", utterance.text().casefold())):
        return " ".join(words)
    if across_speakers:
        return utterance.recording.audio.stem.casefold().replace(utterance.speaker.rpartition("/")[2].casefold(), "")
    return " ".join(segment.ipa for segment in utterance.segments if segment.ipa) or utterance.name

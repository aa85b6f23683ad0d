"""Dividing utterances so that no model is scored on a speaker, or a sentence, that it was trained on."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.datasets.utterances import Utterance
from workbench.errors import WorkbenchError

_ONE_LIST = 0.1  # with a smaller share of sentences unique to their side, everyone is reading one list


@dataclass(frozen=True)
class Fold:
    train: list[Utterance]
    test: list[Utterance]


@dataclass(frozen=True)
class Split:
    folds: list[Fold]
    scored: set[Utterance]
    notes: list[str]


def cross_validation(labelled: Sequence[Utterance], unlabelled: Sequence[Utterance], count: int) -> Split:
    """Each utterance is tested once. Speakers are held out; or with only one, words and sentences are."""
    speakers = len({utterance.speaker for utterance in labelled})
    sentences = {utterance: _sentence(utterance, speakers > 1) for utterance in (*labelled, *unlabelled)}
    groups = {utterance: utterance.speaker for utterance in sentences} if speakers > 1 else sentences
    sizes = Counter(groups[utterance] for utterance in labelled)
    if len(sizes) < 2:
        raise WorkbenchError("Cross-validation needs two labelled speakers, or two different labelled recordings.")
    loads, fold_of = [0] * min(count, len(sizes)), {}
    for group, size in sizes.most_common():
        fold_of[group] = loads.index(min(loads))
        loads[fold_of[group]] += size
    folds = [
        Fold([u for u in labelled if fold_of[groups[u]] != k], [u for u in groups if fold_of.get(groups[u], 0) == k])
        for k in range(len(loads))
    ]
    held_out = f"{speakers} speakers, with no speaker" if speakers > 1 else "one speaker, with no word or sentence"
    return _split(folds, set(labelled), sentences, f"{len(folds)}-fold cross-validation over {held_out} on both sides.")


def held_out(train: Sequence[Utterance], labelled: Sequence[Utterance], unlabelled: Sequence[Utterance]) -> Split:
    """Train on one set and test on another. A recording that is in both is only tested."""
    test = [*labelled, *unlabelled]
    tested = {utterance.recording.audio.resolve() for utterance in test}
    train = [utterance for utterance in train if utterance.recording.audio.resolve() not in tested]
    if not train:
        raise WorkbenchError("No labelled recording is left to train on: a test recording is never trained on.")
    sentences = {utterance: _sentence(utterance, True) for utterance in (*train, *test)}
    note = f"Trained on {len(train)} recordings and tested on {len(test)} others."
    if shared := sorted({u.speaker for u in train} & {u.speaker for u in test}):
        note += f" Speakers on both sides, so the scores do not hold for new speakers: {', '.join(shared[:10])}."
    return _split([Fold(train, test)], set(labelled), sentences, note)


def _split(folds: list[Fold], labelled: set[Utterance], sentences: dict[Utterance, str], note: str) -> Split:
    tested = {utterance for fold in folds for utterance in fold.test} & labelled
    shared: set[Utterance] = set()
    for fold in folds:
        trained = {sentences[utterance] for utterance in fold.train}
        shared |= {utterance for utterance in fold.test if sentences[utterance] in trained} & labelled
    if not shared:
        return Split(folds, tested, [note])
    if len(tested - shared) < _ONE_LIST * len(tested):
        one_list = "All speakers read one list, so the scores hold for new speakers but not for new words."
        return Split(folds, tested, [note, one_list])
    left_out = f"{len(shared)} recordings of sentences that both sides read are recognised but left out of the scores."
    return Split(folds, tested - shared, [note, left_out])


def _sentence(utterance: Utterance, across_speakers: bool) -> str:
    """What identifies the thing said: its words; failing those, the file's name or its string of phones."""
    if words := re.findall(r"\w+", re.sub("['’]", "", utterance.text().casefold())):
        return " ".join(words)
    if across_speakers:
        return utterance.recording.audio.stem.casefold().replace(utterance.speaker.rpartition("/")[2].casefold(), "")
    return " ".join(segment.ipa for segment in utterance.segments if segment.ipa) or utterance.name

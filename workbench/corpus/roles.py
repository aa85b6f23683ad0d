"""Working out what each tier is, and whose. This is the only place that reads meaning into a tier's name."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.annotation.model import Annotation, Role, Tier
from workbench.annotation.results import MISMATCHES, holds_work
from workbench.corpus.settings import Settings
from workbench.phonetics import ipa
from workbench.phonetics.phone_sets import built_in, guess_phone_set
from workbench.phonetics.transcripts import words_in

SPEECH = "speech"  # This tier holds end points.
END_POINTER = "end-pointer"  # It records its model under this name.
TRANSCRIBER = "transcriber "  # A transcriber's tiers of turns record this, its model, a comma and the language.
_SAMPLE_LABELS = 500  # So many distinct labels show whether a tier holds phones.
_PHONE_NAMES = ("phones", "phone", "phonetic", "phn", "segments", "segment", "mau", "phon", "phonemes", "phoneme")
_WORD_NAMES = ("words", "wrd", "ort-mau", "text", "word", "orthography", "ort")
_SENTENCE_NAMES = ("text", "orthography", "ort")  # People use these for sentences as well as for words.
_SEPARATOR = r"[\s\-_:@/.]+"
_NOT_SPEECH = re.compile(
    r"note|[ck]omm?ent(?!ator)|transl|gloss|topic|remark|reference|morph|gesture|gaze|segnum|interlinear"
    r"|tradu[czçt]|[üu]e?bersetz|vertaling|anmerk|notiz|observa[ct]i|\bnotas?\b|перевод|коммент|примеч",
    re.IGNORECASE,
)
# These are Toolbox's, FLEx's and CHAT's codes. In capitals and alone, they may be a speaker's initials.
_NOT_SPEECH_CODE = re.compile(
    r"(?<![^\W_])(?:ref|id|ft[a-z]?|fte?n|tf|ge|gl|gls|gn|mb|ps|pos|nt|cmt|lit|free)(?![^\W_])|\A%|(?i:\A(?:ref|ft)\Z)"
)
_SPEECH_CODE = re.compile(r"(?<![^\W_])(?:tx|txt|text|trs|transcri\w+|utt\w*|orth\w*|speech)(?![^\W_])", re.IGNORECASE)
_IDENTIFIER = re.compile(r"\S*[^\W\d_]\S*?(?:[._ -]\d{2,}|[._]\d|\d{3})[a-z]?")  # An example is story.001.
_SAME_SPANS = 3  # Two speakers never start and stop together so many times, and at no other.
_ALTERNATIVE = re.compile(r"\A(.+) \((model|original|corpus|\.\w+)\)\Z", re.DOTALL)

Found = dict[int, tuple[str, str]]  # This maps a tier's index to its speaker and its name without the speaker's.


def identified(annotation: Annotation, settings: Settings) -> Annotation:
    """The annotation with every tier's role, speaker and bare name set. Tiers that are right already are kept."""
    tiers = dict(enumerate(annotation.tiers))
    roles = {index: Role.GUESSES for index, tier in tiers.items() if tier.role is Role.GUESSES}
    roles |= {i: Role.ALTERNATIVE for i, tier in tiers.items() if i not in roles and _is_alternative(tier, annotation)}

    def unclaimed() -> dict[int, Tier]:
        return {index: tier for index, tier in tiers.items() if index not in roles and not tier.is_points}

    phones = _phone_tiers(unclaimed(), settings, is_alone=len(tiers) == 1)
    roles |= dict.fromkeys(phones, Role.PHONES)
    words = _word_tiers(unclaimed(), settings, phones)
    roles |= dict.fromkeys(words, Role.WORDS)
    found = phones | words
    utterances = _utterance_tiers(unclaimed(), annotation, settings, has_others=bool(found))
    speakers = {speaker for speaker, _ in found.values() if speaker}
    utterances = _transcribed(unclaimed(), speakers, utterances)
    roles |= dict.fromkeys(utterances, Role.UTTERANCES)
    for index in utterances:
        name = tiers[index].name
        owner = _owner(name, speakers)
        found[index] = owner or (_speaker_in(name, [tiers[n].name for n in utterances]), name)
    found |= _other_speakers({index: tier for index, tier in tiers.items() if index not in found}, found)
    found = _with_participants(tiers, roles, found)

    def described(index: int, tier: Tier) -> Tier:
        role, (speaker, bare_name) = roles.get(index, Role.OTHER), found.get(index, ("", tier.name))
        is_right = (tier.role, tier.speaker, tier.bare_name) == (role, speaker, bare_name if speaker else tier.name)
        return tier if is_right else replace(tier, role=role, speaker=speaker, bare_name=bare_name)

    return annotation.with_tiers(described(index, tier) for index, tier in tiers.items())


def transcribed_language(annotation: Annotation) -> str:
    """The language in which a model transcribed a recording, if one did."""
    models = (tier.model for tier in annotation.tiers if tier.model.startswith(TRANSCRIBER))
    return next(filter(None, (model.rpartition(", ")[2] for model in models)), "")


def _with_participants(tiers: dict[int, Tier], roles: dict[int, Role], found: Found) -> Found:
    """ELAN's participant names the speaker of a tier, and of the tiers that go with it by name.

    Where that would give one speaker two tiers of utterances, words or phones, their names go on telling them apart.
    """
    given: dict[str, set[str]] = defaultdict(set)
    for index, (speaker, _) in found.items():
        if tiers[index].participant:
            given[speaker].add(tiers[index].participant)
    for name in {tier.participant for tier in tiers.values() if tier.participant}:
        given[re.sub(rf"{_SEPARATOR}\Z", "", name)].add(name)  # The tier "Ana B. - words" is read as Ana B's.

    def participant(index: int) -> str:
        speaker, _ = found.get(index, (None, ""))
        shared = given[speaker] if speaker is not None else set()
        return tiers[index].participant or (next(iter(shared)) if len(shared) == 1 else speaker or "")

    named = {index: (participant(index), found.get(index, ("", tier.name))[1]) for index, tier in tiers.items()}
    spoken = [index for index in found if roles.get(index) in (Role.UTTERANCES, Role.WORDS, Role.PHONES)]
    counts = Counter((named[index][0], roles[index]) for index in spoken)
    doubled = {speaker for (speaker, _), count in counts.items() if count > 1}
    return found | {index: names for index, names in named.items() if names[0] not in doubled}


def _is_alternative(tier: Tier, annotation: Annotation) -> bool:
    """A tier such as "phones (model)" takes over once "phones" has been deleted. An original has been set aside."""
    match = _ALTERNATIVE.fullmatch(tier.name)
    return bool(match and (match[2] == "original" or annotation.find(match[1])))


def _named(tiers: dict[int, Tier], names: Sequence[str]) -> Found:
    """The tiers with the first of `names` that occurs, alone or with a speaker's, as in "A - phones" or "phones@A"."""
    for name in map(re.escape, names):
        pattern = re.compile(rf"({name})|(.+?){_SEPARATOR}({name})|({name}){_SEPARATOR}(.+)", re.IGNORECASE)
        by_speaker: dict[str, tuple[int, str]] = {}
        for index, tier in tiers.items():
            if match := pattern.fullmatch(_ALTERNATIVE.sub(r"\1", tier.name).strip()):
                by_speaker.setdefault(match[2] or match[5] or "", (index, match[1] or match[3] or match[4]))
        # Beside a plain "phones", a "phones copy" is no speaker's. A blank one is only a place to start typing.
        # An untouched one was aligned before the transcript named its speakers.
        if "" in by_speaker and len(by_speaker) > 1:
            plain = by_speaker.pop("")
            is_spare = tiers[plain[0]].is_blank or not holds_work(tiers[plain[0]])
            is_placeholder = is_spare and any(tiers[index].model for index, _ in by_speaker.values())
            by_speaker = by_speaker if is_placeholder else {"": plain}
        if by_speaker:
            return {index: (speaker, bare_name) for speaker, (index, bare_name) in by_speaker.items()}
    return {}


def _aligners(tiers: dict[int, Tier], name: str) -> Found:
    """The aligner's own tiers, which count even where the settings name others that this recording lacks."""
    return _named({index: tier for index, tier in tiers.items() if tier.model}, [name])


def _phone_tiers(tiers: dict[int, Tier], settings: Settings, is_alone: bool) -> Found:
    """Failing a telling name, a recording's only tier is taken if it holds phones."""
    if settings.phone_tier:
        return _named(tiers, [settings.phone_tier]) or _aligners(tiers, "phones")
    if (found := _named(tiers, _PHONE_NAMES)) or not is_alone or not tiers or _named(tiers, ["words", SPEECH]):
        return found
    labels = {settings.label_map.get(text.strip(), text) for text in tiers[0].labels.distinct_texts if text.strip()}
    sample = sorted(labels)[:: 1 + len(labels) // _SAMPLE_LABELS]
    phone_set = built_in(guess_phone_set(sample))
    has_vowel = any(ipa.is_vowel(phone.ipa) for phone in map(phone_set.phone, sample) if phone)
    is_phones = has_vowel and phone_set.fit(sample) > 0.7 * len(sample)  # Marks such as "p" or "H" alone are not.
    return {0: ("", tiers[0].name)} if is_phones else {}


def _word_tiers(tiers: dict[int, Tier], settings: Settings, phones: Found) -> Found:
    if settings.word_tier:
        found = _named(tiers, [settings.word_tier]) or _aligners(tiers, "words")
    else:
        sentences = {index for index in _named(tiers, _SENTENCE_NAMES) if _is_mostly_sentences(tiers[index])}
        left_out = sentences | _untimed(tiers)
        found = _named({index: tier for index, tier in tiers.items() if index not in left_out}, _WORD_NAMES)
    if len(found) == 1 == len(phones):  # They are one person's, however each is named.
        return {index: (speaker, name) for index, (_, name) in found.items() for speaker, _ in phones.values()}
    return found


def _untimed(tiers: dict[int, Tier]) -> set[int]:
    """The tiers whose labels merely share each sentence's time equally, as ELAN shows words that are not aligned."""
    even = {index for index, tier in tiers.items() if not tier.model and _is_evenly_divided(tier)}
    has_sentences = even and any(_is_mostly_sentences(tier) for index, tier in tiers.items() if index not in even)
    return even if has_sentences else set()


def _is_evenly_divided(tier: Tier) -> bool:
    """Whether most neighbours are equally long, but for rounding to the millisecond."""
    has_text = tier.labels.has_text()
    differences = np.diff(tier.labels.ends - tier.labels.starts)[has_text[:-1] & has_text[1:]]
    return bool((np.abs(differences) < 0.0015).sum() >= max(2, len(differences) / 2))


def _is_mostly_sentences(tier: Tier) -> bool:
    texts = [text for text in tier.labels.distinct_texts if text.strip()]
    return 2 * sum(len(text.split()) > 1 for text in texts) > len(texts)


def _utterance_tiers(tiers: dict[int, Tier], annotation: Annotation, settings: Settings, has_others: bool) -> list[int]:
    """Those that the settings name. Otherwise those whose labels run to several words, or the only labelled one."""
    if settings.utterance_tiers:
        return [annotation.index_of(tier) for tier in map(annotation.find, settings.utterance_tiers) if tier]
    candidates = {index: tier for index, tier in tiers.items() if _may_hold_speech(tier)}
    candidates = _without_dependents(_without_children(candidates, annotation))
    wordy = [index for index, tier in candidates.items() if any(map(_is_several_words, tier.labels.distinct_texts))]
    if not wordy:
        return list(candidates) if len(candidates) == 1 and not has_others else []
    # A listener who only ever says "mm" is still a speaker, if the tier is not a row of marks under another's speech.
    return [
        index
        for index, tier in candidates.items()
        if index in wordy or not tiers[wordy[0]].has_text_at(tier.labels.middles[tier.labels.has_text()]).all()
    ]


def _transcribed(tiers: dict[int, Tier], speakers: set[str], others: list[int]) -> list[int]:
    """The tiers of utterances, given the `others` that people made. A model's are known by its name, or by theirs."""
    names = {*speakers, Role.UTTERANCES.value}
    own = [n for n, tier in tiers.items() if tier.model.startswith(TRANSCRIBER) or (tier.model and tier.name in names)]
    # Beside a transcription, a tier is someone's speech only if it has their words too.
    return sorted({*own, *(n for n in others if _owner(tiers[n].name, speakers))}) if own else others


def _without_children(tiers: dict[int, Tier], annotation: Annotation) -> dict[int, Tier]:
    """A tier that depends on speech in ELAN is about that speech. One that depends on references may be the speech."""
    by_name = {tier.name: tier for tier in annotation.tiers}
    spoken = {tier.name for tier in tiers.values() if not _holds_codes(tier)}

    def is_about_speech(tier: Tier) -> bool:
        ancestor, seen = tier, {tier.name}
        while ancestor.parent in by_name and ancestor.parent not in seen:
            ancestor = by_name[ancestor.parent]
            seen.add(ancestor.name)
            if ancestor.name in spoken and not _are_two_people(tier, ancestor):
                return not _SPEECH_CODE.search(tier.name) or _is_mostly_sentences(ancestor)
        return False

    return {index: tier for index, tier in tiers.items() if not is_about_speech(tier)}


def _holds_codes(tier: Tier) -> bool:
    return all(len(text.strip()) < 2 or re.search(r"\d\W*\w?\Z", text) for text in tier.labels.distinct_texts)


def _are_two_people(one: Tier, other: Tier) -> bool:
    first, second = (tier.participant or tier.name.partition("@")[2] for tier in (one, other))
    return bool(first and second) and first != second


def _without_dependents(tiers: dict[int, Tier]) -> dict[int, Tier]:
    """Of tiers that are one person's, as in "tx@A" and "eng@A", or that repeat another's intervals, one is the speech.

    It is the one that is named as a transcription, or else the first that holds sentences and not identifiers.
    """
    if len(tiers) < 2:
        return tiers

    def rank(index: int) -> tuple[bool, bool, bool]:
        texts = [text.strip() for text in tiers[index].labels.distinct_texts if text.strip()]
        is_reference = all(len(text) < 80 and _IDENTIFIER.fullmatch(text) for text in texts)
        return is_reference, not _SPEECH_CODE.search(tiers[index].name), not any(map(_is_several_words, texts))

    ranks = {index: rank(index) for index in tiers}
    spans = {index: _spans_of(tier) for index, tier in tiers.items()}

    holders: dict[tuple[float, float], list[int]] = defaultdict(list)
    for index, intervals in spans.items():
        for span in intervals:
            holders[span].append(index)

    def repeats(index: int, other: int) -> bool:
        tier, own = tiers[index], spans[index]
        if own == spans[other] and len(own) >= _SAME_SPANS:
            return True
        if not own <= spans[other] or _are_two_people(tier, tiers[other]):
            return False
        are_siblings = bool(tier.parent) and tier.parent == tiers[other].parent
        return are_siblings or (len(own) > 1 and (own == spans[other] or _is_mostly_sentences(tier)))

    kept, people = set[int](), set[str]()
    for index in sorted(tiers, key=ranks.__getitem__):
        name = tiers[index].name
        person = {name.rpartition("@")[2]} if "@" in name else set()
        is_repeat = any(
            repeats(index, other)
            for other in holders[min(spans[index])]
            if other in kept or (ranks[other] == ranks[index] and spans[index] < spans[other])
        )
        if not (person & people or is_repeat or (kept and ranks[index][0])):
            kept.add(index)
            people |= person
    return {index: tiers[index] for index in sorted(kept)}


def _spans_of(tier: Tier) -> set[tuple[float, float]]:
    labels = tier.labels.where(tier.labels.has_text())
    return set(zip(labels.starts.round(3).tolist(), labels.ends.round(3).tolist(), strict=True))


def _speaker_in(name: str, names: Sequence[str]) -> str:
    """Whose a tier of utterances is, given the names of all such tiers. A lone speaker needs no name."""
    after = [each.rpartition("@")[2] for each in names]
    if len(names) < 2:
        return ""
    return name.rpartition("@")[2] if all(after) and len(set(after)) == len(names) else name


def _is_several_words(text: str) -> bool:
    return not text.isalnum() and len(words_in(text)) > 1


def _may_hold_speech(tier: Tier) -> bool:
    if tier.is_blank or tier.name == MISMATCHES or _NOT_SPEECH.search(tier.name):
        return False
    kind, at, _ = tier.name.partition("@")
    if _NOT_SPEECH_CODE.search(kind.lower() if at else kind):
        return False
    if tier.name == SPEECH:
        return not all(text.isdigit() for text in tier.labels.distinct_texts if text.strip())
    return not tier.model


def _owner(name: str, speakers: set[str]) -> tuple[str, str] | None:
    """The speaker whose name opens or closes a tier's, and the rest of the name."""
    for speaker in sorted(speakers, key=len, reverse=True):
        own = re.escape(speaker)
        if match := re.fullmatch(rf"{own}{_SEPARATOR}(.+)|(.+?){_SEPARATOR}{own}|{own}", name):
            return speaker, match[1] or match[2] or name
    return None


def _other_speakers(tiers: dict[int, Tier], found: Found) -> Found:
    """Other tiers are a known speaker's, or come in a set such as "A - notes" and "B - notes"."""
    speakers = {speaker for speaker, _ in found.values() if speaker}
    split = {index: tier.name.rpartition(" - ")[::2] for index, tier in tiers.items() if " - " in tier.name}
    counts = Counter(bare_name for _, bare_name in split.values())
    in_sets = {index: (speaker, bare_name) for index, (speaker, bare_name) in split.items() if counts[bare_name] > 1}
    return in_sets | {index: owner for index, tier in tiers.items() if (owner := _owner(tier.name, speakers))}

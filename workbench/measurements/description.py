"""The columns that say what a token is and where it stands, as opposed to how it sounds."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import groupby, pairwise

from workbench.corpus.corpus import Corpus
from workbench.datasets.utterances import Segment, Utterance
from workbench.formats.tables import Cell
from workbench.measurements.selection import neighbour
from workbench.measurements.vot_tier import labelled_by
from workbench.measurements.vowel_classes import VowelClasses
from workbench.phonetics import ipa
from workbench.phonetics.phone_features import is_voiced
from workbench.phonetics.phone_sets import PAUSES
from workbench.vowels.tokens import Token

_PAUSE = 0.15  # A gap of so many seconds ends a phrase.
_FEWEST_SYLLABLES = 3  # A shorter phrase has no rate.
_SYLLABIC = "\u0329\u030d"
_LIQUIDS = ("approximant", "lateral", "tap", "trill")


def is_overlapped(token: Token) -> bool:
    """Whether another speaker talks during it on the same channel."""
    labels = (label for tier in token.utterance.other_speech for label in tier.between(*token.span))
    return any(label.text.strip() and label.text.strip().lower() not in PAUSES for label in labels)


def _is_nucleus(segment: Segment) -> bool:
    return ipa.manner(segment.ipa) == "vowel" or any(mark in segment.ipa for mark in _SYLLABIC)


def _features(side: str, segment: Segment | None) -> dict[str, Cell]:
    """The place, manner and voicing of a neighbour. A pause has only a manner."""
    place = manner = voicing = ""
    if segment and (parts := ipa.parts(segment.ipa)):
        is_affricate = ipa.has_closure(segment.ipa) and parts[-1].manner == "fricative"
        place, manner = parts[-1 if is_affricate else 0].place, "affricate" if is_affricate else parts[0].manner
        voicing = "voiced" if is_voiced(segment.ipa) else "voiceless"
    elif segment:
        manner = "pause"
    return {f"{side}_place": place, f"{side}_manner": manner, f"{side}_voicing": voicing}


def _without_closures(segments: Sequence[Segment]) -> list[str]:
    """Their IPA, with a stop that is labelled as a closure and a release given once."""
    pairs = zip(segments, [*segments[1:], None], strict=False)
    kept = (a for a, b in pairs if not (ipa.UNRELEASED in a.ipa and b and ipa.has_closure(b.ipa)))
    return [segment.ipa.replace(ipa.UNRELEASED, "") for segment in kept]


def _is_onset(cluster: Sequence[str]) -> bool:
    """Whether consonants can begin a syllable: one alone, or an obstruent and a liquid or glide, either after /s/."""
    cluster = cluster[1:] if len(cluster) > 1 and cluster[0] == "s" else cluster
    manners = [ipa.manner(phone) for phone in cluster]
    return len(cluster) < 2 or (len(cluster) == 2 and manners[0] in ("stop", "fricative") and manners[1] in _LIQUIDS)


class Describer:
    """Describes the tokens of one utterance."""

    def __init__(
        self, corpus: Corpus, utterance: Utterance, classes: VowelClasses, metadata: Mapping[str, str]
    ) -> None:
        self._utterance, self._shown, self._classes, self._metadata = (
            utterance,
            corpus.conventions.shown,
            classes,
            metadata,
        )
        self._segments, self._others = utterance.segments, utterance.other_tiers
        self._middles = [segment.middle for segment in self._segments]

    def describe(self, token: Token) -> dict[str, Cell]:
        utterance, segment, shown = self._utterance, token.segment, self._shown
        tier = utterance.annotation.find(token.tier) if token.tier else utterance.phones if self._segments else None
        index, words = tier.index_at(segment.middle) if tier else 0, utterance.words
        sides = [tier.labels[n].text if tier and 0 <= n < len(tier.labels) else "" for n in (index - 1, index + 1)]
        cells: dict[str, Cell] = {
            "duration": segment.end - segment.start,
            "speaker": utterance.speaker,
            "word": shown(words.text_at(segment.middle)) if words else "",
            "written": tier.labels[index].text if tier else "",
            "ipa": segment.ipa,
            "stress": segment.stress,
            "tone": ipa.tone(segment.ipa),
            "length": ipa.length(segment.ipa),
            "previous": shown(sides[0]),
            "next": shown(sides[1]),
            "labelled_by": labelled_by(tier.labels[index]) if tier else "model",
            "copy_of": utterance.copy_of,
        }
        if self._segments and not token.tier:
            cells |= self._surroundings(bisect_left(self._middles, segment.middle))
        cells |= {f"speaker_{name}" if name in cells else name: cell for name, cell in self._metadata.items()}
        for name, other in self._others.items():
            marks = " ".join(label.text for label in other.between(*token.span)) if other.is_points else None
            cells[f"tier_{name}"] = shown(other.text_at(segment.middle) if marks is None else marks)
        return cells

    def _surroundings(self, number: int) -> dict[str, Cell]:
        segments, segment, words = self._segments, self._segments[number], self._utterance.words
        before = neighbour(segments, number, -1)
        if before and ipa.UNRELEASED in before.ipa and ipa.has_closure(segment.ipa):  # That is its own closure.
            before = neighbour(segments, number - 1, -1)
        cells = _features("previous", before) | _features("next", neighbour(segments, number, 1))
        cells["speech_rate"] = self._rates.get(number)
        if not segment.is_vowel:
            return cells
        word = words.labels[words.index_at(segment.middle)] if words and words.text_at(segment.middle).strip() else None
        if not word:
            return cells | {"syllable": "", "syllable_shape": ""}
        first, last = (bisect_left(self._middles, edge) for edge in word.span)
        earlier, later = (
            [each for each in part if each.ipa] for part in (segments[first:number], segments[number + 1 : last])
        )
        has_earlier, has_later = any(map(_is_nucleus, earlier)), any(map(_is_nucleus, later))
        cluster = _without_closures(later[: next((n for n, each in enumerate(later) if _is_nucleus(each)), len(later))])
        cells["syllable"] = (("only", "initial"), ("final", "medial"))[has_earlier][has_later]
        cells["syllable_shape"] = "open" if (_is_onset(cluster) if has_later else not cluster) else "closed"
        return cells | self._classes.of(segment, _without_closures(earlier), _without_closures(later), word.text)

    @cached_property
    def _rates(self) -> dict[int, float]:
        """For each segment, the syllables a second of its phrase."""
        spoken = [(number, segment) for number, segment in enumerate(self._segments) if segment.ipa]
        phrases, rates = [0], dict[int, float]()
        for (_, before), (_, after) in pairwise(spoken):
            phrases.append(phrases[-1] + (after.start - before.end >= _PAUSE))
        for _, group in groupby(zip(phrases, spoken, strict=False), key=lambda pair: pair[0]):
            numbers, segments = zip(*(own for _, own in group), strict=True)
            if (count := sum(map(_is_nucleus, segments))) >= _FEWEST_SYLLABLES:
                rates |= dict.fromkeys(numbers, round(count / (segments[-1].end - segments[0].start), 2))
        return rates

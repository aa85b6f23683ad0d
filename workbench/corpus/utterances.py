"""One speaker's part of a recording, with its phones understood."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from workbench.annotation.model import Annotation, Tier
from workbench.corpus.recordings import Recording
from workbench.formats.audio import AudioFile
from workbench.phonetics import ipa

PHONE_TIER_NAMES = ("phones", "phone", "phonetic", "phn", "segments", "segment", "mau", "phon", "phonemes", "phoneme")
WORD_TIER_NAMES = ("words", "wrd", "ort-mau", "text", "word", "orthography", "ort")
_SEPARATOR = r"[\s\-_:@/.]+"


class Segment(NamedTuple):
    start: float
    end: float
    symbol: str  # the phone set's label, without stress
    ipa: str  # empty for a pause
    stress: str = ""
    trusted: bool = True

    @property
    def is_vowel(self) -> bool:
        return ipa.is_vowel(self.ipa)

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


@dataclass(frozen=True, eq=False)
class Utterance:
    recording: Recording
    audio: AudioFile
    speaker: str
    prefix: str  # opens the names of tiers made for this speaker, where a recording has several
    annotation: Annotation
    phones: Tier | None
    words: Tier | None
    segments: tuple[Segment, ...]  # in order; unknown labels and other people's speech leave gaps
    company: tuple[str, ...] = ()  # every speaker whose name is on a phone tier of the recording

    @property
    def name(self) -> str:
        return self.prefix + self.recording.name

    @property
    def vowels(self) -> list[Segment]:
        return [segment for segment in self.segments if segment.is_vowel]

    @property
    def is_trusted(self) -> bool:
        """Whether people made or checked most of its phones."""
        spoken = [segment.trusted for segment in self.segments if segment.ipa]
        return 2 * sum(spoken) > len(spoken)

    @cached_property
    def other_tiers(self) -> dict[str, Tier]:
        """By name: all but its phones and words, and but those whose names show them to be another speaker's."""
        others = tuple(name for name in self.company if name != self.prefix.removesuffix(" - "))
        theirs = re.compile(
            "|".join(rf"{n}{_SEPARATOR}.+|.+{_SEPARATOR}{n}|{n}" for n in map(re.escape, others)) or "(?!)"
        )
        tiers = (t for t in self.annotation.tiers if t is not self.phones and t is not self.words)
        return {tier.name.removeprefix(self.prefix): tier for tier in tiers if not theirs.fullmatch(tier.name)}

    def text(self) -> str:
        """What was said, as far as is known."""
        spoken = " ".join(label.text for label in self.words.labelled) if self.words else ""
        return spoken or ("" if self.prefix else self.recording.read_transcript())


def tiers_by_speaker(annotation: Annotation, names: tuple[str, ...]) -> dict[str, Tier]:
    """The interval tiers with the first of `names` that occurs, alone (under "") or with a speaker, as "A - phones"."""
    for name in map(re.escape, names):
        pattern = re.compile(rf"{name}|(.+?){_SEPARATOR}{name}|{name}{_SEPARATOR}(.+)", re.IGNORECASE)
        matches = [(pattern.fullmatch(t.name.strip()), t) for t in reversed(annotation.tiers) if not t.is_points]
        found = {match[1] or match[2] or "": tier for match, tier in matches if match}
        if found:
            return {"": found[""]} if "" in found else dict(sorted(found.items()))
    return {}

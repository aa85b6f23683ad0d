"""One speaker's part of a recording, with its phones understood."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from workbench.annotation.label import Source
from workbench.annotation.model import Annotation, Role, Tier
from workbench.corpus.catalogue import Catalogue
from workbench.corpus.conventions import Conventions
from workbench.corpus.corpus import Corpus, map_recordings
from workbench.corpus.recordings import Recording
from workbench.corpus.speaker_channels import speech_in
from workbench.corpus.speaker_names import is_a_role
from workbench.datasets.parts import Part, settle
from workbench.errors import FileError
from workbench.formats.audio import AudioFile
from workbench.phonetics import ipa
from workbench.phonetics.phone_sets import NOISE
from workbench.progress import Progress, Remarks

_OVERRUN = 0.5  # Speech labels that outlast their audio by more seconds than this are taken for another file's.
_ROUNDING = 0.02  # Our aligner's labels never outlast their audio by more than this.


class Segment(NamedTuple):
    start: float
    end: float
    symbol: str  # the phone set's label, without stress
    ipa: str  # empty for a pause
    stress: str
    trusted: bool  # A person made or checked it.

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
    tier_speaker: str  # This is the speaker as the tiers name them, where a recording has several; else it is empty.
    annotation: Annotation
    phones: Tier | None
    words: Tier | None
    segments: tuple[Segment, ...] = ()  # They are in order. Unknown labels and other people's speech leave gaps.
    has_own_channel: bool = False
    speaker_doubt: str = ""  # This says why `speaker` may not be one person, or not another than the rest.
    copy_of: str = ""  # This names the recording whose audio it repeats, and which counts in its place.

    @property
    def name(self) -> str:
        return self.prefix + self.recording.name

    @property
    def prefix(self) -> str:
        return f"{self.tier_speaker} - " if self.tier_speaker else ""

    def key(self, catalogue: Catalogue) -> str:
        """What it is called in the files that are kept at the corpus's root."""
        return self.prefix + catalogue.name_from_home(self.recording)

    @property
    def vowels(self) -> list[Segment]:
        return [segment for segment in self.segments if segment.is_vowel]

    @property
    def is_trusted(self) -> bool:
        """Whether people made or checked most of its phones."""
        spoken = [segment.trusted for segment in self.segments if segment.ipa]
        return 2 * sum(spoken) > len(spoken)

    @property
    def other_tiers(self) -> dict[str, Tier]:
        """All but its phones and words, and but another speaker's, by their names without its own speaker's."""
        tiers = (tier for tier in self.annotation.tiers if tier is not self.phones and tier is not self.words)
        if not self.tier_speaker:
            return {tier.name: tier for tier in tiers}
        return {tier.bare_name: tier for tier in tiers if tier.speaker in ("", self.tier_speaker)}

    @property
    def other_speech(self) -> list[Tier]:
        """The other speakers' phones, or failing those their words or utterances, wherever they share its channel."""
        roles = (Role.UTTERANCES, Role.WORDS, Role.PHONES)
        finest = {speaker: tier for role in roles for speaker, tier in self.annotation.by_speaker(role).items()}
        own = self.phones.speaker if self.phones else ""
        return (
            [] if self.has_own_channel or not own else [t for speaker, t in finest.items() if speaker not in ("", own)]
        )

    def text(self) -> str:
        """What was said, as far as is known."""
        spoken = " ".join(label.text for label in self.words.labelled) if self.words else ""
        if spoken or (spoken := "" if self.tier_speaker else self.recording.read_transcript()):
            return spoken
        sentences = self.annotation.by_speaker(Role.UTTERANCES).get(self.tier_speaker)
        return " ".join(label.text for label in sentences.labelled) if sentences else ""


def read_utterances(
    corpus: Corpus, progress: Progress, keep: Callable[[Utterance], Utterance] = lambda utterance: utterance
) -> list[Utterance]:
    """Every speaker's part of every readable recording, with its speaker settled and any copy marked.

    Each is passed through `keep` as soon as it is read, which may move its labels out of memory.
    """
    _ = corpus.conventions.phone_set  # A fault in the settings then ends the work once.
    found = map_recordings(
        lambda each: [keep(utterance) for utterance in utterances_in(corpus, each, progress)],
        corpus.catalogue,
        progress.part(0, 0.4),
        "Reading labels",
    )
    utterances = [utterance for own in found for utterance in own]
    settled = settle(corpus.catalogue, [_part(utterance) for utterance in utterances], progress.part(0.4, 1))
    return [replace(utterance, **own._asdict()) for utterance, own in zip(utterances, settled, strict=True)]


def read_speakers(corpus: Corpus, progress: Progress) -> Callable[[Recording, str], str]:
    """Return a function from a recording and a tier's speaker, or "", to the speaker that `read_utterances` gives.

    No labels are held, and their faults are left for the caller's own reading to report.
    """
    catalogue, quiet = corpus.catalogue, replace(progress.part(0, 0.4), remarks=Remarks())

    def parts_in(recording: Recording) -> list[Part]:
        utterances = utterances_in(corpus, recording, quiet)
        return [*map(_part, utterances), *_unaligned_parts(utterances[0], catalogue, quiet)]

    speakers = {}
    if catalogue.speakers.is_guessed:
        parts = [part for own in map_recordings(parts_in, catalogue, quiet, "Reading labels") for part in own]
        for part, settled in zip(parts, settle(catalogue, parts, progress.part(0.4, 1)), strict=True):
            if part.has_company or is_a_role(part.tier_speaker):
                speakers[part.recording, part.tier_speaker] = settled.speaker
            if not part.has_company:
                speakers[part.recording, ""] = settled.speaker
    return lambda recording, name: speakers.get((recording, name)) or name or catalogue.speaker(recording)


def _part(utterance: Utterance) -> Part:
    spoken = [segment for segment in utterance.segments if segment.ipa]
    return Part(
        utterance.recording,
        utterance.audio,
        utterance.speaker,
        utterance.phones.speaker if utterance.phones else "",
        bool(utterance.tier_speaker) or len(_speech_tiers(utterance.annotation)) > 1,
        np.array([(segment.start, segment.end) for segment in spoken]).reshape(-1, 2),
        sum(segment.trusted for segment in spoken),
    )


def _speech_tiers(annotation: Annotation) -> dict[str, Tier]:
    """Each named speaker's phones, or failing those their words or utterances."""
    roles = (Role.UTTERANCES, Role.WORDS, Role.PHONES)
    return {speaker: tier for role in roles for speaker, tier in annotation.by_speaker(role).items() if speaker}


def _unaligned_parts(utterance: Utterance, catalogue: Catalogue, progress: Progress) -> list[Part]:
    """The parts of those speakers in a conversation who have no phones."""
    recording, tiers = utterance.recording, _speech_tiers(utterance.annotation)
    spans = {name: [label.span for label in t.labelled] for name, t in tiers.items() if t.role is not Role.PHONES}
    found = catalogue.found_channels(recording, speech_in(utterance.annotation), progress) if spans else {}
    return [
        Part(recording, catalogue.audio(recording, name, found), name, name, True, np.array(own).reshape(-1, 2), 0)
        for name, own in spans.items()
        if len(tiers) > 1
    ]


def utterances_in(corpus: Corpus, recording: Recording, progress: Progress) -> list[Utterance]:
    """A part for each of a recording's phone tiers, or one with no phones if it has none."""
    settings = corpus.catalogue.settings
    audio = AudioFile(recording.audio, settings.channel)
    annotation = corpus.labels.read_fitted(recording, progress)
    phones, words = annotation.by_speaker(Role.PHONES), annotation.by_speaker(Role.WORDS)
    found = corpus.catalogue.found_channels(recording, speech_in(annotation), progress) if phones else {}
    utterances = []
    for name in sorted(phones) or [""]:
        by_tier = len(phones) > 1 or (name and settings.speaker_by == "tier")
        speaker = name if by_tier else corpus.catalogue.speaker(recording)
        channel = found.get(name) or corpus.catalogue.speakers.channel(speaker)
        if not channel and settings.speaker_by == "guess":
            channel = corpus.catalogue.speakers.channel(name)
        utterance = Utterance(
            recording,
            AudioFile(recording.audio, channel) if channel else audio,
            speaker,
            name if len(phones) > 1 else "",
            annotation,
            phones.get(name),
            next(iter(words.values())) if len(words) == 1 and not phones else words.get(name),
            has_own_channel=bool(channel) and audio.channels > 1 and list(found.values()).count(channel or 0) < 2,
        )
        utterances.append(replace(utterance, segments=_segments(utterance, corpus.conventions, progress)))
    return utterances


def _segments(utterance: Utterance, conventions: Conventions, progress: Progress) -> tuple[Segment, ...]:
    tier, duration, others = utterance.phones, utterance.audio.duration, utterance.other_speech
    if not tier or tier.is_blank:
        return ()
    recording = utterance.recording

    def fault(cause: str) -> FileError:
        files = [recording.textgrid] if recording.textgrid.exists() else recording.other_label_files()
        return FileError(files[-1] if files else recording.audio, cause)

    segments: list[Segment] = []
    unknown: dict[str, float] = {}
    for label in tier.labels:
        if (phone := conventions.phone(label.text)) is None:
            unknown.setdefault(label.text, label.start)
        elif phone.ipa and label.end > duration + (
            _ROUNDING if tier.model and label.end_source is Source.MODEL else _OVERRUN
        ):
            raise fault(f"phones run to {tier.labelled[-1].end:.2f} s, but the audio ends at {duration:.2f} s")
        elif not phone.ipa and any(each.text for other in others for each in other.between(*label.span)):
            continue
        elif phone is not NOISE and label.end > 0 and label.start < duration:
            segments.append(Segment(max(0.0, label.start), min(label.end, duration), *phone, label.trusted))
    if unknown:
        listed = ", ".join(f"“{text[:40]}” at {time:.2f} s" for text, time in list(unknown.items())[:5])
        more = f" and {len(unknown) - 5} more" if len(unknown) > 5 else ""
        progress.complain([fault(f"not in the {conventions.phone_set_name} phone set, and left out: {listed}{more}")])
    return tuple(segments)

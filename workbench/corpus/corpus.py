"""A recording or a folder of them, read in the light of its settings."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from workbench.annotation.model import Annotation, Source, Tier
from workbench.annotation.tiling import fitted
from workbench.corpus.recordings import Recording, find_recordings
from workbench.corpus.settings import FILE_NAME, Settings, find_settings
from workbench.corpus.speakers import METADATA, Speakers
from workbench.corpus.utterances import PHONE_TIER_NAMES, WORD_TIER_NAMES, Segment, Utterance, tiers_by_speaker
from workbench.errors import FileError
from workbench.formats import provenance
from workbench.formats.audio import AudioFile
from workbench.phonetics.lexicon import Lexicon
from workbench.phonetics.phone_sets import NOISE, Phone, PhoneSet, built_in, guess_phone_set, load_phone_set
from workbench.phonetics.tier_schemes import TierScheme, load_tier_scheme
from workbench.progress import Progress
from workbench.storage import place_to_read, place_to_write
from workbench.threads import map_readable

Result = TypeVar("Result")
_OWN_ALIGNER = "learnt-aligner.model"
_SAMPLE = 40  # recordings from which the phone set is guessed
_SAMPLE_LABELS = 30_000  # which are enough, even from fewer recordings
_OVERRUN = 0.5  # seconds by which speech labels may outlast their audio before they are taken for another file's


class Corpus:
    """`edited` holds annotations, by audio path, to use in place of what is on disk."""

    def __init__(
        self, path: str | Path, settings: Settings | None = None, edited: Mapping[Path, Annotation] | None = None
    ) -> None:
        self.path = Path(path).absolute()
        if not self.path.exists():
            raise FileError(self.path, "no such file or folder")
        self.root = self.path if self.path.is_dir() else self.path.parent
        self.home, found = find_settings(self.root.resolve())
        self.settings = settings or found
        self.edited = edited or {}
        self.scan_problems: list[FileError] = []
        self.speakers = Speakers(self.home, self.settings)
        self._phones: dict[str, Phone | None] = {}

    def __getstate__(self) -> dict[str, Any]:
        """For a worker, which is told its recordings and loads its own dictionary."""
        bulky = ("recordings", "sampled_annotations", "lexicon")
        return {name: value for name, value in vars(self).items() if name not in bulky}

    @property
    def interpretation(self) -> list[object]:
        """All that decides how its files are read: the settings, the files that they name, and any guess made."""
        names = [value for value in self.settings.model_dump().values() if value and isinstance(value, str)]
        return [self.settings, [self.home / name for name in (*names, METADATA)], vars(self).get("phone_set_name")]

    def scan(self) -> Iterator[Recording]:
        return find_recordings(self.path, self.scan_problems.append)

    @cached_property
    def recordings(self) -> list[Recording]:
        if not (found := list(self.scan())):
            raise FileError(self.path, "holds no recordings")
        return found

    def save_settings(self) -> None:
        self.settings.write(place_to_write(self.home / FILE_NAME))

    def with_changes(
        self, settings: Settings | None = None, edited: Mapping[Path, Annotation] | None = None
    ) -> "Corpus":
        """The same recordings, without another scan."""
        changed = Corpus(self.path, settings or self.settings, edited)
        if "recordings" in vars(self):
            changed.recordings, changed.scan_problems = self.recordings, self.scan_problems
        return changed

    def understand_labels(self) -> None:
        """Load the phone set now, so that a fault in the settings ends the work once, and no worker guesses again."""
        _ = self.phone_set

    def map(self, function: Callable[[Recording], Result], progress: Progress, message: str) -> list[Result]:
        """Light work on every recording that can be read. Heavy work is a `Batch`."""
        recordings = self.recordings
        progress.complain(self.scan_problems)
        return map_readable(function, recordings, progress, message)

    def audio(self, recording: Recording, speaker: str = "") -> AudioFile:
        """The channel of `speaker`, or else of the recording's own speaker, or else the corpus's."""
        channels = self.settings.speaker_channels
        channel = channels.get(speaker) or channels.get(self.speaker(recording)) if channels else None
        return AudioFile(recording.audio, channel or self.settings.channel)

    # Labels

    def annotation(self, recording: Recording) -> Annotation:
        if recording.audio in self.edited:
            return self.edited[recording.audio]
        annotation = recording.read_labels()
        if self.settings.labelled_by == "person" or any(
            provenance.path_for(p).exists() for p in recording.label_files()
        ):
            return annotation
        tiers = (replace(t, labels=tuple(a._replace(source=Source.MODEL) for a in t.labels)) for t in annotation.tiers)
        return replace(annotation, tiers=tuple(tiers))

    def fitted_annotation(self, recording: Recording) -> Annotation:
        """As the editor has it."""
        return fitted(self.annotation(recording), self.audio(recording).duration)[0]

    def phone_tiers(self, annotation: Annotation) -> dict[str, Tier]:
        """By the speaker that their names give. Failing a telling name, a sole tier that holds phones is taken."""
        if self.settings.phone_tier:
            return tiers_by_speaker(annotation, (self.settings.phone_tier,))
        found = tiers_by_speaker(annotation, PHONE_TIER_NAMES)
        if not found and len(annotation.tiers) == 1 and not annotation.tiers[0].is_points:
            labels = {
                self._mapped(text) for text in {label.text for label in annotation.tiers[0].labels} if text.strip()
            }
            known = sum(
                built_in(guess).phone(label) is not None for guess in [guess_phone_set(labels)] for label in labels
            )
            return {"": annotation.tiers[0]} if known > 0.7 * len(labels) else {}
        return found

    def word_tiers(self, annotation: Annotation) -> dict[str, Tier]:
        return tiers_by_speaker(annotation, (self.settings.word_tier,) if self.settings.word_tier else WORD_TIER_NAMES)

    @cached_property
    def sampled_annotations(self) -> list[Annotation]:
        """Those of a spread of recordings, to guess from. Each tier keeps one label of each text."""
        labelled = [r for r in self.recordings if any(path.suffix.lower() != ".txt" for path in r.beside)]
        pool, sample, count = labelled or self.recordings, [], 0
        for recording in pool[:: max(1, len(pool) // _SAMPLE)]:
            with suppress(FileError):
                annotation = self.annotation(recording)
                count += sum(len(tier.labels) for tier in annotation.tiers)
                tiers = (replace(t, labels=tuple({a.text: a for a in t.labels}.values())) for t in annotation.tiers)
                sample.append(replace(annotation, tiers=tuple(tiers)))
            if count > _SAMPLE_LABELS and any(map(self.phone_tiers, sample)):
                break
        return sample

    @cached_property
    def sampled_phone_labels(self) -> set[str]:
        tiers = [tier for annotation in self.sampled_annotations for tier in self.phone_tiers(annotation).values()]
        return {label.text.strip() for tier in tiers for label in tier.labels} - {""}

    @cached_property
    def phone_set_name(self) -> str:
        return self.settings.phone_set or guess_phone_set([self._mapped(label) for label in self.sampled_phone_labels])

    @cached_property
    def phone_set(self) -> PhoneSet:
        return load_phone_set(self.phone_set_name, self.home)

    def _mapped(self, label: str) -> str:
        return self.settings.label_map.get(label.strip(), label)

    def phone(self, label: str) -> Phone | None:
        if label not in self._phones:
            self._phones[label] = self.phone_set.phone(self._mapped(label))
        return self._phones[label]

    @cached_property
    def tier_scheme(self) -> TierScheme:
        def to_ipa(label: str) -> str | None:
            return phone.ipa if (phone := self.phone(label)) else None

        return load_tier_scheme(self.settings.tier_scheme, self.home, to_ipa)

    @property
    def own_aligner_target(self) -> Path:
        return place_to_write(self.home / _OWN_ALIGNER)

    @property
    def own_aligner(self) -> Path | None:
        """What learning from corrections has made, which then takes the shipped aligner's place."""
        return path if (path := place_to_read(self.home / _OWN_ALIGNER)).exists() else None

    @cached_property
    def lexicon(self) -> Lexicon:
        settings = self.settings
        files = (self.home / name if name else None for name in (settings.dictionary, settings.spelling))
        return Lexicon(
            settings.language.lower(), next(files), next(files), self.phone_set if settings.phone_set else None
        )

    # Speakers

    def name_from_home(self, recording: Recording) -> str:
        """A name that is the same whichever part of the corpus was opened."""
        return "".join(f"{part}/" for part in self._root_from_home) + recording.name

    def key(self, utterance: Utterance) -> str:
        """What an utterance is called in the files kept at the corpus's root."""
        return utterance.prefix + self.name_from_home(utterance.recording)

    @cached_property
    def _root_from_home(self) -> tuple[str, ...]:
        return self.root.resolve().relative_to(self.home).parts

    def speaker(self, recording: Recording) -> str:
        return self.speakers.of(self.name_from_home(recording))

    # Utterances

    def utterances(self, progress: Progress) -> list[Utterance]:
        """Every speaker's part of every readable recording."""
        self.understand_labels()
        found = self.map(lambda recording: self.utterances_in(recording, progress), progress, "Reading labels")
        return [utterance for utterances in found for utterance in utterances]

    def utterances_in(self, recording: Recording, progress: Progress) -> list[Utterance]:
        audio = AudioFile(recording.audio, self.settings.channel)
        annotation = fitted(self.annotation(recording), audio.duration)[0]
        phones, words = self.phone_tiers(annotation), self.word_tiers(annotation)
        utterances = []
        for name in phones or [""]:
            by_tier = len(phones) > 1 or (name and self.settings.speaker_by == "tier")
            speaker = name if by_tier else self.speaker(recording)
            channel = self.settings.speaker_channels.get(speaker)
            others = [] if channel else [tier for other, tier in phones.items() if other != name]
            own_words = words.get(name) or (next(iter(words.values())) if len(words) == 1 >= len(phones) else None)
            segments = self._segments(recording, phones[name], others, audio.duration, progress) if phones else ()
            own_audio = AudioFile(recording.audio, channel) if channel else audio
            prefix = f"{name} - " if len(phones) > 1 else ""
            utterances.append(
                Utterance(
                    recording,
                    own_audio,
                    speaker,
                    prefix,
                    annotation,
                    phones.get(name),
                    own_words,
                    segments,
                    tuple(filter(None, phones)),
                )
            )
        return utterances

    def _segments(
        self, recording: Recording, tier: Tier, others: list[Tier], duration: float, progress: Progress
    ) -> tuple[Segment, ...]:
        def fault(cause: str) -> FileError:
            return FileError(next(reversed(recording.label_files()), recording.audio), cause)

        segments: list[Segment] = []
        unknown: dict[str, float] = {}
        for label in tier.labels if tier.labelled else ():
            if (phone := self.phone(label.text)) is None:
                unknown.setdefault(label.text, label.start)
            elif phone.ipa and label.end > duration + _OVERRUN:
                raise fault(f"phones run to {tier.labelled[-1].end:.2f} s, but the audio ends at {duration:.2f} s")
            elif not phone.ipa and any(a.text for other in others for a in other.between(label.start, label.end)):
                continue
            elif phone is not NOISE and label.end > 0 and label.start < duration:
                segments.append(Segment(max(0.0, label.start), min(label.end, duration), *phone, label.trusted))
        if unknown:
            listed = ", ".join(f"“{text}” at {time:.2f} s" for text, time in list(unknown.items())[:5])
            more = f" and {len(unknown) - 5} more" if len(unknown) > 5 else ""
            progress.complain([fault(f"not in the {self.phone_set_name} phone set, and left out: {listed}{more}")])
        return tuple(segments)

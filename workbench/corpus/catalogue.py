"""Which recordings a corpus has, where their files are, and who speaks in them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from workbench.annotation.model import Role
from workbench.corpus.label_store import LabelStore
from workbench.corpus.recordings import Recording
from workbench.corpus.scanning import find_recordings, first_linked
from workbench.corpus.settings import FILE_NAME, Settings, find_settings
from workbench.corpus.speaker_channels import Speech, channels_note, find_channels
from workbench.corpus.speakers import Speakers
from workbench.errors import FileError
from workbench.formats.audio import AudioFile
from workbench.progress import Progress
from workbench.storage import as_spelt_on_disk, place_to_read

_LONGEST_PROMPT = 30.0  # seconds
_MOST_NAMED = 5


class Catalogue:
    """`path` is the folder or recording that was opened, and `root` its folder. `home` is where the settings are.

    An output folder shares the home of the corpus whose recordings it labels.
    """

    def __init__(self, path: Path, settings: Settings | None = None) -> None:
        self.path = as_spelt_on_disk(path.absolute())
        if not self.path.exists():
            raise FileError(self.path, "no such file or folder")
        self.root = self.path if self.path.is_dir() else self.path.parent
        self._audio_root = self.root.resolve()
        self.home, found = find_settings(self._audio_root)
        if not place_to_read(self._audio_root / FILE_NAME).exists() and (linked := first_linked(self.path)):
            with suppress(IndexError):
                self._audio_root = linked.audio.parents[len(PurePosixPath(linked.name).parts) - 1].resolve()
                self.home, found = find_settings(self._audio_root)
        self.settings = settings or found
        self.scan_problems: list[FileError] = []
        self._passed_over: set[str] = set()
        self.speakers = Speakers(self.home, self.settings, self._names, self._said)

    def __getstate__(self) -> dict[str, Any]:
        """A worker is told its recordings."""
        return {name: value for name, value in vars(self).items() if name not in ("recordings", "_by_name")}

    def scan(self) -> Iterator[Recording]:
        return find_recordings(self.path, self.scan_problems.append, self._passed_over.add)

    def report_scan(self, progress: Progress) -> None:
        """Say which files the scan left out."""
        progress.complain(self.scan_problems)
        if names := sorted(self._passed_over):
            more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
            listed = ", ".join(names[:_MOST_NAMED])
            progress.note(f"Another recording of the same name is used in place of {listed}{more}.")

    @cached_property
    def recordings(self) -> list[Recording]:
        if not (found := list(self.scan())):
            raise next(iter(self.scan_problems), FileError(self.path, "holds no recordings"))
        return found

    def use_scan(self, recordings: list[Recording]) -> None:
        """Take the result of a new scan, from whose names the speakers are guessed afresh."""
        self.recordings = recordings
        vars(self).pop("_by_name", None)
        self.speakers = Speakers(self.home, self.settings, self._names, self._said)

    def with_settings(self, settings: Settings) -> "Catalogue":
        """The same recordings, without another scan."""
        if settings == self.settings:
            return self
        changed = Catalogue(self.path, settings)
        if "recordings" in vars(self):
            changed.recordings, changed.scan_problems = self.recordings, self.scan_problems
            changed._passed_over = self._passed_over
        return changed

    def audio(self, recording: Recording, speaker: str = "", found: Mapping[str, int] | None = None) -> AudioFile:
        """The channel of `speaker`, or else of the recording's own speaker, or else the corpus's.

        `found` is what `found_channels` gave for the recording.
        """
        channel = found.get(speaker) if found else None
        if not channel and self.settings.speaker_channels:
            channel = self.speakers.channel(speaker) or self.speakers.channel(self.speaker(recording))
        return AudioFile(recording.audio, channel or self.settings.channel)

    def found_channels(self, recording: Recording, speech: Speech, progress: Progress) -> dict[str, int]:
        """Each speaker's channel, if the sound shows that they have one each and the settings choose none."""
        if len(speech) < 2 or not self.leaves_channels_open(recording, speech):
            return {}
        if found := find_channels(self.audio(recording), speech):
            progress.note(channels_note(recording.name, found))
        return found

    def leaves_channels_open(self, recording: Recording, speakers: Iterable[str]) -> bool:
        """Whether a recording has several channels, and the settings give none to it or to its `speakers`."""
        audio = self.audio(recording)
        return audio.channels > 1 and not audio.channel and not any(map(self.speakers.channel, speakers))

    def name_from_home(self, recording: Recording) -> str:
        """A name that is the same whichever part of the corpus was opened."""
        return self.prefix + recording.name

    @cached_property
    def prefix(self) -> str:
        """The folders between the corpus's home and the part that is open."""
        return "".join(f"{part}/" for part in self._audio_root.relative_to(self.home).parts)

    def speaker(self, recording: Recording) -> str:
        """Who speaks, by the settings or the paths. `read_utterances` also listens, and reads the tiers."""
        return self.speakers.of(self.name_from_home(recording))

    @cached_property
    def _by_name(self) -> dict[str, Recording]:
        return {self.name_from_home(recording): recording for recording in self.recordings}

    def _names(self) -> list[str]:
        return list(self._by_name)

    def _said(self, name: str) -> str:
        """The words of a short recording, or failing those its phones. A long one is not named after what it says."""
        recording = self._by_name[name]
        with suppress(FileError):
            if AudioFile(recording.audio).duration > _LONGEST_PROMPT:
                return ""
            if transcript := recording.read_transcript():
                return transcript
            labels = LabelStore(self.settings).read(recording)
            for role in (Role.WORDS, Role.UTTERANCES, Role.PHONES):
                if texts := [label.text for tier in labels.by_speaker(role).values() for label in tier.labelled]:
                    return " ".join(texts)
        return ""

"""A recording and the files that belong to it."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from workbench.formats import mlf
from workbench.formats.labels import FORMATS, is_transcript
from workbench.formats.transcripts.model import Passage, Transcript
from workbench.formats.transcripts.reading import read_transcript
from workbench.storage import as_spelt_on_disk, is_writable, stand_in

LARGE_LABELS = 2_000_000  # From so many bytes, reading a label file takes a noticeable time.


@dataclass(frozen=True)
class Recording:
    audio: Path
    name: str  # This is the path relative to the corpus, with forward slashes.
    beside: tuple[Path, ...] = ()  # These are the label and text files that share its stem, best first.
    masters: tuple[Path, ...] = ()  # These master label files may hold an entry for it.
    output_folder: Path | None = None  # Its labels are in this folder, away from the audio.
    documents: tuple[Path, ...] = ()  # These share its stem and may be transcripts other than plain text, best first.

    @property
    def place(self) -> Path:
        """The path that stands for it in its corpus. That is its audio's, unless its labels are in an output folder."""
        return self.output_folder / PurePosixPath(self.name).name if self.output_folder else self.audio

    @property
    def textgrid(self) -> Path:
        """Its TextGrid, which need not exist."""
        own = (path for path in self.beside if path.suffix.lower() == ".textgrid")
        return next(own, as_spelt_on_disk(self.place.with_suffix(".TextGrid")))

    @property
    def elan_file(self) -> Path | None:
        return next((path for path in self.beside if path.suffix.lower() == ".eaf"), None)

    @property
    def save_path(self) -> Path:
        """Where edits go: its TextGrid, or that file's stand-in if the folder is read-only."""
        return self.textgrid if is_writable(self.place.parent) else stand_in(self.textgrid)

    @property
    def may_have_labels(self) -> bool:
        return any(path.suffix.lower() != ".txt" for path in self.beside)

    def other_label_files(self) -> list[Path]:
        """Its best label file that is not a TextGrid, if any. TIMIT's words and phones go together."""
        timed = [path for path in self.beside if path.suffix.lower() != ".textgrid" and not is_transcript(path)]
        timed = [path for path in timed if path not in self.masters or self._has_own_entry(path)]
        if timed and FORMATS[timed[0].suffix.lower()] == "timit":
            return [path for path in reversed(timed) if FORMATS[path.suffix.lower()] == "timit"]
        return timed[:1]

    @staticmethod
    def _has_own_entry(master: Path) -> bool:
        """Whether a master label file that shares its name is simply its label file, whatever the entry is called."""
        entries = mlf.read(master).entries
        return len(entries) == 1 and not entries[0].is_transcript

    def transcript_file(self) -> Path | None:
        return next(filter(is_transcript, reversed(self.beside)), None)

    def transcript(self, plain_only: bool = False) -> Transcript:
        """That in its plain text file, or else in one of its documents or master label files. It may be empty."""
        paths = filter(None, (self.transcript_file(), *(() if plain_only else self.documents)))
        found = (read_transcript(path, self.audio.stem) for path in paths)
        if transcript := next((transcript for transcript in found if transcript.passages), None):
            return transcript
        listed = mlf.transcript_for(self.audio, self.masters)
        return Transcript([Passage("", listed)] if listed else [])

    def read_transcript(self) -> str:
        """What its plain text file says, without speakers' names, time stamps and headers."""
        return self.transcript(plain_only=True).text

    def output(self, folder: Path) -> Path:
        """Its TextGrid in an output folder that mirrors the corpus."""
        return as_spelt_on_disk((folder / self.name).with_suffix(".TextGrid"))

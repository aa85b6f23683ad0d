"""The one owner of label files. It reads what is on disk now, merges by one rule, and keeps what it replaces."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock

from workbench.annotation.copies import baseline_of, with_copies
from workbench.annotation.label import Source
from workbench.annotation.model import Annotation, Tier
from workbench.annotation.results import with_results
from workbench.annotation.tiling import fitted, with_neighbours_meeting
from workbench.corpus.elan_writer import ElanWriter
from workbench.corpus.label_files import (
    ELAN,
    Stored,
    apart_from_elan,
    is_beside,
    label_stamp,
    origin_stamp,
    read_file,
    read_stored,
    with_changes_in_elan,
)
from workbench.corpus.label_writer import HOLDS_MORE, SAVING, LabelWriter, readable_record
from workbench.corpus.recordings import Recording
from workbench.corpus.roles import identified
from workbench.corpus.scanning import recording_at
from workbench.corpus.settings import Settings, find_settings
from workbench.corpus.versions import Version, versions_of
from workbench.errors import FileError, blaming
from workbench.formats.audio import AudioFile
from workbench.formats.label_record import LabelRecord, Origin, path_for
from workbench.formats.labels import format_to_write, holds_only_labels, rendered_files
from workbench.formats.media_names import audio_beside
from workbench.outputs import check_output, remember_output
from workbench.progress import Progress
from workbench.storage import Stamp, is_writable, keep_beside, read_bytes, stamp, user_folder


class ChangedElsewhere(FileError):
    def __init__(self, path: Path) -> None:
        super().__init__(path, "another program has changed it since it was opened here")


@contextmanager
def _writing() -> Iterator[None]:
    """Keep other threads and programs of ours from writing labels between a read and the write that depends on it."""
    with ExitStack() as stack:
        with suppress(OSError):  # A user's folder that cannot be written must not stop new files being made.
            stack.enter_context(FileLock(user_folder() / "writing-labels.lock"))
        yield


@dataclass(frozen=True)
class LabelStore:
    """`unsaved` holds annotations by their recording's place. They are read in place of the disk's, never written."""

    settings: Settings
    unsaved: Mapping[Path, Annotation] = field(default_factory=dict)

    @classmethod
    def around(cls, path: Path) -> "LabelStore":
        """The store of whatever corpus a file lies in."""
        return cls(find_settings(path.absolute().parent)[1])

    @property
    def _unrecorded(self) -> Source:
        return Source(self.settings.labelled_by)

    @property
    def _writer(self) -> LabelWriter:
        return LabelWriter(self._unrecorded)

    @property
    def _elan(self) -> ElanWriter:
        return ElanWriter(self._writer, self.settings)

    # Reading

    def read(self, recording: Recording, progress: Progress | None = None) -> Annotation:
        """A recording's labels, with unsaved edits. Clashes and mended faults are reported to `progress`."""
        if recording.place in self.unsaved:
            return identified(self.unsaved[recording.place], self.settings)
        stored = self.load(recording)
        if progress:
            progress.complain(stored.conflicts)
            progress.note(*(f"{recording.name}: {notice}" for notice in stored.annotation.notices))
        return stored.annotation

    def read_fitted(self, recording: Recording, progress: Progress | None = None) -> Annotation:
        """A recording's labels as the editor has them, with each tier covering the whole of the audio."""
        annotation, audio = self.read(recording, progress), AudioFile(recording.audio)
        if progress:
            progress.note(*audio.track_notes(recording.name))
        with blaming(recording.textgrid):
            return self.fitted(annotation, audio.duration)

    def load(self, recording: Recording) -> Stored:
        """What is on disk now."""
        stored = read_stored(recording, self._unrecorded)
        return replace(stored, annotation=identified(with_neighbours_meeting(stored.annotation), self.settings))

    def read_file(self, path: Path) -> Annotation:
        return identified(read_file(path, self._unrecorded).annotation, self.settings)

    def fitted(self, annotation: Annotation, duration: float) -> Annotation:
        return identified(fitted(annotation, duration)[0], self.settings)

    def versions(self, recording: Recording) -> list[Version]:
        """The versions of its TextGrid and its EAF that have been replaced, newest first. `read_file` opens one."""
        files = filter(None, (recording.save_path, recording.elan_file))
        found = (version for path in files for version in versions_of(path))
        return sorted(found, key=lambda version: version.replaced, reverse=True)

    def saves_to_elan(self, recording: Recording) -> bool:
        """Whether edits and results go into the recording's EAF unasked."""
        return self.settings.save_to_elan and bool(recording.elan_file) and is_writable(recording.place.parent)

    def with_changes_in_elan(self, eaf: Path, edited: Stored, seen: Stamp) -> Stored:
        """Edited labels, whose stamp was `seen`, with what has been done in ELAN since."""
        record, now = edited.record, stamp([eaf])
        is_noted = now and ELAN in record.origins and record.origins[ELAN].stamp == origin_stamp([eaf])
        if is_noted and now[0] not in seen:  # Recovered edits are older than the record that was read with them.
            record = replace(record, origins={key: origin for key, origin in record.origins.items() if key != ELAN})
        return with_changes_in_elan(eaf, replace(edited, record=record), self._unrecorded)

    # Writing a recording's labels

    def add_results(self, recording: Recording, results: Sequence[Tier], reason: str) -> bool:
        """Merge models' tiers into a recording's labels on disk, and return whether anything changed."""
        return self.update(
            recording, lambda stored: replace(stored, annotation=with_results(stored.annotation, results)), reason
        )

    def update(self, recording: Recording, change: Callable[[Stored], Stored], reason: str) -> bool:
        """Apply `change` to what is on disk at this moment, and return whether it changed anything."""
        duration = AudioFile(recording.audio).duration
        with _writing(), blaming(recording.save_path):
            stored = self.load(recording)
            before = replace(stored, annotation=self.fitted(stored.annotation, duration))
            after = change(before)
            after = replace(after, annotation=self.fitted(after.annotation, duration))
            if after != before and recording.elan_file and self.saves_to_elan(recording):
                self._elan.save(recording.elan_file, recording.textgrid, after, reason)
            elif after != before:
                self._writer.write_textgrid(recording.save_path, after.annotation, after.record, reason)
        return after != before

    def save(self, recording: Recording, annotation: Annotation, record: LabelRecord, seen: Stamp | None) -> Path:
        """Save a person's edits to labels whose stamp was `seen`, or with None, over whatever is there.

        A file whose content they have not seen is also kept beside the new one, under a name ending in .original.
        """
        path = recording.save_path
        with _writing():
            if seen is not None and seen != label_stamp(recording):
                raise ChangedElsewhere(path)
            if seen is None and path.exists():
                keep_beside(path)
            self._writer.write_textgrid(path, annotation, record, SAVING)
        return path

    def save_to_elan(self, recording: Recording, eaf: Path, edited: Stored, seen: Stamp | None) -> list[str]:
        """Save a person's edits into an EAF, round any made in ELAN meanwhile, and keep its TextGrid in step.

        `seen` guards the TextGrid, as it does in `save`. The result is what the user should be told.
        """
        with _writing():
            if seen is not None and apart_from_elan(seen) != apart_from_elan(label_stamp(recording)):
                raise ChangedElsewhere(recording.save_path)
            if seen is None and recording.save_path.exists():
                keep_beside(recording.save_path)
            return self._elan.save(eaf, recording.textgrid, edited, SAVING)

    def convert_back(self, textgrid: Path, eaf: Path) -> list[str]:
        """Save a TextGrid's labels into the EAF beside it, and return what the user should be told."""
        with _writing():
            return self._elan.save(eaf, textgrid, read_file(textgrid, self._unrecorded), "converting")

    # Writing other files

    def write_file(self, annotation: Annotation, path: Path, format: str | None = None) -> list[Path]:
        """Put `annotation` in place of a label file, unless that is in another format and holds more than labels."""
        kind = format_to_write(path, format)
        with _writing():
            if kind == "textgrid":
                self._writer.write_textgrid(path, annotation, readable_record(path) or LabelRecord(), SAVING)
                return [path]
            if kind == "eaf":
                self._elan.write(annotation, path)
                return [path]
            texts = rendered_files(annotation, path, kind)
            for target in texts:
                if not holds_only_labels(target, kind, path):
                    raise FileError(target, HOLDS_MORE)
            return self._writer.write_texts(texts, annotation)

    def export(
        self,
        annotation: Annotation,
        source: Path,
        path: Path,
        format: str | None = None,
        progress: Progress | None = None,
    ) -> list[Path]:
        """Write a copy of labels that came from the file `source`, and return the files written.

        A TextGrid or EAF that is there gains the new tiers. Another file is replaced only if it is an unedited copy.
        """
        kind = format_to_write(path, format)
        with _writing():
            if kind == "textgrid":
                self._add_copies(annotation, source, path)
                return [path]
            if kind == "eaf":
                notices = self._elan.export(annotation, source, path)
                (progress or Progress()).note(*notices)
                return [path]
            texts = rendered_files(annotation, path, kind)
            for target, text in texts.items():
                if not target.is_file() or read_bytes(target) != text.encode():
                    check_output(target)
            return self._writer.write_texts(texts, annotation)

    def export_excerpt(self, annotation: Annotation, path: Path, write_audio: Callable[[], object]) -> None:
        """Write an excerpt's TextGrid with its audio, unless someone has corrected or checked an earlier one."""
        with _writing():
            for target in (path, path_for(path)):
                check_output(target)
            write_audio()
            self._writer.write_textgrid(path, annotation, LabelRecord(), "converting")
            for target in filter(Path.exists, (path, path_for(path))):
                remember_output(target)

    def _add_copies(self, annotation: Annotation, source: Path, path: Path) -> None:
        is_there = path.exists() and path.stat().st_size
        stored = read_file(path, self._unrecorded) if is_there else Stored(annotation.with_tiers(()), LabelRecord())
        if not is_there and (audio := audio_beside(path)) and not is_beside(source, path):
            # A new TextGrid would hide the recording's other labels, so it starts from those.
            own = read_stored(recording_at(audio), self._unrecorded)
            stored = own if own.annotation.tiers else stored
        key = source.suffix.lower() if is_beside(source, path) else source.name
        known = stored.record.origins[key].tiers if key in stored.record.origins else {}
        with blaming(path):
            merged = with_copies(stored.annotation, annotation, known)
        origin = Origin(
            origin_stamp([source]) if source.exists() else [], known | baseline_of(annotation.tiers, merged.tiers)
        )
        self._writer.write_textgrid(
            path, merged, replace(stored.record, origins=stored.record.origins | {key: origin}), "converting"
        )


def read_annotation(path: str | Path) -> Annotation:
    """Read the tiers in a TextGrid, EAF, HTK, MLF, TIMIT, xwaves or Audacity file, with each label's source."""
    return LabelStore.around(Path(path)).read_file(Path(path))


def write_annotation(annotation: Annotation, path: str | Path, format: str | None = None) -> list[Path]:
    """Write labels in the format that `format` or else the extension names, and return the files written.

    Where a format holds one tier, `path` gets the phones, or else the first tier, and each other tier gets a file
    beside it. The version that is replaced is kept in the user's folder.
    """
    return LabelStore.around(Path(path)).write_file(annotation, Path(path), format)

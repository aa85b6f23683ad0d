"""A recording that is open for editing."""

from collections.abc import Hashable
from pathlib import Path

from workbench.annotation.edits import blank_tier
from workbench.annotation.history import Change, History
from workbench.annotation.model import Annotation
from workbench.annotation.tiling import fitted
from workbench.corpus.corpus import Corpus
from workbench.corpus.journal import Journal
from workbench.corpus.recordings import Recording
from workbench.errors import FileError
from workbench.formats import provenance, textgrid
from workbench.formats.labels import write_annotation
from workbench.storage import Stamp, numbered, place_to_read, read_bytes, stamp, write_atomically


class ChangedElsewhere(FileError):
    def __init__(self, path: Path) -> None:
        super().__init__(path, "another program has changed it since it was opened here")


class Document:
    def __init__(self, corpus: Corpus, recording: Recording, journal: Journal | None) -> None:
        self.corpus, self.recording, self._journal = corpus, recording, journal
        self.audio = corpus.audio(recording)
        self.notices: list[str] = []
        self._saved = self._load()
        self.history = History(self._saved)

    @classmethod
    def for_batch(cls, corpus: Corpus, recording: Recording) -> "Document":
        """To be changed and saved at once. Labels that cannot be read are an error, since nobody is there to see."""
        document = cls(corpus, recording, None)
        if document._is_unreadable:
            corpus.annotation(recording)
        return document

    def _load(self) -> Annotation:
        """Labels that cannot be read leave the recording open without them; their file is never lost."""
        self.stamp, self._is_unreadable = self._stamp(), False
        try:
            self._as_read = self.corpus.annotation(self.recording)  # held, so that other readers can share it
            annotation, self.notices = fitted(self._as_read, self.audio.duration)
        except FileError as error:
            annotation, self.notices = Annotation((), 0.0, self.audio.duration), [f"The labels cannot be read. {error}"]
            self._is_unreadable = True
        if annotation.tiers:
            return annotation
        return annotation.spliced(0, 0, [blank_tier(annotation, name) for name in ("words", "phones")])

    def _stamp(self) -> Stamp:
        best = place_to_read(self.recording.textgrid)
        return stamp([best]) or stamp(self.recording.beside)

    @property
    def annotation(self) -> Annotation:
        return self.history.current

    @property
    def is_modified(self) -> bool:
        return self.annotation != self._saved

    @property
    def is_changed_elsewhere(self) -> bool:
        return self._stamp() != self.stamp

    def edit(self, annotation: Annotation, description: str, run: Hashable = None) -> None:
        self._note(self.history.commit(annotation, description, run))

    def undo(self) -> None:
        self._note(self.history.undo())

    def redo(self) -> None:
        self._note(self.history.redo())

    def _note(self, change: Change | None) -> None:
        if not self._journal:
            return
        if not self.is_modified:
            self._journal.forget(self.recording.audio)
        elif change:
            try:
                self._journal.record(self.corpus.path, self.recording.audio, self.stamp, self.annotation, change)
            except FileError as error:
                warning = (
                    f"Edits would not survive a crash, as they cannot be noted on disk ({error.cause}). Save soon."
                )
                self.notices = list(dict.fromkeys([*self.notices, warning]))

    def reload(self) -> None:
        """Take the labels on disk. What they replace can be had back with undo."""
        self._saved = self._load()
        self.edit(self._saved, "reload")

    def save(self, overwrite: bool = False) -> Path:
        """As a TextGrid, so that files in other formats stay as they are.

        A TextGrid that holds something this one would not (remarks, another program's changes, or content that could
        not be read) is first copied to a name ending in .original.
        """
        path, is_changed = self.recording.save_path, self.is_changed_elsewhere
        if is_changed and not overwrite:
            raise ChangedElsewhere(path)
        if path.exists() and (self._is_unreadable or is_changed or textgrid.has_comments(read_bytes(path))):
            self._keep(path)
            if self._is_unreadable and provenance.path_for(path).exists():
                self._keep(provenance.path_for(path))
                provenance.path_for(path).unlink()
        write_annotation(self.annotation, path)
        self._saved, self.stamp, self._is_unreadable = self.annotation, self._stamp(), False
        self._note(None)
        return path

    def _keep(self, path: Path) -> None:
        copies = (path.with_name(f"{name}.original") for name in numbered(path.name, "."))
        copy = next(copy for copy in copies if not copy.exists())
        write_atomically(copy, read_bytes(path))
        self.notices = [f"The earlier file is kept as {copy.name}."]

"""A recording that is open for editing."""

from collections.abc import Hashable
from pathlib import Path

from workbench.annotation.edits import blank_tier
from workbench.annotation.history import Change, History
from workbench.annotation.model import Annotation
from workbench.annotation.tiling import fitted
from workbench.corpus.corpus import Corpus
from workbench.corpus.journal import Journal
from workbench.corpus.label_files import label_stamp
from workbench.corpus.recordings import Recording
from workbench.corpus.roles import identified
from workbench.corpus.versions import Version
from workbench.errors import FileError, blaming
from workbench.formats.label_record import LabelRecord


class Document:
    def __init__(self, corpus: Corpus, recording: Recording, journal: Journal) -> None:
        self.corpus, self.recording, self._journal = corpus, recording, journal
        self.audio = corpus.catalogue.audio(recording)
        self.notices: list[str] = []
        self._saved = self._load()
        self.history = History(self._saved)

    def _load(self) -> Annotation:
        """Labels that cannot be read leave the recording open without them; their file is never lost."""
        self.stamp, self._is_unreadable = label_stamp(self.recording), False
        try:
            stored = self.corpus.labels.load(self.recording)
            with blaming(self.recording.textgrid):
                annotation, notices = fitted(stored.annotation, self.audio.duration)
            self._record, self.notices = stored.record, [*notices, *(f"{clash}." for clash in stored.conflicts)]
        except FileError as error:
            annotation, self.notices = Annotation((), 0.0, self.audio.duration), [f"The labels cannot be read. {error}"]
            self._record, self._is_unreadable = self._surviving_record(), True
        if not annotation.tiers:
            annotation = annotation.with_tiers(blank_tier(annotation, name) for name in ("words", "phones"))
        return self._identified(annotation)

    def _surviving_record(self) -> LabelRecord:
        return LabelRecord(audio=(str(self.recording.audio),) if self.recording.output_folder else ())

    def _identified(self, annotation: Annotation) -> Annotation:
        return identified(annotation, self.corpus.catalogue.settings)

    def use(self, corpus: Corpus) -> None:
        """Go on with new settings, which may give the tiers other roles."""
        self.corpus, self.history.current = corpus, identified(self.annotation, corpus.catalogue.settings)

    @property
    def annotation(self) -> Annotation:
        return self.history.current

    @property
    def is_modified(self) -> bool:
        return self.annotation != self._saved

    @property
    def is_changed_elsewhere(self) -> bool:
        return label_stamp(self.recording) != self.stamp

    def edit(self, annotation: Annotation, description: str, run: Hashable = None) -> None:
        self._changed(self.history.commit(annotation, description, run))

    def undo(self) -> None:
        self._changed(self.history.undo())

    def redo(self) -> None:
        self._changed(self.history.redo())

    def _changed(self, change: Change | None) -> None:
        if change and not change.splices:  # Tiers have come, gone or been renamed.
            self.history.current = self._identified(self.annotation)
        if not self.is_modified:
            self._journal.forget(self.recording.place)
        elif change:
            try:
                self._journal.record(self.corpus.catalogue.path, self.recording, self.stamp, self.annotation, change)
            except FileError as error:
                warning = (
                    f"Edits would not survive a crash, as they cannot be noted on disk ({error.cause}). Save soon."
                )
                self.notices = list(dict.fromkeys([*self.notices, warning]))

    def reload(self) -> None:
        """Take the labels on disk. What they replace can be had back with undo."""
        self._saved = self._load()
        self.edit(self._saved, "reload")

    def restore(self, version: Version) -> None:
        """Bring back an earlier version, as one edit that has yet to be saved."""
        earlier = self.corpus.labels.fitted(self.corpus.labels.read_file(version.path), self.audio.duration)
        self.edit(earlier, "restoring a version")

    def save(self, overwrite: bool = False) -> Path:
        """Save as a TextGrid, so that files in other formats stay as they are.

        If another program has changed the labels, this raises `ChangedElsewhere` unless told to `overwrite` them.
        """
        is_changed = self.is_changed_elsewhere
        is_unseen = overwrite if is_changed else self._is_unreadable
        path = self.corpus.labels.save(self.recording, self.annotation, self._record, None if is_unseen else self.stamp)
        self.notices = (
            [f"The earlier file is kept beside {path.name}, under a name ending in .original."] if is_unseen else []
        )
        self._saved, self.stamp, self._is_unreadable = self.annotation, label_stamp(self.recording), False
        self._changed(None)
        return path

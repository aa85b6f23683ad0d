"""A recording that is open for editing."""

from collections.abc import Hashable
from pathlib import Path

from workbench.annotation.edits import blank_tier
from workbench.annotation.history import Change, History
from workbench.annotation.model import Annotation
from workbench.annotation.results import holds_work, with_results
from workbench.annotation.tiling import fitted
from workbench.corpus.corpus import Corpus
from workbench.corpus.journal import Journal
from workbench.corpus.label_files import Stored, apart_from_elan, label_stamp
from workbench.corpus.label_store import ChangedElsewhere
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
        self._compared = self._saved, self._saved, False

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
        """The last answer is kept, since the window asks thousands of documents after each key."""
        annotation, saved, differs = self._compared
        if annotation is not self.annotation or saved is not self._saved:
            annotation, saved = self.annotation, self._saved
            self._compared = annotation, saved, (differs := annotation != saved)
        return differs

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

    def merge_results(self) -> bool:
        """Take in what models have written on disk, round the unsaved edits, and return whether that was done.

        It is not if a person's work has changed there too. Saving then asks which version to keep.
        """
        if (stamp := label_stamp(self.recording)) == self.stamp or self._is_unreadable:
            return False
        labels, duration = self.corpus.labels, self.audio.duration
        try:
            stored = labels.load(self.recording)
        except FileError:
            return False
        on_disk = labels.fitted(stored.annotation, duration)
        if _handwork(on_disk) != _handwork(self._saved):
            return False
        deleted = {tier.name for tier in self._saved.tiers} - {tier.name for tier in self.annotation.tiers}
        results = [t for t in on_disk.tiers if t.model and t.name not in deleted and t != self._saved.find(t.name)]
        self._saved, self._record, self.stamp = on_disk, stored.record, stamp
        self.edit(labels.fitted(with_results(self.annotation, results), duration), "adding results")
        return True

    def restore(self, version: Version) -> None:
        """Bring back an earlier version, as one edit that has yet to be saved."""
        earlier = self.corpus.labels.fitted(self.corpus.labels.read_file(version.path), self.audio.duration)
        self.edit(earlier, "restoring a version")

    @property
    def saves_to_elan(self) -> bool:
        return self.corpus.labels.saves_to_elan(self.recording) and not self._is_unreadable

    def save(self, overwrite: bool = False) -> Path:
        """Save as a TextGrid, so that files in other formats stay as they are, unless the settings say otherwise.

        If another program has changed the labels, this raises `ChangedElsewhere` unless told to `overwrite` them.
        """
        return self.save_to_elan(overwrite) if self.saves_to_elan else self.save_textgrid(overwrite)

    def save_to_elan(self, overwrite: bool = False) -> Path:
        """Save into the recording's EAF. Edits made in ELAN meanwhile are taken in first, and never overwritten."""
        labels, eaf, now = self.corpus.labels, self.recording.elan_file, label_stamp(self.recording)
        if not eaf or self._is_unreadable:
            raise FileError(eaf or self.recording.place, "there are no labels from ELAN that could be read")
        is_textgrid_changed = apart_from_elan(now) != apart_from_elan(self.stamp)
        if is_textgrid_changed and not overwrite:
            raise ChangedElsewhere(self.recording.save_path)
        edited = labels.with_changes_in_elan(eaf, Stored(self.annotation, self._record), self.stamp)
        self.edit(labels.fitted(edited.annotation, self.audio.duration), "changes made in ELAN")
        self._record, self.stamp = edited.record, self.stamp if is_textgrid_changed else now
        notices = labels.save_to_elan(self.recording, eaf, edited, None if is_textgrid_changed else now)
        self._saved = self._load()
        self.edit(self._saved, "taking ELAN's times")
        self.notices += notices
        return eaf

    def save_textgrid(self, overwrite: bool = False) -> Path:
        is_changed = self.is_changed_elsewhere
        is_unseen = overwrite if is_changed else self._is_unreadable
        path = self.corpus.labels.save(self.recording, self.annotation, self._record, None if is_unseen else self.stamp)
        self.notices = (
            [f"The earlier file is kept beside {path.name}, under a name ending in .original."] if is_unseen else []
        )
        self._saved, self.stamp, self._is_unreadable = self.annotation, label_stamp(self.recording), False
        self._changed(None)
        return path


def _handwork(annotation: Annotation) -> object:
    """All that may be a person's in an annotation, in a form that can be compared."""
    worked = filter(holds_work, annotation.tiers)
    return annotation.checked, [(tier.name, tier.labels.where(~tier.is_untouched), tier.finished) for tier in worked]

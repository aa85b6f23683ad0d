"""What a chart, a list of hits or an evaluation was computed from, so that it can tell when it is out of date."""

from dataclasses import dataclass
from pathlib import Path

from workbench.corpus.corpus import Corpus
from workbench.corpus.document import Document
from workbench.corpus.label_files import label_stamp
from workbench.corpus.recordings import Recording
from workbench.errors import FileError
from workbench.storage import Stamp


@dataclass(frozen=True, eq=False)
class Inputs:
    """`corpus` is a snapshot that holds the unsaved edits, and `stamps` has each recording's labels on disk."""

    corpus: Corpus
    stamps: dict[Path, Stamp]

    @classmethod
    def of(cls, corpus: Corpus) -> "Inputs":
        """Note the state of every label file. Call this in the worker, before the work reads any of them."""
        return cls(corpus, {recording.place: label_stamp(recording) for recording in corpus.catalogue.recordings})

    def matches_document(self, document: Document) -> bool:
        """Whether an open document has the labels that were used. This does not touch the disk."""
        place = document.recording.place
        if used := self.corpus.labels.unsaved.get(place):
            return document.annotation is used or document.annotation == used
        return not document.is_modified and document.stamp == self.stamps.get(place)

    def matches(self, corpus: Corpus) -> bool:
        """Whether a later snapshot has the same settings, recordings and labels. This looks at every label file."""
        recordings = corpus.catalogue.recordings
        return (
            corpus.catalogue.settings == self.corpus.catalogue.settings
            and self.stamps.keys() == {recording.place for recording in recordings}
            and all(self._has_same_labels(corpus, recording) for recording in recordings)
        )

    def _has_same_labels(self, corpus: Corpus, recording: Recording) -> bool:
        if used := self.corpus.labels.unsaved.get(recording.place):  # Saving them since then has changed nothing.
            try:
                return corpus.labels.read_fitted(recording) == used
            except FileError:
                return False
        return recording.place not in corpus.labels.unsaved and label_stamp(recording) == self.stamps[recording.place]

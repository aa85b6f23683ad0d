"""The corpus that is open, and its recordings' documents. Edits outlast switching between recordings."""

from dataclasses import replace
from pathlib import Path

from workbench.corpus.corpus import Corpus
from workbench.corpus.document import Document
from workbench.corpus.journal import Journal, Unsaved
from workbench.corpus.recordings import Recording
from workbench.corpus.scanning import find_recordings


class Workspace:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.documents: dict[Path, Document] = {}
        self._journal = Journal()

    def document(self, recording: Recording) -> Document:
        document = self.documents.get(recording.place)
        if not document:
            document = self.documents[recording.place] = Document(self.corpus, recording, self._journal)
        elif document.is_changed_elsewhere and not document.is_modified:
            document.reload()
        return document

    def keep_only(self, shown: Document) -> None:
        """Of the other documents, only those with something to undo or redo are worth their memory."""
        self.documents = {p: d for p, d in self.documents.items() if d is shown or d.history.done or d.history.undone}

    def use(self, corpus: Corpus) -> None:
        """Go on with new settings."""
        self.corpus = corpus
        for document in self.documents.values():
            document.use(corpus)

    @property
    def modified(self) -> list[Document]:
        return [document for document in list(self.documents.values()) if document.is_modified]

    def snapshot(self) -> Corpus:
        """The corpus as it is on screen, for a worker thread to read while editing goes on."""
        return self.corpus.with_changes(unsaved={d.recording.place: d.annotation for d in self.modified})

    def recover(self, work: Unsaved) -> Document:
        """Bring back unsaved work, as one edit on top of what is on disk."""
        found = next(find_recordings(work.path, lambda problem: None))
        document = self.document(replace(found, name=found.place.relative_to(self.corpus.catalogue.root).as_posix()))
        if work.annotation != document.annotation:
            document.stamp = work.stamp  # so that changes made elsewhere in the meantime are still noticed
            document.edit(work.annotation, "recovery of unsaved edits")
        work.discard()
        return document

    def close(self) -> None:
        self._journal.close()

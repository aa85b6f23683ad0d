"""Replacing labels in the open documents, a recording at a time, and undoing that."""

from collections.abc import Iterator, Sequence

from workbench.annotation.model import Annotation
from workbench.commands.replace import Replacement
from workbench.corpus.document import Document
from workbench.errors import FileError
from workbench.gui.editor.navigator import Navigator
from workbench.progress import Progress


class ReplaceAll:
    """It makes one edit in each recording, and saves nothing. Both methods yield after each recording."""

    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self.edits: list[tuple[Document, Annotation]] = []
        self.label_count = 0
        self.edited_since = 0  # So many recordings have had a later edit, and were therefore not undone.

    def apply(self, plan: Sequence[Replacement], progress: Progress) -> Iterator[None]:
        for number, replacement in enumerate(plan):
            progress.report(number / len(plan), "Replacing")
            try:
                document = self._navigator.document(replacement.recording)
            except FileError as error:
                progress.complain([error])
                continue
            if count := replacement.edit(document):
                self.label_count += count
                self.edits.append((document, document.annotation))
                self._navigator.show_edit(document)
            yield

    def undo(self, progress: Progress) -> Iterator[None]:
        total = len(self.edits)
        while self.edits:
            progress.report(1 - len(self.edits) / total, "Undoing")
            document, annotation = self.edits.pop()
            if document.annotation == annotation:
                document.undo()
                self._navigator.show_edit(document)
            else:
                self.edited_since += 1
            yield

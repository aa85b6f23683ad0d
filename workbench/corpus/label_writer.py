"""Putting label files and their records on disk, for `LabelStore` alone. Each write keeps what it replaces."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.annotation.label import Source
from workbench.annotation.model import Annotation
from workbench.corpus.versions import keep_version
from workbench.errors import FileError, blaming
from workbench.formats import known_labels, textgrid
from workbench.formats.fields import check_lengths
from workbench.formats.label_record import LabelRecord, path_for, read_record, render_record
from workbench.formats.provenance import needing_record, parents_of, participants_of
from workbench.outputs import remember_output
from workbench.storage import is_writable, keep_beside, place_to_read, write_atomically

HOLDS_MORE = "holds more than the workbench can write back; choose another name"
SAVING = "saving"  # This is the reason that a person's own writes give.


@dataclass(frozen=True)
class LabelWriter:
    """Labels from the source `unrecorded` need no record."""

    unrecorded: Source

    def record_of(self, annotation: Annotation, record: LabelRecord) -> LabelRecord:
        tiers = needing_record(annotation, self.unrecorded)
        return replace(
            record,
            checked=annotation.checked,
            tiers=tiers,
            participants=participants_of(annotation),
            parents=parents_of(annotation),
        )

    def write_textgrid(self, path: Path, annotation: Annotation, record: LabelRecord, reason: str) -> None:
        with blaming(path):
            check_lengths(annotation)
        record, old = self.record_of(annotation, record), readable_record(path)
        if path.exists():
            if not is_writable(path):
                raise FileError(path, "the file is read-only")
            keep_version(path, reason)
            if textgrid.has_comments(path):
                keep_beside(path)
        if path_for(path).exists() and not old:
            keep_beside(path_for(path))
        # Until the labels are replaced the record describes both old and new, so that a kill misattributes none.
        first = replace(old, tiers=(*old.tiers, *record.tiers)) if old and path.exists() else record
        if first != (old or LabelRecord()) or (path_for(path).exists() and not old):
            write_atomically(path_for(path), render_record(first))
        write_atomically(path, textgrid.render(annotation))
        if record != first:
            write_atomically(path_for(path), render_record(record))
        known_labels.remember(annotation.tiers, path, by_person=reason == SAVING)

    def write_record(self, path: Path, annotation: Annotation, record: LabelRecord) -> None:
        """Replace only the record of a TextGrid that holds `annotation`."""
        write_atomically(path_for(path), render_record(self.record_of(annotation, record)))

    def write_eaf(self, path: Path, text: str, annotation: Annotation, reason: str) -> None:
        if path.exists():
            if not is_writable(path):
                raise FileError(path, "the file is read-only")
            keep_version(path, reason)
        write_atomically(path, text)
        known_labels.remember(annotation.tiers, path, by_person=reason == SAVING)

    def write_texts(self, texts: dict[Path, str], annotation: Annotation) -> list[Path]:
        for target, text in texts.items():
            if target.exists():
                keep_version(target, "converting")
            write_atomically(target, text)
            remember_output(target)
        main, record = next(iter(texts)), self.record_of(annotation, LabelRecord())
        # The record beside a TextGrid of the same stem is that file's.
        if record.tiers and not place_to_read(main.with_suffix(".TextGrid")).exists():
            write_atomically(path_for(main), render_record(record))
        known_labels.remember(annotation.tiers, main, by_person=False)
        return list(texts)


def readable_record(labels: Path) -> LabelRecord | None:
    with suppress(FileError):
        return read_record(path_for(labels))
    return None

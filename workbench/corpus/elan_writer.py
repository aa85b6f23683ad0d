"""Putting labels into ELAN's files, for `LabelStore` alone. A file that is there keeps all that is not a label."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from workbench.annotation.copies import baseline_of, has_same_labels, with_copies
from workbench.annotation.model import Annotation, Tier
from workbench.annotation.tiling import fitted
from workbench.corpus.label_files import ELAN, Stored, is_beside, origin_stamp, read_file, with_changes_in_elan
from workbench.corpus.label_writer import HOLDS_MORE, SAVING, LabelWriter, readable_record
from workbench.corpus.roles import identified
from workbench.corpus.settings import Settings
from workbench.errors import FileError, blaming
from workbench.formats import eaf as eaf_format
from workbench.formats.eaf_writing import render_changed, render_new
from workbench.formats.fields import check_lengths
from workbench.formats.label_record import LabelRecord, Origin, path_for, render_record
from workbench.formats.labels import is_elan_file, read_labels
from workbench.formats.media_names import audio_beside
from workbench.outputs import check_output, is_own_output, remember_output
from workbench.storage import place_to_read, place_to_write, read_bytes, write_atomically

_CONVERTING = "converting"


@dataclass(frozen=True)
class ElanWriter:
    writer: LabelWriter
    settings: Settings

    def save(self, eaf: Path, textgrid: Path, edited: Stored, reason: str) -> list[str]:
        """Make an EAF hold a recording's labels, round any edits made in ELAN, and return notices for the user."""
        edited = with_changes_in_elan(eaf, edited, self.writer.unrecorded)
        with blaming(eaf):
            annotation = fitted(edited.annotation, 0.0)[0]
        _refuse_clashes(eaf, annotation)
        self.writer.write_eaf(eaf, self._changed(annotation, eaf, eaf), annotation, reason)
        written = read_labels(eaf, [], self.writer.unrecorded)
        theirs = {tier.name: tier for tier in written.tiers}
        retimed = {t.name: theirs[t.name] for t in annotation.tiers if not _is_held(t, theirs.get(t.name, t))}
        if place_to_read(textgrid).exists():
            own = fitted(annotation.with_tiers(retimed.get(tier.name, tier) for tier in annotation.tiers), 0.0)[0]
            self._keep_in_step(textgrid, replace(edited, annotation=own), eaf, written, reason)
        elif annotation.checked or path_for(eaf).exists():  # A scan looks here for the recordings that are checked.
            write_atomically(path_for(eaf), render_record(LabelRecord(annotation.checked)))
        names = ", ".join(f"“{name}”" for name in retimed)
        return [f"As in ELAN, these tiers have taken times from their parents: {names}."] if retimed else []

    def _keep_in_step(self, textgrid: Path, own: Stored, eaf: Path, theirs: Annotation, reason: str) -> None:
        """Make a TextGrid hold `own`, and note that it agrees with the EAF, so that later edits to either are kept."""
        origin = Origin(origin_stamp([eaf]), baseline_of(theirs.tiers, own.annotation.tiers))
        record = replace(own.record, origins=own.record.origins | {ELAN: origin})
        if read_file(path := place_to_read(textgrid), self.writer.unrecorded).annotation == own.annotation:
            self.writer.write_record(path, own.annotation, record)
        else:
            self.writer.write_textgrid(place_to_write(textgrid), own.annotation, record, reason)

    def write(self, annotation: Annotation, path: Path) -> None:
        """Put `annotation` in place of an EAF's labels, unless that would delete someone's tiers."""
        is_free = not path.exists() or not read_bytes(path).strip() or is_own_output(path)
        names = {tier.name for tier in annotation.tiers}
        if is_elan_file(path) and all(tier.name in names for tier in self._read(path).tiers):
            text = self._changed(annotation, path, path)
        elif is_free:
            text = self._new(annotation, path, audio_beside(path))
        else:
            raise FileError(path, HOLDS_MORE)
        self.writer.write_eaf(path, text, annotation, SAVING)
        if is_free:
            remember_output(path)

    def export(self, annotation: Annotation, source: Path, path: Path) -> list[str]:
        """Write a copy of labels that came from `source`, and return notices. Someone's own EAF gains the new tiers."""
        if is_elan_file(path) and not is_own_output(path):
            with blaming(path):
                merged = with_copies(self._read(path), annotation, {})
            self.writer.write_eaf(path, self._changed(merged, path, path), merged, _CONVERTING)
            return []
        check_output(path)
        audio, text, notices = audio_beside(source) or _linked_audio(source), "", []
        if model := _model_for(source, audio):
            try:
                text = self._changed(annotation, model, path)
            except FileError as error:
                notices.append(f"{path.name} does not have the hierarchy of {model.name}, because {error.cause}.")
        text = text or self._new(annotation, path, audio_beside(path) or audio)
        self.writer.write_eaf(path, text, annotation, _CONVERTING)
        remember_output(path)
        if source.suffix.lower() == ".textgrid" and source.exists() and is_beside(path, source):
            own = read_file(source, self.writer.unrecorded)
            self._keep_in_step(source, own, path, self._read(path), _CONVERTING)
        return notices

    def _read(self, path: Path) -> Annotation:
        if path.suffix.lower() == ELAN:
            return read_file(path, self.writer.unrecorded).annotation
        with blaming(path):
            return eaf_format.parse(read_bytes(path), path)

    def _changed(self, annotation: Annotation, earlier: Path, target: Path) -> str:
        with blaming(target):
            check_lengths(annotation)
            return render_changed(identified(annotation, self.settings), earlier, target, self._record(annotation))

    def _new(self, annotation: Annotation, target: Path, audio: Path | None) -> str:
        with blaming(target):
            return render_new(identified(annotation, self.settings), target, audio, self._record(annotation))

    def _record(self, annotation: Annotation) -> str:
        record = replace(self.writer.record_of(annotation, LabelRecord()), participants={}, parents={})
        return render_record(record).decode() if record.tiers else ""


def _refuse_clashes(eaf: Path, annotation: Annotation) -> None:
    names = {tier.name for tier in annotation.tiers}
    for name in sorted(name for name in names if f"{name} ({ELAN})" in names):
        raise FileError(
            eaf,
            f"its tier “{name}” has been edited both in ELAN and here. In the editor, Save to the ELAN file shows "
            f"ELAN's as “{name} ({ELAN})”: keep what you want of that, delete or rename it, and save again",
        )


def _is_held(own: Tier, written: Tier) -> bool:
    """Whether ELAN has a tier's labels, and the boundaries that a person placed, but for its rounding."""
    times = np.rint(np.concatenate([written.labels.starts, written.labels.ends]) * 1000)
    has_boundaries = own.model or np.isin(np.rint(own.labels.starts[1:] * 1000), times).all()
    return bool(has_boundaries) and has_same_labels(own, written)


def _linked_audio(labels: Path) -> Path | None:
    record = readable_record(labels) or LabelRecord()
    return next(filter(Path.is_file, (labels.parent / name for name in record.audio)), None)


def _model_for(source: Path, audio: Path | None) -> Path | None:
    """The EAF whose hierarchy a copy should have: the source itself, or the one of a TextGrid's recording."""
    if source.suffix.lower() != ".textgrid":
        return source if source.suffix.lower() == ELAN else None
    return next(filter(is_elan_file, (path.with_suffix(ELAN) for path in (source, audio) if path)), None)

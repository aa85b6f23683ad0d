"""Reading a recording's labels from disk: its TextGrid, with whatever has changed since in its other label files."""

from dataclasses import dataclass, replace
from pathlib import Path

from workbench.annotation.copies import baseline_of, has_same_labels, refreshed
from workbench.annotation.label import Source
from workbench.annotation.model import Annotation
from workbench.annotation.tiling import tiled_annotation
from workbench.corpus.recordings import Recording
from workbench.errors import FileError, blaming
from workbench.formats import mlf
from workbench.formats.label_record import LabelRecord, Origin, path_for, read_record
from workbench.formats.labels import read_labels
from workbench.formats.provenance import attributed, parents_of, participants_of, with_parents, with_participants
from workbench.storage import Stamp, place_to_read, stamp

ELAN = ".eaf"  # A record notes under this key what was last seen of the EAF beside it.
_SAME_MOMENT = 0.5  # Files written within so many seconds may be copies made together, in either order.


@dataclass(frozen=True)
class Stored:
    """What is on disk. `record` has what must be remembered at the next save, and no tiers."""

    annotation: Annotation
    record: LabelRecord
    conflicts: tuple[FileError, ...] = ()


def label_stamp(recording: Recording) -> Stamp:
    """A value that changes whenever the recording's labels on disk do."""
    textgrid = place_to_read(recording.textgrid)
    others = [path for path in recording.beside if path != recording.textgrid and path.suffix.lower() != ".txt"]
    return stamp([textgrid, *others]) or stamp(recording.beside)


def apart_from_elan(labels: Stamp) -> Stamp:
    return [entry for entry in labels if not entry[0].lower().endswith(ELAN)]


def origin_stamp(files: list[Path]) -> list[int]:
    return [value for status in map(Path.stat, files) for value in (status.st_mtime_ns, status.st_size)]


def is_beside(first: Path, second: Path) -> bool:
    return first.resolve().with_suffix("") == second.resolve().with_suffix("")


def read_file(path: Path, unrecorded: Source) -> Stored:
    record = read_record(path_for(path))
    annotation = read_labels(path, [record] if record else [], unrecorded)
    return Stored(annotation, replace(record, tiers=()) if record else LabelRecord())


def read_stored(recording: Recording, unrecorded: Source) -> Stored:
    textgrid, others = place_to_read(recording.textgrid), recording.other_label_files()
    if textgrid.exists():
        stored = read_file(textgrid, unrecorded)
        return _with_changes_from(others, stored, textgrid, unrecorded) if others else stored
    if others:
        annotation = _read_together(others, unrecorded)
        origin = Origin(origin_stamp(others), baseline_of(annotation.tiers, annotation.tiers))
        return Stored(annotation, LabelRecord(origins={others[0].suffix.lower(): origin}))
    from_master = mlf.labels_for(recording.audio, recording.masters)
    return Stored(attributed(from_master, [], unrecorded), LabelRecord())


def _read_together(files: list[Path], unrecorded: Source) -> Annotation:
    parts = [read_file(path, unrecorded).annotation for path in files]
    return parts[0] if len(parts) == 1 else tiled_annotation([tier for part in parts for tier in part.tiers])


def _with_changes_from(others: list[Path], stored: Stored, textgrid: Path, unrecorded: Source) -> Stored:
    """Take over what was edited in another file after the TextGrid was made from it, or it from the TextGrid.

    Where neither is known to be the other's source, only an EAF that is the newer of the two is looked at.
    """
    suffix = others[0].suffix.lower()
    with blaming(others[0]):
        known, now = stored.record.origins.get(suffix), origin_stamp(others)
        is_newer = others[0].stat().st_mtime > textgrid.stat().st_mtime + _SAME_MOMENT
    if known.stamp == now if known else not (suffix == ".eaf" and is_newer):
        return stored
    return _refreshed_from(others, stored, textgrid, unrecorded)


def with_changes_in_elan(eaf: Path, stored: Stored, unrecorded: Source) -> Stored:
    """Take over whatever an EAF has that `stored` is not known to have seen, however old the file is."""
    with blaming(eaf):
        known, now = stored.record.origins.get(ELAN), origin_stamp([eaf])
    if known and known.stamp == now:
        return stored
    return _refreshed_from([eaf], stored, eaf.with_suffix(".TextGrid"), unrecorded)


def _refreshed_from(others: list[Path], stored: Stored, textgrid: Path, unrecorded: Source) -> Stored:
    suffix, now, theirs = others[0].suffix.lower(), origin_stamp(others), _read_together(others, unrecorded)
    known = stored.record.origins[suffix].tiers if suffix in stored.record.origins else {}
    own = {tier.name: tier for tier in stored.annotation.tiers if tier.name not in known and not tier.is_blank}
    alike = [tier for tier in theirs.tiers if tier.name in own and has_same_labels(own[tier.name], tier)]
    known = known | baseline_of(alike, own.values())
    annotation, baseline, conflicts = refreshed(stored.annotation, theirs.tiers, known, suffix)
    annotation = with_parents(with_participants(annotation, participants_of(theirs)), parents_of(theirs))
    record = replace(stored.record, origins=stored.record.origins | {suffix: Origin(now, baseline)})
    return Stored(annotation, record, tuple(_conflict(others[0], textgrid, name) for name in conflicts))


def _conflict(other: Path, textgrid: Path, tier: str) -> FileError:
    cause = (
        f"its tier “{tier}” has changes that clash with {textgrid.name}, whose own is used. The editor shows both: "
        f"keep what you want of “{tier} ({other.suffix.lower()})”, and save"
    )
    return FileError(other, cause)

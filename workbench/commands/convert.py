"""Convert labels from one format to another."""

from pathlib import Path

from workbench.annotation.model import Annotation
from workbench.commands.inputs import PathLike
from workbench.corpus.label_store import LabelStore
from workbench.errors import FileError, UsageError


def convert(source: PathLike, target: PathLike, *, tier: str | None = None, format: str | None = None) -> list[Path]:
    """Convert a label file, or only its `tier`, and return the files written.

    Formats go by extension, unless `format` names the target's. A TextGrid that is there already gains the new tiers.
    Any other file is replaced only if it is an earlier conversion that nobody has edited.
    """
    source, target = Path(source), Path(target)
    annotation = LabelStore.around(source).read_file(source)
    if target.exists() and target.samefile(source):
        raise UsageError(f"{target} is the input; give the output another name.")
    if tier is not None:
        if not (only := annotation.find(tier)):
            raise FileError(source, f"has no tier “{tier}”, only {', '.join(t.name for t in annotation.tiers)}")
        annotation = annotation.with_tiers([only])
    return export_labels(annotation, source, target, format)


def export_labels(annotation: Annotation, source: Path, target: Path, format: str | None = None) -> list[Path]:
    """Write a copy of the labels that came from `source`, and return the files written."""
    return LabelStore.around(target).export(annotation, source, target, format)

"""Convert labels from one format to another."""

from dataclasses import replace
from pathlib import Path

from workbench.errors import FileError, UsageError
from workbench.formats.labels import read_annotation, write_annotation


def convert(
    source: str | Path, target: str | Path, *, tier: str | None = None, format: str | None = None
) -> list[Path]:
    """Formats go by extension, unless `format` names the target's. Returns the files written."""
    annotation = read_annotation(source)
    if Path(target).exists() and Path(target).samefile(source):
        raise UsageError(f"{target} is the input; give the output another name.")
    if tier is not None:
        if not (only := annotation.find(tier)):
            raise FileError(Path(source), f"has no tier “{tier}”, only {', '.join(t.name for t in annotation.tiers)}")
        annotation = replace(annotation, tiers=(only,))
    return write_annotation(annotation, target, format)

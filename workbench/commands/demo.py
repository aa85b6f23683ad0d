"""Copy the demo corpus."""

import shutil
from pathlib import Path

from workbench.errors import FileError, blaming
from workbench.storage import RESOURCES


def demo(folder: str | Path) -> Path:
    """Into a new folder."""
    folder = Path(folder)
    if folder.exists():
        raise FileError(folder, "is there already; name a new folder")
    with blaming(folder):
        part = folder.with_name(f".{folder.name}.part")
        for source in (path for path in (RESOURCES / "demo").rglob("*") if path.is_file()):
            target = part / source.relative_to(RESOURCES / "demo")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)  # without the permissions of an installation, which may be read-only
        return part.rename(folder)

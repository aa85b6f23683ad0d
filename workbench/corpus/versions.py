"""The earlier versions of a label file, which are kept in the user's folder whenever it is replaced."""

import hashlib
import os
import shutil
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from workbench.errors import blaming
from workbench.formats.label_record import path_for
from workbench.storage import safe_name, user_folder

MOST_VERSIONS, MOST_BYTES = 50, 300_000_000  # These bound one file's versions. Its first and last are always kept.
_TIME = "%Y-%m-%dT%H-%M-%S-%f"


@dataclass(frozen=True)
class Version:
    path: Path  # This is a copy of the file, with a copy of its record beside it.
    replaced: datetime
    reason: str  # This says what replaced it, such as "aligning".


def _folder(labels: Path) -> Path:
    digest = hashlib.sha256(os.fsencode(labels.resolve())).hexdigest()[:16]
    return user_folder() / "versions" / f"{safe_name(labels.name)}-{digest}"


def versions_of(labels: Path) -> list[Version]:
    """A label file's earlier versions, newest first."""
    found = []
    for path in sorted(_folder(labels).glob(f"[0-9]* *{labels.suffix}"), reverse=True):
        time, _, reason = path.stem.partition(" ")
        found.append(Version(path, datetime.strptime(time, _TIME).replace(tzinfo=UTC), reason))
    return found


def keep_version(labels: Path, reason: str) -> None:
    """Copy a file that is about to be replaced, and forget the oldest copies beyond the bounds."""
    with blaming(folder := _folder(labels)):
        folder.mkdir(parents=True, exist_ok=True)
        target = folder / f"{datetime.now(UTC):{_TIME}} {reason}{labels.suffix}"
        if path_for(labels).exists():
            shutil.copyfile(path_for(labels), path_for(target))
        Path(shutil.copyfile(labels, folder / "unfinished")).replace(target)
        size = target.stat().st_size
        for number, version in enumerate(versions_of(labels)[1:-1], 3):
            size += version.path.stat().st_size
            if number > MOST_VERSIONS or size > MOST_BYTES:
                version.path.unlink()
                path_for(version.path).unlink(missing_ok=True)

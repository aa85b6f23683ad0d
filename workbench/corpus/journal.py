"""Every edit is written down as it is made, so that unsaved work survives a kill.

Each running program has a locked folder with a file for each edited recording: a line with the whole annotation,
then a line for each change. A folder whose lock is free was left by a program that died.
"""

import json
import shutil
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from workbench.annotation.history import Change, LabelSplice
from workbench.annotation.model import Annotation, Tier
from workbench.errors import FileError
from workbench.formats.provenance import label_from_row
from workbench.formats.versioned import to_json
from workbench.storage import Stamp, user_folder, write_atomically

VERSION = 1


def _revived(item: dict[str, Any]) -> Any:
    if "labels" in item:
        item["labels"] = tuple(map(label_from_row, item["labels"]))
        return (Tier if "name" in item else LabelSplice)(**item)
    if "tiers" in item:
        item.update({key: tuple(value) for key, value in item.items() if isinstance(value, list)})
        return (Change if "splices" in item else Annotation)(**item)
    return item


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"), blocking=False, thread_local=False)


def _remove(folder: Path, lock: FileLock) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    lock.release()
    Path(lock.lock_file).unlink(missing_ok=True)


class Journal:
    def __init__(self) -> None:
        self._folder = user_folder() / "unsaved" / uuid.uuid4().hex
        self._lock = _lock(self._folder)
        self._files: dict[Path, Path] = {}
        self._interrupted: set[Path] = set()

    def record(self, corpus: Path, audio: Path, stamp: Stamp, annotation: Annotation, change: Change) -> None:
        """Note that `change` has just led to `annotation`. After a failure, the next edit writes everything afresh."""
        is_open = audio in self._files and audio not in self._interrupted
        path = self._files.setdefault(audio, self._folder / f"{uuid.uuid4().hex}.jsonl")
        self._interrupted.add(audio)
        try:
            if is_open:
                with path.open("ab") as file:
                    file.write(to_json(change) + b"\n")
            else:
                if not self._lock.is_locked:
                    self._lock.acquire()
                where = {"version": VERSION, "corpus": str(corpus), "audio": str(audio), "stamp": stamp}
                opening = json.dumps(where)[:-1]  # which, unlike to_json, takes any file name
                write_atomically(path, [opening, ', "annotation": ', to_json(annotation), "}\n"])
        except OSError as error:
            raise FileError(path, error.strerror or str(error)) from error
        self._interrupted.discard(audio)

    def forget(self, audio: Path) -> None:
        if path := self._files.pop(audio, None):
            path.unlink(missing_ok=True)

    def close(self) -> None:
        """For a clean exit, when nothing is left to recover."""
        self._files.clear()
        _remove(self._folder, self._lock)


@dataclass(frozen=True)
class Unsaved:
    corpus: Path
    audio: Path
    stamp: Stamp  # of the label files
    annotation: Annotation
    file: Path

    def discard(self) -> None:
        self.file.unlink(missing_ok=True)


def abandoned_work() -> list[Unsaved]:
    """What programs that died had not saved, oldest first."""
    found: list[Unsaved] = []
    for folder in (path for path in (user_folder() / "unsaved").glob("*") if path.is_dir()):
        lock = _lock(folder)
        try:
            with lock:
                files = list(folder.glob("*.jsonl"))
                found += filter(None, map(_replayed, files))
        except Timeout:
            continue
        if not files:
            _remove(folder, lock)
    return sorted(found, key=lambda work: work.file.stat().st_mtime_ns)


def _replayed(path: Path) -> Unsaved | None:
    """Up to the first line that is incomplete. A file from a newer release is left for that release."""
    first, *changes = path.read_bytes().split(b"\n")
    try:
        head = json.loads(first, object_hook=_revived)
    except (ValueError, TypeError):
        return None
    if head["version"] > VERSION:
        return None
    annotation = head["annotation"]
    for line in changes:
        try:
            annotation = json.loads(line, object_hook=_revived).applied_to(annotation)
        except ValueError:
            break
    return Unsaved(Path(head["corpus"]), Path(head["audio"]), head["stamp"], annotation, path)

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
from workbench.annotation.model import Annotation
from workbench.corpus.recordings import Recording
from workbench.errors import FileError
from workbench.formats.label_record import finished_if_all_checked
from workbench.formats.tier_json import labels_from_json, labels_to_json, tier_from_json, tier_to_json
from workbench.formats.versioned import to_json
from workbench.storage import Stamp, user_folder, write_atomically

VERSION = 2


def _annotation_to_json(annotation: Annotation) -> bytes:
    return to_json(vars(annotation) | {"tiers": [tier_to_json(tier) for tier in annotation.tiers]})


def _change_to_json(change: Change) -> bytes:
    splices = [vars(splice) | {"labels": labels_to_json(splice.labels)} for splice in change.splices]
    return to_json(vars(change) | {"tiers": [tier_to_json(tier) for tier in change.tiers], "splices": splices})


def _annotation_from_json(item: dict[str, Any]) -> Annotation:
    return Annotation(tuple(map(tier_from_json, item["tiers"])), item["start"], item["end"], item["checked"])


def _change_from_json(item: dict[str, Any]) -> Change:
    splices = (LabelSplice(**splice | {"labels": labels_from_json(splice["labels"])}) for splice in item["splices"])
    tiers = tuple(map(tier_from_json, item["tiers"]))
    return Change(item["checked"], item["first_tier"], item["tier_count"], tiers, tuple(splices))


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

    def record(self, corpus: Path, recording: Recording, stamp: Stamp, annotation: Annotation, change: Change) -> None:
        """Note that `change` has just led to `annotation`. After a failure, the next edit writes everything afresh."""
        place = recording.place
        is_open = place in self._files and place not in self._interrupted
        path = self._files.setdefault(place, self._folder / f"{uuid.uuid4().hex}.jsonl")
        self._interrupted.add(place)
        try:
            if is_open:
                with path.open("ab") as file:
                    file.write(_change_to_json(change) + b"\n")
            else:
                if not self._lock.is_locked:
                    self._lock.acquire()
                opened = recording.textgrid if recording.output_folder else recording.audio
                where = {"version": VERSION, "corpus": str(corpus), "audio": str(opened), "stamp": stamp}
                opening = json.dumps(where)[:-1]  # which, unlike to_json, takes any file name
                write_atomically(path, [opening, ', "annotation": ', _annotation_to_json(annotation), "}\n"])
        except OSError as error:
            raise FileError(path, error.strerror or str(error)) from error
        self._interrupted.discard(place)

    def forget(self, place: Path) -> None:
        if path := self._files.pop(place, None):
            path.unlink(missing_ok=True)

    def close(self) -> None:
        """For a clean exit, when nothing is left to recover."""
        self._files.clear()
        _remove(self._folder, self._lock)


@dataclass(frozen=True)
class Unsaved:
    corpus: Path
    path: Path  # This is the audio, or in an output folder the TextGrid.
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
        head = json.loads(first)
        if head["version"] > VERSION:
            return None
        annotation = _annotation_from_json(head["annotation"])
    except (ValueError, TypeError, KeyError):
        return None
    for line in changes:
        try:
            annotation = _change_from_json(json.loads(line)).applied_to(annotation)
        except ValueError:
            break
    if head["version"] == 1 and annotation.checked:
        annotation = annotation.with_tiers(finished_if_all_checked(tier) for tier in annotation.tiers)
    return Unsaved(Path(head["corpus"]), Path(head["audio"]), head["stamp"], annotation, path)

"""Logs with a record on each line, after a heading with the format's version.

A line that was cut short is no record.
"""

import json
import os
from pathlib import Path
from typing import Any

from workbench.errors import blaming
from workbench.formats.versioned import blaming_damage, check_version
from workbench.storage import read_text, write_atomically

VERSION = 1


def read_records(path: Path) -> list[dict[str, Any]]:
    """The heading, then the records."""
    with blaming_damage(path):
        records = [json.loads(line) for line in read_text(path).rpartition("\n")[0].split("\n") if line]
        check_version(path, records[0]["version"], VERSION)
    return records


def append_record(path: Path, record: dict[str, Any], **heading: Any) -> None:
    if not path.exists():
        write_atomically(path, json.dumps({"version": VERSION} | heading) + "\n")
    with blaming(path), path.open("r+b") as file:
        start = file.seek(max(0, file.seek(0, os.SEEK_END) - 65536))
        file.truncate(file.seek(start + file.read().rfind(b"\n") + 1))
        file.write(json.dumps(record).encode() + b"\n")

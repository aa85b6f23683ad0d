"""Logs with a record on each line, after a heading with the format's version.

A line that was cut short is no record.
"""

import json
import os
from pathlib import Path
from typing import Any

from workbench.errors import FileError, blaming
from workbench.storage import read_text, write_atomically

VERSION = 1


def read_records(path: Path) -> list[dict[str, Any]]:
    """The heading, then the records."""
    try:
        records = [json.loads(line) for line in read_text(path).rpartition("\n")[0].split("\n") if line]
        if records[0]["version"] > VERSION:
            raise FileError(path, "written by a newer release of the workbench")
    except (ValueError, LookupError, TypeError) as error:
        raise FileError(path, f"damaged ({error})") from error
    return records


def append_record(path: Path, record: dict[str, Any], **heading: Any) -> None:
    if not path.exists():
        write_atomically(path, json.dumps({"version": VERSION} | heading) + "\n")
    with blaming(path), path.open("r+b") as file:
        start = file.seek(max(0, file.seek(0, os.SEEK_END) - 65536))
        file.truncate(file.seek(start + file.read().rfind(b"\n") + 1))
        file.write(json.dumps(record).encode() + b"\n")

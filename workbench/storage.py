"""Where the product keeps things, and how it reads and writes files safely."""

import errno
import mmap
import os
import re
import shutil
import stat
import sys
import tomllib
import unicodedata
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from itertools import chain, count
from pathlib import Path
from typing import Any

import platformdirs
from cachetools.func import ttl_cache

from workbench.errors import ContentError, FileError, blaming
from workbench.garbling import garbled_word

MAX_TEXT_BYTES = 500_000_000
SETTINGS_FILE = "workbench.toml"
_ENCODING_ADVICE = (
    f'Save it as UTF-8, or name its encoding in a {SETTINGS_FILE} in or above its folder, as in encoding = "cp1251"'
)
Stamp = list[list[Any]]  # changes whenever one of its files does
_PACKAGE = Path(__file__).parent
# A wheel holds the shipped folders inside the package; a checkout holds them beside it.
_SHIPPED = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent
RESOURCES = _SHIPPED / "resources"
MODELS = _SHIPPED / "models"
DOCS = _SHIPPED / "docs"


def user_folder() -> Path:
    """Preferences, unsaved edits, and work on read-only corpora."""
    return Path(os.environ.get("WORKBENCH_HOME") or platformdirs.user_data_path("speech-workbench", appauthor=False))


def cache_folder() -> Path:
    """What can be computed again."""
    own = os.environ.get("WORKBENCH_HOME")
    return Path(own, "cache") if own else platformdirs.user_cache_path("speech-workbench", appauthor=False) / "features"


def prune(folder: Path, most_bytes: int) -> None:
    """Delete a cache's least recently used files, until the rest fit in `most_bytes`."""
    files, kept = [entry for entry in os.scandir(folder) if entry.is_file()], 0
    for entry in sorted(files, key=lambda entry: -entry.stat().st_mtime):
        if (kept := kept + entry.stat().st_size) > most_bytes:
            with suppress(OSError):  # Another process may be using it, or have deleted it.
                Path(entry).unlink()


def as_spelt_on_disk(path: Path) -> Path:
    """The file of this name, whether its accents are composed or not; `path` itself if there is none."""
    if path.name.isascii() or path.exists():
        return path
    spellings = (path.with_name(unicodedata.normalize(form, path.name)) for form in ("NFC", "NFD"))
    return next(filter(Path.exists, spellings), path)


def visible(paths: Iterable[Path]) -> list[Path]:
    """In order, and without hidden files, such as the `._` companions that macOS leaves on other systems' disks."""
    return sorted(path for path in paths if not path.name.startswith("."))


def stand_in(path: Path) -> Path:
    """Where `path` is kept when its own folder cannot be written."""
    return user_folder().joinpath("corpora", *(part.strip("/\\").replace(":", "") for part in path.absolute().parts))


def is_writable(path: Path) -> bool:
    """Judged by the nearest part that exists. Permission bits count even for Unix's root, whom they do not bind.

    A folder is otherwise tried, since Windows marks ordinary folders read-only and hides what really forbids writing.
    """
    existing = next(part for part in (path, *path.absolute().parents) if part.exists())
    status = existing.stat()
    is_marked_writable = bool(status.st_mode & 0o222)
    if not stat.S_ISDIR(status.st_mode):
        return is_marked_writable and os.access(existing, os.W_OK)
    if sys.platform != "win32" and os.geteuid() == 0 and not is_marked_writable:
        return False
    return _takes_a_file(existing.absolute(), status.st_mode)


@ttl_cache(maxsize=1024, ttl=10)
def _takes_a_file(folder: Path, mode: int) -> bool:
    """Whether a file may be created there. The answer is kept for some seconds, or until the folder's `mode` changes.

    A fault such as a full disk is no refusal, and is left for the real write to report.
    """
    trial = _temporary_in(folder)
    try:
        trial.touch(exist_ok=False)  # On Windows, `tempfile` answers a refusal by trying other names for hours.
    except OSError as error:
        return not isinstance(error, PermissionError) and error.errno != errno.EROFS
    with suppress(OSError):
        trial.unlink()
    return True


def _temporary_in(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex}.tmp"


def place_to_write(path: Path) -> Path:
    return path if is_writable(path.parent) else stand_in(path)


def place_to_read(path: Path) -> Path:
    """The newer of `path` and its stand-in."""
    copies = [copy for copy in (stand_in(path), path) if copy.is_file()]
    return max(copies, key=lambda copy: copy.stat().st_mtime_ns, default=path)


def stamp(paths: Iterable[Path]) -> Stamp:
    return [[str(p), (status := p.stat()).st_mtime_ns, status.st_size, status.st_ino] for p in paths if p.exists()]


def numbered(name: str, between: str) -> Iterator[str]:
    """`name`, and then with 2, 3 and so on after it, for finding one that is free."""
    return chain([name], (f"{name}{between}{number}" for number in count(2)))


def safe_name(text: str) -> str:
    """Part of a file name that any system accepts. Different texts may give the same one."""
    name = re.sub(r"[^\w'+-]+", "_", unicodedata.normalize("NFC", text)).strip("_-")[:50]
    return f"{name}_" if re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d|", name, re.IGNORECASE) else name


@contextmanager
def opened(path: Path) -> Iterator[BufferedReader]:
    """A file to read from, if it is within the limit of size. Errors name it."""
    with blaming(path):
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise ContentError(f"larger than the limit of {MAX_TEXT_BYTES // 1_000_000} MB")
        with path.open("rb") as file:
            yield file


def read_bytes(path: Path) -> bytes:
    with opened(path) as file:
        return file.read()


def returnable_memory(size: int) -> memoryview:
    """So many zero bytes, which go back to the system once unused. The C library would keep up to 64 MB for itself."""
    return memoryview(bytearray(size) if size < 2_000_000 else mmap.mmap(-1, size, access=mmap.ACCESS_COPY))


def decode(data: bytes, encoding: str = "") -> str:
    """Text in UTF-8, in UTF-16, or else in `encoding`, with any kind of line end.

    With no `encoding`, Windows-1252 is taken, and text that comes out garbled in it is refused.
    """
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", encoding or "cp1252"], threshold=100)
    # Valid UTF-8 is UTF-8, however unlike ordinary prose a few phonetic symbols look.
    if (match := max(matches, key=lambda each: "utf_8" in each.could_be_from_charset, default=None)) is None:
        raise ContentError(f"not text in UTF-8, UTF-16 or {encoding or 'Windows-1252'}. {_ENCODING_ADVICE}")
    text = str(match).replace("\r\n", "\n").replace("\r", "\n")
    if not encoding and match.encoding == "cp1252" and (word := garbled_word(text)):
        cause = f"not in UTF-8, and Windows-1252 would give “{word[:30]}”. {_ENCODING_ADVICE}"
        raise ContentError(cause, text.count("\n", 0, text.index(word)) + 1)
    return text


def encoding_for(path: Path) -> str:
    """The `encoding` in the nearest settings at or above a file. It is looked up here so that every reader has it."""
    for folder in path.absolute().parents:
        if (settings := place_to_read(folder / SETTINGS_FILE)).is_file():
            with suppress(tomllib.TOMLDecodeError):  # Such a fault is reported when the settings are read.
                return str(tomllib.loads(decode(read_bytes(settings), "latin_1")).get("encoding", ""))
            break
    return ""


def read_text(path: Path, encoding: str = "") -> str:
    """A file's text. `encoding` is for one that is not in Unicode, and is by default that of the settings above it."""
    with blaming(path):
        data = read_bytes(path)
        return decode(data, encoding or ("" if data.isascii() else encoding_for(path)))


def write_atomically(path: Path, content: str | bytes | Iterable[str | bytes]) -> None:
    """Whatever happens, `path` ends up holding either all of its old content or all of the new."""
    target = path.resolve()
    temporary = _temporary_in(target.parent)
    with blaming(path):
        if target.exists() and not is_writable(target):
            raise FileError(path, "the file is read-only")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("wb") as file:
                for part in [content] if isinstance(content, str | bytes) else content:
                    file.write(part.encode() if isinstance(part, str) else part)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


def keep_beside(path: Path) -> Path:
    """Copy a file that is about to be replaced to a free name ending in .original, and return that."""
    copies = (path.with_name(f"{name}.original") for name in numbered(path.name, "."))
    copy = next(copy for copy in copies if not copy.exists())
    write_atomically(copy, read_bytes(path))
    return copy

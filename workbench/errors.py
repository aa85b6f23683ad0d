"""Errors whose message is meant for the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class WorkbenchError(Exception):
    """Something that the user can put right."""


class UsageError(WorkbenchError):
    """A request that is wrong whatever the files hold."""


class ContentError(WorkbenchError):
    """A fault in content whose file is not known here; `blaming` names it."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause if line is None else f"line {line}: {cause}")


class FileError(WorkbenchError):
    """A file that cannot be read, used or written."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn content and system errors into errors that name `path`."""
    try:
        yield
    except ContentError as error:
        raise FileError(path, str(error)) from error
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from error

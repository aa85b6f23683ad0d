"""TOML files whose content a pydantic model checks."""

import tomllib
from pathlib import Path
from typing import Self

import pydantic

from workbench.errors import FileError
from workbench.formats.versioned import check_version
from workbench.storage import read_text, write_atomically


class TomlModel(pydantic.BaseModel, frozen=True, extra="forbid", defer_build=True):
    """Content with a format version. A misspelt key is an error, never silently ignored."""

    version: int = 1

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            content = tomllib.loads(read_text(path))
            if isinstance(content.get("version"), int):
                check_version(path, content["version"], cls.model_fields["version"].default)
            return cls.model_validate(content)
        except tomllib.TOMLDecodeError as error:
            raise FileError(path, f"not valid TOML: {error}") from error
        except pydantic.ValidationError as error:
            raise FileError(path, explained(error)) from error

    def write(self, path: Path) -> None:
        """Write what differs from the defaults, keeping the comments and order of a file that is there."""
        import tomlkit

        document = tomlkit.parse(read_text(path)) if path.exists() else tomlkit.document()
        values = {"version": self.version} | self.model_dump(exclude_defaults=True, mode="json")
        for key in document.keys() - values.keys():
            del document[key]
        document.update({key: value for key, value in values.items() if document.get(key) != value})
        write_atomically(path, tomlkit.dumps(document))


def explained(error: pydantic.ValidationError) -> str:
    def cause(kind: str, message: str) -> str:
        return "no such setting" if kind == "extra_forbidden" else message.removeprefix("Value error, ")

    return "; ".join(
        f"{'.'.join(map(str, e['loc']))}: {cause(e['type'], e['msg'])}".lstrip(": ") for e in error.errors()
    )

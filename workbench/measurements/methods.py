"""The settings and the paragraph that go with each table, so that it can be cited and made again."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import tomlkit

from workbench import __version__
from workbench.corpus.corpus import Corpus
from workbench.formats.tables import Row, check_table, write_table
from workbench.outputs import check_output, write_output

_OPENING = b"Methods\n\nMeasurements were made with Speech Workbench"


def methods_path(table: Path) -> Path:
    return table.with_name(f"{table.name}.methods.txt")


def check_outputs(table: Path, first_columns: Sequence[str]) -> list[str]:
    """Refuse, before any long work, a table that could not be written. Return what the user should be told."""
    notes = check_table(table, first_columns)
    check_output(methods_path(table), _OPENING)
    return notes


def write_methods(table: Path, corpus: Corpus, methods: Iterable[str], settings: Mapping[str, object]) -> None:
    """A sentence that several methods share is given once."""
    sentences = dict.fromkeys(part for method in methods for part in re.split(r"(?<=\.) (?=[A-Zf“])", method))
    own = {"phone_set": corpus.conventions.phone_set_name} | corpus.catalogue.settings.model_dump(exclude_defaults=True)
    listed = tomlkit.dumps({name: value for name, value in settings.items() if value != ""} | {"corpus": own})
    text = f"{_OPENING.decode()} {__version__}. {' '.join(sentences)}\n\nSettings\n\n{listed}"
    write_output(methods_path(table), text, _OPENING)


def write_with_methods(
    rows: Sequence[Row],
    table: Path,
    first_columns: Sequence[str],
    corpus: Corpus,
    methods: Iterable[str],
    settings: Mapping[str, object],
) -> None:
    check_outputs(table, first_columns)
    write_table(rows, table, first_columns)
    write_methods(table, corpus, methods, settings)

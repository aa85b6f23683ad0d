"""A corpus's settings: one optional workbench.toml at its root. Whatever is left blank is guessed."""

import re
from pathlib import Path
from typing import Literal, Self

import pydantic

from workbench.formats.toml_file import TomlModel
from workbench.storage import SETTINGS_FILE, place_to_read

FILE_NAME = SETTINGS_FILE


class Settings(TomlModel, frozen=True):
    description: str = ""
    labelled_by: Literal["person", "model"] = "person"  # for labels whose source is not recorded beside them
    save_to_elan: bool = False  # Edits and results go into a recording's EAF, if it has one.
    phone_tier: str = ""
    word_tier: str = ""
    phone_set: str = ""
    label_map: dict[str, str] = {}  # the corpus's labels, as the phone set's
    inventories: dict[str, list[str]] = {}  # the labels allowed on other tiers
    tier_scheme: str = "huckvale"
    grammar: str = "huckvale"  # of syllables
    vowels: list[str] = []  # the categories to classify
    merge_vowels: dict[str, str] = {}
    lexical_sets: str = ""  # These are tables of rules, in place of the built-in ones.
    labov_classes: str = ""
    language: str = "en-us"  # a code or an English name
    dictionary: str = ""
    spelling: str = ""  # a table from letters to IPA
    names: list[str] = []  # spellings for a transcriber to use
    encoding: str = ""  # of text files that are not in Unicode
    utterance_tiers: list[str] = []  # one for each speaker
    channel: pydantic.NonNegativeInt = 0  # 0 is the mean of all
    speaker_by: Literal["guess", "folder", "pattern", "table", "tier"] = "guess"
    speaker_pattern: str = ""  # searched for in the file's relative path; its first group is the speaker
    speaker_table: str = ""  # columns file and speaker
    speaker_channels: dict[str, pydantic.PositiveInt] = {}
    speaker_metadata: str = ""  # a table with a column speaker

    @property
    def has_language(self) -> bool:
        """Whether the language was given, and is not merely the default."""
        return "language" in self.model_fields_set

    @pydantic.field_validator("encoding")
    @classmethod
    def _encoding_is_known(cls, name: str) -> str:
        try:
            "a".encode(name or "ascii")
        except LookupError as error:
            raise ValueError(f"“{name}” is not known; try cp1250, cp1251, mac_roman, shift_jis or gb18030") from error
        return name

    @pydantic.model_validator(mode="after")
    def _speakers_are_described(self) -> Self:
        try:
            re.compile(self.speaker_pattern)
        except re.error as error:
            raise ValueError(f"speaker_pattern is not a regular expression ({error})") from error
        if self.speaker_by in ("pattern", "table") and not getattr(self, f"speaker_{self.speaker_by}"):
            raise ValueError(f'speaker_by = "{self.speaker_by}" needs speaker_{self.speaker_by}')
        return self


def find_settings(folder: Path) -> tuple[Path, Settings]:
    """The nearest settings at or above `folder`, with the folder that they belong to."""
    for home in (folder, *folder.parents):
        if (path := place_to_read(home / FILE_NAME)).is_file():
            return home, Settings.read(path)
    return folder, Settings()

"""Who speaks in a recording, as the settings or the paths tell, and what else is known of them."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from workbench.corpus.settings import Settings
from workbench.corpus.speaker_join import Join, join, join_notes, listed
from workbench.corpus.speaker_names import Reading, Readings, without_occasions
from workbench.errors import FileError
from workbench.formats.tables import read_table
from workbench.progress import Progress

METADATA = "speakers.csv"
_SET_BY = {"folder": "their folders", "pattern": "speaker_pattern", "table": "speaker_table", "tier": "their tiers"}


def describe_guess(sources: Iterable[str], speakers: Collection[str]) -> str:
    """Return the sentence that shows a guess to the user."""
    if len(speakers) == 1:
        return f"All is taken to be spoken by one speaker, {listed(speakers)}."
    return f"{len(speakers):,} speakers, taken from {' and '.join(sources)}: {listed(sorted(speakers), 6)}."


def _nothing_said(name: str) -> str:
    return ""


@dataclass(frozen=True)
class Speakers:
    """`names` gives every recording's path below `home`, and `said` gives one's words. Neither is called till needed.

    No audio is read here. `read_utterances` checks a guess against the voices, and may overrule it.
    """

    home: Path
    settings: Settings
    names: Callable[[], Sequence[str]] = tuple
    said: Callable[[str], str] = _nothing_said

    def __getstate__(self) -> dict[str, Any]:
        """A worker is given the answers, and scans nothing."""
        state = {**vars(self), "names": tuple, "said": _nothing_said, "_channel_keys": self._channel_keys}
        if self.is_guessed:
            state["guess"] = self.guess
        if self.settings.speaker_by == "table":
            with suppress(FileError):
                state["_table_keys"] = self._table_keys
        return state

    @property
    def is_guessed(self) -> bool:
        return self.settings.speaker_by == "guess"

    def readings(self, names: Sequence[str]) -> Readings:
        known: Collection[str] = ()
        with suppress(FileError):  # A faulty table is reported by the commands that show its columns.
            known = self.metadata
        return Readings(names, self.said, known)

    @cached_property
    def guess(self) -> Reading:
        return self.readings(self.names()).likeliest()

    @cached_property
    def unnamed(self) -> str:
        """What a speaker is called whom no path names: the corpus's folder, or its parent if that is like `day1`."""
        is_a_part = not without_occasions(self.home.name) and re.search(r"\d|^(train|test)$", self.home.name)
        return self.home.parent.name if self.is_guessed and is_a_part else self.home.name

    @property
    def explanation(self) -> str:
        """A sentence that says how speakers are told."""
        if not self.is_guessed:
            return f"Speakers are taken from {_SET_BY[self.settings.speaker_by]}, as the settings say."
        speakers = {self.of(name) for name in self.names()}
        sentence = describe_guess([self.guess.description], speakers)
        return f"{sentence[:-1]}, unless tiers name others." if len(speakers) == 1 else sentence

    def of(self, name: str) -> str:
        """Return the speaker of the recording whose path below `home` is `name`."""
        if self.is_guessed:
            return self.guess.of(name) or self.unnamed
        if self.settings.speaker_by == "pattern":
            match = re.search(self.settings.speaker_pattern, name.rpartition("/")[2])
            if not (match := match or re.search(self.settings.speaker_pattern, name)):
                raise FileError(self.home / name, f"its name does not match “{self.settings.speaker_pattern}”")
            return next(filter(None, match.groups()), match[0])
        if self.settings.speaker_by == "table":
            return self._from_table(name)
        return name.rpartition("/")[0] or self.home.name

    # The table of files and speakers

    def _from_table(self, name: str) -> str:
        keys = self._exact_keys(name) or self._table_keys.get(name, [])
        speakers = {speaker for key in keys for speaker in self._table[key]}
        if not speakers:
            raise FileError(self.home / name, f"has no speaker in {self.settings.speaker_table}")
        if len(speakers) > 1:
            cause = f"could be any of {listed(sorted(speakers))} in {self.settings.speaker_table}"
            raise FileError(self.home / name, cause)
        return speakers.pop()

    def _exact_keys(self, name: str) -> list[str]:
        path = PurePosixPath(name)
        return [key for key in (name, str(path.with_suffix("")), path.name, path.stem) if key in self._table][:1]

    @cached_property
    def _table(self) -> dict[str, set[str]]:
        rows = read_table(self.home / self.settings.speaker_table, "speaker", lower_case=True)
        if rows and "file" not in rows[0]:
            raise FileError(self.home / self.settings.speaker_table, "no column is headed “file”")
        table = defaultdict(set)
        for row in rows:
            if row["speaker"]:
                table[row["file"].replace("\\", "/")].add(row["speaker"])
        return dict(table)

    @cached_property
    def _table_keys(self) -> dict[str, list[str]]:
        """The row that each recording has, exactly or else by a loose match with or without its extension."""
        keys = {name: exact for name in self.names() if (exact := self._exact_keys(name))}
        for spelling in (str, lambda name: str(PurePosixPath(name).with_suffix(""))):
            names = {spelling(name): name for name in self.names() if name not in keys}
            taken = {key for own in keys.values() for key in own}
            found = join(names, (key for key in self._table if key not in taken))
            keys |= {names[spelt]: [key] for spelt, key in found.keys.items()}
            keys |= {names[spelt]: fitting for spelt, fitting in found.ambiguous.items() if len(fitting) > 1}
        return keys

    def table_notes(self) -> list[str]:
        """Return a sentence that names any rows of the table of files that match no recording."""
        if self.settings.speaker_by != "table":
            return []
        taken = {key for keys in self._table_keys.values() for key in keys}
        if unmatched := [key for key in self._table if key not in taken]:
            return [f"In {self.settings.speaker_table}, but matching no recording here: {listed(unmatched)}."]
        return []

    # Channels

    def channel(self, speaker: str) -> int | None:
        """Return the channel that the settings give to a recording's speaker or a tier's."""
        channels = self.settings.speaker_channels
        if speaker in channels or not speaker:
            return channels.get(speaker)
        key = self._channel_keys.keys.get(speaker)
        if not key and speaker not in self._channel_keys.ambiguous:
            key = join([speaker], self._channel_keys.unmatched_keys).keys.get(speaker)
        return channels[key] if key else None

    @cached_property
    def _channel_keys(self) -> Join:
        speakers = set()
        for name in self.names() if self.settings.speaker_channels else ():
            with suppress(FileError):
                speakers.add(self.of(name))
        return join(sorted(speakers), self.settings.speaker_channels)

    # Metadata

    @cached_property
    def _metadata_rows(self) -> list[dict[str, str]]:
        path = self.home / (self.settings.speaker_metadata or METADATA)
        return read_table(path, "speaker") if self.settings.speaker_metadata or path.exists() else []

    @cached_property
    def metadata(self) -> dict[str, dict[str, str]]:
        """Columns by the table's own spelling of each speaker. A cell is empty where a speaker's rows disagree."""
        table: dict[str, dict[str, str]] = {}
        for row in self._metadata_rows:
            cells = {column: cell for column, cell in row.items() if column.lower() not in ("speaker", "file")}
            earlier = table.get(row["speaker"], cells)
            table[row["speaker"]] = {column: cell if cell == earlier[column] else "" for column, cell in cells.items()}
        return table

    def metadata_of(self, speakers: Iterable[str], progress: Progress) -> dict[str, dict[str, str]]:
        """Return the columns of each of `speakers` who has a row. Whatever does not join is named in a note."""
        if not self.metadata:
            return {}
        found, table = join(speakers, self.metadata), self.settings.speaker_metadata or METADATA
        progress.note(*join_notes(found, table))
        disagreeing = {
            row["speaker"]: None
            for row in self._metadata_rows
            if any(row[column] != cell for column, cell in self.metadata[row["speaker"]].items())
        }
        if disagreeing:
            progress.note(f"In {table}, the rows for {listed(disagreeing)} disagree, so those cells are left empty.")
        return {speaker: self.metadata[key] for speaker, key in found.keys.items()}

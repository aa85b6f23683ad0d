"""Who speaks in a recording, and what else is known of them."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from workbench.corpus.settings import Settings
from workbench.errors import FileError
from workbench.formats.tables import read_table

METADATA = "speakers.csv"


@dataclass(frozen=True)
class Speakers:
    home: Path
    settings: Settings

    def of(self, name: str) -> str:
        """From a recording's path below `home`."""
        if self.settings.speaker_by == "pattern":
            match = re.search(self.settings.speaker_pattern, name.rpartition("/")[2])
            if not (match := match or re.search(self.settings.speaker_pattern, name)):
                raise FileError(self.home / name, f"its name does not match “{self.settings.speaker_pattern}”")
            return next(filter(None, match.groups()), match[0])
        if self.settings.speaker_by == "table":
            path = PurePosixPath(name)
            keys = (name, str(path.with_suffix("")), path.name, path.stem)
            if not (speaker := next(filter(None, map(self._table.get, keys)), None)):
                raise FileError(self.home / name, f"has no speaker in {self.settings.speaker_table}")
            return speaker
        return name.rpartition("/")[0] or self.home.name

    @cached_property
    def _table(self) -> dict[str, str]:
        rows = read_table(self.home / self.settings.speaker_table, "speaker", lower_case=True)
        if rows and "file" not in rows[0]:
            raise FileError(self.home / self.settings.speaker_table, "no column is headed “file”")
        return {row["file"].replace("\\", "/"): row["speaker"] for row in rows}

    @cached_property
    def metadata(self) -> dict[str, dict[str, str]]:
        """Columns by speaker, from the table that the settings name or else from speakers.csv."""
        path = self.home / (self.settings.speaker_metadata or METADATA)
        rows = read_table(path, "speaker") if self.settings.speaker_metadata or path.exists() else []
        return {row.pop("speaker"): {k: v for k, v in row.items() if k.lower() != "file"} for row in rows}

"""Files of corrections to measurements, which find their recordings whichever folder is opened, and after renaming."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from workbench.corpus.catalogue import Catalogue
from workbench.corpus.recordings import Recording
from workbench.formats.versioned import reading_json
from workbench.storage import opened, place_to_read, place_to_write, write_atomically

Item = TypeVar("Item")
_DASH = " - "
_SAMPLE = 65_536  # A recording is known by its size, and by so many bytes from its middle.


@dataclass
class _Content(Generic[Item]):
    """One file's items and recordings' identities, by the recordings' paths from its folder."""

    items: dict[str, dict[str, list[Item]]] = field(default_factory=dict)  # Each recording's are by speaker.
    audio: dict[str, str] = field(default_factory=dict)
    gone: list[str] = field(default_factory=list)  # These recordings are no longer where they were.


def _speaker_and_name(key: str, is_recording: Callable[[str], bool]) -> tuple[str, str]:
    """A key is a recording's path, perhaps after "SPEAKER - ". Either may hold that dash too."""
    parts = key.split(_DASH)
    readings = [(_DASH.join(parts[:n]), _DASH.join(parts[n:])) for n in range(len(parts))]
    return next((reading for reading in readings if is_recording(reading[1])), readings[:2][-1])


def _identity(audio: Path) -> str:
    with opened(audio) as file:
        file.seek((size := audio.stat().st_size) // 2)
        return f"{size}-{hashlib.sha256(file.read(_SAMPLE)).hexdigest()[:16]}"


class CorrectionFiles(Generic[Item]):
    """A recording's items are in the corpus's own file, or in that of any folder above the recording."""

    def __init__(
        self,
        catalogue: Catalogue,
        file_name: str,
        version: int,
        read: Callable[..., Item],
        write: Callable[[Item], Mapping[str, Any]],
    ) -> None:
        self._catalogue, self._file_name, self._version = catalogue, file_name, version
        self._read, self._write = read, write
        self._contents: dict[Path, _Content[Item]] = {}
        self._found: dict[Path, dict[str, list[Item]]] = {}
        self.forget()

    def forget(self) -> None:
        """Read the files again when they are next needed. A fault in the corpus's own is raised at once."""
        self._contents.clear()
        self._found.clear()
        self._content(self._catalogue.home)

    def _content(self, folder: Path) -> _Content[Item]:
        if folder not in self._contents:
            self._contents[folder] = self._loaded(folder)
        return self._contents[folder]

    def _loaded(self, folder: Path) -> _Content[Item]:
        if not (path := place_to_read(folder / self._file_name)).exists():
            return _Content()
        with reading_json(path, self._version) as stored:
            content = _Content[Item](audio=dict(stored.get("audio", {})))
            for key, own in stored["files"].items():
                speaker, name = _speaker_and_name(key, lambda name: name in content.audio or (folder / name).exists())
                content.items.setdefault(name, {})[speaker] = [self._read(**each) for each in own]
        content.gone = [name for name in content.items if name in content.audio and not (folder / name).exists()]
        return content

    def _places(self, recording: Recording) -> list[tuple[Path, str]]:
        """Each folder whose file may hold a recording's items, with the recording's name from there."""
        audio = recording.audio.parent.resolve() / recording.audio.name
        above = ((folder, audio.relative_to(folder).as_posix()) for folder in audio.parents)
        return list(dict.fromkeys([(self._catalogue.home, self._catalogue.name_from_home(recording)), *above]))

    def _entries(self, recording: Recording) -> Iterator[tuple[Path, str]]:
        """The folders and names under which it has items. A name may be one that it had before."""
        for folder, name in self._places(recording):
            content = self._content(folder)
            if name in content.items:
                yield folder, name
            if gone := [old for old in content.gone if old != name]:
                identity = _identity(recording.audio)
                yield from ((folder, old) for old in gone if content.audio[old] == identity)

    def get(self, recording: Recording) -> dict[str, list[Item]]:
        """Its items by speaker, who is "" unless its tiers name some."""
        if recording.place not in self._found:
            found = self._found[recording.place] = {}
            for folder, name in self._entries(recording):
                for speaker, own in self._contents[folder].items[name].items():
                    found.setdefault(speaker, []).extend(own)
        return self._found[recording.place]

    def put(self, recording: Recording, items: Mapping[str, Sequence[Item]]) -> None:
        """Save a recording's items at once, where it had some already, beside those of other recordings."""
        self.forget()
        entries, places = list(self._entries(recording)), self._places(recording)
        home, name = next((place for place in places if entries and place[0] == entries[0][0]), places[0])
        try:
            for folder, former in entries:
                del self._contents[folder].items[former]
            self._contents[home].items[name] = {speaker: list(own) for speaker, own in items.items() if own}
            self._contents[home].audio[name] = _identity(recording.audio)
            for folder in dict.fromkeys([home, *(folder for folder, _ in entries)]):
                self._save(folder)
        finally:
            self.forget()

    def _save(self, folder: Path) -> None:
        content = self._contents[folder]
        files = {
            f"{speaker}{_DASH}{name}" if speaker else name: list(map(self._write, own))
            for name, speakers in content.items.items()
            for speaker, own in speakers.items()
        }
        audio = {name: identity for name, identity in content.audio.items() if content.items.get(name)}
        text = json.dumps({"version": self._version, "files": files, "audio": audio})
        write_atomically(place_to_write(folder / self._file_name), text)

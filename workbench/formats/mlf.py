"""HTK's master label files (MLF), whose entries each label the files that match a pattern."""

import fnmatch
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath

from workbench.annotation.model import Annotation
from workbench.errors import ContentError, FileError, blaming
from workbench.formats import htk
from workbench.formats.fields import numbered_lines
from workbench.storage import read_text

_WILDCARDS = frozenset("*?")
# HTK's recipes mark pauses and the edges of a sentence with these.
_NOT_WORDS = {"sil", "sp", "<s>", "</s>", "!ENTER", "!EXIT", "!NULL", "SENT-START", "SENT-END"}


@dataclass(frozen=True)
class Entry:
    pattern: PurePosixPath  # It has no extension, since .lab and .rec label the same recording.
    lines: list[htk.Line] = field(default_factory=list)

    @property
    def is_transcript(self) -> bool:
        """Whether it lists words, and gives none of them times."""
        return bool(self.lines) and not any(htk.has_times(line) for _, line in self.lines)

    def labels(self) -> Annotation:
        return htk.parse_lines(self.lines)

    def words(self) -> list[str]:
        return [name for name in htk.untimed_names(self.lines) if name not in _NOT_WORDS]

    def matches(self, recording: PurePosixPath) -> bool:
        """As in HTK, * stands for any characters, even slashes. A relative pattern may start at any folder."""
        pattern = str(self.pattern).replace("[", "[[]")
        return any(fnmatch.fnmatchcase(str(recording), each) for each in (pattern, f"*/{pattern}"))


class MasterFile:
    """The entries of one file, in `folder`. They are indexed by name, since a corpus may have a great many."""

    def __init__(self, entries: list[Entry], folder: Path) -> None:
        self.entries, self._folder = entries, folder
        self._numbers: dict[str | None, list[int]] = defaultdict(list)
        for number, entry in enumerate(entries):
            self._numbers[None if _WILDCARDS & set(entry.pattern.name) else entry.pattern.name].append(number)

    def entry_for(self, recording: Path) -> Entry | None:
        """The first entry whose pattern matches, or else the only one that was written before the corpus moved."""
        path = _without_extension(recording.absolute().as_posix())
        numbers = sorted(self._numbers.get(path.name, []) + self._numbers.get(None, []))
        entries = [self.entries[number] for number in numbers]
        if found := next((entry for entry in entries if entry.matches(path)), None):
            return found
        moved = [entry for entry in entries if self._has_moved(entry, recording)]
        return moved[0] if len(moved) == 1 else None

    def _has_moved(self, entry: Entry, recording: Path) -> bool:
        """Whether an entry names a folder that is not here, and ends as the recording's path from this file does."""
        if _WILDCARDS & set(str(entry.pattern)) or not recording.is_relative_to(self._folder):
            return False
        own = _without_extension(recording.relative_to(self._folder).as_posix()).parts
        named = entry.pattern.parent
        is_here = any((self._folder / folder).is_dir() for folder in (named, named.name))
        return entry.pattern.parts[-len(own) :] == own and (len(own) > 1 or not is_here)


def _without_extension(path: str) -> PurePosixPath:
    whole = PurePosixPath(unicodedata.normalize("NFC", path).replace("\\", "/"))
    return whole.parent / whole.stem


def read(path: Path) -> MasterFile:
    with blaming(path):
        return _read(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=8)
def _read(path: Path, modified: int) -> MasterFile:
    return MasterFile(parse_entries(read_text(path)), path.parent)


def parse_entries(text: str) -> list[Entry]:
    entries: list[Entry] = []
    is_open = False
    for number, line in numbered_lines(text):
        content = line.strip()
        if content == "#!MLF!#":
            continue
        if is_open and content == ".":
            is_open = False
        elif is_open:
            entries[-1].lines.append((number, line))
        elif content.startswith('"') and ("->" in content or "=>" in content):
            raise ContentError("sends HTK to another folder for labels; put those beside their recordings", number)
        elif content.startswith('"'):
            entries.append(Entry(_without_extension(htk.without_octal(content.strip('"')))))
            is_open = True
        else:
            raise ContentError(f"expected a file name in quotes, found “{content[:40]}”", number)
    return entries


def parse(text: str) -> Annotation:
    """A whole file as one annotation. With several entries, each tier is named after its entry."""
    entries = parse_entries(text)
    if len(entries) == 1:
        return entries[0].labels()
    counts = Counter(entry.pattern.name for entry in entries)

    def name(entry: Entry) -> str:
        return entry.pattern.name if counts[entry.pattern.name] == 1 else str(entry.pattern).removeprefix("*/")

    return Annotation.of(
        replace(tier, name=f"{name(entry)} - {tier.name}") for entry in entries for tier in entry.labels().tiers
    )


def labels_for(recording: Path, masters: Iterable[Path]) -> Annotation:
    """The timed labels that the first of `masters` to have any gives a recording."""
    for path in masters:
        if (entry := read(path).entry_for(recording)) and entry.lines and not entry.is_transcript:
            with blaming(path):
                return entry.labels()
    return Annotation.of([])


def transcript_for(recording: Path, masters: Iterable[Path]) -> str:
    """What untimed entries say. Recipes keep lists of words and of phones side by side, and words are the fewer."""
    said = []
    for path in masters:
        with suppress(FileError):  # A file that cannot be read is reported when labels are sought in it.
            if (entry := read(path).entry_for(recording)) and entry.is_transcript:
                said.append(entry.words())
    said.sort(key=len)
    return " ".join(said[0]) if said else ""


def render(name: str, annotation: Annotation) -> str:
    return f'#!MLF!#\n"*/{name}.lab"\n{htk.render(annotation)}.\n'

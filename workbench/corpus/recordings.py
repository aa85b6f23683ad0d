"""Finding recordings and the label files that lie beside them."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from weakref import WeakValueDictionary

from workbench.annotation.model import Annotation
from workbench.annotation.tiling import tiled_annotation
from workbench.errors import FileError, blaming
from workbench.formats import htk, provenance
from workbench.formats.audio import AUDIO_SUFFIXES, is_audio
from workbench.formats.labels import FORMATS, is_transcript, read_annotation, read_transcript
from workbench.storage import is_writable, place_to_read, read_text, stamp, stand_in

SESSIONS = "recording-sessions"  # holds rejected takes and raw streams, which are no part of the corpus
LARGE_LABELS = 2_000_000  # bytes, from which reading a label file takes a noticeable time
_HELD: WeakValueDictionary[str, Annotation] = WeakValueDictionary()
_READING = threading.Lock()
_NEVER_AUDIO = {*FORMATS, ".json", ".toml", ".csv", ".tsv", ".original"}


@dataclass(frozen=True)
class Recording:
    audio: Path
    name: str  # the path relative to the corpus, with forward slashes
    beside: tuple[Path, ...] = ()  # label and text files that share its stem, best first
    masters: tuple[Path, ...] = ()  # master label files that may hold an entry for it

    @property
    def textgrid(self) -> Path:
        """The TextGrid beside the audio, which need not exist."""
        own = (path for path in self.beside if path.suffix.lower() == ".textgrid")
        return next(own, self.audio.with_suffix(".TextGrid"))

    @property
    def save_path(self) -> Path:
        """Where edits go: the TextGrid beside the audio, or its stand-in if the folder is read-only."""
        return self.textgrid if is_writable(self.audio.parent) else stand_in(self.textgrid)

    def label_files(self) -> list[Path]:
        """The files to read: a TextGrid if there is one, else the best other. TIMIT's words and phones go together."""
        if (textgrid := place_to_read(self.textgrid)).exists():
            return [textgrid]
        timed = [path for path in self.beside if not is_transcript(path)]
        if timed and FORMATS[timed[0].suffix.lower()] == "timit":
            return [path for path in reversed(timed) if FORMATS[path.suffix.lower()] == "timit"]
        return timed[:1]

    def read_labels(self) -> Annotation:
        parts = [_shared_annotation(path) for path in self.label_files()]
        if len(parts) == 1:
            return parts[0]
        if parts:
            return tiled_annotation([tier for part in parts for tier in part.tiers])
        entries = (_master_entries(path, path.stat().st_mtime_ns).get(self.audio.stem) for path in self.masters)
        return next(filter(None, entries), Annotation.of([]))

    def transcript_file(self) -> Path | None:
        return next(filter(is_transcript, reversed(self.beside)), None)

    def read_transcript(self) -> str:
        path = self.transcript_file()
        return read_transcript(path) if path else ""

    def output(self, folder: Path) -> Path:
        """Its TextGrid in an output folder that mirrors the corpus."""
        return (folder / self.name).with_suffix(".TextGrid")


def _shared_annotation(path: Path) -> Annotation:
    """A large file that the editor holds is not read, and held, again by a search or a scan."""
    with blaming(path):
        if path.stat().st_size < LARGE_LABELS:
            return read_annotation(path)
        key = str(stamp([path, provenance.path_for(path)]))
    with _READING:
        return _HELD.get(key) or _HELD.setdefault(key, read_annotation(path))


@lru_cache(maxsize=8)
def _master_entries(path: Path, modified: int) -> dict[str, Annotation]:
    with blaming(path):
        return htk.parse_master(read_text(path))


def find_recordings(path: Path, complain: Callable[[FileError], None]) -> Iterator[Recording]:
    """One recording, or all those below a folder, in order. Hidden files and folders are passed over."""
    if not path.is_dir():
        names = [file.name for file in path.parent.iterdir() if file.stem.casefold() == path.stem.casefold()]
        masters = tuple(sorted(path.parent.glob("*.[mM][lL][fF]")))
        audio = _audio_among(path.parent, names)[:1] if path.suffix.lower() in FORMATS else [path.name]
        if not audio:
            raise FileError(path, "no recording of the same name lies beside it")
        yield _recording(path.parent, "", audio[0], names, masters)
        return
    seen: set[Path] = set()
    inherited: dict[Path, tuple[Path, ...]] = {}

    def unreadable(error: OSError) -> None:
        complain(FileError(Path(error.filename), error.strerror or "cannot be listed"))

    for location, folders, files in os.walk(path, onerror=unreadable, followlinks=True):
        folder = Path(location)
        if folder.resolve() in seen:
            folders.clear()
            continue
        seen.add(folder.resolve())
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in (SESSIONS, "__MACOSX"))
        stems = defaultdict(list)
        for name in sorted(name for name in files if not name.startswith(".")):
            stems[(name.rpartition(".")[0] or name).casefold()].append(name)
        masters = tuple(folder / name for name in sorted(files) if name.lower().endswith(".mlf"))
        masters = inherited[folder] = masters + inherited.get(folder.parent, ())
        prefix = "".join(f"{part}/" for part in folder.relative_to(path).parts)
        for names in stems.values():
            taken: dict[str, str] = {}
            for name in _audio_among(folder, names):
                if taken.setdefault(_stem(name), name) == name:
                    yield _recording(folder, prefix, name, names, masters)
                else:
                    complain(FileError(folder / name, f"left out, as it would share labels with {taken[_stem(name)]}"))


def find_labellings(folder: Path) -> list[Recording]:
    """The label files below a folder, with or without their audio. Each is named without an extension."""
    groups = defaultdict(list)
    for path in sorted(folder.rglob("[!.]*")):
        if path.suffix.lower() in FORMATS:
            groups[path.with_suffix("")].append(path.name)
    found = [_recording(stem.parent, "", f"{stem.name}.wav", names, ()) for stem, names in groups.items()]
    return [replace(each, name=each.audio.relative_to(folder).with_suffix("").as_posix()) for each in found]


def _stem(name: str) -> str:
    return name.rpartition(".")[0] or name


def _suffix(name: str) -> str:
    return name[len(_stem(name)) :].lower()


def _audio_among(folder: Path, names: list[str]) -> list[str]:
    """Files with an audio extension, or failing that, with audio in them."""
    named = sorted((n for n in names if _suffix(n) in AUDIO_SUFFIXES), key=lambda n: AUDIO_SUFFIXES.index(_suffix(n)))
    return named or [name for name in names if _suffix(name) not in _NEVER_AUDIO and is_audio(folder / name)]


def _recording(folder: Path, prefix: str, audio: str, names: list[str], masters: tuple[Path, ...]) -> Recording:
    # Labels may differ from their audio in case, unless another recording is spelt their way.
    others = {_stem(name) for name in names if _suffix(name) in AUDIO_SUFFIXES} - {_stem(audio)}
    own = [name for name in names if _suffix(name) in FORMATS and _stem(name) not in others]
    own.sort(key=lambda name: list(FORMATS).index(_suffix(name)))
    return Recording(folder / audio, prefix + audio, tuple(folder / name for name in own), masters)

"""Finding recordings and the label files that lie beside them."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from workbench.corpus.recordings import Recording
from workbench.errors import FileError
from workbench.formats import known_labels, label_record
from workbench.formats.labels import FORMATS, is_transcript
from workbench.formats.media_names import AUDIO_SUFFIXES, ORIGINAL_SUFFIXES, is_audio
from workbench.formats.transcripts.reading import DOCUMENT_SUFFIXES
from workbench.storage import as_spelt_on_disk, visible

SESSIONS = "recording-sessions"  # This folder holds rejected takes and raw streams, which are no part of the corpus.
_NEVER_AUDIO = {*FORMATS, *DOCUMENT_SUFFIXES, ".json", ".toml", ".original"}
_USUAL_SUFFIXES = (".TextGrid", *(suffix for suffix in FORMATS if suffix != ".textgrid"))


def find_recordings(
    path: Path, complain: Callable[[FileError], None], pass_over: Callable[[str], None] = lambda name: None
) -> Iterator[Recording]:
    """One recording, or all those below a folder, in order. Hidden files and folders are ignored.

    `pass_over` is given the name of each video or other original for which a sound file of the same stem stands.
    """
    if not path.is_dir():
        yield _one_recording(path)
        return
    top, seen = path.resolve(), set[Path]()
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
        files = sorted(name for name in files if not name.startswith("."))
        for name in files:
            stems[_stem(name).casefold()].append(name)
        masters = tuple(folder / name for name in files if name.lower().endswith(".mlf"))
        masters = inherited[folder] = masters + inherited.get(folder.parent, ())
        prefix = "".join(f"{part}/" for part in folder.relative_to(path).parts)
        _remember_strays(folder, stems)
        for stem, names in stems.items():
            taken: dict[str, str] = {}
            audio = _audio_among(folder, names)
            try:
                is_recorded = not audio and f"{stem}.workbench" in stems
                linked = _linked_recording(folder, prefix, names) if is_recorded else None
            except FileError as error:
                complain(error)
                continue
            if linked and not linked.audio.is_relative_to(top):  # Otherwise the recording is found in its own right.
                yield linked
            for name in audio:
                if taken.setdefault(_stem(name), name) == name:
                    yield _recording(folder, prefix, name, names, masters)
                elif _suffix(name) in ORIGINAL_SUFFIXES:
                    pass_over(prefix + name)
                else:
                    complain(FileError(folder / name, f"left out, as it would share labels with {taken[_stem(name)]}"))


def _one_recording(path: Path) -> Recording:
    """The recording that a file is, or that a label file belongs to."""
    stem = _stem(path.name).casefold()
    names = [file.name for file in path.parent.iterdir() if _stem(file.name).casefold() == stem]
    masters = tuple(visible(path.parent.glob("*.[mM][lL][fF]")))
    audio = _audio_among(path.parent, names)[:1] if path.suffix.lower() in FORMATS else [path.name]
    if audio:
        return _recording(path.parent, "", audio[0], names, masters)
    if linked := _linked_recording(path.parent, "", names):
        return linked
    raise FileError(path, "no recording of the same name lies beside it")


def recording_at(audio: Path) -> Recording:
    """A recording with its label files of the usual names, found without listing its folder."""
    usual = (as_spelt_on_disk(audio.with_suffix(suffix)) for suffix in _USUAL_SUFFIXES)
    return Recording(audio, audio.name, tuple(filter(Path.is_file, usual)))


def _linked_recording(folder: Path, prefix: str, names: list[str]) -> Recording | None:
    """The recording elsewhere whose labels these are, if they lie in an output folder. Its transcript comes too."""
    grid = next((folder / name for name in names if _suffix(name) == ".textgrid"), None)
    if not grid or not (record := label_record.path_for(grid)).exists():
        return None
    if not (audio := label_record.linked_audio(record)):
        return None
    own = _recording(folder, prefix, grid.stem + audio.suffix, names, ())
    texts = (as_spelt_on_disk(audio.with_suffix(suffix)) for suffix in (".lab", ".txt", ".TXT"))
    transcripts = [] if own.transcript_file() else [path for path in texts if path.is_file() and is_transcript(path)]
    others = (as_spelt_on_disk(audio.with_suffix(suffix)) for suffix in DOCUMENT_SUFFIXES)
    documents = (*own.documents, *filter(Path.is_file, others))
    return replace(own, audio=audio, beside=(*own.beside, *transcripts), documents=documents, output_folder=folder)


def first_linked(path: Path) -> Recording | None:
    """The first recording at or below `path`, if `path` is in an output folder."""
    with suppress(FileError):
        is_audio_file = not path.is_dir() and path.suffix.lower() not in FORMATS
        first = None if is_audio_file else next(find_recordings(path, lambda problem: None), None)
        return first if first and first.output_folder else None
    return None


def _remember_strays(folder: Path, stems: dict[str, list[str]]) -> None:
    """Index the records whose labels have been renamed or moved, so that those are recognised wherever they are."""
    for stem, names in stems.items():
        suffixes = map(_suffix, stems.get(stem.removesuffix(".workbench"), ()))
        if stem.endswith(".workbench") and not any(suffix in FORMATS and suffix != ".txt" for suffix in suffixes):
            with suppress(FileError):
                if record := label_record.read_record(folder / names[0]):
                    known_labels.remember(record.tiers, folder / names[0], by_person=False)


def find_labellings(folder: Path) -> list[Recording]:
    """The label files below a folder, with or without their audio. Each is named without an extension."""
    groups = defaultdict(list)
    for path in sorted(folder.rglob("[!.]*")):
        if path.suffix.lower() in FORMATS:
            groups[path.with_name(_stem(path.name))].append(path.name)
    found = [_recording(stem.parent, "", f"{stem.name}.wav", names, ()) for stem, names in groups.items()]
    return [replace(each, name=each.audio.relative_to(folder).with_suffix("").as_posix()) for each in found]


def _stem(name: str) -> str:
    """The stem in one Unicode form, for comparing. macOS and other systems spell accents differently."""
    return normalize("NFC", name.rpartition(".")[0] or name)


def _suffix(name: str) -> str:
    stem, dot, suffix = name.rpartition(".")
    return dot + suffix.lower() if stem else ""


def _audio_among(folder: Path, names: list[str]) -> list[str]:
    """Files with an audio extension, or failing that, with audio in them."""
    named = sorted((n for n in names if _suffix(n) in AUDIO_SUFFIXES), key=lambda n: AUDIO_SUFFIXES.index(_suffix(n)))
    return named or [name for name in names if _suffix(name) not in _NEVER_AUDIO and is_audio(folder / name)]


def _recording(folder: Path, prefix: str, audio: str, names: list[str], masters: tuple[Path, ...]) -> Recording:
    # Labels may differ from their audio in case, unless another recording is spelt their way.
    others = {_stem(name) for name in names if _suffix(name) in AUDIO_SUFFIXES} - {_stem(audio)}
    own = [name for name in names if _suffix(name) in FORMATS and _stem(name) not in others]
    own.sort(key=lambda name: list(FORMATS).index(_suffix(name)))
    documents = [n for suffix in DOCUMENT_SUFFIXES for n in names if _suffix(n) == suffix and _stem(n) not in others]
    return Recording(
        folder / audio,
        prefix + audio,
        tuple(folder / name for name in own),
        masters,
        documents=tuple(folder / name for name in documents),
    )

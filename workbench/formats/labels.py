"""Reading and writing label files of every format, chosen by extension."""

import re
from dataclasses import replace
from pathlib import Path

from workbench.annotation.model import Annotation
from workbench.errors import ContentError, FileError, UsageError, WorkbenchError, blaming
from workbench.formats import audacity, eaf, htk, provenance, textgrid, timit, xwaves
from workbench.formats.audio import AudioFile, audio_beside
from workbench.storage import decode, read_bytes, read_text, safe_name, write_atomically

# In order of preference, where a recording has several.
FORMATS = {
    ".textgrid": "textgrid",
    ".eaf": "eaf",
    ".phn": "timit",
    ".wrd": "timit",
    ".lab": "htk",
    ".rec": "htk",
    ".esps": "xwaves",
    ".xlab": "xwaves",
    ".mlf": "mlf",
    ".txt": "audacity",
}
MANY_TIERS = ("textgrid", "eaf")


def read_annotation(path: str | Path) -> Annotation:
    """The tiers in a TextGrid, EAF, HTK, MLF, TIMIT, xwaves or Audacity file."""
    path = Path(path)
    with blaming(path):
        data = read_bytes(path)
        kind = _format_of(path, data)
        annotation = _parse(data, kind, path)
    return provenance.restored(annotation, path) if kind == "textgrid" else annotation


def is_transcript(path: Path) -> bool:
    """Whether a .txt or .lab file holds plain text and no timed labels."""
    if path.suffix.lower() not in (".txt", ".lab"):
        return False
    text = read_text(path)
    return not (audacity.matches(text) if path.suffix.lower() == ".txt" else xwaves.matches(text) or htk.matches(text))


def read_transcript(path: Path) -> str:
    """What was said, without TIMIT's two leading sample numbers."""
    return re.sub(r"\A\s*(?:0|\d{3,})\s+\d{4,}\s", "", read_text(path)).strip()


def _format_of(path: Path, data: bytes) -> str:
    kind = FORMATS.get(path.suffix.lower(), "textgrid")
    if is_transcript(path):
        raise ContentError("holds plain text, not timed labels")
    return "xwaves" if kind == "htk" and xwaves.matches(decode(data)) else kind


def _parse(data: bytes, kind: str, path: Path) -> Annotation:
    match kind:
        case "textgrid":
            return textgrid.parse(data)
        case "eaf":
            return eaf.parse(data)
        case "timit":
            return timit.parse(decode(data), timit.TIER_NAMES.get(path.suffix.lower(), "phones"), _sample_rate(path))
        case "mlf":
            return _merged(htk.parse_master(decode(data)))
        case _:
            return {"htk": htk, "xwaves": xwaves, "audacity": audacity}[kind].parse(decode(data))


def _merged(entries: dict[str, Annotation]) -> Annotation:
    """A master label file as one annotation. With several entries, each tier is named after its entry."""
    if len(entries) == 1:
        return next(iter(entries.values()))
    return Annotation.of(replace(t, name=f"{name} - {t.name}") for name, entry in entries.items() for t in entry.tiers)


def _sample_rate(labels: Path) -> float:
    audio = audio_beside(labels)
    return AudioFile(audio).rate if audio else timit.RATE


def write_annotation(annotation: Annotation, path: str | Path, format: str | None = None) -> list[Path]:
    """Write labels in the format that the extension names, and return the files written.

    Where a format holds one tier, `path` gets the phones, or else the first tier, and each other tier gets a file
    beside it. Only a TextGrid, or a file that holds nothing but what this function writes, is ever replaced.
    """
    path = Path(path)
    kind = format or FORMATS.get(path.suffix.lower(), "")
    if kind not in FORMATS.values():
        raise UsageError(f"{path}: unknown label format; use one of {', '.join(FORMATS)}")
    if kind == "textgrid":
        # The first record holds for the old labels and the new, so a kill at any point misattributes none.
        has_old = provenance.record(annotation, path, keep_old=True)
        write_atomically(path, textgrid.render(annotation))
        if has_old:
            provenance.record(annotation, path)
        return [path]
    with blaming(path):
        parts = {path: annotation} if kind in MANY_TIERS else _one_tier_a_file(annotation, path)
        texts = {target: _render(part, kind, target, path) for target, part in parts.items()}
    for target in texts:
        if not _is_replaceable(target, kind, path):
            raise FileError(target, "holds more than the workbench can write back; choose another name")
    for target, text in texts.items():
        write_atomically(target, text)
    return list(texts)


def _one_tier_a_file(annotation: Annotation, path: Path) -> dict[Path, Annotation]:
    if not annotation.tiers:
        raise ContentError("there are no tiers to write")
    wanted = timit.TIER_NAMES.get(path.suffix.lower(), "phones")
    main = annotation.find(wanted) or annotation.find(wanted.removesuffix("s")) or annotation.tiers[0]
    files = {path: main}
    for number, tier in enumerate(annotation.tiers, 1):
        if tier is not main:
            name = safe_name(tier.name)
            choices = [path.with_suffix(f".{name}{path.suffix}"), path.with_suffix(f".{name}-{number}{path.suffix}")]
            if path.suffix.lower() == ".phn" and tier is annotation.find("words"):
                choices.insert(0, path.with_suffix(".wrd"))
            taken = {file.name.casefold() for file in files}
            files[next(choice for choice in choices if choice.name.casefold() not in taken)] = tier
    return {file: replace(annotation, tiers=(tier,)) for file, tier in files.items()}


def _render(annotation: Annotation, kind: str, target: Path, main: Path) -> str:
    match kind:
        case "eaf":
            audio = audio_beside(main)
            return eaf.render(annotation, audio.name if audio else None)
        case "timit":
            return timit.render(annotation, _sample_rate(target))
        case "mlf":
            return htk.render_master([(main.stem, annotation)])
        case "xwaves":
            return xwaves.render(annotation, main.stem)
        case _:
            return {"htk": htk, "audacity": audacity}[kind].render(annotation)


def _is_replaceable(target: Path, kind: str, main: Path) -> bool:
    """Whether the file is absent, empty, or the same after being read and written again."""
    if not target.exists() or not (data := read_bytes(target)).strip():
        return True
    try:
        annotation = _parse(data, kind, target)
        if kind not in MANY_TIERS and len(annotation.tiers) != 1:
            return False
        texts = decode(data), _render(annotation, kind, target, main)
    except WorkbenchError:
        return False
    old, new = (re.sub(r' DATE="[^"]*"', "", text).split() for text in texts)
    return old == new

"""Reading and rendering label files of every format, chosen by extension. Only `LabelStore` writes them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workbench.annotation.label import Source
from workbench.annotation.model import Annotation
from workbench.errors import ContentError, UsageError, WorkbenchError, blaming
from workbench.formats import audacity, eaf, htk, mlf, textgrid, timit, xwaves
from workbench.formats.audio import AudioFile
from workbench.formats.fields import check_lengths
from workbench.formats.label_record import LabelRecord, parse_record
from workbench.formats.media_names import audio_beside
from workbench.formats.provenance import attributed
from workbench.storage import read_bytes, read_text, safe_name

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


def read_labels(path: Path, records: Sequence[LabelRecord], unrecorded: Source) -> Annotation:
    """The tiers in a file of any format. Labels of which `records` and the index know nothing are from `unrecorded`."""
    with blaming(path):
        kind = format_of(path)
        if kind == "textgrid":
            annotation = textgrid.read(path)
        else:
            annotation = _parse(data := read_bytes(path), kind, path)
            if kind == "eaf" and (embedded := eaf.embedded_record(data)):
                records = [*records, parse_record(embedded, path)]
        check_lengths(annotation)
    return attributed(annotation, records, unrecorded)


def is_transcript(path: Path) -> bool:
    """Whether a .txt or .lab file holds plain text and no timed labels."""
    if path.suffix.lower() not in (".txt", ".lab"):
        return False
    text = read_text(path, "latin_1")  # Times look the same in every code page.
    return not (audacity.matches(text) if path.suffix.lower() == ".txt" else xwaves.matches(text) or htk.matches(text))


def is_elan_file(path: Path) -> bool:
    """Whether a file is there, and looks like an EAF in UTF-8 or UTF-16."""
    return path.is_file() and b"<ANNOTATION_DOCUMENT" in read_bytes(path).replace(b"\0", b"")


def format_of(path: Path) -> str:
    """The format of an existing file, by its extension and, where that serves several, by its content."""
    kind = FORMATS.get(path.suffix.lower(), "textgrid")
    if is_transcript(path):
        raise ContentError("holds plain text, not timed labels")
    return "xwaves" if kind == "htk" and xwaves.matches(read_text(path)) else kind


def _parse(data: bytes, kind: str, path: Path) -> Annotation:
    match kind:
        case "eaf":
            return eaf.parse(data, audio_beside(path) or path)
        case "timit":
            return timit.parse(read_text(path), timit.TIER_NAMES.get(path.suffix.lower(), "phones"), _sample_rate(path))
        case "mlf":
            return mlf.parse(read_text(path))
        case _:
            return {"htk": htk, "xwaves": xwaves, "audacity": audacity}[kind].parse(read_text(path))


def _sample_rate(labels: Path) -> float:
    audio = audio_beside(labels)
    return AudioFile(audio).rate if audio else timit.RATE


def format_to_write(path: Path, format: str | None) -> str:
    if (kind := format or FORMATS.get(path.suffix.lower(), "")) not in FORMATS.values():
        raise UsageError(f"{path}: unknown label format; use one of {', '.join(FORMATS)}")
    return kind


def rendered_files(annotation: Annotation, path: Path, kind: str) -> dict[Path, str]:
    """The text of each file that an annotation needs in a format that holds one tier.

    `path` gets the phones, or else the first tier, and each other tier gets a file beside it.
    """
    with blaming(path):
        return {
            target: _render(part, kind, target, path) for target, part in _one_tier_a_file(annotation, path).items()
        }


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
        case "timit":
            return timit.render(annotation, _sample_rate(target))
        case "mlf":
            return mlf.render(main.stem, annotation)
        case "xwaves":
            return xwaves.render(annotation, main.stem)
        case _:
            return {"htk": htk, "audacity": audacity}[kind].render(annotation)


def holds_only_labels(target: Path, kind: str, main: Path) -> bool:
    """Whether the file is absent, empty, or the same after being read and written again."""
    if not target.exists() or not (data := read_bytes(target)).strip():
        return True
    try:
        annotation = _parse(data, kind, target)
        if len(annotation.tiers) != 1:
            return False
        texts = read_text(target), _render(annotation, kind, target, main)
    except WorkbenchError:
        return False
    old, new = ("".join(text.split()) for text in texts)
    return old == new

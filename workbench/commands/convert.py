"""Convert labels from one format to another."""

from pathlib import Path

from workbench.annotation.model import Annotation
from workbench.annotation.tiling import with_neighbours_meeting
from workbench.commands.export_transcript import export_transcript
from workbench.commands.inputs import PathLike
from workbench.corpus.label_files import is_beside
from workbench.corpus.label_store import LabelStore
from workbench.corpus.roles import transcribed_language
from workbench.errors import FileError, UsageError
from workbench.formats.labels import format_to_write, is_elan_file
from workbench.formats.transcripts.reading import DOCUMENT_SUFFIXES
from workbench.formats.transcripts.writing import KINDS
from workbench.phonetics.languages import AMERICAN
from workbench.phonetics.lexicon import Lexicon
from workbench.progress import Progress


def convert(
    source: PathLike,
    target: PathLike,
    *,
    tier: str | None = None,
    format: str | None = None,
    progress: Progress | None = None,
) -> list[Path]:
    """Convert a label file, or only its `tier`, and return the files written.

    Formats go by extension, unless `format` names the target's. A TextGrid or an EAF that is there gains the new tiers,
    and the EAF beside a TextGrid takes its edits too. Any other file is replaced only if it is an earlier conversion
    that nobody has edited. The formats text, docx and srt hold the turns as a transcript.
    """
    source, target = Path(source), Path(target)
    if source.suffix.lower() in DOCUMENT_SUFFIXES:
        raise FileError(source, "is a transcript, not labels: import it in the window, or align it with its recording")
    annotation = with_neighbours_meeting(LabelStore.around(source).read_file(source))
    if target.exists() and target.samefile(source):
        raise UsageError(f"{target} is the input; give the output another name.")
    if tier is not None:
        if not (only := annotation.find(tier)):
            raise FileError(source, f"has no tier “{tier}”, only {', '.join(t.name for t in annotation.tiers)}")
        annotation = annotation.with_tiers([only])
    progress = progress or Progress()
    progress.note(*(f"{source}: {notice}" for notice in annotation.notices))
    kind = format or KINDS.get(target.suffix.lower(), "")
    if kind in KINDS.values() and (format or kind != "text"):  # Unless it is asked for, .txt is Audacity's.
        settings = LabelStore.around(source).settings
        lexicon = Lexicon(settings.language if settings.has_language else transcribed_language(annotation) or AMERICAN)
        return export_transcript(annotation, lexicon, source, target, kind)
    if tier is None and _is_own_eaf(target, source, format):
        progress.note(*LabelStore.around(target).convert_back(source, target))
        return [target]
    return export_labels(annotation, source, target, format, progress)


def _is_own_eaf(target: Path, source: Path, format: str | None) -> bool:
    is_pair = source.suffix.lower() == ".textgrid" and target.suffix.lower() == ".eaf" and is_beside(source, target)
    return is_pair and format_to_write(target, format) == "eaf" and is_elan_file(target)


def export_labels(
    annotation: Annotation, source: Path, target: Path, format: str | None = None, progress: Progress | None = None
) -> list[Path]:
    """Write a copy of the labels that came from `source`, and return the files written."""
    return LabelStore.around(target).export(annotation, source, target, format, progress)

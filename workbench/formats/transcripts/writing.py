"""Writing timed passages as plain text, a Word document or subtitles."""

import io
import re
from collections.abc import Sequence

from workbench.formats.transcripts.model import Passage

KINDS = {".txt": "text", ".docx": "docx", ".srt": "srt"}


def clock(seconds: float) -> str:
    """As 1:02:03, or within the first hour as 2:03."""
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def render(passages: Sequence[Passage], kind: str, notice: str = "") -> bytes:
    """A `notice` opens a text or a document. Subtitles have no place for one."""
    passages = [each._replace(text=" ".join(re.sub(r"[\x00-\x1f]", " ", each.text).split())) for each in passages]
    if kind == "srt":
        return _subtitles(passages)
    openings = [f"[{clock(each.start or 0)}] {f'{each.speaker}: ' * bool(each.speaker)}" for each in passages]
    if kind == "docx":
        return _document(openings, passages, notice)
    lines = [opening + each.text for opening, each in zip(openings, passages, strict=True)]
    return "".join(f"{line}\n\n" for line in ([f"Note: {notice}"] * bool(notice) + lines)).encode()


def _document(openings: Sequence[str], passages: Sequence[Passage], notice: str) -> bytes:
    import docx

    document, file = docx.Document(), io.BytesIO()
    document.core_properties.author = document.core_properties.comments = ""
    if notice:
        document.add_paragraph().add_run(f"Note: {notice}").italic = True
    for opening, passage in zip(openings, passages, strict=True):
        paragraph = document.add_paragraph()
        paragraph.add_run(opening).bold = True
        paragraph.add_run(passage.text)
    document.save(file)
    return file.getvalue()


def _subtitles(passages: Sequence[Passage]) -> bytes:
    import pysubs2

    file = pysubs2.SSAFile()
    for speaker, text, start, end in passages:
        times = {"start": round(1000 * (start or 0)), "end": round(1000 * (end or 0))}
        file.append(pysubs2.SSAEvent(text=f"{speaker}: {text}" if speaker else text, **times))  # type: ignore[arg-type]
    return file.to_string("srt", keep_ssa_tags=True).encode()

"""SubRip and WebVTT subtitles."""

import html
import re
from itertools import pairwise

from workbench.errors import ContentError
from workbench.formats.transcripts.lines import split_lines
from workbench.formats.transcripts.model import Passage, Transcript
from workbench.formats.transcripts.typed import passages_in

# The library would take these for the text of the cue above: WebVTT's comments, and the name of the next cue.
_NOT_CUE_TEXT = re.compile(r"^(?:NOTE|STYLE|REGION)\b.*(?:\n.+)*|(?<=\n\n)(?!.*-->).+\n(?=.*-->)", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.\S+)? +([^>]+)>")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")
_OVERLAP = 0.3  # Cues that share more seconds than this are taken to be speech at the same time.


def matches(text: str) -> bool:
    return bool(re.match(r"\s*(?:WEBVTT|\d+ *\n\d+:\d\d?:\d\d?[.,]\d+ *-->)", text))


def parse(text: str, kind: str) -> Transcript:
    """`kind` is "srt" or "vtt". Subtitles are timed for reading, so their times are rough unless speakers overlap."""
    import pysubs2

    text = re.sub(r"(?m)^[\d:.,]+ *--> *[\d:.,]+", lambda times: _padded(times[0]), text)
    cues = pysubs2.SSAFile.from_string(_NOT_CUE_TEXT.sub("", text), format_=kind, keep_html_tags=True).events
    if text.strip() and not cues and not text.lstrip().startswith("WEBVTT"):
        raise ContentError("holds no subtitles: no line has a start and an end time")
    rows = [(cue, row) for cue in cues for row in re.split(r"\\N|(?=<v[ .])", cue.text) if _plain(row)]
    lines = []
    for (cue, row), line in zip(rows, split_lines([_plain(row) for _, row in rows]), strict=True):
        if voice := _VOICE.match(row):
            line = line._replace(name=html.unescape(voice[1]).strip(), text=line.whole)
        lines.append(line._replace(start=cue.start / 1000, end=cue.end / 1000))
    passages = list(passages_in(lines))
    is_timed = all(passage.end for passage in passages) and any(_overlap(*pair) for pair in pairwise(passages))
    return Transcript(passages, is_timed=is_timed)


def _padded(times: str) -> str:
    """Teams writes 0:0:3.200, which the library does not read."""
    times = re.sub(r"(?<![\d.,])\d(?=[:.,])", r"0\g<0>", times)
    return re.sub(r"[.,]\d\b", r"\g<0>00", times)


def _plain(row: str) -> str:
    return re.sub(r"\A(?:[-–—]|>>)\s+", "", html.unescape(_TAG.sub("", row)).strip())


def _overlap(first: Passage, second: Passage) -> bool:
    is_other_cue = first.speaker != second.speaker and first.start != second.start
    return is_other_cue and (first.end or 0) - (second.start or 0) > _OVERLAP

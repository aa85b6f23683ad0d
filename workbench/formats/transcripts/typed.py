"""A typed transcript: which of its lines are speech, whose they are, and where its time stamps lie."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from workbench.formats.transcripts.line_labels import if_heard, with_doubtful_labels, with_other_names
from workbench.formats.transcripts.lines import (
    SENTENCE_END,
    STAMP,
    Line,
    looks_like_name,
    one_turn_a_line,
    split_lines,
    times_in,
)
from workbench.formats.transcripts.model import Passage, Transcript
from workbench.formats.transcripts.vocabulary import is_one_of

HEADING = "# "  # This marks a heading, as in Markdown.
_SAMPLE_NUMBERS = re.compile(r"\A\s*(?:0|\d{3,})\s+\d{4,}\s")  # TIMIT's transcripts open with these.
_FURNITURE = re.compile(
    r"#+ .*|[-=_*~ ]{3,}|[-–—~] ?\d{1,3} ?[-–—~]|\W*(?:page|p\.|seite|página) \d+(?: ?(?:of|von|de|/) ?\d+)?\W*"
    r"|transcribed by (?:https?://)?\w+\.\w+"
    r"|\W*(?:end|start|beginning) of (?:the )?(?:interview|transcript\w*|recording|tape|audio|file)\W*",
    re.IGNORECASE,
)
_TITLE = re.compile(r"(?:\S+ )?(?:interview|transcript\w*|recording|session|entrevista|entretien)\b", re.IGNORECASE)
_DATE = re.compile(r"\d{1,4}([./-])\d{1,2}\1\d{2,4}|(?:\d{1,2}\w* [^\W\d]+|[^\W\d]+ \d{1,2}\w*),? \d{4}")
_LONGEST_TITLE, _LONGEST_HEADER = 12, 25  # These are in words and in lines.


def parse(text: str) -> Transcript:
    lines = with_other_names(split_lines(one_turn_a_line(_SAMPLE_NUMBERS.sub("", text).split("\n"))))
    first = _header_length(lines)
    for index in reversed(_unnamed_opening(lines, first)):
        first, lines[index] = index, lines[index]._replace(text=if_heard(lines[index].text))
    is_speech = [index >= first and not _is_aside(line) for index, line in enumerate(lines)]
    if not any(line.text for line, kept in zip(lines, is_speech, strict=True) if kept):  # A prompt may be anything.
        return Transcript(
            [Passage("", line.whole) for line in lines if line.text and not is_one_of("roles", line.name)]
        )
    spoken = [line for line, kept in zip(lines, is_speech, strict=True) if kept]
    if not _is_dialogue(spoken):
        spoken = [_as_prose(line) if line.name else line for line in spoken]
    spoken = with_doubtful_labels(spoken)
    left_out = [line for line, kept in zip(lines, is_speech, strict=True) if not kept and line.whole]
    if not any(line.name for line in spoken) and first and left_out and _may_be_read_aloud(left_out[0]):
        title = left_out.pop(0).text.removeprefix(HEADING)
        spoken.insert(0, Line(title, if_heard(title)))
    return Transcript(list(passages_in(spoken)), tuple(line.whole for line in left_out))


def _unnamed_opening(lines: Sequence[Line], first: int) -> range:
    """The sentences before the first speaker, at `first`, that may be a turn, since they are laid out as turns are."""
    if first >= len(lines) or not lines[first].name:
        return range(0)
    named = [index for index in range(first + 1, len(lines)) if lines[index].name]
    is_spaced = bool(named) and not lines[named[0] - 1].whole
    start = first
    for index in reversed(range(first)):
        line = lines[index]
        if not line.whole and is_spaced:
            continue
        if line.name or _is_aside(line) or _TITLE.match(line.text) or _are_titles([line]) or line.text[0] in "[(":
            break
        start = index
    return range(start, first)


def _as_prose(line: Line) -> Line:
    """What looked like a name is a word. Before a capital letter it may still be a name, so the sound decides."""
    label = if_heard(line.name) if line.text[:1].isupper() else f"{line.name}:"
    return line._replace(text=f"{label} {line.text}", name="")


def _may_be_read_aloud(line: Line) -> bool:
    """The title of a reading passage often is."""
    title = line.text.removeprefix(HEADING)
    return not (line.name or _TITLE.match(title) or _DATE.search(title) or _FURNITURE.fullmatch(title) or "(" in title)


def passages_in(lines: Sequence[Line]) -> Iterator[Passage]:
    """A name holds until the next one, however it is capitalised. A time stamp belongs to the text that follows it."""
    spellings: dict[str, str] = {}
    speaker = ""
    times: tuple[float | None, float | None] = None, None
    for line in lines:
        speaker = spellings.setdefault(line.name.casefold(), line.name) if line.name else speaker
        times = times if line.start is None else (line.start, line.end)
        reached = 0
        for stamp in (*STAMP.finditer(line.text), None):
            if text := line.text[reached : stamp.start() if stamp else None].strip():
                yield Passage(speaker, text, *times)
                times = None, None
            if stamp:
                reached, times = stamp.end(), times_in(stamp)


def _is_aside(line: Line) -> bool:
    return bool(_FURNITURE.fullmatch(line.whole)) or is_one_of("headings", line.name)


def _is_dialogue(lines: Sequence[Line]) -> bool:
    """Prose may have a line such as "Remember: …". A dialogue opens with a name, repeats one, or has several."""
    counts = Counter(line.name for line in lines if line.name)
    before_sentences = [line.name for line in lines if line.name and not line.text[:1].islower()]
    has_speakers = len(before_sentences) > 1 or any(is_one_of("roles", name) for name in before_sentences)
    opens_with_name = bool(next(line for line in lines if line.name or line.text).name)
    return opens_with_name or counts.total() > len(counts) or has_speakers


def _header_length(lines: Sequence[Line]) -> int:
    """How many lines come before the speech."""
    counts = Counter(line.name for line in lines if line.name and not _is_aside(line))
    has_turns = counts.total() > len(counts)
    opening = [(index, line) for index, line in enumerate(lines) if line.whole][:_LONGEST_HEADER]
    has_fields = any(_is_aside(line) for _, line in opening)
    length = 0
    for index, line in opening:
        if _is_aside(line) or _DATE.fullmatch(line.text if line.name else line.whole):
            length = index + 1
        elif line.start is not None or (
            line.name and not _is_field(line, counts[line.name] == 1 and has_turns, has_fields or index > 0)
        ):
            return index if has_turns or _are_titles(lines[length:index]) else length
        elif line.name or _is_title(lines, index, is_first=not length):
            length = index + 1
        elif not has_turns and not _are_titles([line]):
            break
    return length


def _is_field(line: Line, is_only_use: bool, is_in_header: bool) -> bool:
    """Whether a line that opens with a name is one such as "Interviewer: Ann Lee", and not a turn."""
    value = re.sub(r"\s*\(.*\)\Z", "", line.text)
    if not value or SENTENCE_END.search(value) or is_one_of("not_names", value):
        return False
    if is_one_of("roles", line.name) and looks_like_name(value):
        return is_in_header or is_only_use or " " in value
    return is_only_use and is_in_header and (looks_like_name(value) or len(line.name) > 3)


def _are_titles(lines: Sequence[Line]) -> bool:
    return not any(SENTENCE_END.search(line.text) or len(line.text.split()) > _LONGEST_TITLE for line in lines)


def _is_title(lines: Sequence[Line], index: int, is_first: bool) -> bool:
    """A title is short and has no full stop, unlike what follows. It stands apart, or calls itself a transcript."""
    text, rest = lines[index].text, lines[index + 1 :]
    body = next((line.text for line in rest if line.text), "")
    if not body or not _are_titles([lines[index]]) or text.endswith((",", ";")) or body[0].islower():
        return False
    is_apart = not rest[0].whole and (not index or not lines[index - 1].whole) and is_first
    is_underlined = bool(re.fullmatch(r"[-=_]{3,}", rest[0].whole))
    return (is_apart or is_underlined or bool(_TITLE.match(text))) and not _are_titles(rest)

"""Labels other than "Mary:" that open a typed line: names without a colon, and the numbers of sentences and pages."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from workbench.formats.transcripts.lines import SENTENCE_END, Line, looks_like_name
from workbench.formats.transcripts.vocabulary import is_one_of, mentions

_LETTER = re.compile(r"(?P<name>[A-Z]\d?|Question|Answer|QUESTION|ANSWER)[.)](?:\s+(?![A-Z]\.)|\Z)")
_BEFORE_DASH = re.compile(r"(?P<name>[^\s,][^,]{0,40}?)(?:\s+(?:--?|[–—])\s*|(?:--?|[–—])\s+|—)(?=\S)")
_IN_BRACKETS = re.compile(r"[\[(<]\$?(?P<name>[^\[\]()<>]{1,40})[\])>]:?\s*")
_ALONE = re.compile(r"(?P<name>.{0,40}[^\W_])\Z")
_ITEM_NUMBER = re.compile(r"(\d{1,3}|[a-z]|[ivx]{2,4})[.)]\s+|(\d{1,3})(?:\t\s*|\s*[:–—-]\s+)(?=\D)")
_BARE_NUMBER = re.compile(r"(\d{1,3})(?:\s+|\Z)")
_ASIDE = re.compile(r"(\(+[^()]*\)+|\[[^\[\]]*\]|#[\d:-]+#)")

Labelled = dict[int, Line]  # This maps a line's index to the line with its label taken as a name.


def with_other_names(lines: Sequence[Line]) -> list[Line]:
    """Name the speakers of a transcript that writes "Q.", "Mary -", "[Mary]", or "MARY" on a line of its own."""
    for style in (_LETTER, _BEFORE_DASH, _IN_BRACKETS, _ALONE):
        if (found := _labelled(lines, style)) and _are_speakers(found, lines, style):
            return [found.get(index, line) for index, line in enumerate(lines)]
    return list(lines)


def with_doubtful_labels(lines: Sequence[Line]) -> list[Line]:
    """Leave it to the sound whether numbers, and labels that name no certain speaker, were read aloud."""
    labels = _labelled(lines, _LETTER) | _labelled(lines, _BEFORE_DASH)
    if not any(line.name for line in lines):
        labels |= _labelled(lines, _ALONE)
    has_sentences = any(SENTENCE_END.search(line.text) for line in lines)
    bare = [int(match[1]) for line in lines if (match := _BARE_NUMBER.match(line.text))]
    is_counted = len(bare) > 1 and all(second == first + 1 for first, second in pairwise(bare))

    def marked(index: int, line: Line) -> Line:
        if line.name:
            return line
        if index in labels:
            return line._replace(text=f"{if_heard(labels[index].name)} {labels[index].text}".strip())
        number = _ITEM_NUMBER.match(line.text)
        if not number and has_sentences and (is_counted or line.text.isdigit()):
            number = _BARE_NUMBER.match(line.text)
        if not number:
            return line
        return line._replace(text=f"{if_heard(number[number.lastindex or 0])} {line.text[number.end() :]}".strip())

    return [marked(index, line) for index, line in enumerate(lines)]


def if_heard(text: str) -> str:
    """Put text in round brackets, where words are labelled only if they are heard. Its own brackets stay outside."""
    parts = [part.strip() for part in _ASIDE.split(text) if part.strip()]
    return " ".join(part if _ASIDE.fullmatch(part) else f"({part})" for part in parts)


def _labelled(lines: Sequence[Line], style: re.Pattern[str]) -> Labelled:
    filled = [index for index, line in enumerate(lines) if line.text or line.name]
    found = {}
    for index, following in zip_longest(filled, filled[1:]):
        line = lines[index]
        if line.name or not (label := style.match(line.text)) or not _may_be_name(label["name"]):
            continue
        text = line.text[label.end() :]
        if text or (following is not None and _is_turn_under(label["name"], lines[following])):
            found[index] = line._replace(name=label["name"], text=text)
    return found


def _may_be_name(text: str) -> bool:
    is_other = is_one_of("not_names", text) or is_one_of("headings", text) or is_one_of("placeholders", text)
    is_sound = mentions("events", text) or mentions("pauses", text)
    return not (is_other or is_sound or text[0].isdigit()) and looks_like_name(text.replace(", ", " ", 1))


def _is_turn_under(name: str, line: Line) -> bool:
    """In a list of words, what follows one is only another."""
    is_speech = bool(SENTENCE_END.search(line.text)) or (" " in line.text and not _may_be_name(line.text))
    return is_speech and not line.name and (name.isupper() or not line.text[0].islower())


def _are_speakers(found: Labelled, lines: Sequence[Line], style: re.Pattern[str]) -> bool:
    """Speakers take turns throughout a transcript, whereas a word before a dash or a heading comes now and then."""
    names = [line.name.casefold() for line in found.values()]
    distinct = set(names)
    if {"q", "a"} <= distinct or {"question", "answer"} <= distinct:
        return True
    if sum(bool(line.name) and not is_one_of("headings", line.name) for line in lines) >= len(found):
        return False
    cues = [index for index, line in enumerate(lines) if line.end is not None and not line.text]
    if style is _ALONE and len(cues) > 1 and 2 * sum(index + 1 in found for index in cues) > len(cues):
        return True  # Teams writes a cue's times, its speaker and its text on three lines.
    filled = sum(bool(line.text) for line in lines)
    opens = not any(SENTENCE_END.search(line.text) for line in lines[: min(found)])
    if len(distinct) < 2 or not (opens or 4 * len(found) >= filled):
        return False
    if len(names) > len(distinct) or any(is_one_of("roles", name) for name in distinct):
        return True
    are_sentences = all(" " in line.text and not line.text[0].islower() for line in found.values())
    return style is not _LETTER and len(found) == filled and are_sentences

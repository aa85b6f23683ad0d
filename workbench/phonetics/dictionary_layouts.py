"""Dictionaries that are spreadsheets, or that have columns besides a word, its figures and its phones."""

import csv
import re
from collections import Counter

_GLANCE = 20_000  # So many characters at the start of a file show how its columns are divided.
_SEPARATED = re.compile(r"""(?:"[^"\t]*"|[^\s,;]+)([,;]) *[^\s,;][^\t]*""")
_OUTPUT_SYMBOL = re.compile(r"^(\S++)[ \t]++\[[^\]\s]*+\](?=[ \t]++\S)", re.MULTILINE)
_WORD_HEADING = re.compile(r"(?:head)?words?|orthography|spelling|graphemes?|entry|lemma|form", re.IGNORECASE)
_PHONES_HEADING = re.compile(r"pron\w*|phone\w*|ipa|arpabet|(?:x-?)?sampa|transcription", re.IGNORECASE)
_PROBABILITY_HEADING = re.compile(r"prob\w*", re.IGNORECASE)


def in_plain_layout(text: str) -> str:
    """The same lines, with tabs for a spreadsheet's commas, and without headings or HTK's [output symbols]."""
    opening = [line for line in text[:_GLANCE].splitlines() if line.strip() and not line.startswith(("#", ";;;"))]
    separators = Counter(match[1] for line in opening if (match := _SEPARATED.fullmatch(line)))
    if 2 * separators.total() > len(opening):
        ((separator, _),) = separators.most_common(1)
        text = "\n".join(_with_tabs(line, separator) for line in text.split("\n"))
    if "[" in text and (" [" in text or "\t[" in text):
        text = _OUTPUT_SYMBOL.sub(r"\1", text)
    return _by_headings(text)


def _with_tabs(line: str, separator: str) -> str:
    if line.startswith(";;;"):
        return line
    if '"' in line and line.count('"') % 2 == 0:  # A quote on its own is X-SAMPA's mark of stress.
        return "\t".join(next(csv.reader([line.replace("\r", "")], delimiter=separator, skipinitialspace=True)))
    return line.replace(separator, "\t")


def _by_headings(text: str) -> str:
    """Only the columns of words, probabilities and phones, if the first line names them. That line is left empty."""
    headings = [heading.strip() for heading in text[:_GLANCE].partition("\n")[0].split("\t")]
    word, probability, phones = (
        [column for column, heading in enumerate(headings) if pattern.fullmatch(heading)][:1]
        for pattern in (_WORD_HEADING, _PROBABILITY_HEADING, _PHONES_HEADING)
    )
    if not (word and phones):
        return text
    if len(headings) == 2 and word == [0]:
        return "\n" + text.partition("\n")[2]
    rows, wanted = (line.split("\t") for line in text.split("\n")[1:]), word + probability + phones
    return "\n".join(["", *("\t".join(row[column] for column in wanted if column < len(row)) for row in rows)])


def keep_phones_column(symbols: list[str]) -> None:
    """Drop from each line any column, such as a part of speech, that stands beside the one with spaced phones.

    Where tabs divide phones or syllables, no column has spaces or the lines differ in length, and nothing is dropped.
    """
    if "\t" not in "".join(symbols):
        return
    rows = {line: own.rstrip().split("\t") for line, own in enumerate(symbols) if "\t" in own.rstrip()}
    spaced = Counter(column for row in rows.values() for column, cell in enumerate(row) if " " in cell.strip())
    widths = Counter(map(len, rows.values()))
    if not spaced or 10 * max(widths.values()) < 9 * len(rows):
        return
    column = max(sorted(spaced), key=spaced.__getitem__)
    for line, row in rows.items():
        symbols[line] = row[min(column, len(row) - 1)]

"""ESPS/xwaves labels: a header closed by "#", then each label's end time, colour and text."""

import re

from workbench.annotation.label import Label, Source
from workbench.annotation.model import Annotation
from workbench.annotation.tiling import tiled_annotation
from workbench.errors import ContentError
from workbench.formats.fields import loose_tier, numbered_lines, one_line_labels, to_number

_END_OF_HEADER = re.compile(r"^[ \t]*#[ \t]*$", re.MULTILINE)


def matches(text: str) -> bool:
    return bool(_END_OF_HEADER.search(text))


def parse(text: str) -> Annotation:
    header = _END_OF_HEADER.search(text)
    if not header:
        raise ContentError("not an xwaves file: no line with only # ends the header")
    header_lines = text.count("\n", 0, header.end()) + 1
    labels, reached = [], 0.0
    for number, line in numbered_lines(text):
        if number > header_lines:
            fields = line.split(maxsplit=2)
            if (end := to_number(fields[0])) is None:
                raise ContentError(f"expected a time, found “{fields[0]}”", number)
            if end < reached:
                raise ContentError(f"the time {fields[0]} is earlier than the one before it", number)
            labels.append(Label(reached, end, "".join(fields[2:]).strip(), Source.UNKNOWN))
            reached = end
    return tiled_annotation([loose_tier("phones", labels)])


def render(annotation: Annotation, signal: str) -> str:
    if annotation.start < 0:
        raise ContentError("xwaves cannot hold times before zero")
    lines, reached = [f"signal {signal}\nnfields 1\n#\n"], 0.0
    for label in one_line_labels(annotation):
        if label.start > reached:  # a point, then, comes out as a label of no length
            lines.append(f"\t{label.start:.6f}\t121\t\n")
        lines.append(f"\t{label.end:.6f}\t121\t{label.text}\n")
        reached = label.end
    return "".join(lines)

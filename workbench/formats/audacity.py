"""Audacity's exported labels: start, end and text, between tabs."""

import re

from workbench.annotation.label import Label, Source
from workbench.annotation.model import Annotation
from workbench.annotation.tiling import tiled_annotation
from workbench.formats.fields import loose_tier, numbered_lines, one_line_labels, span

# Audacity always writes decimals, which sets its files apart from transcripts that open with sample numbers.
_FIRST_LINE = re.compile(r"\s*(-?\d+[.,]\d+[ \t]+-?\d|-?\d+[ \t]+-?\d+[.,]\d)")


def matches(text: str) -> bool:
    return bool(_FIRST_LINE.match(text))


def parse(text: str) -> Annotation:
    labels = []
    for number, line in numbered_lines(text):
        if not line.startswith("\\"):  # such a line gives the frequency range of the label above
            fields = line.lstrip().split("\t", 2) if "\t" in line.strip() else line.split(maxsplit=2)
            labels.append(Label(*span(fields, number), "".join(fields[2:]), Source.UNKNOWN))
    return tiled_annotation([loose_tier("labels", labels)])


def render(annotation: Annotation) -> str:
    labels = (label for label in one_line_labels(annotation) if label.text or not label.duration)
    return "".join(f"{label.start:.6f}\t{label.end:.6f}\t{label.text}\n" for label in labels)

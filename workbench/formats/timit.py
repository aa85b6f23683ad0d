"""TIMIT's .phn and .wrd files: first sample, last sample, label."""

from math import inf

from workbench.annotation.label import Label, Source
from workbench.annotation.model import Annotation
from workbench.annotation.tiling import tiled_annotation
from workbench.errors import ContentError
from workbench.formats.fields import loose_tier, numbered_lines, one_line_labels, span

RATE = 16000
TIER_NAMES = {".wrd": "words", ".phn": "phones"}


def parse(text: str, name: str, rate: float) -> Annotation:
    labels = []
    for number, line in numbered_lines(text):
        fields = line.split(maxsplit=2)
        start, end = span(fields, number, rate)
        if any(not float(field.replace(",", ".")).is_integer() for field in fields[:2]):
            raise ContentError(f"expected whole sample numbers, found {fields[0]} and {fields[1]}", number)
        labels.append(Label(start, end, "".join(fields[2:]).strip(), Source.UNKNOWN))
    # TIMIT gives a phone that two words share to both; here it goes to the first.
    return tiled_annotation([loose_tier(name, labels)], overlap=inf)


def render(annotation: Annotation, rate: float) -> str:
    labels = (label for label in one_line_labels(annotation) if label.text)
    return "".join(f"{round(label.start * rate)} {round(label.end * rate)} {label.text}\n" for label in labels)

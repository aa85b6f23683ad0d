"""The file beside a recording's labels that says which of them a model made, and what has been checked.

Records are matched to labels by times and text. A label that someone changes in Praat therefore
matches nothing and counts as a person's, while its untouched neighbours keep their source.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from itertools import chain
from math import inf
from pathlib import Path
from typing import Any, TypedDict

import msgspec

from workbench.annotation.model import Annotation, Label, Source, Tier, start_of
from workbench.formats.versioned import reading_json, to_json
from workbench.storage import write_atomically

VERSION = 1
SUFFIX = ".workbench.json"
_SAME_TIME = 1e-7
_SOURCES = {source.value: source for source in Source}


class _Content(TypedDict):
    checked: bool
    tiers: dict[str, list[msgspec.Raw]]  # each label is decoded only as it is used, which saves memory


def path_for(labels: Path) -> Path:
    return labels.with_suffix(SUFFIX)


def _reading(labels: Path) -> AbstractContextManager[dict[str, Any]]:
    return reading_json(path_for(labels), VERSION, _Content, "damaged, so the labels' sources are unknown")


def label_from_row(row: list[Any]) -> Label:
    label = Label(*row)
    return label._replace(source=Source(label.source))


def is_checked(labels: Path) -> bool:
    """From the file's opening alone, since a scan asks this of every recording."""
    with suppress(OSError), path_for(labels).open("rb") as file:
        return bool(re.match(rb'[^[]*"checked":\s*true', file.read(100)))
    return False


def restored(annotation: Annotation, labels: Path) -> Annotation:
    """`annotation`, as read from the file `labels`, with the sources recorded beside that file."""
    if not path_for(labels).exists():
        return annotation
    with _reading(labels) as content:
        records = content["tiers"]
        # A new name is a tier renamed or copied elsewhere.
        tiers = (_marked(t, records.get(t.name, chain.from_iterable(records.values()))) for t in annotation.tiers)
        return replace(annotation, tiers=tuple(tiers), checked=content["checked"])


def _marked(tier: Tier, rows: Iterable[msgspec.Raw]) -> Tier:
    labels, starts = list(tier.labels), [*map(start_of, tier.labels), inf]
    for start, end, text, source, *rest in map(msgspec.json.decode, rows):
        index = bisect_left(starts, start - _SAME_TIME)
        while starts[index] <= start + _SAME_TIME:
            label = labels[index]
            if label.text == text and abs(label.end - end) <= _SAME_TIME:
                labels[index] = Label(label.start, label.end, label.text, _SOURCES[source], *rest)
            index += 1
    return replace(tier, labels=tuple(labels))


def record(annotation: Annotation, labels: Path, keep_old: bool = False) -> bool:
    """With `keep_old`, the file also still describes the labels that `annotation` is about to replace.

    Returns whether it then describes any of those.
    """
    path, tiers = path_for(labels), dict[str, list[Any]]()
    if has_old := keep_old and path.exists():
        with _reading(labels) as content:
            tiers = content["tiers"]
    for tier in annotation.tiers:
        tiers.setdefault(tier.name, []).extend(
            label for label in tier.labels if label.source is not Source.PERSON or label.checked
        )
    if annotation.checked or any(tiers.values()) or path.exists():
        write_atomically(path, to_json({"version": VERSION, "checked": annotation.checked, "tiers": tiers}))
    return has_old

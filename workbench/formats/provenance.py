"""The file beside a recording's labels that says which of them a model made, and what has been checked.

Records are matched to labels by times and text. A label that someone changes in Praat therefore
matches nothing and counts as a person's, while its untouched neighbours keep their source.
"""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from workbench.annotation.model import Annotation, Label, Source, Tier
from workbench.formats.versioned import reading_json
from workbench.storage import write_atomically

VERSION = 1
SUFFIX = ".workbench.json"
Key = tuple[float, float, str]


def path_for(labels: Path) -> Path:
    return labels.with_suffix(SUFFIX)


def _key(label: Label) -> Key:
    return round(label.start, 7), round(label.end, 7), label.text


def _load(path: Path) -> tuple[bool, dict[str, dict[Key, Label]]]:
    with reading_json(path, VERSION, "damaged, so the labels' sources are unknown") as content:
        records = {name: list(map(label_from_row, rows)) for name, rows in content["tiers"].items()}
        return content["checked"], {name: {_key(label): label for label in rows} for name, rows in records.items()}


def label_from_row(row: list[Any]) -> Label:
    label = Label(*row)
    return label._replace(source=Source(label.source))


def is_checked(labels: Path) -> bool:
    return path_for(labels).exists() and _load(path_for(labels))[0]


def restored(annotation: Annotation, labels: Path) -> Annotation:
    """`annotation`, as read from the file `labels`, with the sources recorded beside that file."""
    if not path_for(labels).exists():
        return annotation
    checked, records = _load(path_for(labels))
    anywhere = {key: label for known in records.values() for key, label in known.items()}

    def marked(tier: Tier) -> Tier:
        known = records.get(tier.name, anywhere)  # a new name is a tier renamed or copied elsewhere
        if not known:
            return tier
        return replace(
            tier, labels=tuple(known.get(_key(a), a)._replace(start=a.start, end=a.end) for a in tier.labels)
        )

    return replace(annotation, tiers=tuple(map(marked, annotation.tiers)), checked=checked)


def record(annotation: Annotation, labels: Path, keep_old: bool = False) -> None:
    """With `keep_old`, the file also still describes the labels that `annotation` is about to replace."""
    path = path_for(labels)
    old = _load(path)[1] if keep_old and path.exists() else {}
    tiers = {name: list(known.values()) for name, known in old.items()}
    for tier in annotation.tiers:
        tiers.setdefault(tier.name, []).extend(
            label for label in tier.labels if label.source is not Source.PERSON or label.checked
        )
    if annotation.checked or any(tiers.values()) or path.exists():
        content = {"version": VERSION, "checked": annotation.checked, "tiers": tiers}
        write_atomically(path, json.dumps(content, ensure_ascii=False))

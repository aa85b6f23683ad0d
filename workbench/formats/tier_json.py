"""Tiers with all that is known of their labels, as the JSON that records of sources and edit logs hold."""

import base64
from typing import Any

import numpy as np

from workbench.annotation.label import Label, Source
from workbench.annotation.label_array import ROW, SOURCE_COLUMNS, SOURCES, Labels
from workbench.annotation.model import Role, Tier

EARLIER_MODEL = "a model of release 0.2.0 or earlier"


def labels_to_json(labels: Labels) -> dict[str, Any]:
    """The rows are given as bytes, which JSON holds in base 64."""
    if len(labels.distinct_texts) < len(labels.texts):
        labels = labels.compacted()
    return {"texts": labels.texts, "rows": np.ascontiguousarray(labels.rows).view(np.uint8).data}


def labels_from_json(item: dict[str, Any] | list[list[Any]]) -> Labels:
    """Version 1 of both formats has a list for each label, with one source for its text and its boundaries."""
    if isinstance(item, list):
        return Labels.of(Label(start, end, text, Source(source), *rest) for start, end, text, source, *rest in item)
    rows = item["rows"] if isinstance(item["rows"], bytes) else base64.b64decode(item["rows"])
    labels = Labels(np.frombuffer(rows, ROW), tuple(item["texts"]))
    has_odd_source = any((labels.rows[column] >= len(SOURCES)).any() for column in SOURCE_COLUMNS)
    if has_odd_source or (labels.codes >= len(labels.texts)).any():
        raise ValueError("a label has an impossible text or source")
    return labels


def tier_to_json(tier: Tier) -> dict[str, Any]:
    return {
        "name": tier.name,
        "start": tier.start,
        "end": tier.end,
        "is_points": tier.is_points,
        "model": tier.model,
        "is_guess": tier.role is Role.GUESSES,
        "finished": tier.finished,
        "participant": tier.participant,
        "parent": tier.parent,
        "labels": labels_to_json(tier.labels),
    }


def tier_from_json(item: dict[str, Any]) -> Tier:
    labels = labels_from_json(item["labels"])
    return Tier(
        item["name"],
        labels,
        item["start"],
        item["end"],
        item["is_points"],
        item["model"] if "model" in item else _model_in_version_1(item["name"], labels),
        tuple((start, end) for start, end in item.get("finished", ())),
        Role.GUESSES if item.get("is_guess") else Role.OTHER,
        participant=item.get("participant", ""),
        parent=item.get("parent", ""),
    )


def _model_in_version_1(name: str, labels: Labels) -> str:
    """Words and phones with no confidences were not our aligner's. Only `labelled_by` called them a model's."""
    has_confidence = (labels.rows["confidence"] >= 0).any() or (labels.rows["boundary_confidence"] >= 0).any()
    is_ours = has_confidence or not name.casefold().endswith(("words", "phones"))
    return EARLIER_MODEL if is_ours and labels.is_from(Source.MODEL, Source.DERIVED).any() else ""

"""A person's edits, as functions from tiled tiers to new ones. Each text or boundary that one sets becomes theirs."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from workbench.annotation.finished import with_rejected
from workbench.annotation.label import Label, Source
from workbench.annotation.label_array import Labels
from workbench.annotation.model import Annotation, Tier
from workbench.annotation.regions import with_region
from workbench.errors import WorkbenchError

SHORTEST = 1e-4  # No edit makes an interval shorter than this many seconds.
Boundary = tuple[int, int]  # This is a tier's index, and that of the label which starts there.


class EditError(WorkbenchError):
    """An edit that cannot be made."""


def _with_text(label: Label, text: str) -> Label:
    if not label.duration:
        return label.made_by(Source.PERSON)._replace(text=text, confidence=None)
    return label._replace(text=text, source=Source.PERSON, confidence=None)


def _with_start(label: Label, time: float) -> Label:
    return _adopted(label._replace(start=time, start_source=Source.PERSON, boundary_confidence=None))


def _with_end(label: Label, time: float) -> Label:
    return _adopted(label._replace(end=time, end_source=Source.PERSON))


def _adopted(label: Label) -> Label:
    """Someone who has placed both of a label's boundaries has made the label their own."""
    is_placed = label.start_source is Source.PERSON and label.end_source is Source.PERSON
    return _with_text(label, label.text) if is_placed else label


def add_boundary(tier: Tier, time: float) -> Tier:
    """Add a point, or split an interval; its text stays on the left."""
    if tier.boundary_at(time, SHORTEST) is not None:
        raise EditError("There is a boundary here already.")
    if tier.is_points:
        return tier.spliced(tier.indices_between(time, time).start, 0, [Label(time, time, "", Source.PERSON)])
    if not tier.start + SHORTEST <= time <= tier.end - SHORTEST:
        raise EditError("A boundary cannot lie at the edge of a tier.")
    index = tier.index_at(time)
    label = tier.labels[index]
    right = Label(time, label.end, "", Source.PERSON, end_source=label.end_source)
    return tier.spliced(index, 1, [_with_end(label, time), right])


def add_boundaries(tier: Tier, times: Iterable[float]) -> Tier:
    """Add those of `times` that are not boundaries yet."""
    edited, refusal = tier, None
    for time in sorted(set(times), reverse=True):
        try:
            edited = add_boundary(edited, time)
        except EditError as error:
            refusal = error
    if edited is tier and refusal:
        raise refusal
    return edited


def remove_boundary(tier: Tier, index: int) -> Tier:
    """Remove a point, or join an interval to the one before; their texts join, as in Praat."""
    if index not in tier.boundaries:
        raise EditError("Select a boundary first.")
    if tier.is_points:
        return _vacated(tier, index).spliced(index, 1, [])
    left, right = tier.labels[index - 1 : index + 1]
    joined = left._replace(end=right.end, end_source=right.end_source, accepted=False)
    return tier.spliced(index - 1, 2, [_with_text(joined, left.text + right.text)])


def _vacated(tier: Tier, index: int) -> Tier:
    """The place that a model's point leaves counts as finished, so that no model puts the point back."""
    return replace(tier, finished=with_region(tier.finished, tier.labels[index].span)) if tier.model else tier


def set_text(tier: Tier, index: int, text: str) -> Tier:
    label = tier.labels[index]
    if text == label.text:
        return tier
    tier = tier.spliced(index, 1, [_with_text(label, text)])
    return tier if text.strip() or tier.is_points else with_rejected(tier, [label.span])


def set_texts(tier: Tier, texts: Mapping[int, str]) -> Tier:
    """Give many labels new texts at once, by their indices."""
    changed = {index: text for index, text in texts.items() if text != tier.labels[index].text}
    new = Labels.of(_with_text(tier.labels[index], text) for index, text in changed.items())
    order = np.arange(len(tier.labels))
    order[list(changed)] = len(tier.labels) + np.arange(len(new))
    return tier.with_labels(Labels.joined([tier.labels, new]).where(order))


def accept(tier: Tier, index: int) -> Tier:
    """Vouch for one label as it is."""
    return tier.spliced(index, 1, [tier.labels[index]._replace(accepted=True)])


def coincident(annotation: Annotation, time: float) -> list[Boundary]:
    found = ((number, tier.boundary_at(time, 1e-6)) for number, tier in enumerate(annotation.tiers))
    return [(number, index) for number, index in found if index is not None]


def move_boundaries(annotation: Annotation, boundaries: Sequence[Boundary], time: float) -> Annotation:
    """Move boundaries together towards `time`, as far as their neighbours allow."""
    lows, highs = zip(*(_room(annotation.tiers[number], index) for number, index in boundaries), strict=True)
    if max(lows) > min(highs):
        return annotation
    time = min(max(time, *lows), *highs)
    for number, index in boundaries:
        tier = annotation.tiers[number]
        label = tier.labels[index]
        if label.start == time:
            continue
        if tier.is_points:
            tier = _vacated(tier, index).spliced(index, 1, [Label(time, time, label.text, Source.PERSON)])
        else:
            tier = tier.spliced(index - 1, 2, [_with_end(tier.labels[index - 1], time), _with_start(label, time)])
        annotation = annotation.with_tier(number, tier)
    return annotation


def _room(tier: Tier, index: int) -> tuple[float, float]:
    before = tier.labels[index - 1].start if index else tier.start
    after = tier.labels[index + 1].start if index + 1 < len(tier.labels) else tier.end
    return before + SHORTEST, after - SHORTEST


def blank_tier(annotation: Annotation, name: str, is_points: bool = False) -> Tier:
    labels = () if is_points else (Label(annotation.start, annotation.end, "", Source.PERSON),)
    return Tier(name, labels, annotation.start, annotation.end, is_points)


def move_tier(annotation: Annotation, index: int, to: int) -> Annotation:
    if to not in range(len(annotation.tiers)):
        return annotation
    return annotation.spliced(index, 1, []).spliced(to, 0, [annotation.tiers[index]])


def mark_checked(annotation: Annotation, checked: bool, shown: Collection[int] | None = None) -> Annotation:
    """Vouch for the tiers whose indices are `shown`, by default all; or take every such check back.

    Labels that were accepted one by one stay accepted either way.
    """

    def marked(index: int, tier: Tier) -> Tier:
        if not checked:
            return replace(tier, finished=tuple((start, end) for start, end in tier.finished if start == end))
        if (shown is not None and index not in shown) or (tier.is_blank and not tier.model):
            return tier
        return replace(tier, finished=with_region(tier.finished, (tier.start, tier.end)))

    return replace(annotation, tiers=tuple(marked(*each) for each in enumerate(annotation.tiers)), checked=checked)

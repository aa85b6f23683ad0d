"""Edits as functions from tiled tiers to new ones. A label that an edit touches becomes a person's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from workbench.annotation.model import Annotation, Label, Source, Tier
from workbench.errors import WorkbenchError

SHORTEST = 1e-4  # no edit makes an interval shorter than this
MISMATCHES = "mismatches"  # the tier on which the aligner marks where a transcript does not fit
Boundary = tuple[int, int]  # tier index, label index


class EditError(WorkbenchError):
    """An edit that cannot be made."""


def add_boundary(tier: Tier, time: float) -> Tier:
    """Add a point, or split an interval; its text stays on the left."""
    if tier.boundary_at(time, SHORTEST) is not None:
        raise EditError("There is a boundary here already.")
    if tier.is_points:
        return tier.spliced(tier.indices_between(time, time).start, 0, [Label(time, time)])
    if not tier.start + SHORTEST <= time <= tier.end - SHORTEST:
        raise EditError("A boundary cannot lie at the edge of a tier.")
    index = tier.index_at(time)
    label = tier.labels[index]
    return tier.spliced(index, 1, [Label(label.start, time, label.text), Label(time, label.end)])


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
        return tier.spliced(index, 1, [])
    left, right = tier.labels[index - 1 : index + 1]
    return tier.spliced(index - 1, 2, [Label(left.start, right.end, left.text + right.text)])


def set_text(tier: Tier, index: int, text: str) -> Tier:
    label = tier.labels[index]
    return tier if text == label.text else tier.spliced(index, 1, [Label(label.start, label.end, text)])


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
            tier = tier.spliced(index, 1, [Label(time, time, label.text)])
        else:
            left = tier.labels[index - 1]
            tier = tier.spliced(index - 1, 2, [Label(left.start, time, left.text), Label(time, label.end, label.text)])
        annotation = annotation.with_tier(number, tier)
    return annotation


def _room(tier: Tier, index: int) -> tuple[float, float]:
    before = tier.labels[index - 1].start if index else tier.start
    after = tier.labels[index + 1].start if index + 1 < len(tier.labels) else tier.end
    return before + SHORTEST, after - SHORTEST


def overlaid(tier: Tier, labels: Sequence[Label]) -> Tier:
    """An interval tier with ordered, disjoint `labels` laid over it; what they cover is cut away."""
    if not labels:
        return tier
    first, last = tier.index_at(labels[0].start), tier.index_at(labels[-1].end)
    start, end = tier.labels[first].start, tier.labels[last].end
    result: list[Label] = []
    reached = start
    for label in labels:
        result += [*clipped(tier, reached, label.start), label]
        reached = label.end
    part = Tier.spanning(tier.name, [*result, *clipped(tier, reached, end)], start, end)
    spliced = tier.spliced(first, last + 1 - first, part.labels)
    return replace(spliced, start=spliced.labels[0].start, end=spliced.labels[-1].end)


def clipped(tier: Tier, start: float, end: float) -> list[Label]:
    """The parts of a tier's labels that lie within a span."""
    inside = tier.between(start, end) if end > start else ()
    return [label._replace(start=max(label.start, start), end=min(label.end, end)) for label in inside]


def shifted(labels: Iterable[Label], seconds: float) -> list[Label]:
    return [label._replace(start=label.start + seconds, end=label.end + seconds) for label in labels]


def part_of(tier: Tier, start: float, end: float) -> Tier:
    """The labels of a span, timed from its start."""
    return replace(tier, labels=tuple(shifted(clipped(tier, start, end), -start)), start=0.0, end=end - start)


def excerpt(annotation: Annotation, start: float, end: float) -> Annotation:
    return replace(
        annotation, tiers=tuple(part_of(t, start, end) for t in annotation.tiers), start=0.0, end=end - start
    )


def blank_tier(annotation: Annotation, name: str, is_points: bool = False) -> Tier:
    labels = () if is_points else (Label(annotation.start, annotation.end),)
    return Tier(name, labels, annotation.start, annotation.end, is_points)


def move_tier(annotation: Annotation, index: int, to: int) -> Annotation:
    if to not in range(len(annotation.tiers)):
        return annotation
    return annotation.spliced(index, 1, []).spliced(to, 0, [annotation.tiers[index]])


def mark_checked(annotation: Annotation, checked: bool) -> Annotation:
    """Vouch for a whole recording, and so for the labels in it that models made; or take that back."""

    def marked(tier: Tier) -> Tier:
        labels = (label if label.source is Source.PERSON else label._replace(checked=checked) for label in tier.labels)
        return replace(tier, labels=tuple(labels))

    return replace(annotation, tiers=tuple(map(marked, annotation.tiers)), checked=checked)


def model_tier(name: str, labels: Iterable[Label], duration: float) -> Tier:
    """A tier of which even the blanks are marked as a model's."""
    tier = Tier.spanning(name, labels, 0.0, duration)
    return replace(tier, labels=tuple(label._replace(source=Source.MODEL) for label in tier.labels))


def is_personal(tier: Tier) -> bool:
    return any(label.trusted for label in tier.labelled)


def with_results(annotation: Annotation, results: Iterable[Tier]) -> Annotation:
    """A result replaces an earlier model's tier of its name. Beside a person's, it is named "… (model)"."""
    results = list(results)
    if any(tier.name.endswith("phones") for tier in results):  # a new alignment outdates the last one's complaints
        annotation = replace(
            annotation, tiers=tuple(t for t in annotation.tiers if t.name != MISMATCHES or is_personal(t))
        )
    for result in results:
        while (old := annotation.find(result.name)) and is_personal(old):
            result = replace(result, name=f"{result.name} (model)")
        place = annotation.tiers.index(old) if old else len(annotation.tiers)
        annotation = annotation.spliced(place, 1, [result])
    return replace(annotation, checked=False)

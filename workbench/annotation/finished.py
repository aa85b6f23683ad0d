"""The stretches of a tier that a person has finished, which are all that a model is taught from."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from workbench.annotation.label import Source, Span
from workbench.annotation.label_array import Array
from workbench.annotation.model import Annotation, Role, Tier
from workbench.annotation.regions import runs, with_region, without_region

TAUGHT_BY = "taught "  # A tier that holds a taught model's proposals names it as this and the tier's name.
_JUST = 1e-6  # Seconds.
_MOST_WORDS = 3  # A longer label is speech, not the name of something in it.
_POINT_REACH = 0.05  # A person's point vouches for so many seconds on either side.


def is_learner(tier: Tier) -> bool:
    """Whether a tier holds the proposals of a model that learns from corrections."""
    return tier.model.startswith(TAUGHT_BY) or (tier.role is Role.PHONES and tier.model.startswith("aligner"))


def is_teachable(tier: Tier) -> bool:
    """Whether a tier holds marks of the user's own. A recording's only tier of them passes for its utterances."""
    if tier.role is Role.UTTERANCES:
        return all(len(text.split()) <= _MOST_WORDS for text in tier.labels.distinct_texts)
    return tier.role is Role.OTHER


def is_within(times: Array, spans: Sequence[Span]) -> Array:
    """Whether each time lies in one of the ordered spans, or on its edge."""
    edges = np.ravel(spans)
    return (np.searchsorted(edges, times, "right") % 2 == 1) | np.isin(times, edges)


def _is_by_hand(tier: Tier) -> bool:
    return not tier.model and not tier.labels.is_from(Source.MODEL, Source.DERIVED, Source.UNKNOWN).all()


def marked_stretches(tier: Tier, annotation: Annotation) -> tuple[Span, ...]:
    """Those that are marked; and on a person's tier, the stretch up to the last label that came after the marks."""
    marked = tuple((start, end) for start, end in tier.finished if end > start)
    if tier.model or not _is_by_hand(tier):
        return marked
    labels = tier.labels if tier.is_points else tier.labels.where(tier.labels.has_text())
    if not labels:
        return ((tier.start, tier.end),) if annotation.checked and not tier.finished else marked
    given_up = max((start for start, end in tier.finished if start == end), default=tier.start)
    if not (new := labels.where(~is_within(labels.middles, marked) & (labels.middles >= given_up))):
        return marked
    start = max([given_up, *(end for _, end in marked if end <= new[0].end)])
    return with_region(marked, (start, min(tier.end, new[-1].end + _POINT_REACH * tier.is_points)))


def finished_stretches(tier: Tier, annotation: Annotation) -> tuple[Span, ...]:
    """The marked stretches, and on a model's tier every label that a person has corrected or accepted."""
    spans = list(marked_stretches(tier, annotation))
    if tier.model and tier.is_points:
        times = [*tier.labels.starts[~tier.is_untouched], *(start for start, end in tier.finished if start == end)]
        spans += [(max(tier.start, time - _POINT_REACH), min(tier.end, time + _POINT_REACH)) for time in times]
    elif tier.model:
        labels = tier.labels
        # A blank is no evidence merely because a label was added beside it, or removed from a part of it.
        is_own = ~tier.is_untouched & (labels.has_text() | labels.rows["accepted"])
        spans += [(labels[first].start, labels[stop - 1].end) for own, first, stop in runs(is_own) if own]
    return reduce(with_region, sorted(spans), ())


def with_rejected(tier: Tier, spans: Iterable[Span]) -> Tier:
    """A taught tier from which a person has removed labels, whose places are thereby finished."""
    is_taught = tier.model.startswith(TAUGHT_BY)
    return replace(tier, finished=reduce(with_region, spans, tier.finished)) if is_taught else tier


def with_mark(tier: Tier, annotation: Annotation, span: Span, is_finished: bool) -> Tier:
    """The tier with a stretch marked as finished or as unfinished, beside those that count already."""
    marked = sorted([*marked_stretches(tier, annotation), *(each for each in tier.finished if each[0] == each[1])])
    if is_finished:
        return replace(tier, finished=with_region(marked, span))
    finished = without_region(marked, span)
    # On a person's tier, an empty mark says that no label before it makes a stretch finished.
    return replace(tier, finished=finished if tier.model else with_region(finished, (span[1] - _JUST,) * 2))


def opened_to(model: str, tier: Tier, annotation: Annotation) -> Tier:
    """A tier made ready for a taught model's proposals, which may then fill its blanks outside the finished parts."""
    if tier.model and not tier.model.startswith(TAUGHT_BY):
        return tier
    if not tier.model:
        tier = _divided_at_marks(replace(tier, finished=marked_stretches(tier, annotation), model=model))
    if tier.is_points:
        return tier
    # A blank between boundaries of a person's, who has yet to name it, stays theirs.
    is_free = [
        not label.text.strip() and not label.checked and not _lies_between_blanks(tier, index)
        for index, label in enumerate(tier.labels)
    ]
    return tier.with_labels(
        a.made_by(Source.MODEL) if free else a for a, free in zip(tier.labels, is_free, strict=True)
    )


def _divided_at_marks(tier: Tier) -> Tier:
    """The tier with a boundary wherever a finished stretch starts or ends inside a blank."""
    labels = list(tier.labels)
    for time in (time for span in tier.finished for time in span):
        index = next((n for n, label in enumerate(labels) if label.start < time < label.end), None)
        if index is not None and not labels[index].text.strip():
            labels[index : index + 1] = labels[index]._replace(end=time), labels[index]._replace(start=time)
    return tier.with_labels(labels)


def _lies_between_blanks(tier: Tier, index: int) -> bool:
    sides = (tier.labels[n] for n in (index - 1, index + 1) if 0 <= n < len(tier.labels))
    return any(not side.text.strip() and not side.checked for side in sides)

"""The stretches of a tier that a person has finished, which are all that a model is taught from."""

from dataclasses import replace
from functools import reduce

from workbench.annotation.label import Source, Span
from workbench.annotation.model import Annotation, Role, Tier
from workbench.annotation.regions import runs, with_region, without_region

TAUGHT_BY = "taught "  # A tier that holds a taught model's proposals names it as this and the tier's name.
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


def _is_by_hand(tier: Tier) -> bool:
    return not tier.model and not tier.labels.is_from(Source.MODEL, Source.DERIVED, Source.UNKNOWN).all()


def marked_stretches(tier: Tier, annotation: Annotation) -> tuple[Span, ...]:
    """Those that are marked. Failing any, a person's tier counts up to its last label, or whole once it is checked."""
    if marked := tuple((start, end) for start, end in tier.finished if end > start):
        return marked
    if tier.model or tier.finished:
        return ()
    if tier.is_blank and not (tier.is_points and tier.labels):
        return ((tier.start, tier.end),) if annotation.checked else ()
    if not _is_by_hand(tier):
        return ()
    ends = tier.labels.ends if tier.is_points else tier.labels.ends[tier.labels.has_text()]
    return ((tier.start, min(tier.end, float(ends[-1]) + _POINT_REACH * tier.is_points)),)


def finished_stretches(tier: Tier, annotation: Annotation) -> tuple[Span, ...]:
    """The marked stretches, and on a model's tier every label that a person has corrected, emptied or accepted."""
    spans = list(marked_stretches(tier, annotation))
    if tier.model and tier.is_points:
        times = [*tier.labels.starts[~tier.is_untouched], *(start for start, end in tier.finished if start == end)]
        spans += [(max(tier.start, time - _POINT_REACH), min(tier.end, time + _POINT_REACH)) for time in times]
    elif tier.model:
        labels = tier.labels
        # A blank is no evidence merely because its neighbour's edge was moved.
        is_own = ~tier.is_untouched & (labels.has_text() | labels.is_checked)
        for index in (~tier.is_untouched & ~is_own).nonzero()[0].tolist():
            is_own[index] = labels[index].source is Source.PERSON
        spans += [(labels[first].start, labels[stop - 1].end) for own, first, stop in runs(is_own) if own]
    return reduce(with_region, sorted(spans), ())


def with_mark(tier: Tier, annotation: Annotation, span: Span, is_finished: bool) -> Tier:
    """The tier with a stretch marked as finished or as unfinished, beside those that count already."""
    marked = sorted([*marked_stretches(tier, annotation), *(each for each in tier.finished if each[0] == each[1])])
    finished = with_region(marked, span) if is_finished else without_region(marked, span)
    return replace(tier, finished=finished or ((tier.start, tier.start),))  # An empty mark says that none is meant.


def opened_to(model: str, tier: Tier, annotation: Annotation) -> Tier:
    """A person's tier made ready for a model's proposals, which may then fill its blanks outside the finished parts."""
    if tier.model:
        return tier
    tier = replace(tier, finished=marked_stretches(tier, annotation), model=model)
    if tier.is_points:
        return tier
    labels = list(tier.labels)
    for time in (time for span in tier.finished for time in span):
        index = next((n for n, label in enumerate(labels) if label.start < time < label.end), None)
        if index is not None and not labels[index].text.strip():
            labels[index : index + 1] = labels[index]._replace(end=time), labels[index]._replace(start=time)
    tier = tier.with_labels(labels)
    # A blank between boundaries of a person's, who has yet to name it, stays theirs.
    is_free = [
        not label.text.strip() and not label.checked and not _lies_between_blanks(tier, index)
        for index, label in enumerate(tier.labels)
    ]
    return tier.with_labels(
        a.made_by(Source.MODEL) if free else a for a, free in zip(tier.labels, is_free, strict=True)
    )


def _lies_between_blanks(tier: Tier, index: int) -> bool:
    sides = (tier.labels[n] for n in (index - 1, index + 1) if 0 <= n < len(tier.labels))
    return any(not side.text.strip() and not side.checked for side in sides)

"""The one rule by which models' results join a recording's tiers.

A model may replace only what a model is on record as having made, and no person has changed, emptied or checked.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from workbench.annotation.label import Label, Source
from workbench.annotation.label_array import Labels
from workbench.annotation.model import Annotation, Role, Tier
from workbench.annotation.regions import runs
from workbench.annotation.tiling import ROUNDING

MISMATCHES = "mismatches"  # The aligner marks on this tier where a transcript does not fit.
MISPLACED = 0.5  # An aligned word whose confidence is under this may have slipped, and is offered for review.
_NEAR = 0.05  # Boundaries or points within this many seconds are taken to be the same one, placed differently.
_SEQUENCES = (Role.WORDS, Role.PHONES)  # Each of their labels is one token, which must never be doubled.


def model_tier(name: str, labels: Iterable[Label], duration: float, model: str, role: Role = Role.OTHER) -> Tier:
    """An interval tier of which everything, even the blanks, is the work of `model`."""
    tier = Tier.spanning(name, labels, 0.0, duration)
    return replace(tier, labels=tier.labels.made_by(Source.MODEL), model=model, role=role)


def is_protected(tier: Tier) -> bool:
    """Whether no model may write on a tier, since it holds labels and none is on record as having made it."""
    return not tier.model and (bool(tier.labels) if tier.is_points else not tier.is_blank)


def holds_work(tier: Tier) -> bool:
    """Whether a tier holds any label, boundary or check that may be a person's."""
    if tier.model:
        return bool(tier.finished) or not tier.is_untouched.all()
    return is_protected(tier) or bool(tier.boundaries)


def counterpart(annotation: Annotation, result: Tier) -> Tier | None:
    """The tier that a result belongs on: its speaker's words or phones, whatever they are called, or its namesake."""
    same_role = annotation.by_speaker(result.role).get(result.speaker) if result.role in _SEQUENCES else None
    return same_role or annotation.find(result.name)


def with_results(annotation: Annotation, results: Iterable[Tier]) -> Annotation:
    """Merge each result into its counterpart. Beside one that it may not write on, it is named "… (model)"."""
    results = list(results)
    for result in results:
        old = counterpart(annotation, result)
        while old and not _may_write(result, old):
            role = Role.GUESSES if result.role is Role.GUESSES else Role.ALTERNATIVE
            result = replace(result, name=f"{old.name} (model)", role=role)
            old = annotation.find(result.name)
        if old:
            annotation = annotation.replacing(old, _merged(old, result))
        else:
            annotation = annotation.with_tiers([*annotation.tiers, result])
    is_alignment = any(result.role is Role.PHONES for result in results)
    is_clean = all(result.name != MISMATCHES for result in results)
    return _without_complaints(annotation) if is_alignment and is_clean else annotation


def _may_write(result: Tier, old: Tier) -> bool:
    is_guess_over_words = result.role is Role.GUESSES and old.role is not Role.GUESSES and not old.is_blank
    return old.is_points == result.is_points and not is_protected(old) and not is_guess_over_words


def _without_complaints(annotation: Annotation) -> Annotation:
    """An alignment that fits its transcript outdates the last one's mismatches."""
    if not (old := annotation.find(MISMATCHES)) or not old.model:
        return annotation
    kept = old.with_labels(old.labels.where(~old.is_untouched))
    return annotation.spliced(annotation.index_of(old), 1, [kept] if kept.labels else [])


def _merged(old: Tier, result: Tier) -> Tier:
    if old.is_points:
        labels = _merged_points(old, result)
    elif not old.model:
        labels = _pinned(result, old.labels.starts[1:].tolist()).labels
    elif (is_free := old.is_untouched).all():
        labels = result.labels
    else:
        parts = (
            _filling(old.labels[first:stop], result) if free else old.labels[first:stop]
            for free, first, stop in runs(is_free)
        )
        labels = Labels.joined(list(parts))
    start, end = (old.start, old.end) if old.is_points else (labels[0].start, labels[-1].end)
    return replace(old, labels=labels, start=start, end=end, model=result.model, role=result.role)


def _merged_points(old: Tier, result: Tier) -> Labels:
    kept = old.labels.where(~old.is_untouched)
    is_new = np.ones(len(result.labels), bool)
    for start, end in [*old.finished, *(point.span for point in kept)]:
        near = result.indices_between(start - _NEAR, end + _NEAR)
        is_new[near.start : near.stop] = False
    both = Labels.joined([kept, result.labels.where(is_new)])
    return both.where(both.starts.argsort(kind="stable"))


def _filling(run: Labels, result: Tier) -> Labels:
    """The result's labels for the time of a run of untouched ones, stretched to meet those on either side."""
    start, end = run[0].start, run[-1].end
    found = result.between(start, end)
    belongs = (found.middles >= start) & (found.middles < end)
    shared = found.ends.clip(None, end) - found.starts.clip(start, None)
    belongs |= ~found.has_text() & (shared > ROUNDING) if result.role in _SEQUENCES else shared > _NEAR
    if not (found := found.where(belongs)):
        return run
    return found.with_columns(start=np.append(start, found.starts[1:]), end=np.append(found.ends[:-1], end))


def _pinned(result: Tier, times: list[float]) -> Tier:
    """A result with a person's boundary at each of `times`: the nearest of its own, moved there, or else a new one."""
    if times and times[-1] >= result.end:
        result = result.spliced(len(result.labels), 0, [Label(result.end, times[-1] + _NEAR, "", Source.MODEL)])
    if times and times[0] <= result.start:
        result = result.spliced(0, 0, [Label(times[0] - _NEAR, result.start, "", Source.MODEL)])
    for time in times:
        index = result.index_at(time)
        label, is_token = result.labels[index], result.role in _SEQUENCES
        movable = [
            (abs(result.labels[edge].start - time), edge)
            for edge in (index, index + 1)
            if edge in result.boundaries and result.labels[edge].start_source is not Source.PERSON
        ]
        if movable and (min(movable)[0] <= _NEAR or (is_token and label.text)):
            first, count = min(movable)[1] - 1, 2
            left, right = result.labels[first : first + 2]
        elif time > label.start:
            first, count = index, 1
            blank = label._replace(text="") if is_token else label
            left, right = (label, blank) if time > label.middle else (blank, label)
        else:
            continue
        left = left._replace(end=time, end_source=Source.PERSON)
        right = right._replace(start=time, start_source=Source.PERSON, boundary_confidence=None)
        result = result.spliced(first, count, [left, right])
    return result


def set_aside(tier: Tier) -> Tier:
    """The tier as an alternative, which leaves its name and role to a result."""
    return replace(tier, name=f"{tier.name} (original)", role=Role.ALTERNATIVE)


def with_accepted(annotation: Annotation, results: Sequence[Tier]) -> Annotation:
    """Merge results that a person has asked for. Another program's tier makes way, and stays as "… (original)"."""
    for result in results:
        old = counterpart(annotation, result)
        if old and is_protected(old) and old.labels.is_from(Source.MODEL).all() and not old.labels.is_checked.any():
            annotation = annotation.replacing(old, set_aside(old))
    return with_results(annotation, results)

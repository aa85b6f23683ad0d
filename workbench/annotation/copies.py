"""Keeping copies of tiers in step with their originals, without losing what a person did to either."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.annotation.attribution import Comparison
from workbench.annotation.model import Annotation, Role, Tier
from workbench.annotation.results import holds_work
from workbench.annotation.tiling import fitted
from workbench.errors import ContentError

_NO_WORK = ""


class Copied(NamedTuple):
    """Digests of the work on a tier and on its copy, when the copy was last brought up to date."""

    original: str
    copy: str


class Refreshed(NamedTuple):
    annotation: Annotation
    baseline: dict[str, Copied]
    conflicts: list[str]  # These name the tiers that had been changed on both sides.


def work_digest(tier: Tier) -> str:
    """A digest that changes with a person's labels and boundaries, and not with a model's or with the tier's length."""
    if not holds_work(tier):
        return _NO_WORK
    work = tier.labels.where(~tier.is_untouched)
    labelled = work.where(work.has_text())
    times = np.concatenate([labelled.starts, labelled.ends, work.starts[work.starts > tier.start]])
    content = np.unique(times).tobytes() + labelled.starts.tobytes()
    texts = "\0".join([labelled.texts[code] for code in labelled.codes.tolist()])
    return hashlib.sha256(content + texts.encode(errors="replace")).hexdigest()[:16]


def _keyed(tiers: Iterable[Tier]) -> dict[str, Tier]:
    """Tiers by name, with a line break added for each earlier one of the same name."""
    keyed, seen = {}, Counter[str]()
    for tier in tiers:
        keyed[tier.name + "\n" * seen[tier.name]] = tier
        seen[tier.name] += 1
    return keyed


def baseline_of(originals: Iterable[Tier], copies: Iterable[Tier]) -> dict[str, Copied]:
    """What to remember of tiers that are in step now."""
    own = _keyed(copies)
    return {
        key: Copied(work_digest(tier), work_digest(own[key])) for key, tier in _keyed(originals).items() if key in own
    }


def refreshed(
    annotation: Annotation, originals: Iterable[Tier], baseline: Mapping[str, Copied], origin: str
) -> Refreshed:
    """Take over each of `originals` that is new or has changed since `baseline`.

    Where its copy has been edited too, the copy stays, and the original is put beside it as "NAME (`origin`)".
    """
    tiers, theirs, conflicts = _keyed(annotation.tiers), _keyed(originals), []
    known = {key: copied for key, copied in baseline.items() if key in theirs}
    for key in baseline.keys() - theirs.keys():
        if key in tiers and baseline[key].copy == work_digest(tiers[key]) != _NO_WORK:
            del tiers[key]
    for key, original in theirs.items():
        digest, own = work_digest(original), work_digest(tiers[key]) if key in tiers else _NO_WORK
        if key in known and known[key].original == digest:
            continue
        unedited = known[key].copy if key in known else _NO_WORK
        if key in tiers and (own == digest or (key not in known and digest == _NO_WORK)):
            known[key] = Copied(digest, digest)
        elif own in (_NO_WORK, unedited):
            tiers[key], known[key] = original, Copied(digest, digest)
        else:
            name = f"{original.name} ({origin})"
            while name in tiers:
                name += f" ({origin})"
            tiers[name], known[key] = replace(original, name=name, role=Role.ALTERNATIVE), Copied(digest, unedited)
            conflicts.append(original.name)
    return Refreshed(annotation.with_tiers(tiers.values()), known, conflicts)


def with_copies(annotation: Annotation, new: Annotation, baseline: Mapping[str, Copied]) -> Annotation:
    """Add the tiers of `new`. One whose name is taken must be the same, or hold no work but an unedited copy's."""
    if not annotation.tiers:
        return new
    tiers = _keyed(annotation.tiers)
    for key, tier in _keyed(new.tiers).items():
        own = tiers.get(key)
        if own and holds_work(own) and has_same_labels(own, tier):
            continue
        if own and work_digest(own) not in (_NO_WORK, baseline[key].copy if key in baseline else _NO_WORK):
            raise ContentError(f"has a different tier “{own.name}” already; choose another name, or delete that tier")
        tiers[key] = tier
    return fitted(annotation.with_tiers(tiers.values()), max(annotation.end, new.end))[0]


def has_same_labels(first: Tier, second: Tier) -> bool:
    """Whether two tiers differ at most in their blanks, and by a format's rounding of the second."""
    counts = {int(tier.labels.has_text().sum()) for tier in (first, second)}
    return counts == {Comparison(second, first).shared_labels}

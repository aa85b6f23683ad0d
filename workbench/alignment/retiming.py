"""Finding new times for phone labels that stay as they are."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from workbench.alignment.aligner import Aligner
from workbench.alignment.phone_model import PosteriorCache
from workbench.alignment.stops import labelled_part
from workbench.alignment.transcript_network import Word
from workbench.annotation.label import Label, Span
from workbench.annotation.model import Tier
from workbench.annotation.regions import runs
from workbench.annotation.tiling import ROUNDING
from workbench.corpus.conventions import Conventions
from workbench.errors import ContentError
from workbench.phonetics.phone_sets import NOISE
from workbench.progress import Progress


def retimed(
    cache: PosteriorCache,
    conventions: Conventions,
    labels: Sequence[Label],
    progress: Progress,
    start: float = 0.0,
    end: float | None = None,
) -> list[Label]:
    """The labels that are more than blank, at new times within a span or by default the whole recording.

    A pause may come where there was a blank, and at the ends of a whole recording, but not beside a labelled one.
    """
    phone_set, texts, words = conventions.phone_set, [label.text for label in labels], []
    phones = [conventions.phone(text) or NOISE if text.strip() else None for text in texts]
    spoken = [n for n, phone in enumerate(phones) if phone]

    def may_pause(left: int, right: int) -> bool:
        sides = [phones[n] for n in (left, right) if 0 <= n < len(phones)]
        has_room = right - left > 1 or (end is None and len(sides) == 1)
        return has_room and all(phone and phone.ipa for phone in sides)

    for before, n, after in zip([-1, *spoken], spoken, [*spoken[1:], len(labels)], strict=False):
        phone, previous = phones[n] or NOISE, phones[before] if before == n - 1 >= 0 else None
        unit = phone._replace(symbol=texts[n], ipa=labelled_part(phone, previous, phone_set))
        words.append(
            Word(unit.symbol, [(unit,)], may_pause(before, n), may_pause(n, after), phone_set.stops == "whole")
        )
    found = Aligner(cache, None, is_broad=False).align(words, progress, start, end).phone_labels()
    if len(found) < len(words):
        raise ContentError("too short for its phones")
    return found


def with_held_phones(phones: Tier, words: Tier | None, spans: Sequence[Span] = ()) -> Tier:
    """The phones, as if a person had accepted those in `spans` and in the words that they have touched.

    Such a word stays where it is, so its phones must too. Its neighbours could otherwise be squeezed out.
    """
    touched = [word.span for word in words.labels.where(~words.is_untouched)] if words and words.model else []
    is_held = phones.labels.rows["accepted"].copy()
    for start, end in (*spans, *touched):
        own = phones.indices_between(start + ROUNDING, end - ROUNDING)
        is_held[own.start : own.stop] = True
    return phones.with_labels(phones.labels.with_columns(accepted=is_held))


def retimed_between_corrections(
    cache: PosteriorCache, conventions: Conventions, phones: Tier, indices: range, progress: Progress
) -> list[Label]:
    """Some of a tier's phones, with new times for those that lie untouched between a person's."""
    labels, found = phones.labels[indices.start : indices.stop], list[Label]()
    for is_free, first, stop in runs(phones.with_labels(labels).is_untouched):
        run = labels[first:stop]
        spoken = [label for label in run if label.text.strip()]
        if is_free and spoken and len(run) > 1 and all(conventions.phone(label.text) for label in spoken):
            with suppress(ContentError):  # Phones that are too short to move stay where they are.
                spoken = retimed(cache, conventions, run, progress, run[0].start, run[-1].end)
        found += spoken
    return found


def carried(words: Sequence[Label], old: Sequence[Label], new: Sequence[Label]) -> list[Label]:
    """Each word from the new start of its first phone to the new end of its last."""
    moved: list[Label] = []
    middles = np.array([label.middle for label in old])
    for word in words:
        first, last = np.searchsorted(middles, word.span)
        if last > first:
            moved.append(new[first]._replace(end=new[last - 1].end, text=word.text, confidence=word.confidence))
    return moved

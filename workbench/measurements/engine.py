"""Running sets of measures over tokens, as a batch. Every table of tokens is built from this."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from workbench.corpus.batch import Batch
from workbench.corpus.checkpoint import fingerprint
from workbench.corpus.pitch_corrections import PitchEdit
from workbench.formats.audio import AudioFile
from workbench.measurements.f0 import BLOCK
from workbench.measurements.formant_tracks import formant_candidates, settled
from workbench.measurements.measure_set import MarkedVot, MeasureSet, Options, Site, Subject, Values
from workbench.measurements.registry import SETS
from workbench.measurements.signal import Signal
from workbench.progress import Progress
from workbench.threads import map_readable
from workbench.vowels.tracker import Candidates, Track, pooled

_LONG = 1.0  # A token of more seconds than this has a signal of its own.
Memory = dict[str, dict[int, Values]]  # This holds the results of earlier jobs, by their fingerprints.


class Order(NamedTuple):
    """One token to be measured."""

    audio: AudioFile
    edits: tuple[PitchEdit, ...]
    site: Site


def _by_signal(orders: Sequence[Order]) -> list[tuple[Signal, list[int]]]:
    """The orders' numbers, in groups that share a stretch of sound."""
    groups = defaultdict(list)
    for number, (audio, _, site) in enumerate(orders):
        groups[audio.path, audio.channel, site.start // BLOCK, site.end if site.end - site.start > _LONG else 0].append(
            number
        )
    return [
        (Signal.around(audio, site.start, site.end, edits), numbers)
        for numbers in groups.values()
        for audio, edits, site in [orders[numbers[0]]]
    ]


def _tracks(sets: dict[str, MeasureSet], orders: Sequence[Order], progress: Progress) -> dict[int, Track]:
    """The formants of the tokens that need them, judged together as one speaker's."""
    wanted = {n for n, order in enumerate(orders) if any(sets[name].needs_formants for name in order.site.sets)}

    def analyse(group: tuple[Signal, list[int]]) -> dict[int, Candidates]:
        signal = group[0].afresh()
        return {n: formant_candidates(signal, *orders[n].site[:2]) for n in group[1] if n in wanted}

    groups = map_readable(analyse, _by_signal(orders), progress, "Tracking formants") if wanted else []
    found = {number: own for group in groups for number, own in group.items()}
    judged = zip(found, pooled(list(found.values())), strict=True)
    return {n: settled(own, orders[n].site.end - orders[n].site.start) for n, own in judged}


def measure_orders(
    sets: dict[str, MeasureSet], options: Options, orders: Sequence[Order], progress: Progress
) -> dict[int, Values]:
    """Each token's values by its place in the job, but for those of a recording that cannot be read."""
    tracks = _tracks(sets, orders, progress.part(0, 0.5))

    def one(signal: Signal, number: int) -> Values:
        site, track = orders[number].site, tracks.get(number)
        formants = np.array(site.corrected) if site.corrected else track.frequencies if track else None
        values: Values = {"_track": track} if track else {}
        is_redrawn = any(edit.start < site.end and edit.end > site.start for edit in signal.edits)
        values["_is_edited"] = is_redrawn or (isinstance(site.vot, MarkedVot) and site.vot.labelled_by != "model")
        for name in site.sets:
            values |= sets[name].measure(Subject(signal, site, options, formants))
        return values

    def analyse(group: tuple[Signal, list[int]]) -> dict[int, Values]:
        signal = group[0].afresh()
        return {number: one(signal, number) for number in group[1]}

    groups = map_readable(analyse, _by_signal(orders), progress.part(0.5, 1), "Measuring")
    return {number: own for group in groups for number, own in group.items()}


def measure_span(name: str, audio: AudioFile, start: float, end: float, edits: tuple[PitchEdit, ...]) -> Values:
    """One built-in set's values for a span that is no token of any corpus."""
    progress, order = Progress(), Order(audio, edits, Site(start, end, (name,)))
    if not (found := measure_orders(SETS, Options(), [order], progress)):
        raise progress.problems[0]
    return found[0]


def measure_jobs(
    batch: Batch,
    sets: Sequence[MeasureSet],
    options: Options,
    jobs: Sequence[Sequence[Order]],
    progress: Progress,
    memory: Memory | None = None,
) -> list[dict[int, Values]]:
    """For each job, the values of its tokens by their places. A job's formants are judged together.

    With `memory`, which is brought up to date, a job that has not changed is not done again.
    """
    named, known = {each.name: each for each in sets}, dict(memory or {})
    # A user's function may change unseen, so its results are never resumed, and it runs in this process.
    is_built_in = all(each.effort for each in sets)
    identity = options, [each.name if each.effort else id(each) for each in sets]
    keys = [fingerprint(identity, job) if memory is not None else str(number) for number, job in enumerate(jobs)]
    left = [number for number, key in enumerate(keys) if key not in known]
    seconds = sum(named[name].effort for n in left for order in jobs[n] for name in order.site.sets) * is_built_in
    found = batch.each(
        partial(measure_orders, named, options),
        [jobs[number] for number in left],
        lambda job: job[0].audio.path,
        seconds,
        progress,
        "Measuring",
        depends_on=lambda job: (identity, job),
    )
    known |= {keys[left[place]]: values for place, values in found.items()}
    if memory is not None:
        memory.clear()
        memory.update(
            {key: known[key] for key, job in zip(keys, jobs, strict=True) if len(known.get(key, ())) == len(job)}
        )
    return [known.get(key, {}) for key in keys]

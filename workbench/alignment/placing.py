"""Finding where turns lie when a transcript gives rough times for them, or none."""

from collections.abc import Callable, Sequence
from itertools import groupby, pairwise

from workbench.annotation.label import Span
from workbench.annotation.model import start_of
from workbench.corpus.turns import Turn
from workbench.progress import Progress

# Given words and a start and an end, this returns the span of each word that was heard there, by its index.
Listener = Callable[[Sequence[str], float, float, Progress], dict[int, Span]]
_REACH = 3.0  # A time stamp may be so many seconds from the words that it stands at.
_CONTEXT = 16  # So many words on each side of a stamp are listened for, which is about as many as are said in reach.
_MARGIN = 0.1  # Where there is room, so many seconds are left between a cut and a word.


def placed(turns: Sequence[Turn], listen: Listener, duration: float, progress: Progress) -> list[Turn]:
    """Rough turns with their true times, one after another. One that was not heard lasts no time."""
    stretches = [list(run) for _, run in groupby(_with_usable_stamps(turns, duration), key=start_of)]
    words = [word for turn in turns for word in turn.words]
    cuts, passed = list[float](), 0
    for number, stretch in enumerate(stretches):
        own = progress.part(0, 0.5).share(number, len(stretches))
        cuts.append(max([_cut(words, passed, stretch[0].start, listen, own), *cuts[-1:]]))
        passed += sum(len(turn.words) for turn in stretch)
    found = []
    for number, (stretch, (start, end)) in enumerate(zip(stretches, pairwise([*cuts, duration]), strict=True)):
        if (stamp := stretch[-1].end) is not None:
            end = max(start, min(end, stamp + _REACH / 2))
        found += _shared_out(stretch, start, end, listen, progress.part(0.5, 1).share(number, len(stretches)))
    return found


def _with_usable_stamps(turns: Sequence[Turn], duration: float) -> list[Turn]:
    """A stamp that is out of order, or beyond the recording's end, is a slip or a time of day, and is passed over."""
    stamps = [stamp for stamp, _ in groupby(turn.start for turn in turns)]
    usable, reached = [], 0.0
    for stamp, following in pairwise([*stamps, duration]):
        reached = stamp if reached <= stamp < duration and not reached <= following < stamp else reached
        usable.append(reached)
    return [
        turn if turn.start == start else turn._replace(start=start, end=None)
        for start, (_, run) in zip(usable, groupby(turns, key=start_of), strict=True)
        for turn in run
    ]


def _cut(words: Sequence[str], index: int, stamp: float, listen: Listener, progress: Progress) -> float:
    """The time nearest to a stamp that lies between the word at `index` and the one before it."""
    if not stamp and not index:
        return 0.0
    first = max(0, index - _CONTEXT)
    heard = listen(words[first : index + _CONTEXT], max(0.0, stamp - _REACH), stamp + _REACH, progress)
    earliest = max((end for number, (_, end) in heard.items() if first + number < index), default=0.0)
    latest = min((start for number, (start, _) in heard.items() if first + number >= index), default=stamp + _REACH)
    margin = min(_MARGIN, (latest - earliest) / 2)
    return min(max(stamp, earliest + margin), latest - margin)


def _shared_out(turns: list[Turn], start: float, end: float, listen: Listener, progress: Progress) -> list[Turn]:
    """Turns that fill a span between them, and meet in the middle of the pauses that part them."""
    owners = [number for number, turn in enumerate(turns) for _ in turn.words]
    heard = listen([word for turn in turns for word in turn.words], start, end, progress) if len(turns) > 1 else {}
    edges = [start]
    for (before, (_, pause_start)), (after, (pause_end, _)) in pairwise(heard.items()):
        if owners[before] != owners[after]:
            edges += [start] * (owners[before] + 1 - len(edges))
            edges += [(pause_start + pause_end) / 2] * (owners[after] - owners[before])
    if heard:
        edges += [start] * (owners[max(heard)] + 1 - len(edges))
    edges += [end] * (len(turns) + 1 - len(edges))
    return [
        turn._replace(start=first, end=last, is_rough=False)
        for turn, (first, last) in zip(turns, pairwise(edges), strict=True)
    ]

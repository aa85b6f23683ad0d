"""Finding the words in scripts that are written without spaces."""

from collections.abc import Callable
from itertools import accumulate, pairwise

# This is a set of characters for the module regex, in its version 1.
UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{M}\p{Nl}]]"
_LONGEST_WORD = 30


def divided(run: str, is_listed: Callable[[str], bool]) -> list[str]:
    """The fewest listed words that cover as much of a run of letters as can be, with ICU's words for the rest."""
    if is_listed(run):
        return [run]
    from icu4py.breakers import WordBreaker

    edges = accumulate(map(len, WordBreaker(run, "")), initial=0)
    library_starts = {end: start for start, end in pairwise(edges)}
    # For each place that words can reach: the unlisted letters and the words so far, and where the last word starts.
    best = {0: (0, 0, 0)}
    for end in range(1, len(run) + 1):
        ways = [(start, 0) for start in range(max(0, end - _LONGEST_WORD), end) if is_listed(run[start:end])]
        if end in library_starts:
            ways.append((library_starts[end], end - library_starts[end]))
        if costs := [
            (best[start][0] + unlisted, best[start][1] + 1, start) for start, unlisted in ways if start in best
        ]:
            best[end] = min(costs)
    words, end = [], len(run)
    while end:
        *_, start = best[end]
        words.append(run[start:end])
        end = start
    # ICU may divide a word further when it stands alone, as it does on a label.
    return words if len(words) == 1 else [part for word in reversed(words) for part in divided(word, is_listed)]

"""Joining the windows' own speakers into the recording's, and saying when each of those talks."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment

from workbench.acoustics.sound import Array
from workbench.transcription.segmentation import Window

MOST_SPEAKERS = 20
_SAMPLE = 1500  # At most so many embeddings are clustered, and the rest join them.
_FULL = 4.0  # An embedding of so many seconds or more has full weight.
# These were chosen on AMI's clips, and on conversations made of LibriSpeech's held-out voices.
_CLEAR = 0.4  # Only parts with so many seconds of one voice alone found a group.
_FIRST_CUT = 0.4  # The first groups are of embeddings within this cosine distance.
_SAME = 0.55  # Groups whose mean voices have a greater cosine are one person.
_NOISE = 1.0  # The cosine is corrected for a mean of little speech: one of so many seconds is half noise.
_APART = 0.3  # It counts for so much less if the network always hears the two as different speakers.
# It counts for so much more if both talk with a third in so many windows, and together in only this share as many.
_NEVER_TALK, _TALKS, _SELDOM = 0.2, 6, 0.15
_LEAST_SHARE, _LEAST_SECONDS = 0.04, (1.0, 15.0)  # A person says this share of it all, held within these limits.
# These are cosines times seconds. It costs the first to take two of a window's speakers for one person, and the second
# to take a part from the person who says the rest of its speaker's.
_TWICE, _LOYALTY = 0.4, 0.15
_ROUNDS = 3


def unit(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


class _Parts(NamedTuple):
    """The parts of many windows, in order of time."""

    weighted: Array  # These are their embeddings, each as long as its weight.
    seconds: Array  # Speech that several windows hold is shared among them.
    is_clear: Array
    owners: Array  # These are each one's window, and its speaker there.

    @classmethod
    def of(cls, windows: Sequence[Window]) -> "_Parts":
        seconds = np.concatenate([window.seconds for window in windows])
        size, steps = windows[0].talks.shape[1], np.diff([window.first for window in windows])
        share = (size + steps.clip(max=size).sum()) / (size * len(windows))
        owners = np.array([(number, owner) for number, window in enumerate(windows) for owner in window.owners])
        weighted = np.vstack([window.voices for window in windows]) * seconds.clip(0.01, _FULL)[:, None]
        return cls(weighted, share * seconds, seconds >= _CLEAR, owners)

    def voices(self, groups: Sequence[Array]) -> Array:
        return unit(np.array([self.weighted[group].sum(axis=0) for group in groups]))

    def likeness(self, groups: Sequence[Array]) -> Array:
        """How like one person each pair of groups is, above the diagonal."""
        noise = np.sqrt([1 + _NOISE / self.seconds[group].sum() for group in groups])
        voices, likeness = self.voices(groups) * noise[:, None], np.full((len(groups),) * 2, -np.inf)
        heard_in = [dict(self.owners[group].tolist()) for group in groups]
        parted = np.array([[sum(a[n] != b[n] for n in a.keys() & b.keys()) for b in heard_in] for a in heard_in])
        for a, b in combinations(range(len(groups)), 2):
            with_third = np.minimum(parted[a], parted[b]).max()
            never_talk = with_third >= _TALKS and parted[a, b] <= _SELDOM * with_third
            share = parted[a, b] / min(len(heard_in[a]), len(heard_in[b]))
            likeness[a, b] = voices[a] @ voices[b] - _APART * share + _NEVER_TALK * never_talk
        return likeness


def mean_voices(windows: Sequence[Window], count: int | None) -> Array:
    """A unit vector for each of `count` speakers, or of as many as are heard."""
    heard = [window for window in windows if len(window.talks)]
    if not heard:
        return np.zeros((0, 0))
    parts = _Parts.of(heard[:: 1 + sum(len(window.talks) for window in heard) // _SAMPLE])
    voices = parts.voices(_groups(parts, count))
    for _ in range(_ROUNDS):
        sums = 1e-3 * voices
        for window in heard:
            np.add.at(sums, _matches(window, voices), window.voices * window.seconds.clip(max=_FULL)[:, None])
        voices = unit(sums)
    return voices


def _groups(parts: _Parts, count: int | None) -> list[Array]:
    """The numbers of each person's parts."""
    clear = np.flatnonzero(parts.is_clear | (parts.is_clear.sum() < (count or 1)))
    if len(clear) < 2 or count == 1:
        return [clear]
    tree = linkage(parts.weighted[clear], "average", "cosine")
    numbers = fcluster(tree, _FIRST_CUT, "distance")
    if count and numbers.max() < 2 * count:
        numbers = fcluster(tree, 2 * count, "maxclust")
    groups = sorted((clear[numbers == n] for n in np.unique(numbers)), key=lambda group: -parts.seconds[group].sum())
    groups, least = groups[: 2 * MOST_SPEAKERS], np.clip(_LEAST_SHARE * parts.seconds.sum(), *_LEAST_SECONDS)
    while len(groups) > (count or 1):
        likeness, sizes = parts.likeness(groups), [parts.seconds[group].sum() for group in groups]
        first, second = np.unravel_index(likeness.argmax(), likeness.shape)
        if likeness.max() < _SAME and min(sizes) < least:
            del groups[int(np.argmin(sizes))]
        elif likeness.max() >= _SAME or len(groups) > (count or MOST_SPEAKERS):
            groups[first] = np.append(groups[first], groups.pop(second))
        else:
            break
    return groups


def _matches(window: Window, voices: Array) -> Array:
    """The person who says each of a window's parts. A short one keeps to the network's own division of speakers."""
    weights = window.seconds.clip(0.01, _FULL)[:, None]
    likeness, count = window.voices @ voices.T, window.owners.max() + 1
    totals = np.equal.outer(np.arange(count), window.owners) @ (likeness * weights)
    again = np.where(np.eye(count), totals.max(axis=1, keepdims=True) - _TWICE, -np.inf)
    chosen = linear_sum_assignment(np.hstack([totals, again]), maximize=True)[1]
    usual = np.where(chosen < len(voices), chosen, totals.argmax(axis=1))[window.owners]
    return (likeness * weights + _LOYALTY * np.equal.outer(usual, np.arange(len(voices)))).argmax(axis=1)


def talking(windows: Sequence[Window], voices: Array, frames: int) -> Array:
    """(speakers, frames) shares. Those over a half are the likeliest speakers, as many as the network hears at once."""
    talks, counts, weights = np.zeros((len(voices), frames), np.float32), *np.zeros((2, frames), np.float32)
    for window in windows:
        own = slice(window.first, window.first + window.talks.shape[1])
        weight = np.hamming(window.talks.shape[1])
        weights[own] += weight
        if len(window.talks):
            people = np.zeros((len(voices), len(weight)), np.float32)
            np.add.at(people, _matches(window, voices), window.talks)
            talks[:, own] += people.clip(max=1) * weight
            counts[own] += people.clip(max=1).sum(axis=0) * weight
    talks /= weights + 1e-9
    ranks = (-talks).argsort(axis=0).argsort(axis=0)
    return ((talks + (ranks < counts / (weights + 1e-9) - 0.45)) / 2).astype(np.float16)

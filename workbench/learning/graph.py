"""Networks of labelled nodes, and the graphs of states that the decoder searches. Weights are natural logs."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from workbench.acoustics.sound import Array


class Chain(NamedTuple):
    """The states that one node passes through: each one's column of scores, and its weights to stay and to go on."""

    columns: Sequence[int]
    stay: Sequence[float]
    leave: Sequence[float]

    @classmethod
    def lasting(cls, column: int, frames: int = 1) -> "Chain":
        """One column, for at least `frames` frames."""
        return cls([column] * frames, [-np.inf] * (frames - 1) + [0.0], [0.0] * frames)


class Run(NamedTuple):
    """Frames `first` up to `last`, spent in one node."""

    node: int
    first: int
    last: int


@dataclass(frozen=True, eq=False)
class Graph:
    """Arcs are grouped by destination: those into state s are `offsets[s]` up to `offsets[s + 1]`."""

    columns: Array
    nodes: Array
    offsets: Array
    sources: Array
    weights: Array
    initial: Array
    final: Array

    def runs(self, states: Array) -> list[Run]:
        nodes = self.nodes[states]
        edges = [0, *(np.flatnonzero((nodes[1:] != nodes[:-1]) | (states[1:] < states[:-1])) + 1).tolist(), len(states)]
        return [Run(int(nodes[first]), first, last) for first, last in itertools.pairwise(edges)]


@dataclass
class Network:
    """The sequences of labels that are allowed."""

    labels: list[int] = field(default_factory=list)
    arcs: list[tuple[int, int, float]] = field(default_factory=list)
    initial: dict[int, float] = field(default_factory=dict)
    final: dict[int, float] = field(default_factory=dict)

    @classmethod
    def loop(cls, count: int) -> "Network":
        """Any label after any other."""
        arcs = [(a, b, 0.0) for a in range(count) for b in range(count) if a != b]
        return cls(list(range(count)), arcs, dict.fromkeys(range(count), 0.0), dict.fromkeys(range(count), 0.0))

    @classmethod
    def sequence(cls, labels: Sequence[int]) -> "Network":
        arcs = [(node, node + 1, 0.0) for node in range(len(labels) - 1)]
        return cls(list(labels), arcs, {0: 0.0}, {len(labels) - 1: 0.0})

    def weighted(self, bigram: Array | None = None, penalty: float = 0.0) -> "Network":
        """With `bigram[before, after]` added to each arc, and `penalty` taken from it."""

        def extra(a: int, b: int) -> float:
            return (0.0 if bigram is None else float(bigram[self.labels[a], self.labels[b]])) - penalty

        return Network(self.labels, [(a, b, w + extra(a, b)) for a, b, w in self.arcs], self.initial, self.final)

    def expanded(self, chain_of: Callable[[int], Chain]) -> Graph:
        """Each node replaced by its label's chain of states."""
        known = {label: chain_of(label) for label in set(self.labels)}
        chains = [known[label] for label in self.labels]
        sizes = np.array([len(chain.columns) for chain in chains])
        columns, stay, leave = (np.array([x for chain in chains for x in chain[part]]) for part in range(3))
        lasts = np.cumsum(sizes) - 1
        firsts, states = lasts - sizes + 1, np.arange(len(columns))
        inner = np.delete(states, lasts)
        arcs = np.array(self.arcs, float).reshape(-1, 3)
        exits, entries = lasts[arcs[:, 0].astype(int)], firsts[arcs[:, 1].astype(int)]
        sources, targets = np.concatenate([states, inner, exits]), np.concatenate([states, inner + 1, entries])
        weights = np.concatenate([stay, leave[inner], leave[exits] + arcs[:, 2]])
        order = np.argsort(targets, kind="stable")
        order = order[weights[order] > -np.inf]
        initial, final = np.full((2, len(states)), -np.inf)
        initial[firsts[list(self.initial)]] = list(self.initial.values())
        final[lasts[list(self.final)]] = leave[lasts[list(self.final)]] + list(self.final.values())
        offsets = np.searchsorted(targets[order], np.arange(len(states) + 1))
        nodes = np.repeat(np.arange(len(chains)), sizes)
        return Graph(columns, nodes, offsets, sources[order], weights[order], initial, final)


def count_bigram(sequences: Sequence[Sequence[int]], size: int, smoothing: float = 0.1) -> Array:
    """(size, size) log probabilities of each label after each other."""
    counts = np.full((size, size), smoothing)
    for sequence in sequences:
        np.add.at(counts, (list(sequence[:-1]), list(sequence[1:])), 1)
    return np.log(counts / counts.sum(axis=1, keepdims=True))

"""A tier's syntax network, compiled from a syllable grammar."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from workbench.learning.graph import Network
from workbench.phonetics.syllables import SyllableGrammar
from workbench.phonetics.tier_schemes import TierScheme
from workbench.tiers.realisations import Units, element_sequence, realisations
from workbench.tiers.subphonemes import Subphoneme, subphonemes

Symbol = TypeVar("Symbol", bound=Hashable)


@dataclass
class Syntax(Generic[Symbol]):
    """A network whose nodes are shared between sequences that begin alike, or that end alike."""

    number_of: Callable[[Symbol], int]
    network: Network = field(default_factory=Network)
    symbols: list[Symbol] = field(default_factory=list)  # by node
    _nodes: dict[Hashable, int] = field(default_factory=dict)
    _arcs: set[tuple[int, int]] = field(default_factory=set)

    def _node(self, key: Hashable, symbol: Symbol) -> int:
        if key not in self._nodes:
            self._nodes[key] = len(self.symbols)
            self.symbols.append(symbol)
            self.network.labels.append(self.number_of(symbol))
        return self._nodes[key]

    def _join(self, before: int | None, after: int | None) -> None:
        if before is None and after is not None:
            self.network.initial[after] = 0.0
        elif before is not None and after is None:
            self.network.final[before] = 0.0
        elif before is not None and after is not None and (before, after) not in self._arcs:
            self._arcs.add((before, after))
            self.network.arcs.append((before, after, 0.0))

    def prefix(self, symbols: Sequence[Symbol]) -> int | None:
        """The last node of a way in."""
        node = None
        for symbol in symbols:
            self._join(node, node := self._node(("after", node, symbol), symbol))
        return node

    def _suffix(self, symbols: Sequence[Symbol]) -> int | None:
        node = None
        for symbol in reversed(symbols):
            following, node = node, self._node(("before", node, symbol), symbol)
            self._join(node, following)
        return node

    def word(self, symbols: Sequence[Symbol]) -> int:
        """Allow one whole sequence, and return its last node."""
        node = self.prefix(symbols)
        assert node is not None
        self._join(node, None)
        return node

    def syllables(
        self, heads: Iterable[Sequence[Symbol]], core: Sequence[Symbol], tails: Iterable[Sequence[Symbol]]
    ) -> None:
        """Allow any of `heads`, then `core`, then any of `tails`."""
        ins, outs = frozenset(map(self.prefix, heads)), frozenset(map(self._suffix, tails))
        nodes = [self._node((ins, tuple(core), outs, n), symbol) for n, symbol in enumerate(core)]
        for before, after in [
            *((node, nodes[0]) for node in ins),
            *itertools.pairwise(nodes),
            *((nodes[-1], node) for node in outs),
        ]:
            self._join(before, after)


def _halves(grammar: SyllableGrammar, vowel: str) -> tuple[list[Units], list[Units]]:
    """Every way from the start of a word through this vowel, and from it to the end."""
    heads = [units for onset in grammar.onsets for units in realisations([*onset.split(), vowel], closes=False)]
    return heads, [
        units for coda in grammar.codas_after(vowel) for units in realisations([vowel, *coda.split()], opens=False)
    ]


def tier_syntax(grammar: SyllableGrammar, scheme: TierScheme, tier: str, elements: Sequence[str]) -> Syntax[str]:
    """Sequences that need an element which was not learnt are left out."""
    syntax, known = Syntax(elements.index), set(elements)
    by_core: dict[tuple[Units, bool], list[str]] = defaultdict(list)
    for vowel in grammar.vowels:
        by_core[element_sequence([vowel], scheme, tier), vowel in grammar.short].append(vowel)
    for (core, _), (vowel, *_) in by_core.items():  # vowels with the same elements have the same surroundings
        heads, tails = ({element_sequence(units, scheme, tier) for units in half} for half in _halves(grammar, vowel))
        if known.issuperset(core):
            usable = [sorted(each for each in half if known.issuperset(each)) for half in (heads, tails)]
            syntax.syllables(
                (head[: -len(core)] for head in usable[0]), core, (tail[len(core) :] for tail in usable[1])
            )
    return syntax


def subphonemic_syntax(grammar: SyllableGrammar, number_of: Callable[[Subphoneme], int]) -> Syntax[Subphoneme]:
    syntax = Syntax(number_of)
    for vowel in grammar.vowels:
        core = subphonemes([vowel])[0]
        heads, tails = ([sum(subphonemes(units), []) for units in half] for half in _halves(grammar, vowel))  # noqa: RUF017
        syntax.syllables((head[: -len(core)] for head in heads), core, (tail[len(core) :] for tail in tails))
    return syntax

"""What aligning finds: words and phones, joined from their pieces, and the places that do not match."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from workbench.acoustics.front_ends import STEP
from workbench.alignment.piece import Piece
from workbench.alignment.slips import in_place
from workbench.alignment.transcript_network import EXTRA, SKIP, UNREAD, Node, Word
from workbench.annotation.label import Label, Source, Span
from workbench.annotation.model import Tier

NOBODY = Tier("", [], 0, 0)


@dataclass
class Alignment:
    words: Sequence[Word]
    pieces: list[Piece] = field(default_factory=list)
    mismatches: list[Label] = field(default_factory=list)  # each one's text says what is wrong
    others: Tier = NOBODY  # This has a label wherever somebody else has a turn.
    judges_slips: bool = True  # Slips can be judged only with a model that has the current tuning.
    shortfall: float = 0.0  # by how much the words' frames fit worse than the best phones would, in all

    @property
    def misfit(self) -> float:
        """The mean shortfall of a frame."""
        return self.shortfall * STEP / max(STEP, sum(p.end - p.start for p in self.pieces if p.node.word >= 0))

    def _joined(self, by: str) -> list[tuple[Node, Label]]:
        runs = (list(run) for key, run in groupby(self.pieces, key=lambda piece: getattr(piece.node, by)) if key >= 0)
        return [(run[0].node, _label(run)) for run in runs]

    def word_labels(self) -> list[Label]:
        """A word's confidence says how sure it is that the word has not slipped, or failing that how well it fits."""
        labels, pieces, first = [], [None, *self.pieces, None], 0
        for number, run in groupby(self.pieces, key=lambda piece: piece.node.word):
            own = list(run)
            if number >= 0:
                label = _label(own)._replace(text=self.words[number].text)
                confidence = round(in_place(pieces[first], own, pieces[first + len(own) + 1]), 3)
                labels.append(label._replace(confidence=confidence) if self.judges_slips else label)
            first += len(own)
        return labels

    def word_fits(self) -> list[Label]:
        """Each word, with the mean probability of its phones as its confidence."""
        return [label for _, label in self._joined("word")]

    def word_spans(self) -> dict[int, Span]:
        """Where each word that was heard lies, by its index."""
        return {node.word: label.span for node, label in self._joined("word")}

    def phone_labels(self) -> list[Label]:
        return [label._replace(text=node.phone.symbol) for node, label in self._joined("slot") if node.phone]

    def units(self) -> list[Label]:
        """What a phone model can learn from: no noises, no overlapping speech, and nothing that did not match."""
        faults = Tier("", self.mismatches, 0, 0)
        clean = (
            p for p in self.pieces if not any(tier.indices_between(p.start, p.end) for tier in (faults, self.others))
        )
        return [
            Label(p.start, p.end, p.node.unit, Source.MODEL)
            for p in clean
            if p.node.unit not in (EXTRA, SKIP, UNREAD, "*")
        ]


def _label(run: Sequence[Piece]) -> Label:
    confidence = round(float(np.average([p.confidence for p in run], weights=[p.end - p.start for p in run])), 3)
    return Label(run[0].start, run[-1].end, "", Source.MODEL, False, confidence, run[0].boundary_confidence)

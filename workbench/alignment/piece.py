"""The time that aligning gives to one unit of a transcript."""

from typing import NamedTuple

from workbench.alignment.transcript_network import Node


class Piece(NamedTuple):
    node: Node
    start: float
    end: float
    confidence: float
    boundary_confidence: float | None
    spread: float = 0.0  # Its start may be out by about so many seconds.
    oddity: float = 0.0  # Its length is so many deviations from the usual.

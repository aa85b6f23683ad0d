"""A stop's closure beside a pause, which sounds like the pause, and so is placed by convention."""

from collections.abc import Sequence

from workbench.acoustics.front_ends import STEP
from workbench.alignment.piece import Piece
from workbench.alignment.transcript_network import PAUSE, Word
from workbench.alignment.tuning import Tuning
from workbench.annotation.signature import signed
from workbench.phonetics import ipa


def with_silent_closures(pieces: Sequence[Piece], words: Sequence[Word], tuning: Tuning) -> list[Piece]:
    """The pieces, with a part or the whole of each pause given to the closures on either side of it."""

    def splits_stops(piece: Piece) -> bool:
        return piece.node.word >= 0 and words[piece.node.word].splits_stops

    done: list[Piece] = []
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        if piece.node.unit != PAUSE or piece.node.word >= 0:
            done.append(piece)
            continue
        pause, spare = piece, (piece.end - piece.start - STEP) / 2
        if done and splits_stops(done[-1]) and ipa.UNRELEASED in done[-1].node.unit:
            end = min(pause.start + spare, done[-1].start + tuning.unreleased)
            if end > pause.start:
                pause = pause._replace(start=signed(round(end, 4)))
                done[-1] = done[-1]._replace(end=pause.start)
        closure = _missing_closure(following) if following and splits_stops(following) else None
        if closure and done and done[-1].node.word >= 0 and pause.end - pause.start < tuning.longest_closure:
            done.append(closure._replace(start=pause.start, boundary_confidence=pause.boundary_confidence))
        elif closure and (lead := min(spare, tuning.lead_in)) > 0:
            start = signed(round(pause.end - lead, 4))
            done += [pause._replace(end=start), closure._replace(start=start)]
        else:
            done.append(pause)
    return done


def _missing_closure(piece: Piece) -> Piece | None:
    """If a word's first piece is the release of a stop, that stop's closure, with no length yet."""
    phone = piece.node.phone
    if not phone or not ipa.has_closure(phone.ipa) or ipa.manner(piece.node.unit) == "nasal":
        return None
    if ipa.UNRELEASED in piece.node.unit:
        return None
    return piece._replace(node=piece.node._replace(unit=ipa.closure_of(phone.ipa)), end=piece.start, oddity=0.0)

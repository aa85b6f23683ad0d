"""The sequences of units that a pronunciation may come out as, and of elements that those make on a tier."""

from collections.abc import Iterator, Sequence
from itertools import groupby, product

from workbench.phonetics import ipa
from workbench.phonetics.tier_schemes import TierScheme
from workbench.phonetics.transitions import CLASSES, TRANSITION, junction

Units = tuple[str, ...]


def realisations(phones: Sequence[str], opens: bool = True, closes: bool = True) -> Iterator[Units]:
    """If the phones open or close a recording, silence there is optional, since words may be trimmed tight."""

    def forms(place: int, phone: str) -> list[Units]:
        if not ipa.has_closure(phone):
            return [(phone,)]
        whole, following = (ipa.closure_of(phone), phone), "".join(phones[place + 1 : place + 2])
        if place == 0 and opens:
            return [(phone,), whole] if ipa.parts(phone)[0].quality == "voiced" else [(phone,)]
        may_hold = len(ipa.parts(phone)) == 1 and ipa.manner(following) not in ("vowel", "approximant", "lateral")
        return [whole, whole[:1]] if may_hold else [whole]

    edges = [[(), ("",)] if is_edge else [()] for is_edge in (opens, closes)]
    return (sum(parts, ()) for parts in product(edges[0], *(forms(*each) for each in enumerate(phones)), edges[1]))


def element_sequence(units: Sequence[str], scheme: TierScheme, tier: str) -> Units:
    elements = [element for unit in units for element in scheme.elements(unit)[tier]]
    if tier == TRANSITION:
        between = [*map(junction, elements, elements[1:]), None]
        elements = [e for broad, after in zip(elements, between, strict=True) for e in (CLASSES[broad], after) if e]
    return tuple(element for element, _ in groupby(elements))

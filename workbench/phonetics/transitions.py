"""The transition tier: 40 ms regions at the junctions between broad classes, and what remains between them."""

from collections.abc import Sequence

from workbench.annotation.label import Label, Source

TRANSITION = "transition"
REGION = 0.04
_PLACES = {"labial": "LAB", "alveolar": "ALV", "velar": "VEL"}
_STEADY = {"silence": "SIL", "frication": "FRC", "approximant": "APP", "diphthong": "DIP", "vowel": "VOC"}
_PLACED = {"closure": "SIL", "burst": "BUR", "nasal": "VOC"}
CLASSES = _STEADY | {f"{place} {kind}": element for kind, element in _PLACED.items() for place in _PLACES}
_OPEN = ("vowel", "diphthong", "approximant")
_QUIET = ("silence", "closure")


def junction(left: str, right: str) -> str | None:
    """The element between two broad classes, if there is one."""
    (left_place, _, before), (right_place, _, after) = left.rpartition(" "), right.rpartition(" ")
    if left_place and after in _OPEN:
        return f"{_PLACES[left_place]}T"
    if before in _OPEN and right_place:
        return f"T{_PLACES[right_place]}"
    if after in (*_OPEN, "nasal"):
        return "STOV" if before in _QUIET else "FTOV" if before == "frication" else None
    if before in _QUIET and after == "frication":
        return "STOF"
    return "FTOS" if before == "frication" and after in _QUIET else None


def transition_labels(classes: Sequence[Label]) -> list[Label]:
    """From intervals labelled with broad classes. A region takes at most half of either side, and none of a burst."""

    def reach(label: Label) -> float:
        return 0.0 if label.text.endswith("burst") else min(REGION, label.duration) / 2

    labels: list[Label] = []
    for index, label in enumerate(classes):
        start = max(label.start, labels[-1].end) if labels else label.start
        after = classes[index + 1] if index + 1 < len(classes) else None
        element = junction(label.text, after.text) if after and after.start == label.end else None
        end = max(start, label.end - reach(label)) if element else label.end
        if end - start > 1e-9:
            labels.append(Label(start, end, CLASSES[label.text], Source.DERIVED))
        else:
            end = start
        if after and element:
            labels.append(Label(end, after.start + reach(after), element, Source.DERIVED))
    return labels

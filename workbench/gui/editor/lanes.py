"""The lanes under the spectrogram: the recording's own tiers, and results, which lie in a layer of their own."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from workbench.annotation.label import Label
from workbench.annotation.model import Annotation, Tier
from workbench.annotation.results import model_tier
from workbench.corpus.inventories import Inventory

if TYPE_CHECKING:
    from workbench.evaluation.vowel_experiment import Decision
    from workbench.vowels.network import Arc, Ranking


@dataclass(frozen=True, eq=False)
class Lane:
    title: str
    tier: Tier
    index: int | None = None  # among the recording's own tiers; None for a result
    under: str = ""  # the title of the lane that a result is shown under
    reference: Tier | None = None  # with which disagreements are marked
    is_derived: bool = False  # a reference that gives way to a tier of the user's with its title
    rankings: Mapping[float, "Ranking"] = field(default_factory=dict)  # by start; the label's text is the expected one
    decisions: Mapping[float, "Decision"] = field(default_factory=dict)
    arcs: Sequence["Arc"] = ()
    inventory: Inventory = field(default_factory=Inventory)
    shown_as: Callable[[str], str] = str

    @property
    def lines(self) -> float:
        """Its height, in lines of text."""
        return 1.75 if self.index is not None else 2.9 if self.rankings or self.arcs else 1.25

    def accepted(self) -> Tier:
        """A result as a tier of the recording's own; of a list, the first choice."""
        if not self.rankings and not self.arcs:
            return self.tier
        tops = {start: ranking[0] for start, ranking in self.rankings.items()}
        labels = (
            a._replace(text=tops[a.start][0], confidence=tops[a.start][1]) if a.start in tops else a
            for a in self.tier.labels
        )
        return model_tier(self.tier.name, labels, self.tier.end, self.title, self.tier.role)

    def label_near(self, time: float) -> Label:
        """The label at a time; on a lane of vowels' lists, the nearest vowel."""
        index = self.tier.index_at(time)
        listed = [a for a in self.tier.labels[max(0, index - 1) : index + 2] if a.start in self.rankings]
        return min(listed, key=lambda a: max(a.start - time, time - a.end), default=self.tier.labels[index])

    def describe(self, time: float) -> str:
        """What lies at a time, in full."""
        if not self.tier.labels:
            return ""
        label = self.label_near(time)
        lists = [(arc.start, arc.end, arc.labels) for arc in self.arcs if arc.start <= time < arc.end]
        lists += [(label.start, label.end, self.rankings[label.start])] if label.start in self.rankings else []
        lines = [
            f"{a:.3f}–{b:.3f} s:  " + "  ".join(f"{n or 'sil'} {p:.0%}" for n, p in own[:6]) for a, b, own in lists
        ]
        if lines or not label.text:
            return "\n".join(lines)
        made = {"person": "", "model": "model-labelled", "derived": "derived from the phones"}.get(label.source, "")
        sure = f"confidence {label.confidence:.0%}" if label.confidence is not None else ""
        stray = "" if self.inventory.accepts(label.text) else "not in this tier's inventory"
        remarks = filter(None, [f"{label.duration * 1000:.0f} ms", made, "checked" * label.checked, sure, stray])
        return f"{label.text}\n{', '.join(remarks)}"


def arranged(
    own: Sequence[Lane], results: Sequence[Lane], annotation: Annotation, hidden: Collection[str]
) -> list[Lane]:
    """Each result directly below the lane that it belongs under, and otherwise last."""
    lanes = list(own)
    for result in results:
        mine = annotation.find(result.under or result.title)
        if result.is_derived and mine:
            continue
        if mine and result.reference and result.reference.name.casefold() == mine.name.casefold():
            result = replace(result, reference=mine)
        wanted = result.under.casefold()
        above = [
            n for n, lane in enumerate(lanes) if wanted and wanted in (lane.title.casefold(), lane.under.casefold())
        ]
        lanes.insert(above[-1] + 1 if above else len(lanes), result)
    return [lane for lane in lanes if lane.title not in hidden and (lane.index is not None or lane.under not in hidden)]

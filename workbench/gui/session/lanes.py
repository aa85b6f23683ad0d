"""The lanes under the spectrogram: the recording's own tiers, and results, which lie in a layer of their own."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from workbench.annotation.finished import TAUGHT_BY
from workbench.annotation.label import Label, Source, Span
from workbench.annotation.model import Annotation, Tier
from workbench.annotation.results import model_tier
from workbench.corpus.inventories import Inventory
from workbench.phonetics.elements import meaning
from workbench.phonetics.trigraphs import without_trigraphs

if TYPE_CHECKING:
    from workbench.evaluation.vowel_experiment import Decision
    from workbench.vowels.network import Arc, Ranking

_LONGEST_TOLD = 1000  # A description gives at most so many of a label's characters.
_MAKERS = {
    Source.PERSON: "a person",
    Source.MODEL: "a model",
    Source.DERIVED: "a rule",
    Source.UNKNOWN: "an unknown source",
}


@dataclass(frozen=True, eq=False)
class Lane:
    """A tier as the editor shows it. `rankings` and `decisions` are keyed by the start of their label."""

    title: str
    tier: Tier
    index: int | None = None  # This is its place among the recording's own tiers. A result has none.
    under: str = ""  # A result is shown under the lane with this title.
    reference: Tier | None = None  # Disagreements with this tier are marked.
    is_derived: bool = False  # Such a reference gives way to a tier of the user's that has its title.
    rankings: Mapping[float, "Ranking"] = field(default_factory=dict)  # The label's own text is the expected one.
    decisions: Mapping[float, "Decision"] = field(default_factory=dict)
    arcs: Sequence["Arc"] = ()
    inventory: Inventory = field(default_factory=Inventory)
    shown_as: Callable[[str], str] = without_trigraphs
    finished: Sequence[Span] = ()  # These stretches of it teach a model.
    partner: Tier | None = None  # These are the same speaker's phones, or their words.
    is_folded: bool | None = None  # Only the first of a speaker's several lanes has an answer.

    @property
    def name(self) -> str:
        """What the lane is called on screen: a result is named for its tier and its model."""
        is_plain = self.index is not None or self.is_derived or self.tier.bare_name.casefold() in self.title.casefold()
        return self.title if is_plain else f"{self.tier.name} · {self.title}"

    @property
    def lines(self) -> float:
        """The lane is as high as so many lines of text."""
        return 1.75 if self.index is not None else 2.9 if self.rankings or self.arcs else 1.25

    def accepted(self) -> Tier:
        """Return a result as a tier for the recording itself. Of each ranked list it takes the first choice."""
        if not self.rankings and not self.arcs:
            return self.tier
        tops = {start: ranking[0] for start, ranking in self.rankings.items()}
        labels = (
            a._replace(text=tops[a.start][0], confidence=tops[a.start][1]) if a.start in tops else a
            for a in self.tier.labels
        )
        tier = model_tier(self.tier.name, labels, self.tier.end, self.title, self.tier.role)
        return replace(tier, speaker=self.tier.speaker, bare_name=self.tier.bare_name)

    def label_near(self, time: float) -> Label:
        """Return the label at a time, or on a lane of vowels' lists, the nearest vowel."""
        index = self.tier.index_at(time)
        listed = [a for a in self.tier.labels[max(0, index - 1) : index + 2] if a.start in self.rankings]
        return min(listed, key=lambda a: max(a.start - time, time - a.end), default=self.tier.labels[index])

    def describe(self, time: float) -> str:
        """Say what lies at a time, and who made it."""
        if not self.tier.labels:
            return ""
        label = self.label_near(time)
        lists = [(arc.start, arc.end, arc.labels) for arc in self.arcs if arc.start <= time < arc.end]
        lists += [(label.start, label.end, self.rankings[label.start])] if label.start in self.rankings else []
        lines = [
            f"{a:.3f}–{b:.3f} s:  " + "  ".join(f"{n or 'sil'} {p:.0%}" for n, p in own[:6]) for a, b, own in lists
        ]
        if lines or (not label.text and (self.index is None or len(self.tier.labels) == 1)):
            return "\n".join(lines)
        remarks = [] if self.tier.is_points else [f"{label.duration * 1000:.0f} ms"]
        if label.checked:
            remarks.append("checked")
        if label.confidence is not None:
            remarks.append(f"confidence {label.confidence:.0%}")
        if not self.inventory.accepts(label.text):
            remarks.append("not in this tier's inventory")
        text = label.text if len(label.text) <= _LONGEST_TOLD else f"{label.text[:_LONGEST_TOLD]}…"
        if explained := meaning(self.tier.bare_name, label.text):
            text += f": {explained}"
        return "\n".join(filter(None, [text, ", ".join(remarks), _makers(label)]))


def _makers(label: Label) -> str:
    text, start, end = (
        _MAKERS[source or label.source] for source in (label.source, label.start_source, label.end_source)
    )
    if not label.duration:
        return f"Made by {text}"
    if start != end:
        return f"Text by {text}, start by {start}, end by {end}"
    return f"Text and boundaries by {text}" if text == start else f"Text by {text}, boundaries by {start}"


def has_firm_start(label: Label, before: Label | None) -> bool:
    """Whether a person placed the boundary at which `label` starts, or checked a label on either side of it."""
    return (label.start_source or label.source) is Source.PERSON or label.checked or bool(before and before.checked)


def arranged(
    own: Sequence[Lane], results: Sequence[Lane], annotation: Annotation, hidden: Collection[str]
) -> list[Lane]:
    """Put each result directly below the lane that it belongs under, and otherwise last."""
    lanes = list(own)
    for result in results:
        mine = annotation.find(result.under or result.title)
        if result.is_derived and mine:
            continue
        if mine and result.reference and result.reference.name.casefold() == mine.name.casefold():
            # What a taught model found while it was held out is not to be compared with its own proposals.
            labels = mine.labels.where(~mine.is_untouched) if mine.model.startswith(TAUGHT_BY) else mine.labels
            result = replace(result, reference=mine.with_labels(labels))
        wanted = result.under.casefold()
        above = [
            n for n, lane in enumerate(lanes) if wanted and wanted in (lane.title.casefold(), lane.under.casefold())
        ]
        lanes.insert(above[-1] + 1 if above else len(lanes), result)
    shown = (lane for lane in lanes if lane.title not in hidden and lane.name not in hidden)
    return [lane for lane in shown if lane.index is not None or lane.under not in hidden]


def folded(lanes: Sequence[Lane], speakers: Collection[str]) -> list[Lane]:
    """The lanes with only the first of each of `speakers`. Folding is offered where there are several speakers."""
    counts, seen, kept = Counter(lane.tier.speaker for lane in lanes if lane.tier.speaker), set[str](), []
    for lane in lanes:
        speaker = lane.tier.speaker
        if len(counts) > 1 and counts[speaker] > 1 and speaker not in seen:
            kept.append(replace(lane, is_folded=speaker in speakers))
        elif speaker not in seen or speaker not in speakers or len(counts) < 2:
            kept.append(lane)
        seen.add(speaker)
    return kept

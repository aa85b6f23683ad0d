"""How good a model's proposals are, judged by each correction before the model has seen it."""

from dataclasses import dataclass, field

from workbench.alignment.firm_boundaries import firm_times
from workbench.annotation.label import Label
from workbench.annotation.model import Role, Tier

_CLOSE = 0.02  # A boundary that a person moves by no more seconds than this was right.
_RECENT = 20


def _near(tier: Tier, label: Label) -> list[Label]:
    return list(tier.between(label.start - 0.3, label.end + 0.3))


def _boundary_verdicts(proposed: Tier, now: Tier) -> list[bool]:
    known, verdicts = set(firm_times(proposed)), []
    for label in (now.labels[now.index_at(time)] for time in firm_times(now) if time not in known):
        same = (each for each in _near(proposed, label) if each.text == label.text)
        guess = min(same, key=lambda each: abs(each.middle - label.middle), default=None)
        if not guess or guess.start not in known:  # Moving one's own boundary again says nothing of the model.
            verdicts.append(bool(guess and abs(guess.start - label.start) <= _CLOSE))
    return verdicts


def _label_verdicts(proposed: Tier, now: Tier) -> list[bool]:
    own, verdicts = proposed.labels.where(~proposed.is_untouched), []
    theirs = [label for label in own if label.text or proposed.is_points]
    guesses = [a for a in proposed.labels.where(proposed.is_untouched) if a.text or proposed.is_points]
    touched = list(now.labels.where(~now.is_untouched))
    met = set()
    for label in (each for each in touched if each.text or now.is_points):
        if not any(_meets(label, each) for each in theirs):
            near = [each for each in guesses if _meets(label, each)]
            met.update(near)
            edges = (
                max(abs(each.start - label.start), abs(each.end - label.end))
                for each in near
                if each.text == label.text
            )
            verdicts.append(min(edges, default=1.0) <= _CLOSE)
    standing = set(now.labels.where(now.is_untouched))
    return verdicts + [False for guess in guesses if guess not in met and guess not in standing]


def _meets(one: Label, other: Label) -> bool:
    return min(one.end, other.end) - max(one.start, other.start) > (0 if one.duration else -0.05)


@dataclass
class Scorecard:
    verdicts: list[bool] = field(default_factory=list)

    def add(self, proposed: Tier, now: Tier) -> None:
        """Score whatever a person has corrected or accepted since the tier was as `proposed`."""
        self.verdicts += (_boundary_verdicts if now.role is Role.PHONES else _label_verdicts)(proposed, now)

    @property
    def summary(self) -> str:
        if not self.verdicts:
            return ""
        recent, first = self.verdicts[-_RECENT:], self.verdicts[:_RECENT]
        text = f"Before seeing them, it had {sum(recent)} of your last {len(recent)} checks right"
        return (
            f"{text}, against {sum(first)} of the first {_RECENT}." if len(self.verdicts) >= 2 * _RECENT else f"{text}."
        )

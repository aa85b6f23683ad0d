"""What sets one tier recogniser apart from another."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TierSystem:
    recipe: str
    front_end: str
    bigram: bool = False

    @property
    def name(self) -> str:
        return " ".join(dict.fromkeys((self.recipe, self.front_end))) + " + bigram" * self.bigram

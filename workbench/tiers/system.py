"""What sets one tier recogniser apart from another."""

from dataclasses import dataclass

from workbench.encoders.registry import ENCODERS


@dataclass(frozen=True)
class TierSystem:
    recipe: str
    front_end: str
    bigram: bool = False
    bigram_sees_test: bool = False  # as Huckvale counted it

    @property
    def is_encoder(self) -> bool:
        return self.recipe in ENCODERS

    @property
    def name(self) -> str:
        return (
            " ".join(dict.fromkeys((self.recipe, self.front_end)))
            + " + bigram" * self.bigram
            + " (with test words)" * self.bigram_sees_test
        )

"""What to train and evaluate."""

from dataclasses import dataclass

from workbench.errors import UsageError
from workbench.tiers.system import TierSystem

FRONT_ENDS = ("cepstral", "vocoder")
DESCRIPTIONS = {"mlp": "Huckvale's network for each tier", "pairwise": "Phillips's vowel classifier"}
RECIPES_FOR = {"tiers": ("mlp",), "vowels": ("pairwise",)}  # the first is the default
DEFAULT_RECIPES = ("mlp", "pairwise")


def check_choice(what: str, given: str, known: tuple[str, ...]) -> None:
    if given not in known:
        raise UsageError(f"There is no {what} “{given}”; choose from {', '.join(known)}.")


@dataclass(frozen=True)
class Plan:
    recipes: tuple[str, ...] = DEFAULT_RECIPES
    front_ends: tuple[str, ...] = FRONT_ENDS
    bigram: bool = False
    folds: int = 3
    train_labels: str = "transcription"  # or "listeners", or one listener's name
    test_labels: str = "transcription"

    def __post_init__(self) -> None:
        for recipe in self.recipes:
            check_choice("recipe", recipe, tuple(DESCRIPTIONS))
        for front_end in self.front_ends:
            check_choice("front end", front_end, FRONT_ENDS)
        if self.folds < 2:
            raise UsageError("Cross-validation needs at least two folds.")

    def tier_systems(self) -> list[TierSystem]:
        recipes = [recipe for recipe in dict.fromkeys(self.recipes) if recipe in RECIPES_FOR["tiers"]]
        return [TierSystem(recipe, front_end, self.bigram) for recipe in recipes for front_end in self.front_ends]

    def vowel_recipes(self) -> list[str]:
        return [recipe for recipe in dict.fromkeys(self.recipes) if recipe in RECIPES_FOR["vowels"]]

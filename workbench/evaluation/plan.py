"""What to train and evaluate."""

from dataclasses import dataclass

from workbench.encoders.registry import ENCODERS, PRETRAINED
from workbench.errors import UsageError
from workbench.tiers.system import TierSystem

FRONT_ENDS = ("cepstral", "vocoder")
DESCRIPTIONS = {
    **{name: f"tiers and vowels on {ENCODERS[name].description}" for name in PRETRAINED},
    "hmm": "Huckvale's HMMs for each tier",
    "monophone": "Huckvale's HMMs for phones, mapped down to tiers",
    "mlp": "Huckvale's network for each tier",
    "pairwise": "Phillips's vowel classifier",
}
RECIPES_FOR = {
    "tiers": (*PRETRAINED, "hmm", "mlp", "monophone"),
    "vowels": (*PRETRAINED, "pairwise"),
    "aligner": PRETRAINED,
}  # default first
DEFAULT_RECIPES = ("compact", "mlp", "pairwise")
HUCKVALE_RECIPES = ("compact", "hmm", "mlp", "monophone")


def check_choice(what: str, given: str, known: tuple[str, ...]) -> None:
    if given not in known:
        raise UsageError(f"There is no {what} “{given}”; choose from {', '.join(known)}.")


@dataclass(frozen=True)
class Plan:
    recipes: tuple[str, ...] = DEFAULT_RECIPES
    front_ends: tuple[str, ...] = FRONT_ENDS
    bigram: bool = False
    bigram_sees_test: bool = False
    tables: bool = False  # all of Huckvale's: his HMMs with and without bigrams, under his grammar and an extended one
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

    def tier_systems(self) -> list[list[TierSystem]]:
        """In groups that share one training."""

        def variants(recipe: str, front_end: str) -> list[TierSystem]:
            plain, weighted = TierSystem(recipe, front_end), TierSystem(recipe, front_end, True)
            his = [TierSystem(recipe, front_end, True, True)] if self.bigram_sees_test else []
            if self.tables:
                return [plain, weighted, *his] if recipe in ("hmm", "monophone") else [plain]
            return [weighted, *his] if self.bigram or his else [plain]

        recipes = [recipe for recipe in dict.fromkeys(self.recipes) if recipe in RECIPES_FOR["tiers"]]
        return [variants(r, front_end) for r in recipes for front_end in ((r,) if r in PRETRAINED else self.front_ends)]

    def vowel_recipes(self) -> list[str]:
        recipes = [recipe for recipe in dict.fromkeys(self.recipes) if recipe in RECIPES_FOR["vowels"]]
        return [] if self.tables and self.recipes == HUCKVALE_RECIPES else recipes

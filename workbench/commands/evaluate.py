"""Train and evaluate."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workbench.annotation.label import Label, Source
from workbench.annotation.model import Role, Tier
from workbench.annotation.results import model_tier
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, reporting
from workbench.commands.outputs import ranked_text, write_results
from workbench.datasets.utterances import Utterance
from workbench.evaluation.experiment import Evaluation, run_experiment
from workbench.evaluation.pages import write_json
from workbench.evaluation.plan import DEFAULT_RECIPES, FRONT_ENDS, HUCKVALE_RECIPES, Plan
from workbench.evaluation.report import write_report
from workbench.evaluation.results_json import results_json
from workbench.progress import Progress
from workbench.vowels.tokens import TRANSCRIPTION, by_utterance


def evaluate(
    path: CorpusLike,
    *,
    test: CorpusLike | None = None,
    recipes: Sequence[str] = (),
    features: str | None = None,
    bigram: bool = False,
    bigram_sees_test: bool = False,
    tables: bool = False,
    folds: int = 3,
    train_labels: str = TRANSCRIPTION,
    test_labels: str = TRANSCRIPTION,
    dictionary: PathLike | None = None,
    out: PathLike | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Cross-validate on `path`, or train on it and test on `test`. With `out`, write the results to that folder.

    With `tables`, run all of Huckvale's systems as he did, with `compact` as a further row.
    """
    front_ends = (features,) if features else FRONT_ENDS
    recipes = tuple(recipes) or (HUCKVALE_RECIPES if tables else DEFAULT_RECIPES)
    plan = Plan(recipes, front_ends, bigram, bigram_sees_test, tables, folds, train_labels, test_labels)
    with reporting(progress) as progress:
        evaluation = run_experiment(
            as_corpus(path, dictionary), as_corpus(test, dictionary) if test else None, plan, progress.part(0, 0.97)
        )
        if out:
            write_evaluation(evaluation, Path(out), progress.part(0.97, 1))
    return evaluation


def write_evaluation(evaluation: Evaluation, folder: Path, progress: Progress) -> None:
    """The first system's tiers have their plain names; the others' carry their system's."""
    results: dict[Utterance, list[Tier]] = {utterance: [] for utterance in evaluation.tested}
    for outcome in evaluation.tiers:
        suffix = "" if outcome is evaluation.tiers[0] else f" ({outcome.system.name})"
        for utterance, tiers in outcome.recognised.items():
            results[utterance] += [replace(tier, name=name + suffix) for name, tier in tiers.items()]
    for outcome in evaluation.tiers[:1]:
        for utterance, ranking in next(iter(outcome.rankings.values()), {}).items():
            best = Label(0.0, utterance.audio.duration, ranking[0][0], Source.MODEL)
            results[utterance].append(model_tier("words", [best], best.end, outcome.system.name, Role.GUESSES))
    for vowels in evaluation.vowels:
        name = "vowels" if vowels is evaluation.vowels[0] else f"vowels ({vowels.recipe})"
        for utterance, tokens in by_utterance(vowels.decisions).items():
            labels = (
                Label(*token.span, ranked_text(vowels.decisions[token].ranking), Source.MODEL) for token in tokens
            )
            results[utterance].append(model_tier(name, labels, utterance.audio.duration, vowels.recipe))
    write_results(evaluation.corpus, results, folder, progress, "evaluating")
    write_json(folder / "results.json", results_json(evaluation))
    write_report(evaluation, folder / "report.html")

"""Train and evaluate."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import overload

from workbench.annotation.label import Label, Source
from workbench.annotation.model import Role, Tier
from workbench.annotation.results import model_tier
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, reporting
from workbench.commands.keep import keep_models, keep_run
from workbench.commands.outputs import check_writable, ranked_text, write_results
from workbench.commands.teach import evaluate_tier, write_taught
from workbench.datasets.utterances import Utterance
from workbench.errors import UsageError
from workbench.evaluation.experiment import Evaluation, run_experiment
from workbench.evaluation.pages import check_json, check_page, write_json
from workbench.evaluation.plan import DEFAULT_RECIPES, FRONT_ENDS, HUCKVALE_RECIPES, Plan
from workbench.evaluation.report import write_report
from workbench.evaluation.results_json import results_json
from workbench.evaluation.taught_experiment import TaughtEvaluation
from workbench.progress import Progress
from workbench.vowels.tokens import TRANSCRIPTION

_JSON, _REPORT = "results.json", "report.html"


@overload
def evaluate(
    path: CorpusLike,
    *,
    tier: str,
    test: CorpusLike | None = None,
    folds: int = 3,
    keep: bool = False,
    out: PathLike | None = None,
    progress: Progress | None = None,
) -> TaughtEvaluation: ...


@overload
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
    keep: bool = False,
    out: PathLike | None = None,
    progress: Progress | None = None,
) -> Evaluation: ...


def evaluate(
    path: CorpusLike,
    *,
    tier: str | None = None,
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
    keep: bool = False,
    out: PathLike | None = None,
    progress: Progress | None = None,
) -> Evaluation | TaughtEvaluation:
    """Cross-validate on `path`, or train on it and test on `test`. With `out`, write the results to that folder.

    With `tables`, run all of Huckvale's systems as he did, with `compact` as a further row. With `tier`, teach and
    score that one of the user's own. With `keep`, the results and the models stay with the corpus, as in the window.
    """
    if tier is not None and (recipes or features or bigram or bigram_sees_test or tables):
        raise UsageError("A tier of your own is evaluated with no recipe, features, bigram or tables.")
    front_ends = (features,) if features else FRONT_ENDS
    recipes = tuple(recipes) or (HUCKVALE_RECIPES if tables else DEFAULT_RECIPES)
    plan = Plan(recipes, front_ends, bigram, bigram_sees_test, tables, folds, train_labels, test_labels)
    if out:
        _check_folder(Path(out))
    with reporting(progress) as progress:
        corpus, tested = as_corpus(path, dictionary), as_corpus(test, dictionary) if test else None
        part = progress.part(0, 0.7 if keep else 0.97)
        evaluation = (
            run_experiment(corpus, tested, plan, part)
            if tier is None
            else evaluate_tier(corpus, tested, tier, folds, part)
        )
        if keep:
            keep_run(corpus, evaluation, progress.silent())
            keep_models(corpus, evaluation, progress.part(0.7, 0.97))
        if out:
            write_evaluation(evaluation, Path(out), progress.part(0.97, 1))
    return evaluation


def _check_folder(folder: Path) -> None:
    """Refuse a folder that cannot be written, or in which the report would replace someone's file."""
    for name, check in ((_JSON, check_json), (_REPORT, check_page)):
        check_writable(folder / name)
        check(folder / name)


def write_evaluation(evaluation: Evaluation | TaughtEvaluation, folder: Path, progress: Progress) -> None:
    """Write each tested recording's recognised tiers, then results.json and report.html."""
    _check_folder(folder)
    if isinstance(evaluation, TaughtEvaluation):
        write_taught(evaluation, folder / _JSON, folder / _REPORT, progress)
        return
    write_results(evaluation.corpus, evaluation.tested, partial(_results, evaluation), folder, progress, "evaluating")
    write_json(folder / _JSON, results_json(evaluation))
    write_report(evaluation, folder / _REPORT)


def _results(evaluation: Evaluation, utterance: Utterance) -> list[Tier]:
    """The first system's tiers have their plain names; the others' carry their system's."""
    results: list[Tier] = []
    duration = utterance.audio.duration
    for outcome in evaluation.tiers:
        suffix = "" if outcome is evaluation.tiers[0] else f" ({outcome.system.name})"
        results += [replace(tier, name=name + suffix) for name, tier in outcome.recognised.get(utterance, {}).items()]
    for outcome in evaluation.tiers[:1]:
        for rankings in list(outcome.rankings.values())[:1]:
            if utterance in rankings:
                word, _ = rankings[utterance][0]
                best = Label(0.0, duration, word, Source.MODEL)
                results.append(model_tier("words", [best], duration, outcome.system.name, Role.GUESSES))
    for vowels in evaluation.vowels:
        if decisions := vowels.decisions.of(utterance):
            name = "vowels" if vowels is evaluation.vowels[0] else f"vowels ({vowels.recipe})"
            labels = (Label(*token.span, ranked_text(each.ranking), Source.MODEL) for token, each in decisions.items())
            results.append(model_tier(name, labels, duration, vowels.recipe))
    return results

"""Train and evaluate."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workbench.annotation.edits import model_tier
from workbench.annotation.model import Label, Tier
from workbench.commands.inputs import PathLike, Source, as_corpus, reporting
from workbench.commands.outputs import ranked_text, write_results
from workbench.corpus.utterances import Utterance
from workbench.evaluation import summary
from workbench.evaluation.experiment import Evaluation, run_experiment
from workbench.evaluation.plan import DEFAULT_RECIPES, FRONT_ENDS, Plan
from workbench.evaluation.report import write_report
from workbench.progress import Progress
from workbench.storage import write_atomically
from workbench.vowels.tokens import TRANSCRIPTION, by_utterance


def evaluate(
    path: Source,
    *,
    test: Source | None = None,
    recipes: Sequence[str] = (),
    features: str | None = None,
    bigram: bool = False,
    folds: int = 3,
    train_labels: str = TRANSCRIPTION,
    test_labels: str = TRANSCRIPTION,
    out: PathLike | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Cross-validate on `path`, or train on it and test on `test`. With `out`, write the results to that folder."""
    front_ends = (features,) if features else FRONT_ENDS
    plan = Plan(tuple(recipes) or DEFAULT_RECIPES, front_ends, bigram, folds, train_labels, test_labels)
    with reporting(progress) as progress:
        evaluation = run_experiment(as_corpus(path), as_corpus(test) if test else None, plan, progress.part(0, 0.97))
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
    for vowels in evaluation.vowels:
        name = "vowels" if vowels is evaluation.vowels[0] else f"vowels ({vowels.recipe})"
        for utterance, tokens in by_utterance(vowels.decisions).items():
            labels = (Label(*token.span, ranked_text(vowels.decisions[token].ranking)) for token in tokens)
            results[utterance].append(model_tier(name, labels, utterance.audio.duration))
    write_results(results, folder, progress)
    write_atomically(folder / "results.json", summary.to_json(summary.results(evaluation)))
    write_report(evaluation, folder / "report.html")

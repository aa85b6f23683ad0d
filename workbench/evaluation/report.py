"""An evaluation's HTML report."""

from pathlib import Path
from typing import Any

from workbench.annotation.overlaps import disagreements
from workbench.evaluation import summary
from workbench.evaluation.experiment import Evaluation
from workbench.evaluation.pages import write_page

_EXAMPLE_SECONDS = 3.0


def write_report(evaluation: Evaluation, path: Path) -> None:
    bars = {
        tier: [
            (o.system.name, o.scores[tier].accuracy, o.scores[tier].interval)
            for o in evaluation.tiers
            if tier in o.scores
        ]
        for tier in summary.tier_names(evaluation)
    }
    if scored := [outcome for outcome in evaluation.vowels if outcome.score.confusion.total]:
        bars["vowels, first choice"] = [(o.recipe, o.score.top[0], o.score.interval) for o in scored]
    write_page(
        path,
        f"Evaluation of {evaluation.corpus.catalogue.path.name} ({evaluation.source})",
        summary.headline_tables(evaluation),
        summary.confusions(evaluation),
        details=summary.detail_tables(evaluation),
        notes=evaluation.notes,
        problems=evaluation.problems,
        bars=bars,
        example=_example(evaluation),
    )


def _example(evaluation: Evaluation) -> dict[str, Any] | None:
    """The start of the first scored recording: each reference tier, what was recognised, and where they differ."""
    for outcome in evaluation.tiers[:1]:
        for utterance, tiers in outcome.recognised.items():
            if utterance in evaluation.split.scored and utterance in evaluation.examples:
                end = min(_EXAMPLE_SECONDS, utterance.audio.duration)
                lanes: list[Any] = [(t.name, t.between(0, end), []) for t in filter(None, [utterance.phones])]
                for name, found in tiers.items():
                    wanted = evaluation.examples[utterance].tiers[name]
                    lanes += [(name, wanted.between(0, end), [])]
                    lanes += [("recognised", found.between(0, end), disagreements(wanted, found, 0, end))]
                return {"title": f"{utterance.name}, by {outcome.system.name}", "end": end, "lanes": lanes}
    return None

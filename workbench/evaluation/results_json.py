"""An evaluation as the content of results.json."""

from dataclasses import asdict
from typing import Any

from workbench.evaluation.experiment import Evaluation
from workbench.evaluation.tier_scores import TierScore
from workbench.evaluation.vowel_scores import VowelScore


def _tier_json(score: TierScore) -> dict[str, Any]:
    return {
        "frames": score.frames.total,
        "accuracy": score.accuracy,
        "interval": score.interval,
        "accuracy_without_silence": score.accuracy_without_silence,
        "labels": {"count": score.edits.labels} | score.edits.figures,
        "confusion": asdict(score.frames),
    }


def _vowel_json(score: VowelScore) -> dict[str, Any]:
    tops = {f"top{k}": value for k, value in enumerate(score.top, 1)}
    rest = {"interval": score.interval, "calibration_error": score.calibration_error}
    return {"vowels": score.confusion.total} | tops | rest | {"confusion": asdict(score.confusion)}


def results_json(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "reference": evaluation.source,
        "notes": evaluation.notes,
        "problems": list(map(str, evaluation.problems)),
        "folds": [{side: [u.name for u in own] for side, own in vars(fold).items()} for fold in evaluation.split.folds],
        "scored": sorted(utterance.name for utterance in evaluation.split.scored),
        "tiers": {o.system.name: {tier: _tier_json(s) for tier, s in o.scores.items()} for o in evaluation.tiers},
        "tiers_within_grammar": evaluation.within_grammar and results_json(evaluation.within_grammar)["tiers"],
        "words": {
            o.system.name: {streams: asdict(s) for streams, s in o.words.items()} for o in evaluation.tiers if o.words
        },
        "vowels": {outcome.recipe: _vowel_json(outcome.score) for outcome in evaluation.vowels},
        "vowels_unlike_dictionary": {
            o.recipe: _vowel_json(o.against_dictionary) | {"chose_dictionary": o.heard_dictionary}
            for o in evaluation.vowels
        },
        "label_sources": [
            {"recipe": recipe, "trained_on": trained, "tested_on": tested} | _vowel_json(score)
            for (recipe, trained, tested), score in evaluation.pairings.items()
        ],
        "listeners": evaluation.agreement and asdict(evaluation.agreement),
    }

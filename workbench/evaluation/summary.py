"""Results as titled tables, which the window, the terminal and the report all show, and as JSON."""

import json
import math
from dataclasses import asdict, dataclass
from typing import Any

from workbench.evaluation.agreement import TOLERANCES, ListenerAgreement, SegmentAgreement
from workbench.evaluation.experiment import Evaluation
from workbench.evaluation.scores import Confusion
from workbench.evaluation.tier_scores import TierScore
from workbench.evaluation.vowel_experiment import VowelScore
from workbench.tiers.reference import MONOPHONES

VERSION = 1


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    rows: list[list[str]]
    caption: str = ""


def figure(value: float, digits: int = 1) -> str:
    return f"{value:.{digits}f}" if math.isfinite(value) else "–"


def _span(interval: tuple[float, float]) -> str:
    return f"{interval[0]:.1f}–{interval[1]:.1f}" if math.isfinite(interval[0]) else "–"


def tier_names(evaluation: Evaluation) -> list[str]:
    return sorted(
        dict.fromkeys(tier for o in evaluation.tiers for tier in o.scores), key=lambda tier: tier == MONOPHONES
    )


def runs(evaluation: Evaluation) -> dict[str, Evaluation]:
    """By what their tables' titles end with."""
    if evaluation.within_grammar:
        return {", words inside the grammar": evaluation.within_grammar, ", all words": evaluation}
    return {"": evaluation}


def frame_table(evaluation: Evaluation, suffix: str = "") -> Table:
    tiers = [tier for tier in tier_names(evaluation) if tier != MONOPHONES]
    rows = [
        [o.system.name, *(figure(o.scores[t].accuracy) if t in o.scores else "–" for t in tiers)]
        for o in evaluation.tiers
    ]
    return Table(f"Frames right{suffix} (%)", ["system", *tiers], rows)


def word_table(evaluation: Evaluation) -> Table | None:
    scores = [(o.system.name, streams, score) for o in evaluation.tiers for streams, score in o.words.items()]
    rows = [[name, streams, figure(s.top1), figure(s.top5), _span(s.interval)] for name, streams, s in scores]
    caption = (
        f"{scores[0][2].tested:,} recordings, each matched against all {scores[0][2].vocabulary:,} words."
        if scores
        else ""
    )
    return (
        Table("Words right (%)", ["system", "from", "top 1", "top 5", "95% interval"], rows, caption) if rows else None
    )


def headline_tables(evaluation: Evaluation) -> list[Table]:
    tables = [frame_table(run, suffix) for suffix, run in runs(evaluation).items() if run.tiers]
    tables += filter(None, [word_table(evaluation)])
    if evaluation.vowels:
        rows = [
            [o.recipe, *map(figure, o.score.top), _span(o.score.interval), f"{o.score.confusion.total:,}"]
            for o in evaluation.vowels
        ]
        columns = ["system", "top 1", "top 2", "top 3", "95% interval", "vowels"]
        tables.append(Table("Vowels right (%)", columns, rows, _human_agreement(evaluation.agreement)))
    return tables


def _human_agreement(agreement: ListenerAgreement | None) -> str:
    if not agreement:
        return ""
    shares = {"each other": agreement.average(False)[0], "the transcription": agreement.average(True)[0]}
    parts = [f"with {who} on {share:.1f}%" for who, share in shares.items() if math.isfinite(share)]
    return f"Listeners agree {' and '.join(parts)} of these vowels." if parts else ""


def detail_tables(evaluation: Evaluation) -> list[Table]:
    tables = []
    for suffix, run, tier in ((s, r, t) for s, r in runs(evaluation).items() for t in tier_names(r)):
        scores = [(outcome.system.name, outcome.scores[tier]) for outcome in run.tiers if tier in outcome.scores]
        columns = ["system", "frames", "95% interval", "without silence", "correct", "insertions", "accuracy"]
        caption = (
            f"{scores[0][1].frames.total:,} frames; the last three columns count {scores[0][1].edits.labels:,} labels."
        )
        tables.append(
            Table(f"{tier.capitalize()}{suffix} (%)", columns, [[n, *_tier_cells(s)] for n, s in scores], caption)
        )
    if outcomes := [outcome for outcome in evaluation.vowels if outcome.against_dictionary.confusion.total]:
        rows = [[o.recipe, *map(figure, [*o.against_dictionary.top, o.heard_dictionary])] for o in outcomes]
        caption = (
            f"{outcomes[0].against_dictionary.confusion.total:,} vowels. An encoder that knows words may "
            "hide the shift being studied."
        )
        columns = ["system", "top 1", "top 2", "top 3", "chose the dictionary's"]
        tables.append(Table("Vowels labelled otherwise than in the dictionary (%)", columns, rows, caption))
    if evaluation.pairings:
        rows = [[*key, *map(figure, s.top), f"{s.confusion.total:,}"] for key, s in evaluation.pairings.items()]
        columns = ["system", "trained on", "tested on", "top 1", "top 2", "top 3", "vowels"]
        tables.append(Table("Vowels by source of labels (%)", columns, rows))
    return tables + ([listener_table(evaluation.agreement)] if evaluation.agreement else [])


def _tier_cells(score: TierScore) -> list[str]:
    rest = score.accuracy_without_silence, *score.edits.figures.values()
    return [figure(score.accuracy), _span(score.interval), *map(figure, rest)]


def listener_table(agreement: ListenerAgreement) -> Table:
    rows = [
        [p.first, p.second, figure(p.sure), figure(p.overall), figure(p.kappa, 2), f"{p.tokens:,}"]
        for p in agreement.pairs
    ]
    for other, with_transcription in (("listeners", False), ("transcription", True)):
        rows.append(["listeners (mean)", other, *map(figure, agreement.average(with_transcription)), "", ""])
    caption = "“Sure” leaves out vowels that any listener was not sure of; “all” counts those as disagreements."
    return Table("Agreement on vowels (%)", ["who", "with", "sure", "all", "kappa", "vowels"], rows, caption)


def segment_table(agreements: list[SegmentAgreement]) -> Table:
    rows = [
        [
            a.first,
            a.second,
            a.tier,
            figure(a.labels.accuracy()),
            figure(a.labels.kappa, 2),
            *map(figure, a.within.values()),
            figure(a.mean_ms),
            str(a.recordings),
        ]
        for a in agreements
    ]
    columns = ["who", "with", "tier", "labels", "kappa", *(f"≤{ms} ms" for ms in TOLERANCES), "mean ms", "files"]
    caption = "A label or a boundary that only one side has counts as a disagreement."
    return Table("Agreement on labels and boundaries (%)", columns, rows, caption)


def confusions(evaluation: Evaluation) -> dict[str, Confusion]:
    found = {f"Vowels: {outcome.recipe}": outcome.score.confusion for outcome in evaluation.vowels}
    for outcome in evaluation.tiers:
        found |= {
            f"{tier.capitalize()}: {outcome.system.name}": s.frames
            for tier, s in outcome.scores.items()
            if tier != MONOPHONES
        }
    for outcome in evaluation.tiers[:1]:
        found |= {
            f"{tier.capitalize()} by monophone: {outcome.system.name}": c for tier, c in outcome.by_monophone.items()
        }
    return found | (listener_confusions(evaluation.agreement) if evaluation.agreement else {})


def listener_confusions(agreement: ListenerAgreement) -> dict[str, Confusion]:
    both = {
        "Listener against listener": agreement.between_listeners,
        "Transcription against listener": agreement.with_transcription,
    }
    return {title: confusion for title, confusion in both.items() if confusion.labels}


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


def results(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "reference": evaluation.source,
        "notes": evaluation.notes,
        "problems": list(map(str, evaluation.problems)),
        "folds": [{side: [u.name for u in own] for side, own in vars(fold).items()} for fold in evaluation.split.folds],
        "scored": sorted(utterance.name for utterance in evaluation.split.scored),
        "tiers": {o.system.name: {tier: _tier_json(s) for tier, s in o.scores.items()} for o in evaluation.tiers},
        "tiers_within_grammar": evaluation.within_grammar and results(evaluation.within_grammar)["tiers"],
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


def to_json(content: dict[str, Any]) -> str:
    """Strict JSON, in which what could not be measured is null."""
    loose = json.dumps({"version": VERSION} | content, default=lambda array: array.tolist())
    strict = json.loads(loose, parse_constant=lambda name: None, parse_float=lambda text: round(float(text), 4))
    return json.dumps(strict, indent=1, ensure_ascii=False) + "\n"

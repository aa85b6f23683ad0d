"""An evaluation as tables and confusion matrices."""

import math

from workbench.evaluation.agreement import ListenerAgreement
from workbench.evaluation.agreement_tables import listener_confusions, listener_table
from workbench.evaluation.experiment import Evaluation
from workbench.evaluation.scores import Confusion
from workbench.evaluation.table import Table, figure
from workbench.evaluation.tier_scores import TierScore
from workbench.tiers.reference import MONOPHONES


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

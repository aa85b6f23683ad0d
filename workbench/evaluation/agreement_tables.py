"""Agreement as tables and confusion matrices."""

from workbench.evaluation.agreement import TOLERANCES, ListenerAgreement, SegmentAgreement
from workbench.evaluation.scores import Confusion
from workbench.evaluation.table import Table, figure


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


def listener_confusions(agreement: ListenerAgreement) -> dict[str, Confusion]:
    both = {
        "Listener against listener": agreement.between_listeners,
        "Transcription against listener": agreement.with_transcription,
    }
    return {title: confusion for title, confusion in both.items() if confusion.labels}

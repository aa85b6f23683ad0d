"""All of Huckvale's systems, on Australian monosyllables and on TIMIT."""

import workbench
from tests.benchmarks.measuring import heading, row
from workbench import Progress


def cells(evaluation, tier):
    """The frames right, as cepstral / vocoder, by recipe."""
    found = {}
    for outcome in evaluation.tiers:
        name = f"`{outcome.system.recipe}`" + " + bigram" * outcome.system.bigram
        found.setdefault(name, []).append(f"{outcome.scores[tier].accuracy:.1f}")
    return {name: " / ".join(own) for name, own in found.items()}


def run(data, folder):
    source = data / "words-australian"
    words = workbench.evaluate(
        source / "train", test=source / "test", tables=True, dictionary=source.with_suffix(".dict"), progress=Progress()
    )
    timit = workbench.evaluate(data / "timit", tables=True, progress=Progress())
    for tier in ("excitation", "non-obstruent", "obstruent", "transition"):
        heading(tier.title(), "System", "Words", "TIMIT")
        for name, cell in cells(words.within_grammar, tier).items():
            row(name, cell, cells(timit, tier)[name])
    heading("Words right", "System", "Matched on", "Right (%)", "95% interval")
    for outcome in words.tiers:
        for streams, score in outcome.words.items():
            row(outcome.system.name, streams, f"{score.top1:.1f}", "{:.0f}–{:.0f}".format(*score.interval))

"""Put each stop's VOT on a tier, where it can be corrected."""

from dataclasses import replace

from workbench.annotation.label import Span
from workbench.annotation.model import Tier
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.datasets.utterances import utterances_in
from workbench.errors import FileError
from workbench.measurements.engine import Order, measure_orders
from workbench.measurements.measure_set import Options
from workbench.measurements.selection import phone_tokens
from workbench.measurements.sets.stops import STOPS
from workbench.measurements.vot import ReleaseFinder
from workbench.measurements.vot_tier import TIER, proposed_tier
from workbench.progress import Progress
from workbench.teaching.lessons import parts_with_tier


def vot_proposals(
    corpus: Corpus, recording: Recording, finder: ReleaseFinder | None, progress: Progress, span: Span | None = None
) -> list[Tier]:
    """Each speaker's tier of VOTs as the `finder` would have it, within a span or throughout."""
    utterances = utterances_in(corpus, recording, progress)
    if not any(each.segments for each in utterances):
        raise FileError(recording.audio, "has no phones, among which to find stops; align it first")
    tiers = []
    for utterance, own in parts_with_tier(utterances, TIER):
        sites = (site._replace(vot=None) for _, site in phone_tokens(corpus, utterance, [STOPS]))
        orders = [Order(utterance.audio, (), site) for site in sites if not span or span[0] <= site.end <= span[1]]
        found = measure_orders({STOPS.name: STOPS}, Options(finder=finder), orders, progress).values()
        tier = proposed_tier(utterance, ((each["_vot"], each["vot_confidence"]) for each in found if "_vot" in each))
        tiers.append(replace(tier, name=own.name, speaker=own.speaker) if own else tier)
    return tiers

"""Writing what models found, without harming what people made."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from workbench.annotation.model import Tier
from workbench.corpus.corpus import Corpus
from workbench.corpus.output_folder import Destination
from workbench.corpus.recordings import Recording
from workbench.datasets.utterances import Utterance
from workbench.progress import Progress
from workbench.threads import map_readable
from workbench.vowels.network import Ranking


def ranked_text(ranking: Ranking, count: int = 3) -> str:
    return ", ".join(f"{label or 'sil'} {probability:.2f}" for label, probability in ranking[:count])


def write_results(
    corpus: Corpus, results: Mapping[Utterance, Sequence[Tier]], folder: Path, progress: Progress, reason: str
) -> None:
    """Merge each utterance's tiers into its recording's labels in `folder`, which may be the corpus itself."""
    by_recording: dict[Recording, list[Tier]] = defaultdict(list)
    for utterance, tiers in results.items():
        by_recording[utterance.recording] += [tier.for_speaker(utterance.tier_speaker) for tier in tiers]
    destination = Destination(corpus.labels, folder)

    def write(recording: Recording) -> None:
        progress.note(*destination.write(recording, by_recording[recording], reason))

    map_readable(write, [recording for recording, tiers in by_recording.items() if tiers], progress, "Writing")

"""Writing what models found, without harming what people made."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from workbench.annotation.edits import with_results
from workbench.annotation.model import Annotation, Tier
from workbench.annotation.tiling import fitted
from workbench.corpus.recordings import Recording
from workbench.corpus.utterances import Utterance
from workbench.formats.labels import read_annotation, write_annotation
from workbench.progress import Progress
from workbench.vowels.network import Ranking


def ranked_text(ranking: Ranking, count: int = 3) -> str:
    return ", ".join(f"{label or 'sil'} {probability:.2f}" for label, probability in ranking[:count])


def write_result(recording: Recording, tiers: Sequence[Tier], folder: Path) -> Path:
    """Labels that are in the output folder already stay, as when that folder is the corpus itself."""
    path = recording.output(folder)
    in_place = path.parent.resolve() == recording.audio.parent.resolve()
    path = recording.textgrid if in_place else path
    old = recording.read_labels() if in_place else read_annotation(path) if path.exists() else Annotation.of([])
    write_annotation(fitted(with_results(old, tiers), max(tier.end for tier in tiers))[0], path)
    return path


def write_results(results: Mapping[Utterance, Sequence[Tier]], folder: Path, progress: Progress) -> None:
    by_recording: dict[Recording, list[Tier]] = defaultdict(list)
    for utterance, tiers in results.items():
        by_recording[utterance.recording] += [replace(tier, name=utterance.prefix + tier.name) for tier in tiers]
    items = [(recording, tiers) for recording, tiers in by_recording.items() if tiers]
    progress.map(lambda item: write_result(*item, folder), items, "Writing")

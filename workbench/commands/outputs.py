"""Writing what models found, without harming what people made."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from workbench.annotation.edits import with_results
from workbench.annotation.model import Annotation, Tier
from workbench.annotation.tiling import fitted
from workbench.corpus.corpus import Corpus
from workbench.corpus.document import Document
from workbench.corpus.recordings import Recording
from workbench.corpus.utterances import Utterance
from workbench.formats.labels import read_annotation, write_annotation
from workbench.progress import Progress
from workbench.threads import map_readable
from workbench.vowels.network import Ranking


def ranked_text(ranking: Ranking, count: int = 3) -> str:
    return ", ".join(f"{label or 'sil'} {probability:.2f}" for label, probability in ranking[:count])


def write_result(
    corpus: Corpus, recording: Recording, tiers: Sequence[Tier], folder: Path, beside: Annotation | None = None
) -> None:
    """People's labels that are there already stay, as when `folder` is the corpus itself.

    A new file starts as `beside`.
    """
    path, duration = recording.output(folder), max(tier.end for tier in tiers)
    if path.parent.resolve() == recording.audio.parent.resolve():
        document = Document.for_batch(corpus, recording)
        document.edit(fitted(with_results(document.annotation, tiers), duration)[0], "adding results")
        document.save()
    else:
        old = read_annotation(path) if path.exists() else beside or Annotation.of([])
        write_annotation(fitted(with_results(old, tiers), duration)[0], path)


def write_results(
    corpus: Corpus, results: Mapping[Utterance, Sequence[Tier]], folder: Path, progress: Progress
) -> None:
    by_recording: dict[Recording, list[Tier]] = defaultdict(list)
    for utterance, tiers in results.items():
        by_recording[utterance.recording] += [replace(tier, name=utterance.prefix + tier.name) for tier in tiers]
    items = [(recording, tiers) for recording, tiers in by_recording.items() if tiers]
    map_readable(lambda item: write_result(corpus, *item, folder), items, progress, "Writing")

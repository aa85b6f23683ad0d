"""Huckvale's automatic annotation of monosyllables."""

from dataclasses import replace
from pathlib import Path

from workbench.annotation.model import Annotation
from workbench.annotation.results import model_tier
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, reporting
from workbench.commands.outputs import write_results
from workbench.errors import FileError
from workbench.evaluation.examples import tier_examples
from workbench.evaluation.monosyllables import syllables
from workbench.evaluation.reading import read_dataset
from workbench.progress import Progress
from workbench.tiers.reference import MONOPHONES
from workbench.tiers.subphonemes import TIER


def annotate(
    path: CorpusLike,
    *,
    dictionary: PathLike | None = None,
    out: PathLike | None = None,
    progress: Progress | None = None,
) -> dict[str, Annotation]:
    """Each word's model-labelled sub-phonemic labels and tiers, by its relative path. With `out`, write them there."""
    corpus = as_corpus(path, dictionary)
    with reporting(progress) as progress:
        dataset = read_dataset(corpus, progress.part(0, 0.6))
        dataset = replace(dataset, labelled=[*dataset.labelled, *dataset.copies])  # Nothing is scored here.
        if not (found := syllables(dataset.labelled)):
            raise FileError(corpus.catalogue.path, "sub-phonemic labels are for recordings of one monosyllable each")
        results = {}
        for utterance, example in tier_examples(dataset, found, progress.part(0.6, 0.9)).items():
            tiers = [replace(example.stream(MONOPHONES), name=TIER), *example.tiers.values()]
            results[utterance] = [model_tier(tier.name, tier.labels, tier.end, "annotator") for tier in tiers]
        if out:
            write_results(corpus, results, results.__getitem__, Path(out), progress.part(0.9, 1), "annotating")
    return {utterance.name: Annotation.of(tiers) for utterance, tiers in results.items()}

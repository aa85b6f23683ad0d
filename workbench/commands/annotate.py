"""Huckvale's automatic annotation of monosyllables."""

from dataclasses import replace
from pathlib import Path

from workbench.annotation.model import Annotation
from workbench.annotation.results import model_tier
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, reporting
from workbench.commands.outputs import write_results
from workbench.errors import FileError
from workbench.evaluation.material import Material
from workbench.progress import Progress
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
        material = Material.of(corpus, progress.part(0, 0.6))
        if not material.syllables:
            raise FileError(corpus.catalogue.path, "sub-phonemic labels are for recordings of one monosyllable each")
        results = {}
        for utterance, example in material.examples(progress.part(0.6, 0.9)).items():
            tiers = [replace(example.stream("monophones"), name=TIER), *example.tiers.values()]
            results[utterance] = [model_tier(tier.name, tier.labels, tier.end, "annotator") for tier in tiers]
        if out:
            write_results(corpus, results, Path(out), progress.part(0.9, 1), "annotating")
    return {utterance.name: Annotation.of(tiers) for utterance, tiers in results.items()}

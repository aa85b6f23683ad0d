"""Learn from corrections: retrain the aligner on checked recordings, and redo what nobody has checked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from workbench.alignment.phone_model import PhoneModel
from workbench.annotation.model import Annotation, Role
from workbench.commands.align import corpus_aligner
from workbench.commands.in_place import redo_unchecked
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, reporting
from workbench.commands.models import save_model
from workbench.commands.train import train_aligner
from workbench.corpus.corpus import Corpus
from workbench.datasets.splits import cross_validation
from workbench.datasets.utterances import Utterance, read_utterances
from workbench.errors import FileError
from workbench.evaluation.material import Material
from workbench.evaluation.table import Table, figure
from workbench.progress import Progress
from workbench.threads import map_readable


@dataclass(frozen=True, eq=False)
class Learnt:
    model: PhoneModel  # the old one, if the new is no better
    before: tuple[float, float]  # per cent of held-out boundaries within 20 ms, and their mean error in ms
    after: tuple[float, float]
    checked: int
    held_out: int
    redone: int = 0

    @property
    def is_better(self) -> bool:
        return self.after[1] < self.before[1]

    @property
    def table(self) -> Table:
        rows = [[name, *map(figure, scores)] for name, scores in (("before", self.before), ("after", self.after))]
        outcome = (
            f"The new aligner, trained on all {self.checked}, is used."
            if self.is_better
            else "The old aligner is kept."
        )
        caption = (
            f"Measured on {self.held_out} checked recordings that were held out. {outcome} {self.redone} "
            "recordings were redone."
        )
        return Table("Boundaries against yours", ["aligner", "within 20 ms (%)", "mean error (ms)"], rows, caption)


def learn(
    path: CorpusLike,
    *,
    model: PathLike | PhoneModel | None = None,
    redo: bool = False,
    dictionary: PathLike | None = None,
    out: PathLike | None = None,
    progress: Progress | None = None,
) -> Learnt:
    """`model` is the aligner to improve on.

    With `out`, write the better one; with `redo`, realign unchecked labels in place.
    """
    corpus = as_corpus(path, dictionary)
    old = corpus_aligner(corpus, model).model
    with reporting(progress) as progress:
        checked = [u for u in read_utterances(corpus, progress.part(0, 0.05)) if u.annotation.checked and u.is_trusted]
        if len({utterance.recording for utterance in checked}) < 2:
            raise FileError(corpus.catalogue.path, "correct at least two recordings and mark them as checked first")
        fold, material = cross_validation(checked, [], 4).folds[-1], Material(corpus, checked, [], by_people=True)
        trial = train_aligner(old.front_end, replace(material, labelled=fold.train), progress.part(0.05, 0.35))
        before, after = (_boundary_scores(corpus, each, fold.test, progress.part(0.35, 0.4)) for each in (old, trial))
        learnt = Learnt(old, before, after, len(checked), len(fold.test))
        if learnt.is_better:
            learnt = replace(learnt, model=train_aligner(old.front_end, material, progress.part(0.4, 0.7)))
        if out:
            save_model(learnt.model, Path(out))
        if redo and learnt.is_better:
            learnt = replace(learnt, redone=redo_unchecked(corpus, learnt.model, progress.part(0.7, 1)))
    return learnt


def _boundary_scores(
    corpus: Corpus, model: PhoneModel, utterances: Sequence[Utterance], progress: Progress
) -> tuple[float, float]:
    aligner = corpus_aligner(corpus, model)

    def errors(utterance: Utterance) -> list[float]:
        assert utterance.phones
        tiers = Annotation.of(aligner.retime(utterance.recording, progress.silent()).tiers)
        found = tiers.by_speaker(Role.PHONES)[utterance.tier_speaker]
        return [
            abs(a.start - b.start) * 1000
            for a, b in zip(utterance.phones.labelled, found.labelled, strict=True)
            if a.start > 0
        ]

    ms = np.array([error for own in map_readable(errors, utterances, progress, "Comparing") for error in own])
    return float(100 * np.mean(ms <= 20 + 1e-6)), float(ms.mean())

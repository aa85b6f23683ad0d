"""Learn from corrections: train the aligner on what people have checked, and redo what nobody has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.alignment.firm_boundaries import corrected_model, firm_times, misses_at
from workbench.alignment.phone_model import PhoneModel
from workbench.alignment.shipped import shipped_phone_model
from workbench.annotation.label import Source
from workbench.annotation.model import Annotation, Role
from workbench.commands.align import corpus_aligner
from workbench.commands.in_place import redo_unchecked
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, reporting
from workbench.commands.models import check_model_target, save_model
from workbench.commands.train import train_aligner
from workbench.corpus.corpus import Corpus
from workbench.datasets.dataset import Dataset, counted_once
from workbench.datasets.splits import trial
from workbench.datasets.store import TemporaryStore
from workbench.datasets.training_audio import training_audio, unheard
from workbench.datasets.trust import has_trusted_phones
from workbench.datasets.utterances import Utterance, read_utterances
from workbench.encoders.registry import successor
from workbench.errors import FileError
from workbench.evaluation.table import Table, figure
from workbench.progress import Progress
from workbench.threads import map_readable

_FEWEST = 2  # A comparison takes one recording to learn from, and another to test on.
_FEWEST_BOUNDARIES = 10
_CLOSE = 20  # A boundary within so many milliseconds counts as right.


class BoundaryScore(NamedTuple):
    within_20_ms: float  # This is in per cent.
    mean_error_ms: float


@dataclass(frozen=True, eq=False)
class Learnt:
    """Both scores are on recordings that neither aligner was trained on."""

    model: PhoneModel  # This is the old one, if the new is no better.
    before: BoundaryScore  # This is the shipped aligner's, if the old one could not be measured.
    after: BoundaryScore
    checked: int
    held_out: int
    redone: int = 0
    unmeasured: str = ""  # This says why the old aligner could not be measured, if so.
    unit: str = "recordings"  # This is what was checked and held out.

    @property
    def is_better(self) -> bool:
        return self.after.mean_error_ms < self.before.mean_error_ms

    @property
    def table(self) -> Table:
        scores = {"shipped" if self.unmeasured else "before": self.before, "after": self.after}
        sentences = [f"Measured on {self.held_out} checked {self.unit} that neither aligner was trained on."]
        if self.unmeasured:
            sentences.append(f"Your previous aligner cannot be measured, since {self.unmeasured}.")
            sentences.append("The new one is compared with the shipped one instead.")
        if self.is_better:
            sentences.append(f"The new aligner, trained on all {self.checked}, is used.")
        else:
            sentences.append("The old aligner is kept.")
        sentences.append(f"{self.redone} recordings were redone.")
        columns = ["aligner", f"within {_CLOSE} ms (%)", "mean error (ms)"]
        rows = [[name, *map(figure, score)] for name, score in scores.items()]
        return Table("Boundaries against yours", columns, rows, " ".join(sentences))


def learn(
    path: CorpusLike,
    *,
    model: PathLike | PhoneModel | None = None,
    redo: bool = False,
    dictionary: PathLike | None = None,
    out: PathLike | None = None,
    progress: Progress | None = None,
) -> Learnt:
    """Train an aligner on what people have corrected or checked, and compare it with `model`, the one to improve on.

    With `out`, write the better one; with `redo`, realign unchecked labels in place.
    """
    if out:
        check_model_target(Path(out), "aligner")
    corpus = as_corpus(path, dictionary)
    old = corpus_aligner(corpus, model).model
    with reporting(progress) as progress:
        utterances = read_utterances(corpus, progress.part(0, 0.04))
        checked = [each for each in utterances if each.annotation.checked and has_trusted_phones(each)]
        dataset = Dataset.without_copies(corpus, TemporaryStore(), checked, checked, by_people=True)
        if _recordings(dataset.labelled) >= _FEWEST:
            trusted = [
                each
                for each in utterances
                if has_trusted_phones(each) and (each.annotation.checked or _is_corrected(each))
            ]
            whole = Dataset.without_copies(corpus, dataset.store, trusted, trusted, by_people=True)
            learnt = _from_recordings(old, dataset, whole, progress)
        else:
            learnt = _from_boundaries(corpus, old, counted_once(utterances), progress)
        if out:
            save_model(learnt.model, Path(out))
        if redo and learnt.is_better:
            learnt = replace(learnt, redone=redo_unchecked(corpus, learnt.model, progress.part(0.7, 1)))
    return learnt


def _is_corrected(utterance: Utterance) -> bool:
    return bool(utterance.phones and utterance.phones.model)


def _from_recordings(old: PhoneModel, checked: Dataset, whole: Dataset, progress: Progress) -> Learnt:
    """Some `checked` recordings are held out. The aligner that is kept learns from the `whole` of the corrections."""
    testable, unmeasured = _testable(old, checked.labelled, progress.part(0.04, 0.05))
    fold, recipe = trial(checked.labelled, testable), successor(old.front_end)
    rival = shipped_phone_model() if unmeasured else old
    new = train_aligner(recipe, replace(checked, labelled=fold.train), progress.part(0.05, 0.35))
    before, after = (
        _boundary_score(checked.corpus, each, fold.test, progress.part(0.35, 0.4).share(number, 2))
        for number, each in enumerate((rival, new))
    )
    learnt = Learnt(old, before, after, _recordings(whole.labelled), _recordings(fold.test), 0, unmeasured)
    return replace(learnt, model=train_aligner(recipe, whole, progress.part(0.4, 0.7))) if learnt.is_better else learnt


def _from_boundaries(corpus: Corpus, old: PhoneModel, utterances: Sequence[Utterance], progress: Progress) -> Learnt:
    """Tune to each half of the firm boundaries in turn, and score on the other half."""
    firm = [(each, time) for each in utterances if each.phones for time in firm_times(each.phones)]
    if len(firm) < _FEWEST_BOUNDARIES:
        cause = f"{len(firm)} boundaries are corrected or accepted; do at least {_FEWEST_BOUNDARIES} first, or "
        cause += "mark two recordings as checked while their phones are shown"
        raise FileError(corpus.catalogue.path, cause)
    heard = list(dict.fromkeys(each for each, _ in firm))
    is_new = old.name == shipped_phone_model().name or unheard(heard, old.training_audio or [], progress) == heard
    unmeasured = (
        "" if is_new and (old.training_audio is not None or old.features) else "it may have heard these boundaries"
    )
    start = shipped_phone_model() if unmeasured else old

    def by_utterance(part: Sequence[tuple[Utterance, float]]) -> dict[Utterance, set[float]]:
        return {each: {time for _, time in own} for each, own in groupby(part, key=lambda pair: pair[0])}

    def tuned_to(part: Sequence[tuple[Utterance, float]], progress: Progress) -> PhoneModel:
        return corrected_model(start, by_utterance(part), corpus.conventions, progress)

    def errors(model: PhoneModel, part: Sequence[tuple[Utterance, float]]) -> list[float]:
        return [
            abs(miss.seconds) for miss in misses_at(model, by_utterance(part), corpus.conventions, progress.silent())
        ]

    halves = firm[: len(firm) // 2], firm[len(firm) // 2 :]
    trials = [tuned_to(half, progress.part(0.05, 0.4).share(number, 2)) for number, half in enumerate(halves)]
    before, after = _score(errors(start, firm)), _score(errors(trials[0], halves[1]) + errors(trials[1], halves[0]))
    learnt = Learnt(old, before, after, len(firm), len(firm), 0, unmeasured, "boundaries")
    if not learnt.is_better:
        return learnt
    identities = [*(start.training_audio or ()), *training_audio(heard, progress.silent())]
    return replace(learnt, model=replace(tuned_to(firm, progress.part(0.4, 0.7)), training_audio=identities))


def _score(errors: Sequence[float]) -> BoundaryScore:
    ms = 1000 * np.array(errors)
    return BoundaryScore(float(100 * np.mean(ms <= _CLOSE + 1e-6)), float(ms.mean()))


def _recordings(utterances: Sequence[Utterance]) -> int:
    return len({utterance.recording for utterance in utterances})


def _testable(old: PhoneModel, checked: list[Utterance], progress: Progress) -> tuple[list[Utterance], str]:
    """The utterances on which the old aligner can be measured; or if there are too few, all of them and the reason."""
    if old.name == shipped_phone_model().name:
        return checked, ""
    if old.training_audio is None:
        return checked, "its file does not say what it was trained on"
    if _recordings(new := unheard(checked, old.training_audio, progress)) >= _FEWEST:
        return new, ""
    return checked, f"it was trained on {'all but one' if new else 'all'} of the checked recordings"


def _boundary_score(
    corpus: Corpus, model: PhoneModel, utterances: Sequence[Utterance], progress: Progress
) -> BoundaryScore:
    """Retime the phones, and compare the starts that a person placed or checked."""
    aligner = corpus_aligner(corpus, model)

    def errors(utterance: Utterance) -> list[float]:
        assert utterance.phones
        tiers = Annotation.of(aligner.retime(utterance.recording, progress.silent()).tiers)
        found = tiers.by_speaker(Role.PHONES)
        own = found.get(utterance.tier_speaker) or found[""]
        return [
            abs(wanted.start - placed.start)
            for wanted, placed in zip(utterance.phones.labelled, own.labelled, strict=True)
            if wanted.start > 0 and (wanted.checked or wanted.start_source is Source.PERSON)
        ]

    found = [error for own in map_readable(errors, utterances, progress, "Comparing") for error in own]
    if not found:
        raise FileError(corpus.catalogue.path, "the held-out recordings have no checked boundary to measure against")
    return _score(found)

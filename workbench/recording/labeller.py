"""Aligning each accepted take in the background, and noticing one that does not match its prompt."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING

from workbench.annotation.edits import model_tier, with_results
from workbench.annotation.model import Annotation, Label, Tier
from workbench.corpus.corpus import Corpus
from workbench.corpus.document import Document
from workbench.corpus.turns import SPEECH
from workbench.errors import WorkbenchError
from workbench.phonetics.transcripts import words_in
from workbench.progress import Progress
from workbench.recording.prompts import Prompt
from workbench.recording.session import Session, Take

if TYPE_CHECKING:
    from workbench.alignment.recordings import CorpusAligner

MISMATCH = "may not match the prompt"
_MISFIT = 0.7  # of the aligner's tolerance; a flag costs only a listen, so it is raised sooner


class Labeller:
    def __init__(self, session: Session, changed: Callable[[], object]) -> None:
        self._session, self._changed = session, changed
        self._corpus, self._pool = Corpus(session.corpus), ThreadPoolExecutor(1, "labelling")
        self._jobs: list[Future[None]] = []
        for take in session.accepted.values():  # any that an earlier run did not get to
            self._jobs.append(self._pool.submit(self._label, take, again=False))

    def add(self, take: Take) -> None:
        self._jobs.append(self._pool.submit(self._label, take))

    def move_end_points(self, take: Take, start: float, end: float) -> None:
        self._session.amend(take.number, start=start, end=end)
        self._jobs.append(self._pool.submit(self._label, take, end_points=(start, end)))

    def finish(self) -> None:
        self._pool.shutdown()
        for job in self._jobs:
            if not isinstance(job.exception(), WorkbenchError):
                job.result()

    def _aligner(self, corpus: Corpus) -> "CorpusAligner":
        """Loaded in the background, since recording need not wait for it."""
        from workbench.alignment.recordings import CorpusAligner
        from workbench.alignment.shipped import corpus_model

        corpus.lexicon = self._corpus.lexicon  # which is slow to read again
        return CorpusAligner(corpus, corpus_model(corpus))

    def _label(self, take: Take, again: bool = True, end_points: tuple[float, float] | None = None) -> None:
        session, flags = self._session, []
        if take.prompt is None or session.takes[take.number].rejected:
            return
        try:
            recording, prompt = Corpus(session.corpus_file(take)).recordings[0], session.setup.script[take.prompt]
            document = Document.for_batch(self._corpus, recording)
            if not again and document.annotation.find("phones"):
                return
            annotation = (
                _with_end_points(document.annotation, prompt, end_points) if end_points else document.annotation
            )
            aligner = self._aligner(Corpus(session.corpus, edited={recording.audio: annotation}))
            result = aligner.align(recording, Progress())
            flags = [MISMATCH] * (bool(result.mismatches) or result.misfit > _MISFIT * aligner.tolerance)
            document.edit(with_results(annotation, [*result.tiers, *_target(prompt, result.tiers[0])]), "aligning")
            with session.lock:
                if not session.takes[take.number].rejected:
                    document.save()
        except WorkbenchError as error:
            flags = [] if session.takes[take.number].rejected else [f"not aligned: {error}"]
        if new := [flag for flag in flags if flag not in session.takes[take.number].flags]:
            session.amend(take.number, flags=(*session.takes[take.number].flags, *new))
        self._changed()


def _with_end_points(annotation: Annotation, prompt: Prompt, span: tuple[float, float]) -> Annotation:
    others = [tier for tier in annotation.tiers if tier.name != SPEECH]
    return replace(
        annotation,
        tiers=(Tier.spanning(SPEECH, [Label(*span, prompt.text)], annotation.start, annotation.end), *others),
    )


def _target(prompt: Prompt, words: Tier) -> list[Tier]:
    """In a carrier phrase, a tier that marks the target."""
    first, spoken = len(words_in(prompt.before)), words.labelled
    own = spoken[first : first + len(words_in(prompt.target))]
    if not (prompt.before or prompt.after) or not own or len(spoken) != len(words_in(prompt.text)):
        return []
    return [model_tier("target", [Label(own[0].start, own[-1].end, prompt.target)], words.end)]

"""Aligning each accepted take in the background, and noticing one that does not match its prompt."""

import math
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from workbench.annotation.label import Label, Source, Span
from workbench.annotation.model import Role, Tier
from workbench.annotation.results import model_tier
from workbench.corpus.conventions import Conventions
from workbench.corpus.corpus import Corpus
from workbench.corpus.label_files import Stored
from workbench.corpus.roles import SPEECH
from workbench.corpus.scanning import recording_at
from workbench.errors import WorkbenchError
from workbench.formats.audio import AudioFile
from workbench.phonetics.lexicon import Lexicon
from workbench.progress import Progress
from workbench.recording.prompts import Prompt
from workbench.recording.session import Session
from workbench.recording.slips import REACH
from workbench.recording.take import MISMATCH, Take

if TYPE_CHECKING:
    from workbench.alignment.recordings import CorpusAligner

_MISFIT = 0.7  # of the aligner's tolerance; a flag costs only a listen, so it is raised sooner
_LEAST_CONFIDENCE = 0.01  # No one phone can rule a prompt out.


class Labeller:
    def __init__(self, session: Session, changed: Callable[[], object]) -> None:
        self._session, self._changed = session, changed
        self._corpus, self._pool = Corpus(session.corpus), ThreadPoolExecutor(1, "labelling")
        self._corpus.conventions = Conventions(self._corpus.catalogue.home, self._corpus.catalogue.settings)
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

    @cached_property
    def _aligner(self) -> "CorpusAligner":
        """It is loaded in the background, since recording need not wait for it."""
        from workbench.alignment.recordings import CorpusAligner
        from workbench.alignment.shipped import corpus_model

        return CorpusAligner(self._corpus, corpus_model(self._corpus.conventions))

    def _misfits(self, take: Take, own: int) -> tuple[tuple[int, float], ...]:
        """How badly each nearby prompt fits a take, or nothing if its own cannot be pronounced.

        A misfit is the surprisal of the prompt's phones and pauses, summed over seconds, over the aligner's tolerance.
        """
        from workbench.alignment.aligner import Aligner
        from workbench.alignment.phone_model import PosteriorCache
        from workbench.learning.decoder import NoPath

        script, misfits = self._session.setup.script, {}
        forced = Aligner(PosteriorCache(self._aligner.model, AudioFile(self._session.own_file(take))), None)
        for prompt in range(max(0, own - REACH), min(len(script), own + REACH + 1)):
            with suppress(WorkbenchError, NoPath):
                if words := self._aligner.words(self._corpus.conventions.lexicon.words(script[prompt].text)):
                    pieces = forced.align(words, Progress()).pieces
                    surprisal = -sum((p.end - p.start) * math.log(p.confidence + _LEAST_CONFIDENCE) for p in pieces)
                    misfits[prompt] = round(surprisal / self._aligner.tolerance, 3)
        return tuple(misfits.items()) if own in misfits else ()

    def _label(self, take: Take, again: bool = True, end_points: tuple[float, float] | None = None) -> None:
        session, flags = self._session, []
        if take.prompt is None or session.takes[take.number].rejected:
            return
        try:
            if not take.misfits and not end_points:
                session.amend(take.number, misfits=self._misfits(take, take.prompt))
            audio, prompt, labels = (
                session.corpus_file(take).absolute(),
                session.setup.script[take.prompt],
                self._corpus.labels,
            )
            recording = replace(recording_at(audio), name=audio.relative_to(self._corpus.catalogue.root).as_posix())
            with session.lock:
                if end_points and not session.takes[take.number].rejected:
                    labels.update(recording, partial(_with_end_points, prompt, end_points), "moving end points")
            annotation = labels.read_fitted(recording)
            if not again and annotation.by_speaker(Role.PHONES):
                return
            result = self._aligner.align(recording, Progress(), annotation)
            flags = [MISMATCH] if result.mismatches or result.misfit > _MISFIT * self._aligner.tolerance else []
            lexicon, spoken = self._corpus.conventions.lexicon, (t for t in result.tiers if t.role is Role.WORDS)
            targets = [tier for words in spoken for tier in _target(prompt, words, lexicon)]
            with session.lock:
                if not session.takes[take.number].rejected:
                    labels.add_results(recording, [*result.tiers, *targets], "aligning")
        except WorkbenchError as error:
            flags = [] if session.takes[take.number].rejected else [f"not aligned: {error}"]
        if new := [flag for flag in flags if flag not in session.takes[take.number].flags]:
            session.amend(take.number, flags=(*session.takes[take.number].flags, *new))
        self._changed()


def _with_end_points(prompt: Prompt, span: Span, stored: Stored) -> Stored:
    annotation, label = stored.annotation, Label(*span, prompt.text, Source.PERSON)
    speech = Tier.spanning(SPEECH, [label], annotation.start, annotation.end, Source.PERSON)
    others = [tier for tier in annotation.tiers if tier.name != SPEECH]
    return replace(stored, annotation=annotation.with_tiers([speech, *others]))


def _target(prompt: Prompt, words: Tier, lexicon: Lexicon) -> list[Tier]:
    """In a carrier phrase, a tier that marks the target."""
    first, spoken = len(lexicon.words(prompt.before)), words.labelled
    own = spoken[first : first + len(lexicon.words(prompt.target))]
    if not (prompt.before or prompt.after) or not own or len(spoken) != len(lexicon.words(prompt.text)):
        return []
    return [
        model_tier("target", [Label(own[0].start, own[-1].end, prompt.target, Source.MODEL)], words.end, words.model)
    ]

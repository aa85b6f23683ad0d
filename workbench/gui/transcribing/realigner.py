"""Aligning each turn that has been typed in, in the background, as soon as the typing pauses."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QTimer

from workbench.annotation.model import Annotation
from workbench.corpus.document import Document
from workbench.corpus.speaker_channels import speech_in
from workbench.errors import WorkbenchError
from workbench.gui.editor.navigator import Navigator
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.tasks import Tasks
from workbench.progress import Progress
from workbench.transcription.turn_tiers import ROLES, Spoken, under, with_speaker, with_spoken

_TITLE, _QUIET_MS = "Aligning a turn", 350
Found = tuple[Spoken, str] | str | None  # This is the turn and the aligner's name, or what went wrong.


class Typed(NamedTuple):
    """A turn is known by a time inside it, since its edges may move meanwhile."""

    document: Document
    time: float
    speaker: str

    def find(self, annotation: Annotation) -> Spoken | None:
        tier = annotation.by_speaker(ROLES[0]).get(self.speaker)
        if not tier or not (turn := tier.labels[tier.index_at(self.time)]).text.strip():
            return None
        return Spoken(self.speaker, turn, *(under(annotation, self.speaker, role, turn.span) for role in ROLES[1:]))


class Realigner:
    def __init__(self, session: WorkSession, navigator: Navigator, tasks: Tasks, messages: Messages) -> None:
        self._session, self._navigator, self._tasks, self._messages = session, navigator, tasks, messages
        self.waiting: dict[Typed, Hashable] = {}  # Each alignment is undone with the run of edits that it follows.
        self._timer = QTimer(navigator.editor, interval=_QUIET_MS, singleShot=True)
        self._timer.timeout.connect(self._next)
        session.closing.connect(self.waiting.clear)
        session.saving.connect(self.finish)

    def add(self, typed: Typed, run: Hashable) -> None:
        self.waiting[typed] = run
        self._timer.start()

    def follow(self, old: str, new: str, time: float | None = None) -> None:
        """Catch up with a speaker's new name, or with `time`, with one turn's new speaker."""
        for typed in [each for each in self.waiting if each.speaker == old and time in (None, each.time)]:
            self.waiting[typed._replace(speaker=new)] = self.waiting.pop(typed)

    def _next(self) -> None:
        if not self.waiting:
            return
        self._timer.start()
        if not self._tasks.is_running(_TITLE) and not self._tasks.is_waiting and self._session.is_ready:
            work, done = self._job(next(iter(self.waiting)))
            self._tasks.run(_TITLE, work, done, quiet=True)

    def finish(self) -> None:
        """Align whatever is waiting at once, so that no file is saved with words that its turns no longer have."""
        for typed in list(self.waiting):
            work, done = self._job(typed)
            done(self._tasks.wait_for(_TITLE, partial(work, Progress())))

    def _job(self, typed: Typed) -> tuple[Callable[[Progress], Found], Callable[[Found], None]]:
        """The work for another thread, and what takes its result."""
        corpus, document, before = self._session.open_workspace().corpus, typed.document, typed.document.annotation
        spoken = typed.find(before)

        def work(progress: Progress) -> Found:
            from workbench.commands.align import corpus_aligner
            from workbench.transcription.realigning import realigned

            if not spoken:
                return None
            try:
                aligner = corpus_aligner(corpus, None).for_language_of(before)
                channels = corpus.catalogue.found_channels(document.recording, speech_in(before), progress)
                audio = corpus.catalogue.audio(document.recording, typed.speaker, channels)
                return realigned(aligner, audio, before, spoken, progress), aligner.model.name
            except WorkbenchError as error:
                return str(error)

        return work, partial(self._apply, typed, spoken)

    def _apply(self, typed: Typed, before: Spoken | None, found: Found) -> None:
        document, state = typed.document, self._navigator.state
        is_dragging = state.document is document and state.annotation is not document.annotation
        if typed not in self.waiting or is_dragging or typed.find(document.annotation) != before:
            return
        run = self.waiting.pop(typed)
        if isinstance(found, str):
            self._messages.say(f"The text is kept, but its words could not be aligned. {found}")
        elif found and not document.history.undone:
            annotation = with_speaker(document.annotation, typed.speaker, (found[1], found[1]))
            after = with_spoken(annotation, typed.speaker, found[0].turn.span, [found[0]], lambda label: False)
            document.edit(after, "typing", run)
            self._navigator.show_edit(document)

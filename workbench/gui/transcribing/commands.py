"""Transcribing from the window, naming and sorting the speakers, and exporting. Heavy modules load in the worker."""

from collections import deque
from functools import partial

from PySide6.QtCore import QTimer

from workbench.annotation.model import Annotation, Role
from workbench.corpus.document import Document
from workbench.corpus.recordings import Recording
from workbench.gui.editor.navigator import Navigator
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.side_panel import SidePanel
from workbench.gui.shell.tasks import Tasks
from workbench.gui.transcribing import forms
from workbench.gui.transcribing.panel import TranscriptPanel
from workbench.gui.transcribing.realigner import Realigner
from workbench.gui.widgets import dialogs
from workbench.progress import Progress
from workbench.transcription import turn_edits
from workbench.transcription.published import DEFAULT, NO_WORDS
from workbench.transcription.results import Part

TAB, _TITLE = "Text", "Transcribing"
_FILES = "Word (*.docx);;Text (*.txt);;Subtitles (*.srt);;ELAN (*.eaf)"
_SHORTEST_SELECTION = 0.3  # Seconds.


class Transcribing:
    def __init__(
        self, session: WorkSession, navigator: Navigator, side: SidePanel, tasks: Tasks, messages: Messages
    ) -> None:
        self._session, self._navigator, self._state = session, navigator, navigator.state
        self._side, self._tasks, self._messages = side, tasks, messages
        self._model = DEFAULT
        self._arrived: deque[tuple[Recording, Part, object]] = deque()  # The worker adds to this.
        self._new_names: dict[tuple[Recording, str], str] = {}  # Speakers may be named while the work goes on.
        self._timer = QTimer(navigator.editor, interval=100)
        self._timer.timeout.connect(self._take_arrived)
        self.realigner = Realigner(session, navigator, tasks, messages)
        self._commands = self._declared()
        actions = {command.name: partial(self._run, command) for command in self._commands}
        self.panel = TranscriptPanel(session, navigator, self.realigner, messages, actions)
        side.add(TAB, self.panel)
        session.closing.connect(self._arrived.clear)

    def _run(self, command: Command) -> None:
        with self._messages.complaining():
            if command.enabled():
                command.run()

    @property
    def _document(self) -> Document:
        assert self._state.document
        return self._state.document

    # Transcribing

    def _ask(self, model: str = "") -> None:
        (start, end), settings = self._state.selection, self._session.open_workspace().corpus.catalogue.settings
        scopes = [forms.RECORDING, forms.CORPUS]
        if end - start >= _SHORTEST_SELECTION:
            scopes.insert(1, forms.SELECTION)
        forms.ask_how(self._messages.window, settings, scopes, model or self._model, self._start)

    def _start(self, choices: forms.Choices) -> None:
        document, corpus, before = self._document, self._session.snapshot(), self._document.annotation
        span = self._state.selection if choices.scope == forms.SELECTION else (0.0, document.audio.duration)
        self._model = self._model if choices.model == NO_WORDS else choices.model

        def everything(progress: Progress) -> int:
            from workbench.commands.transcribe import transcribe

            _, model, language, speakers, names = choices
            root = corpus.catalogue.root
            return len(
                transcribe(
                    corpus, model=model, language=language, speakers=speakers, names=names, out=root, progress=progress
                )
            )

        def here(progress: Progress) -> int:
            from workbench.commands.inputs import as_corpus
            from workbench.commands.transcribe import prepared
            from workbench.transcription.recordings import Request, parts

            own, request = (
                as_corpus(corpus, None, choices.language),
                Request(choices.model, choices.speakers, choices.names),
            )
            for part in parts(own, document.recording, before, span, request, prepared(request, progress)):
                progress.check()
                self._arrived.append((document.recording, part, progress))
            return 1

        def done(count: int) -> None:
            said = f"Transcribed {count:,} recordings." if choices.scope == forms.CORPUS else "Transcribed."
            self._messages.say(" ".join([said, *task.progress.notes]))

        is_all = choices.scope == forms.CORPUS
        self._new_names.clear()
        self._timer.start()
        self._side.reveal(TAB)
        after = self._session.note_rewritten if is_all else self._take_arrived
        task = self._tasks.run(_TITLE, everything if is_all else here, done, always=after)

    def _take_arrived(self) -> None:
        """Add the finished turns to their document, unless a boundary is being dragged."""
        state = self._state
        while self._arrived and self._session.workspace and not self._tasks.is_waiting:
            if state.document and state.annotation is not state.document.annotation:
                return
            recording, part, run = self._arrived.popleft()
            with self._messages.complaining():
                document = self._navigator.document(recording)
                names = {old: new for (own, old), new in self._new_names.items() if own == recording}
                document.edit(part.with_names(names).applied_to(document.annotation), "transcribing", id(run))
                self._navigator.show_edit(document)
        if not self._arrived and not self._tasks.is_running(_TITLE):
            self._timer.stop()

    # Speakers

    def _name_speakers(self) -> None:
        def rename(names: dict[str, str]) -> None:
            recording = self._document.recording
            self._state.edit(turn_edits.with_names(self._state.annotation, names), "naming speakers")
            earlier = {key: names.get(new, new) if key[0] == recording else new for key, new in self._new_names.items()}
            self._new_names = {(recording, old): new for old, new in names.items()} | earlier
            for old, new in names.items():
                self.realigner.follow(old, new)

        forms.ask_names(self._messages.window, turn_edits.speakers_in(self._state.annotation), rename)

    def _resort(self) -> None:
        document, before = self._document, self._document.annotation

        def work(progress: Progress) -> tuple[Annotation, int]:
            from workbench.transcription.resorting import resorted

            return resorted(before, document.audio, progress)

        def done(found: tuple[Annotation, int]) -> None:
            if document.annotation is not before:
                self._messages.say("The labels changed meanwhile, so the turns were not sorted. Try again.")
                return
            document.edit(found[0], "sorting the turns")
            self._navigator.show_edit(document)
            self._messages.say(f"{found[1]:,} of the turns moved to another speaker.")

        self._tasks.run("Sorting the turns", work, done)

    def _export(self) -> None:
        document, corpus = self._document, self._session.snapshot()
        stem, annotation = f"{document.recording.place.stem} transcript", document.annotation
        if path := dialogs.choose_target(self._messages.window, "Export the transcript", stem, _FILES):

            def work(progress: Progress) -> None:
                from workbench.commands.export_transcript import export_transcript

                lexicon = corpus.for_language_of(annotation).conventions.lexicon
                export_transcript(annotation, lexicon, document.recording.textgrid, path)

            self._tasks.write(path, work)

    def _declared(self) -> list[Command]:
        def is_open() -> bool:
            return self._session.is_ready and bool(self._state.document)

        def has_turns() -> bool:
            return is_open() and any(tier.role is Role.UTTERANCES for tier in self._state.annotation.tiers)

        def is_idle() -> bool:
            return is_open() and not self._tasks.is_running(_TITLE)

        def show() -> None:
            self._side.reveal(TAB)
            self.panel.text.setFocus()

        return [
            Command("transcribe", "Align", "Transcribe…", self._ask, "Ctrl+Shift+W", enabled=is_idle),
            Command(
                "find_turns", "Align", "Find the turns, to type them…", partial(self._ask, NO_WORDS), enabled=is_idle
            ),
            Command("show_transcript", "Align", "Go to the transcript", show, "F6", enabled=is_open),
            Command("name_speakers", "Align", "Name or merge speakers…", self._name_speakers, enabled=has_turns),
            Command("resort", "Align", "Re-sort the turns by voice", self._resort, enabled=has_turns),
            Command("export_transcript", "Align", "Export the transcript…", self._export, enabled=has_turns),
        ]

    def commands(self) -> list[Command]:
        return self._commands

"""Phillips's listening task. Nothing on screen gives away the word, the speaker or the transcription."""

import string
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QGridLayout, QProgressBar

from workbench.corpus.corpus import Corpus
from workbench.datasets.utterances import read_utterances
from workbench.errors import FileError, WorkbenchError
from workbench.gui.editor.editor import Editor
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets.builders import STRETCH, button, column, configured, label, row
from workbench.gui.widgets.dialogs import Form
from workbench.playback.player import Playing
from workbench.progress import Progress
from workbench.vowels.listeners import NOT_SURE, ListeningSession, context_span
from workbench.vowels.tokens import vowel_tokens

_KEYS = "qwertyuiopasdfghjkl;zxcvbnm,./1234567890" + string.ascii_uppercase
_PAUSE = 0.5  # So many seconds lie between the vowel in its context and the vowel alone.


def set_up_listening(session: WorkSession, editor: Editor, tasks: Tasks, messages: Messages) -> Form:
    advice = (
        "You hear each vowel between its neighbours, then alone, and name it with one key. Answers are saved at once."
    )
    form = Form(messages.window, "Label vowels by ear", advice, "Start")
    name = form.text("Listener", editor.state.preferences.values.listener)
    share, shares = form.number("Share", 1, 1, 99), form.number("of", 1, 1, 99)
    seed = form.number("Shuffle (the same for all who share)", 1, 0, 1e6)

    def start() -> None:
        if not name.text().strip() or share.value() > shares.value():
            raise WorkbenchError("Give the listener's name, and a share no higher than the number of shares.")
        corpus, choices = session.snapshot(), (name.text(), int(seed.value()), int(share.value()), int(shares.value()))
        editor.state.preferences.set(listener=name.text())
        tasks.run(
            "Finding vowels",
            partial(_prepare, corpus, choices),
            lambda found: ListeningDialog(editor, messages, *found).show(),
        )

    form.ask(start)
    return form


def _prepare(
    corpus: Corpus, choices: tuple[str, int, int, int], progress: Progress
) -> tuple[ListeningSession, dict[str, str]]:
    if not (tokens := vowel_tokens(corpus, read_utterances(corpus, progress))):
        raise FileError(corpus.catalogue.path, "no labelled vowels were found")
    sounds = {
        token.category: token.segment.ipa for token in sorted(tokens, key=lambda t: t.segment.symbol == t.category)
    }
    return ListeningSession(corpus, tokens, *choices), dict(sorted(sounds.items()))


class ListeningDialog(QDialog):
    """The main window is hidden for as long as this is open."""

    def __init__(
        self, editor: Editor, messages: Messages, session: ListeningSession, categories: dict[str, str]
    ) -> None:
        super().__init__(messages.window)
        configured(self, windowTitle="Which vowel?", modal=True, minimumWidth=760)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._player, self._messages, self.session = editor.player, messages, session
        self._answers = dict(zip(_KEYS, categories, strict=False)) | {"?": NOT_SURE}
        self.status = label(role="title")
        self._bar = QProgressBar(maximum=max(1, len(session.tokens)), textVisible=False)
        grid = QGridLayout()
        for number, (name, sound) in enumerate(categories.items()):
            key = button(f"{name}  [{sound}]\n{_KEYS[number : number + 1]}", partial(self._answer, name))
            key.setMinimumHeight(52)
            grid.addWidget(key, *divmod(number, 10))
        controls = row(
            button("Play again (Space)", self._play, "primary"),
            button("Not sure (?)", partial(self._answer, NOT_SURE)),
            button("Back (Backspace)", self._back),
            STRETCH,
            button("Stop for now (Esc)", self.accept),
        )
        self.setLayout(column(self.status, self._bar, grid, controls, margin=20, spacing=14))
        self.setFocus()
        messages.window.hide()
        self.finished.connect(editor.stop)
        self.finished.connect(messages.window.show)
        self._play()

    def _play(self) -> None:
        token, session = self.session.current, self.session
        self._bar.setValue(session.position)
        self.status.setText(
            f"Vowel {session.position + 1:,} of {len(session.tokens):,}" if token else "That was the last one."
        )
        if token:
            self._player.play(Playing(token.utterance.audio, [context_span(token), token.span], gap=_PAUSE))

    def _answer(self, name: str) -> None:
        if self.session.current:
            try:
                self.session.answer(name)
            except WorkbenchError as error:
                self._messages.complain(error)
            self._play()

    def _back(self) -> None:
        self.session.back()
        self._play()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.isAutoRepeat():  # A held key must not answer for vowels that nobody heard.
            return
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Tab):
            self._play()
        elif event.key() == Qt.Key.Key_Backspace:
            self._back()
        elif name := self._answers.get(event.text()) or self._answers.get(event.text().lower()):
            self._answer(name)
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, next: bool) -> bool:
        return False

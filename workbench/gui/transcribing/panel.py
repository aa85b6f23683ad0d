"""The transcript panel: running text that follows the playback, and is corrected or typed by keyboard."""

from bisect import bisect
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QPoint, QTimer
from PySide6.QtGui import QColor, QKeySequence, QShowEvent, QTextCharFormat
from PySide6.QtWidgets import QMenu, QStackedLayout, QTextEdit, QWidget

from workbench.annotation.edits import accept
from workbench.annotation.label import Label
from workbench.annotation.model import Annotation, Role
from workbench.annotation.results import MISPLACED
from workbench.errors import WorkbenchError
from workbench.formats.transcripts.writing import clock
from workbench.gui.editor.navigator import Navigator
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.messages import Messages
from workbench.gui.transcribing.realigner import Realigner, Typed
from workbench.gui.transcribing.turn_text import Line, TurnText
from workbench.gui.widgets import theme
from workbench.gui.widgets.builders import STRETCH, boxed, button, column, empty_state, label, menu_text, row
from workbench.phonetics.lexicon import Lexicon
from workbench.transcription import turn_edits
from workbench.transcription.texts import UNWRITTEN, Place, placed_labels
from workbench.transcription.turn_tiers import Spoken, corrected_turns, is_free, under

_KEYS = (
    "Tab plays the turn, and Ctrl+Enter the next. Enter splits, Backspace joins, and Ctrl+1, 2… give it to a speaker."
)
_LONGEST_VIEW = 20.0  # The editor shows at most so many seconds of a turn.


class TranscriptPanel(QWidget):
    """`actions` are the commands that its buttons run, by name."""

    def __init__(
        self,
        session: WorkSession,
        navigator: Navigator,
        realigner: Realigner,
        messages: Messages,
        actions: Mapping[str, Callable[[], object]],
    ) -> None:
        super().__init__()
        self._session, self._editor, self._state = session, navigator.editor, navigator.state
        self._realigner, self._messages = realigner, messages
        self.turns: list[Spoken] = []
        self._shown: Annotation | None = None
        self._playing: tuple[int, Place] | None = None
        self.text, self.status = TurnText(), label(role="muted", wrap=True)
        self.text.keys = {keys: partial(self._attempt, action) for _, keys, action in self._actions()}
        self.text.keys |= {f"Ctrl+{n + 1}": partial(self._attempt, partial(self._give, n)) for n in range(9)}
        tools = button("Speakers…", actions["name_speakers"]), button("Re-sort", actions["resort"])
        tools[1].setToolTip("Sort the turns that nobody has touched again, by the voices in those that you placed.")
        top = row(*tools, STRETCH, button("Export…", actions["export_transcript"]))
        advice = "Find who says what, or only find the turns and type them yourself. No audio leaves this computer."
        starts = button("Transcribe…", actions["transcribe"], "primary"), button("Type it…", actions["find_turns"])
        self._pages = QStackedLayout(self)
        self._pages.addWidget(empty_state("No transcript yet", advice, *starts))
        self._pages.addWidget(boxed(column(top, self.text, self.status, margin=8)))
        self._clock = QTimer(self, interval=50)
        self._clock.timeout.connect(self._follow_playback)
        self.text.typed.connect(self._retype)
        self.text.clicked.connect(self._hear_word)
        self.text.join_requested.connect(lambda number: self._attempt(partial(self._join, number)))
        self.text.customContextMenuRequested.connect(self._show_menu)
        self.text.verticalScrollBar().valueChanged.connect(self._mark)
        self._state.selected.connect(self._follow)
        session.readiness_changed.connect(self._mark)

    def _actions(self) -> list[tuple[str, str, Callable[[], object]]]:
        return [
            ("Play the turn, or stop", "Tab", self._play_or_stop),
            ("Play on from this word", "Shift+Tab", self._play_on),
            ("Go to the next turn, and play it", "Ctrl+Return", self._go_on),
            ("Mark the turn's text as checked, and go on", "Ctrl+J", self._check),
            ("Split the turn here", "Return", self._split),
            ("Join it to the speaker's last turn", "Alt+Backspace", lambda: self._join(self.text.caret[0])),
            ("", "Esc", self._editor.stop),
            ("", "Ctrl+Z", partial(self._step_history, False)),
            *(("", keys, partial(self._step_history, True)) for keys in ("Ctrl+Y", "Ctrl+Shift+Z")),
        ]

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            if self.turns:
                action()
        except WorkbenchError as error:
            self._messages.say(str(error))

    # Showing

    @property
    def _lexicon(self) -> Lexicon:
        if self._session.is_ready:
            with suppress(WorkbenchError):  # Aligning reports a fault in the dictionary.
                return self._session.open_workspace().corpus.for_language_of(self._state.annotation).conventions.lexicon
        return Lexicon()

    def showEvent(self, event: QShowEvent) -> None:
        self._clock.start()
        self._follow()

    def _follow(self) -> None:
        annotation = self._state.document.annotation if self._state.document else None
        if not self.isVisible():
            return
        if annotation is not self._shown:
            self._load(annotation)
        if not self.text.hasFocus() and (number := self._turn_at(self._state.selection[0])) is not None:
            self.text.scroll_to(number)

    def _load(self, annotation: Annotation | None) -> None:
        number, column = self.text.caret
        caret = self.turns[number] if number < len(self.turns) else None
        self._shown, self._playing = annotation, None
        self.turns = corrected_turns(annotation, lambda: self._lexicon) if annotation else []
        names = turn_edits.speakers_in(annotation) if annotation else []
        colours = {name: theme.SERIES[n % len(theme.SERIES)] for n, name in enumerate(names)}
        texts = ["" if each.turn.text == UNWRITTEN else _one_line(each.turn.text) for each in self.turns]
        self.text.show_lines(
            [
                Line(each.speaker, colours[each.speaker], "✓ " * each.turn.checked + clock(each.turn.start), text)
                for each, text in zip(self.turns, texts, strict=True)
            ]
        )
        same = (n for n, each in enumerate(self.turns) if caret and each.turn.start == caret.turn.start)
        if (now := next(same, None)) not in (None, self.text.caret[0]):
            self.text.put_caret(now or 0, column)
        self._pages.setCurrentIndex(bool(self.turns))
        left = sum(not each.turn.trusted for each in self.turns)
        unchecked = f"{left:,} of {len(self.turns):,} turns are model-labelled, with doubtful words underlined. "
        self.status.setText(unchecked * bool(left) + _KEYS)
        self._mark()

    def _words(self, number: int) -> list[tuple[Place, Label]]:
        spoken = self.turns[number]
        labels = [
            each for each in under(self._state.annotation, spoken.speaker, Role.WORDS, spoken.turn.span) if each.text
        ]
        return placed_labels(self.text.lines[number].text, labels, self._lexicon)

    def _mark(self) -> None:
        """Underline the doubtful words in view, and light the one that is being played."""
        doubt, playing, marks = QTextCharFormat(), QTextCharFormat(), []
        doubt.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        doubt.setUnderlineColor(QColor(theme.current().warning))
        playing.setBackground(theme.tint(theme.current().accent, 70))
        shown = (n for n, _ in self.text.shown() if n < len(self.turns) and not self.turns[n].turn.trusted)
        places = [(n, place, doubt) for n in shown for place, word in self._words(n) if _is_doubtful(word)]
        for number, (first, stop), style in [*places, *([(*self._playing, playing)] if self._playing else [])]:
            marks.append(mark := QTextEdit.ExtraSelection())
            mark.cursor, mark.format = self.text.cursor_over(number, first, number, stop), style
        self.text.setExtraSelections(marks)

    def _turn_at(self, time: float) -> int | None:
        """Where turns overlap, the caret's, or else the longest."""
        last = bisect(self.turns, time, key=lambda each: each.turn.start)
        near = [n for n in range(max(0, last - 20), last) if time < self.turns[n].turn.end]
        return max(near, key=lambda n: (n == self.text.caret[0], self.turns[n].turn.duration), default=None)

    def _follow_playback(self) -> None:
        time, now = self._editor.player.position(), None
        if not self.isVisible():
            self._clock.stop()
        elif time is not None and (number := self._turn_at(time)) is not None:
            now = next(((number, place) for place, word in self._words(number) if word.start <= time < word.end), None)
            self.text.scroll_to(number)
            if self.text.hasFocus() and time > (view := self._state.view)[1]:
                self._state.show(time, time + view[1] - view[0])
        if now != self._playing:
            self._playing = now
            self._mark()

    # Listening

    @property
    def _current(self) -> Spoken:
        return self.turns[self.text.caret[0]]

    def _word_at_caret(self) -> Label | None:
        number, column = self.text.caret
        return next((word for (_, stop), word in self._words(number) if column <= stop), None)

    def _select(self, word: Label | None) -> None:
        """Show the caret's turn in the editor, with a word or else the whole of it selected."""
        spoken, annotation = self._current, self._state.annotation
        tier = annotation.by_speaker(Role.WORDS if word else Role.UTTERANCES)[spoken.speaker]
        start, end = spoken.turn.span
        if (start < self._state.view[0] or end > self._state.view[1]) and end - start < _LONGEST_VIEW:
            self._state.show(start - 0.3, end + 0.3)
        self._state.select(*(word or spoken.turn).span, annotation.index_of(tier))
        self._state.reveal()

    def _hear_word(self) -> None:
        if self.turns:
            self._select(self._word_at_caret())
            self._editor.play(*self._state.selection)

    def _play_or_stop(self) -> None:
        self._select(None)
        self._editor.play_or_stop()

    def _play_on(self) -> None:
        self._editor.play((self._word_at_caret() or self._current.turn).start, self._state.annotation.end)

    def _go_on(self) -> None:
        if (number := self.text.caret[0] + 1) < len(self.turns):
            self.text.put_caret(number)
            self._select(None)
            self._editor.play(*self._current.turn.span)

    # Editing

    def _retype(self, number: int, text: str) -> None:
        spoken, document = self.turns[number], self._state.document
        assert document
        typed = Typed(document, spoken.turn.middle, spoken.speaker)
        after = turn_edits.retyped(document.annotation, spoken, text if text.strip() else UNWRITTEN, self._lexicon)
        self._state.edit(after, "typing", typed)
        self._realigner.add(typed, typed)

    def _step_history(self, is_forward: bool) -> None:
        assert self._state.document
        (self._state.document.redo if is_forward else self._state.document.undo)()
        self._state.refresh()

    def _check(self) -> None:
        annotation, spoken = self._state.annotation, self._current
        tier = annotation.by_speaker(Role.UTTERANCES)[spoken.speaker]
        checked = accept(tier, tier.index_at(spoken.turn.middle))
        self._state.edit(annotation.replacing(tier, checked), "checking a turn")
        self._go_on()

    def _split(self) -> None:
        (number, column), spoken, document = self.text.caret, self._current, self._state.document
        assert document
        text, time = self.text.lines[number].text, self._editor.player.position() or self._state.selection[0]
        after = turn_edits.split(document.annotation, spoken, text, column, time, self._lexicon)
        self._state.edit(after, "splitting a turn", run := object())
        halves = [n for n, each in enumerate(self.turns) if each.speaker == spoken.speaker and n >= number][:2]
        if any(typed.speaker == spoken.speaker for typed in self._realigner.waiting):
            for half in halves:
                self._realigner.add(Typed(document, self.turns[half].turn.middle, spoken.speaker), run)
        self.text.put_caret(halves[-1])

    def _join(self, number: int) -> None:
        """A turn that has no words is removed instead."""
        if number == len(self.turns):
            return
        spoken = self.turns[number]
        if spoken.turn.text == UNWRITTEN and number == self.text.caret[0]:
            self._state.edit(turn_edits.removed(self._state.annotation, spoken, self._lexicon), "removing a turn")
            self._messages.say("The turn is removed. Ctrl+Z brings it back.")
            return
        earlier = max((n for n in range(number) if self.turns[n].speaker == spoken.speaker), default=0)
        column = len(self.text.lines[earlier].text) + 1
        self._state.edit(turn_edits.joined(self._state.annotation, spoken), "joining turns")
        self.text.put_caret(earlier, column)

    def _give(self, place: int) -> None:
        """Give the caret's turn to the speaker in that place, or beyond the last, to a new one."""
        annotation, spoken = self._state.annotation, self._current
        names = turn_edits.speakers_in(annotation)
        if place >= len(names) and "" in names:
            self._realigner.follow("", first := turn_edits.free_name(names))
            annotation, spoken = (
                turn_edits.renamed(annotation, "", first),
                spoken._replace(speaker=spoken.speaker or first),
            )
            names = turn_edits.speakers_in(annotation)
        speaker = names[place] if place < len(names) else turn_edits.free_name(names)
        count = len(self.turns)
        self._state.edit(turn_edits.given_to(annotation, spoken, speaker), "giving a turn to a speaker")
        self._realigner.follow(spoken.speaker, speaker, spoken.turn.middle)
        advice = "Once you have placed a few turns, Re-sort moves the others to the voices that they fit."
        self._messages.say(advice if len(self.turns) == count else "It has joined the speaker's turn that it overlaps.")

    def _show_menu(self, position: QPoint) -> None:
        if not self.text.textCursor().hasSelection():
            self.text.setTextCursor(self.text.cursorForPosition(position))
        names = [name or "this speaker" for name in turn_edits.speakers_in(self._state.annotation)]
        gifts = [
            (f"Give it to {name}", f"Ctrl+{n + 1}" * (n < 9), partial(self._give, n))
            for n, name in enumerate([*names, "a new speaker"])
        ]
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        for group in ([("Copy", "Ctrl+C", self.text.copy)], self._actions(), gifts):
            for text, keys, action in (each for each in group if each[0]):
                shown = QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)
                menu.addAction(f"{menu_text(text)}\t{shown}", partial(self._attempt, action))
            menu.addSeparator()
        menu.popup(self.text.viewport().mapToGlobal(position))


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())


def _is_doubtful(word: Label) -> bool:
    return is_free(word) and (word.text == UNWRITTEN or (word.confidence is not None and word.confidence < MISPLACED))

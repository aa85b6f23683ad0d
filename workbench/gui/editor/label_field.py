"""The field that typing goes into, with completions, X-SAMPA input and the IPA palette."""

from collections.abc import Callable
from itertools import groupby

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QDialog, QGridLayout, QLineEdit, QToolButton, QWidget

from workbench.annotation import edits
from workbench.gui.editor.state import EditorState
from workbench.gui.widgets.builders import column, configured, label, menu_text, tooltip
from workbench.phonetics import ipa

Key, Modifier = Qt.Key, Qt.KeyboardModifier
# On the way to a character, Windows reports AltGr as Control and Alt, and macOS reports Option as Alt.
_SHIFTING_KEYS = (Key.Key_Shift, Key.Key_CapsLock, Key.Key_Control, Key.Key_Alt, Key.Key_AltGr, Key.Key_Mode_switch)
_DEAD_KEYS = range(Key.Key_Dead_Grave, Key.Key_Dead_Longsolidusoverlay + 1)
_LONE_ACCENTS = str.maketrans("˜ˆ", "~^")  # A Mac's dead keys give these when Space follows them.


class LabelField(QLineEdit):
    """Holds the keyboard for the editor, so that typing goes straight into the selected label."""

    def __init__(self, state: EditorState) -> None:
        super().__init__()
        configured(self, maxLength=1 << 24, accessibleName="Label")
        self.state = state
        self.is_command: Callable[[QKeyEvent], bool] = lambda event: False
        self.completions: list[str] = []
        self._place: tuple[object, ...] = ()
        self._xsampa = ""  # typed since the caret last moved otherwise
        self.textEdited.connect(self._store)
        state.selected.connect(self._load)

    def _load(self) -> None:
        state, label = self.state, self.state.label
        place = state.document, state.tier_index, label and label.start
        text = label.text if label else ""
        if place != self._place or text != self.text():
            self._place, self._xsampa, self.completions = place, "", []
            self.setText(text)
        self.setReadOnly(label is None)
        self.setPlaceholderText("Type a label" if label else "Select an interval or a point to label it")

    def _store(self, text: str) -> None:
        state = self.state
        if (index := state.label_index) is not None and state.lane:
            self.completions = state.lane.inventory.completions(state.tier, text) if text else []
            state.edit_tier(edits.set_text(state.tier, index, text), "typing", run=self._place)

    def complete(self, number: int = 0) -> None:
        if number < len(self.completions):
            self.setText(self.completions[number])
            self._store(self.text())

    def insert_symbol(self, text: str) -> None:
        if not self.isReadOnly():
            self.insert(text)

    def event(self, event: QEvent) -> bool:
        is_offer = event.type() == QEvent.Type.ShortcutOverride
        if is_offer and isinstance(event, QKeyEvent) and self.is_command(event):
            event.ignore()  # the editor's Ctrl+A, Ctrl+Z and so on win over the field's own
            return True
        return super().event(event)

    @property
    def _takes_xsampa(self) -> bool:
        return self.state.preferences.values.type_xsampa and not self.isReadOnly()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        typed, held = event.text(), event.modifiers()
        is_control = held & Modifier.ControlModifier and not held & Modifier.AltModifier
        if self._takes_xsampa and event.key() in _DEAD_KEYS:
            return
        if self._takes_xsampa and typed and typed.isprintable() and not is_control:
            self._type_xsampa(typed)
            return
        if event.key() not in _SHIFTING_KEYS:
            self._xsampa = ""
        super().keyPressEvent(event)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        """On macOS and Linux, what a dead key types comes this way."""
        if self._takes_xsampa and event.commitString() and not event.replacementLength():
            super().inputMethodEvent(QInputMethodEvent())  # This removes the accent that was shown while it waited.
            self._type_xsampa(event.commitString())
            event.setCommitString("")
        super().inputMethodEvent(event)

    def _type_xsampa(self, typed: str) -> None:
        # A further key may change the symbol before it, as \ turns r into ɹ, so the whole run is converted again.
        shown = ipa.from_xsampa(self._xsampa)
        if self.hasSelectedText() or not self.text()[: self.cursorPosition()].endswith(shown):
            self._xsampa = shown = ""
        self._xsampa += typed.translate(_LONE_ACCENTS)
        if shown:
            self.setSelection(self.cursorPosition() - len(shown), len(shown))
        self.insert(ipa.from_xsampa(self._xsampa))


class IpaPalette(QDialog):
    def __init__(self, field: LabelField, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Tool | Qt.WindowType.WindowDoesNotAcceptFocus)
        configured(self, windowTitle="IPA")
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.keys: dict[str, QToolButton] = {}
        grid, line = configured(QGridLayout(), horizontalSpacing=0, verticalSpacing=0), 0
        groups = {"trill": "liquid", "tap": "liquid", "lateral": "liquid"}
        letters = sorted(
            ipa.letters().values(),
            key=lambda a: (a.manner == "mark", a.manner == "vowel", groups.get(a.manner, a.manner)),
        )
        for name, own in groupby(letters, key=lambda letter: groups.get(letter.manner, letter.manner)):
            grid.addWidget(label(f"{name}s  ", "muted"), line, 0)
            for number, letter in enumerate(own):
                line += number > 0 and number % 16 == 0
                shown = f"◌{letter.ipa}" if letter.manner == "mark" else letter.ipa
                key = self.keys[letter.ipa] = configured(
                    QToolButton(), text=menu_text(shown), focusPolicy=Qt.FocusPolicy.NoFocus
                )
                key.setStyleSheet("font-size: 13pt; padding: 0")
                key.setFixedSize(30, 28)
                key.setToolTip(tooltip(f"{letter.description}\nX-SAMPA: {letter.xsampa}"))
                key.clicked.connect(lambda _=False, text=letter.ipa: field.insert_symbol(text))
                grid.addWidget(key, line, 1 + number % 16)
            line += 1
        self.setLayout(column(grid, margin=10))

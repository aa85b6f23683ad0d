"""The key events that macOS, Windows and other layouts send, simulated."""

from types import SimpleNamespace

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.helpers import tier, write_noise
from workbench import Annotation, write_annotation

Key, Modifier = Qt.Key, Qt.KeyboardModifier
NONE, CONTROL, ALT = Modifier.NoModifier, Modifier.ControlModifier, Modifier.AltModifier


@pytest.fixture
def editor(app, tmp_path):
    labels = Annotation.of([tier("words", [0, 0.3, 0.6, 1], "|sea|")])
    write_annotation(labels, write_noise(tmp_path / "a.wav").with_suffix(".TextGrid"))
    app.open(tmp_path / "a.wav").click(0.1, "words")
    app.focus()
    return app


def test_arrows_that_carry_the_keypad_flag_still_step_and_nudge(editor):
    QTest.keyClick(QApplication.focusWidget(), Key.Key_Right, ALT | Modifier.KeypadModifier)
    assert editor.state.label.text == "sea"
    QTest.keyClick(QApplication.focusWidget(), Key.Key_Right, CONTROL | Modifier.KeypadModifier)
    assert editor.state.label.start == pytest.approx(0.301)
    for key, held in ((Key.Key_Right, CONTROL), (Key.Key_Left, CONTROL | Modifier.ShiftModifier), (Key.Key_Up, ALT)):
        offer = QKeyEvent(QEvent.Type.ShortcutOverride, key, held | Modifier.KeypadModifier)
        editor.window.editor.field.event(offer)
        assert not offer.isAccepted()


def test_on_a_mac_no_command_depends_on_the_keys_that_hide_and_minimise(app, monkeypatch):
    commands = app.window.commands
    with_keys = [name for name in commands.all if commands.keys(name)]
    monkeypatch.setattr("workbench.gui.shell.commands.sys", SimpleNamespace(platform="darwin"))
    used = [keys.toString() for name in with_keys for keys in commands.keys(name)]
    assert all(map(commands.keys, with_keys))
    assert ({"Ctrl+H", "Ctrl+M"} & set(used), len(set(used))) == (set(), len(used))


def press(key, held=NONE, text=""):
    return QKeyEvent(QEvent.Type.KeyPress, key, held, text)


def commit(text):
    event = QInputMethodEvent()
    event.setCommitString(text)
    return event


@pytest.mark.parametrize(
    ("letter", "events", "expected"),
    [
        ("r", lambda: [press(Key.Key_Control), press(Key.Key_Alt), press(Key.Key_Backslash, CONTROL | ALT, "\\")], "ɹ"),
        ("r", lambda: [press(Key.Key_Alt), press(Key.Key_Shift), press(Key.Key_Backslash, ALT, "\\")], "ɹ"),
        ("s", lambda: [press(Key.Key_Dead_Grave), press(Key.Key_Space, text="`")], "ʂ"),
        ("s", lambda: [QInputMethodEvent("`", []), commit("`")], "ʂ"),
        ("O", lambda: [press(Key.Key_Alt), QInputMethodEvent("˜", []), commit("˜")], "ɔ\u0303"),
        ("S", lambda: [press(Key.Key_Control), press(Key.Key_9, CONTROL, "9")], "ʃ"),
    ],
    ids=["AltGr", "Option", "a dead key on Windows", "a dead key on a Mac", "a Mac's tilde", "Ctrl types nothing"],
)
def test_xsampa_can_be_typed_on_any_layout(editor, letter, events, expected):
    editor.press("Ctrl+Shift+X")
    editor.type(letter)
    for event in events():
        QApplication.sendEvent(editor.window.editor.field, event)
    editor.type("A")
    assert editor.state.label.text == f"{expected}ɑ"

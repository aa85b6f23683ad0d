"""Transcribing in the window, and the transcript panel's keys."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLabel, QLineEdit

from tests.helpers import JUDGE
from tests.transcription.talks import as_transcribed, conversation, said, words_of
from workbench import read_annotation, write_annotation
from workbench.gui.transcribing import forms
from workbench.phonetics.lexicon import Lexicon
from workbench.transcription import turn_edits


class Typist:
    def __init__(self, app):
        self.app, self.text = app, app.window.transcribing.panel.text
        app.focus()
        app.run("show_transcript")

    def press(self, *keys):
        for each in keys:
            QTest.keySequence(self.text, QKeySequence(each))

    def type(self, text):
        QTest.keyClicks(self.text, text)
        self.app.qtbot.waitUntil(lambda: not self.app.window.transcribing.realigner.waiting, timeout=60_000)


@pytest.fixture
def typist(app, tmp_path):
    path = tmp_path / "talk.flac"
    write_annotation(as_transcribed(path, conversation(path)), path.with_suffix(".TextGrid"))
    return Typist(app.open(tmp_path))


def start(app, command, model):
    app.run(command)
    _, models, *_ = app.form().findChildren(QComboBox)
    models.setCurrentIndex(models.findText(model, Qt.MatchFlag.MatchStartsWith))
    advice = " ".join(each.text() for each in app.form().findChildren(QLabel))
    app.form().accept()
    app.wait()
    return advice


def test_a_recording_is_transcribed_as_one_step_that_can_be_undone(app, tmp_path, whisper):
    turns = conversation(tmp_path / "talk.flac")
    app.open(tmp_path).run("transcribe")
    assert any("967 MB" in each.text() for each in app.form().findChildren(QLabel))
    app.form().reject()
    assert "Nothing is downloaded" in start(app, "transcribe", "Whisper tiny")
    assert [speaker for speaker, _ in said(app.state.annotation)] == [each.speaker for each in turns]
    assert (app.window.transcribing.panel.text.lines[0].text, len(app.lanes)) == (JUDGE, 6)
    app.press("Ctrl+Z")
    assert app.lanes == ["words", "phones"]


def test_a_selection_is_transcribed_under_the_name_of_its_voice(typist, whisper):
    app, turn = typist.app, typist.app.window.transcribing.panel.turns[3].turn
    before = said(app.state.annotation)
    app.state.edit(
        turn_edits.removed(app.state.annotation, app.window.transcribing.panel.turns[3], Lexicon()), "a test"
    )
    app.state.select(turn.start - 0.2, turn.end + 0.2)
    app.window.transcribing._start(forms.Choices(forms.SELECTION, "tiny", "", None, ()))
    app.wait()
    assert said(app.state.annotation) == before


def test_a_transcript_is_typed_from_nothing(app, tmp_path, whisper):
    turns = conversation(tmp_path / "talk.flac")
    start(app.open(tmp_path), "find_turns", "nobody")
    typist = Typist(app)
    typist.type(JUDGE)
    typist.press("Ctrl+Return")
    assert app.played[-1].spans[0] == pytest.approx(turns[1].turn.span, abs=0.15)
    words = app.state.annotation["Speaker 1 - words"].labelled[:9]
    assert [word.start for word in words] == pytest.approx([word.start for word in turns[0].words], abs=0.06)
    typist.press("Backspace")
    assert len(said(app.state.annotation)) == 5


def test_a_word_is_heard_corrected_and_aligned_and_all_that_is_undone_at_once(typist):
    app, text, before = typist.app, typist.text, typist.app.state.annotation
    text.put_caret(0, JUDGE.index("udge"))
    QTest.mouseClick(text.viewport(), Qt.MouseButton.LeftButton, pos=text.cursorRect().center())
    assert app.played[-1].spans == [before["Speaker 1 - words"].labelled[1].span]
    typist.press("Backspace")
    typist.type("f")
    assert words_of(app.state.annotation, "Speaker 1")[1] == "fudge"
    assert "F" in [phone.text for phone in app.state.annotation["Speaker 1 - phones"].labelled[:4]]
    typist.press("Ctrl+Z")
    assert (app.state.annotation, text.lines[0].text) == (before, JUDGE)


def test_saving_waits_for_what_was_just_typed(typist, tmp_path):
    typist.text.put_caret(0, JUDGE.index("udge"))
    typist.press("Backspace", "F")
    typist.app.run("save")
    assert words_of(read_annotation(tmp_path / "talk.TextGrid"), "Speaker 1")[1] == "fudge"


def test_turns_are_split_joined_given_and_named_by_key(typist, tmp_path):
    app, text, before = typist.app, typist.text, said(typist.app.state.annotation)
    text.put_caret(0, JUDGE.index("before"))
    typist.press("Return", "Ctrl+2")
    assert said(app.state.annotation)[:2] == [
        ("Speaker 1", "The judge took a short pause"),
        ("Speaker 2", "before she spoke."),
    ]
    typist.press("Ctrl+1", "Backspace")
    assert (said(app.state.annotation), text.toPlainText().splitlines()) == (before, [own for _, own in before])
    typist.press("Ctrl+A")
    typist.type("x")
    assert (said(app.state.annotation), text.toPlainText().splitlines()) == (before, [own for _, own in before])
    app.run("name_speakers")
    app.form().findChildren(QLineEdit)[1].setText("<b>Bo")
    app.form().accept()
    app.chosen = tmp_path / "talk transcript.eaf"
    app.run("export_transcript")
    app.wait()
    assert read_annotation(app.chosen)["<b>Bo"].labelled[0].text == before[1][1]


def test_the_word_that_is_being_played_is_lit(typist):
    word = typist.app.state.annotation["Speaker 2 - words"].labelled[1]
    typist.app.window.editor.player.position = lambda: word.middle
    typist.app.qtbot.waitUntil(lambda: bool(typist.text.extraSelections()))
    assert [mark.cursor.selectedText().lower() for mark in typist.text.extraSelections()] == [word.text]

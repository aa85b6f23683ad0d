"""Record, align, review and correct, in the window."""

import shutil

import pytest
import soundfile
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from tests.helpers import DEMO
from tests.recording.fake_device import device  # noqa: F401
from tests.virtual_audio import spoken_list
from workbench import new_session, read_annotation

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def transcribed(tmp_path):
    for name in ("a", "b"):
        shutil.copyfile(DEMO / "rms/sentence-1.flac", tmp_path / f"{name}.flac")
        (tmp_path / f"{name}.txt").write_text("The judge took a short pose before she spoke.")
    return tmp_path


def test_an_alignment_is_a_layer_until_accepted_as_one_edit(app, transcribed):
    app.open(transcribed).press("Ctrl+Shift+D")
    app.wait()
    assert (app.lanes, app.state.document.is_modified) == (
        ["words", "aligned words", "phones", "aligned phones"],
        False,
    )
    app.press("Ctrl+Shift+A")
    assert (app.lanes, len(app.state.annotation["words"].labelled)) == (["words", "phones"], 9)
    app.press("Ctrl+Z")
    assert not app.state.document.is_modified


def test_review_by_keyboard_then_fix_a_word_and_realign_it(app, transcribed):
    app.answers.append("Align")
    app.open(transcribed).run("align_all")
    app.wait()
    app.press("Ctrl+R")
    app.wait()
    assert (app.state.label.text, len(app.played)) == ("OW1", 1)
    app.press("Ctrl+J")
    assert "b.flac" in app.window.windowTitle()
    app.press("Alt+Up")
    app.window.editor.field.selectAll()
    app.type("pause")
    app.press("Ctrl+D")
    app.wait()
    app.press("Ctrl+Shift+S")
    first, second = (read_annotation(transcribed / f"{name}.TextGrid") for name in "ab")
    assert [label.text for label in first["phones"].labels if label.checked] == ["OW1"]
    assert [label.text[:1] for label in second["phones"].between(*app.state.selection)] == ["P", "A", "Z"]


def test_a_session_runs_from_the_keyboard_and_ends_in_the_editor(app, device, tmp_path):  # noqa: F811
    (tmp_path / "list.csv").write_text("word,gloss\nfish,<i>it swims\ncoat,\n")
    app.run("new_session")
    form = app.form()
    for field, text in (
        (form.corpus, tmp_path / "corpus"),
        (form.speaker, "al"),
        (form.prompts, tmp_path / "list.csv"),
    ):
        field.setText(str(text))
    form.accept()
    page = app.window.studio.page
    assert page.displays[0].markup == "<b>‘&lt;i&gt;it swims’</b>"

    def say(word):
        count = len(page.takes.items)
        device.say(spoken_list([word])[0])
        app.qtbot.waitUntil(lambda: len(page.takes.items) > count, timeout=30_000)

    say("fish")
    assert (page.displays[0].markup, page.displays[0].is_ready) == ("<b>coat</b>", True)
    QTest.keyClick(page, Qt.Key.Key_X)
    app.qtbot.waitUntil(lambda: "swims" in page.displays[0].markup)
    say("fish")
    say("coat")
    page.repaint()
    QTest.keyClick(page, Qt.Key.Key_R)
    assert app.played[-1].audio.path.name == "0003-coat.wav"
    QTest.mousePress(page.take, LEFT, pos=QPoint(round(page.take.axis.x(0.3)), 20))
    QTest.mouseMove(page.take, target := QPoint(round(page.take.axis.x(0.2)), 20))
    QTest.mouseRelease(page.take, LEFT, pos=target)
    QTest.keyClick(page, Qt.Key.Key_Escape)
    app.wait()
    assert ("al/coat.wav" in app.window.windowTitle(), app.lanes) == (True, ["speech", "words", "phones"])
    assert app.state.annotation["speech"].labelled[0].start == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize("when", ["at once", "at the end"])
def test_a_slip_is_shown_during_the_session_and_the_takes_are_renamed(app, device, tmp_path, when):  # noqa: F811
    app.window.studio.start(new_session(tmp_path, ["fish", "coat", "cheese", "moon", "dog"], speaker="al"))
    page = app.window.studio.page
    device.say(spoken_list(["fish", "cheese", "moon"])[0])
    app.qtbot.waitUntil(page.slip.isVisible, timeout=60_000)
    assert "“coat” says “cheese”" in page.slip.text.text()
    if when == "at once":
        app.push(page.slip, "Rename the takes")
        app.qtbot.waitUntil(lambda: page.displays[0].markup == "<b>dog</b>" and page.slip.isHidden())
    app.answers.append("Rename the takes")
    QTest.keyClick(page, Qt.Key.Key_Escape)
    app.wait()
    assert sorted(path.stem for path in tmp_path.glob("al/*.wav")) == ["cheese", "fish", "moon"]
    assert len(app.asked) == (when == "at the end")


def test_the_editor_finds_the_words_in_a_long_take_and_cuts_them_out(app, tmp_path):
    soundfile.write(tmp_path / "take.wav", spoken_list(["fish", "coat"])[0], 16000)
    (tmp_path / "list.txt").write_text("fish\ncoat")
    app.open(tmp_path / "take.wav").run("find_words")
    app.wait()
    app.run("cut_words")
    for field, path in zip(app.form().findChildren(QLineEdit), ("list.txt", "cut"), strict=True):
        field.setText(str(tmp_path / path))
    app.form().accept()
    app.wait()
    assert sorted(path.name for path in (tmp_path / "cut").iterdir()) == [
        "coat.txt",
        "coat.wav",
        "fish.txt",
        "fish.wav",
    ]

"""Help, unexpected errors, large files, comparing labellers and figures."""

import shutil
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QLineEdit

from workbench import read_annotation, write_annotation
from workbench.annotation import edits
from workbench.annotation.overlaps import disagreements
from workbench.gui.editor import navigator
from workbench.gui.help.manual import Manual


def test_help_opens_the_manual_whose_links_and_search_work(app):
    app.run("tutorial")
    manual = app.window.findChild(Manual)
    assert (manual.isVisible(), manual.page.toPlainText().splitlines()[0]) == (True, "Ten-minute tutorial")
    assert manual.page.document().resource(2, QUrl("pictures/editor.png")).width() == 720
    manual.page.anchorClicked.emit(QUrl("corpora.md#settings"))
    assert manual.page.cursorForPosition(manual.page.rect().topLeft()).block().text() == "Settings"
    manual.finder.setText("Lobanov")
    manual.finder.returnPressed.emit()
    assert (manual.contents.currentItem().text(), manual.page.textCursor().selectedText()) == ("Measuring", "Lobanov")


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize("where", ["window", "task", "thread"])
def test_an_unexpected_error_shows_a_log_to_copy_and_keeps_the_edits(app, small, monkeypatch, where):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    app.window.faults.watch()
    app.open(small).type("mine")
    start = {
        "window": lambda fail: QTimer.singleShot(0, fail),
        "task": lambda fail: app.tasks.run("Failing", lambda _: fail(), print),
        "thread": lambda fail: threading.Thread(target=fail).start(),
    }
    start[where](lambda: {}["<b>missing"])
    app.qtbot.waitUntil(lambda: app.window.faults.dialog is not None)
    app.push(app.window.faults.dialog, "Copy the log")
    assert "KeyError: '<b>missing'" in QApplication.clipboard().text()
    assert app.state.document.is_modified
    app.push(app.window.faults.dialog, "Save all edits")
    assert read_annotation(small / "awb/sentence-1.TextGrid")["words"].labels[0].text == "mine"


def test_the_first_window_loads_no_compiler_or_recogniser():
    heavy = "{'numba', 'sklearn', 'onnxruntime'}"
    code = f"import sys, workbench.gui.main_window; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_spectrogram_is_drawn_and_labels_edited_while_tracks_are_still_compiling(app, small, monkeypatch):
    from workbench.gui.editor import tiles

    compiled, track = threading.Event(), tiles.track_block
    monkeypatch.setattr(tiles, "track_block", lambda *arguments: compiled.wait(60) and track(*arguments))
    try:
        app.open(small).type("a")
        picture = app.view.scene.spectrogram.toRect()

        def is_drawn():
            row = app.view.grab(picture).toImage()
            assert len({row.pixel(x, row.height() // 2) for x in range(row.width())}) > 50

        app.qtbot.waitUntil(is_drawn)
        assert app.state.document.is_modified
    finally:
        compiled.set()


def test_large_labels_are_read_and_saved_while_the_window_goes_on(app, small, monkeypatch):
    monkeypatch.setattr(navigator, "LARGE_LABELS", 0)
    app.open(small).type("a")
    ticks = []
    QTimer.singleShot(0, lambda: ticks.append(app.tasks.is_waiting))
    app.run("save")
    assert (ticks, app.state.document.is_modified) == ([True], False)
    assert read_annotation(small / "awb/sentence-1.TextGrid")["words"].labels[0].text == "a"


def test_a_proposal_is_offered_only_with_its_recording(app, small):
    app.open(small).run("align_here")
    app.wait()
    offer, seen = app.window.aligning.offer, []
    for command in ("next_recording", "previous_recording"):
        app.run(command)
        seen.append(offer.isVisible())
    app.push(offer, "Discard")
    assert (seen, offer.isVisible(), app.lanes) == ([False, True], False, ["words", "phones"])


def test_a_second_labeller_shows_under_the_first_with_the_differences_marked(app, small, tmp_path):
    theirs = shutil.copytree(small, tmp_path / "bo") / "awb/sentence-1.TextGrid"
    labels = read_annotation(theirs)
    write_annotation(labels.with_tier(1, edits.set_text(labels.tiers[1], 2, "zh")), theirs)
    app.open(small).run("agree_labellers")
    app.form().accept()
    assert app.form().error.text() == "Choose both folders."
    app.form().findChildren(QLineEdit)[1].setText(str(tmp_path / "bo"))
    app.form().accept()
    app.wait()
    assert app.lanes == ["words", "bo", "phones", "bo"]
    lane = app.state.lanes[3]
    assert [span.span for span in disagreements(lane.reference, lane.tier, 0, 9)] == [labels.tiers[1].labels[2].span]


def test_the_vowel_chart_exports_on_white_whatever_the_theme(app, small, tmp_path):
    app.open(small).run("theme_dark")
    app.run("measure")
    app.wait()
    chart = app.window.measuring.view
    for name in ("chart.svg", "chart.png"):
        app.chosen = tmp_path / name
        app.push(chart, "Figure…")
        app.wait()
    app.run("theme_light")
    assert all(f">{text}" in (tmp_path / "chart.svg").read_text() for text in ("iy", "F1 (Lobanov)"))
    picture = QImage(str(tmp_path / "chart.png"))
    assert (picture.width(), picture.pixelColor(5, picture.height() - 5).name()) == (round(140 / 25.4 * 300), "#ffffff")

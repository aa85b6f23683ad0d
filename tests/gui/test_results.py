import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QLabel, QLineEdit

from workbench.gui.listening.dialog import ListeningDialog
from workbench.gui.recognition.explanation import ExplanationDialog
from workbench.gui.widgets.item_table import ItemTable
from workbench.vowels.listeners import context_span

LEFT = Qt.MouseButton.LeftButton


def test_one_click_overlays_results_and_a_cell_leads_to_its_tokens(app, small, tmp_path):
    app.open(small)
    QTest.mouseClick(app.window.train_button, LEFT)
    app.type("still editing")
    assert app.tasks.running
    app.wait()
    assert app.state.annotation["words"].labels[0].text == "still editing"
    assert "pairwise" in app.lanes[2:4]
    recognised = app.state.lanes[app.lanes.index("excitation") + 1]
    assert recognised.reference.labels == app.state.lanes[app.lanes.index("excitation")].tier.labels
    app.draw()

    panel = app.window.training.results.panel
    assert app.window.training.results.stale.isVisible()
    panel.which.setCurrentText("Vowels: pairwise")
    confusion = panel.matrix.confusion
    row = int(confusion.counts.diagonal().argmax())
    QTest.mouseClick(panel.matrix, LEFT, pos=panel.matrix.cell(row, row).center().toPoint())
    assert len(panel.tokens.items) == confusion.counts[row, row]
    last = panel.tokens.model().index(len(panel.tokens.items) - 1, 0)
    panel.tokens.scrollTo(last)
    QTest.mouseClick(panel.tokens.viewport(), LEFT, pos=panel.tokens.visualRect(last).center())
    assert app.state.label.text == confusion.labels[row]
    assert app.played[-1].spans == [app.state.selection]

    app.press("Ctrl+E")
    explanation = app.window.findChild(ExplanationDialog)
    assert explanation.vowel.currentText() == confusion.labels[row]
    assert len(explanation.explanation.features) > 1
    explanation.close()

    app.state.result = app.state.lanes[app.lanes.index("obstruent") + 1]
    app.window.commands.run("accept_result")
    assert {label.source for label in app.state.annotation["obstruent"].labelled} == {"model"}
    app.chosen = tmp_path / "out"
    app.push(panel, "Export…")
    assert "labels have changed" in app.asked.pop()
    assert not app.chosen.exists()
    while app.state.document.history.done:
        app.press("Ctrl+Z")
    app.window.navigator.open(app.session.workspace.corpus.catalogue.recordings[0])
    while app.state.document.history.done:
        app.press("Ctrl+Z")
    assert app.window.training.results.stale.isHidden()
    app.push(panel, "Export…")
    app.wait()
    assert (tmp_path / "out/report.html").exists()


def test_cancel_stops_training(app, small):
    app.open(small).press("Ctrl+T")
    app.tasks.cancel_button.click()
    app.wait()
    assert (app.lanes, app.window.statusBar().currentMessage()) == (["words", "phones"], "Cancelled.")
    assert app.window.train_button.isEnabled()


def test_a_model_trained_in_the_window_draws_its_network(app, small, tmp_path):
    app.open(small).run("train")
    app.chosen = tmp_path / "vowels.model"
    app.form().fields.itemAt(1).widget().setCurrentText("vowels: pairwise")
    app.form().accept()
    app.wait()
    app.run("classify_here")
    app.wait()
    assert app.lanes == ["words", "phones", "pairwise", "network"]
    app.draw()
    assert "%" in app.state.lanes[-1].describe(0.5)


def test_listening_is_blind_and_every_key_press_is_saved(app, small):
    app.open(small).run("listen")
    app.form().findChild(QLineEdit).setText("Al")
    app.form().accept()
    app.wait()
    dialog = app.window.findChild(ListeningDialog)
    token = dialog.session.current
    assert (app.played[-1].spans, app.played[-1].gap) == ([context_span(token), token.span], 0.5)
    assert not app.window.isVisible()
    assert [text.text() for text in dialog.findChildren(QLabel)] == [f"Vowel 1 of {len(dialog.session.tokens)}"]
    QTest.keyClicks(dialog, " q?")
    assert len(app.played) == 4
    assert list(pd.read_json(next(small.glob("listeners/*")), lines=True).label[1:]) == ["aa", "?"]
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    assert app.window.isVisible()
    app.run("agree_listeners")
    app.wait()
    report = next(each for each in app.window.findChildren(QDialog) if each.windowTitle() == "Agreement")
    assert report.findChild(ItemTable).items[0][:2] == ["Al", "transcription"]

"""The Measure view, and correcting formants, f0 and VOTs."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from tests.measurements.sounds import stop, vowel
from workbench import measure
from workbench.annotation import edits
from workbench.gui.measuring.columns import cell_test, classes

LEFT = Qt.MouseButton.LeftButton


def followed(app):
    """Wait until the view and the models have caught up with the last edit, and return the view's rows."""
    timers = app.window.measuring.timer, app.window.learning.timer
    app.qtbot.waitUntil(lambda: not app.tasks.running and not any(each.isActive() for each in timers), timeout=60_000)
    return list(app.window.measuring.view.rows.values())


def choose(app, **texts):
    view = app.window.measuring.view
    for name, text in texts.items():
        getattr(view.controls, name).setCurrentText(text)
    app.qtbot.wait(100)


def test_a_point_on_the_chart_plays_its_vowel_whose_track_can_be_redrawn(app, small):
    app.open(small).press("Ctrl+M")
    app.wait()
    view = app.window.measuring.view
    assert view.controls.scale.currentText() == "Lobanov"
    choose(app, scale="Hz", filter="speaker", wanted="rms")
    token, (plot, place) = sorted(view.plot.places.items(), key=lambda item: item[1][1][1])[-3]
    spot = view.plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(*place)))
    QTest.mouseClick(view.plot.viewport(), LEFT, pos=spot)
    assert (view.editor.token, view.table.current, app.played[-1].spans) == (token, token, [token.token.span])

    app.qtbot.wait(50)
    box, _, xs, top = view.editor.canvas._geometry()
    target = token.values["F2_50"] + 200
    left, right = (QPoint(round(xs[n]), round(box.bottom() - target / top * box.height())) for n in (8, 12))
    QTest.mousePress(view.editor.canvas, LEFT, pos=left)
    QTest.mouseMove(view.editor.canvas, right)
    QTest.mouseRelease(view.editor.canvas, LEFT, pos=right)
    (row,) = [row for row in measure(small) if row["corrected"]]
    assert (row["start"], row["F2_50"]) == (token.token.span[0], pytest.approx(target, abs=30))
    assert view.rows[token]["F2_50"] == row["F2_50"]
    view.editor.candidate.activated.emit(0)
    view.editor.excluded.click()
    assert [(row["corrected"], row["start"]) for row in measure(small) if row["excluded"]] == [(0, token.token.span[0])]


@pytest.mark.parametrize("name", ["stops", "voice", "pitch", "fricatives"])
def test_each_set_is_plotted_in_facets_and_exported(app, small, tmp_path, name):
    app.open(small).run(f"measure_{name}")
    app.wait()
    choose(app, facet="speaker", colour="duration", filter="speaker", wanted="not slt")
    view, app.chosen = app.window.measuring.view, tmp_path / "plot.svg"
    view.table.choose(1)
    view.editor.excluded.click()
    assert [row["start"] for row in measure(small, sets=name) if row["excluded"]] == [view.table.current.token.span[0]]
    app.push(view, "Figure…")
    followed(app)
    figure = app.chosen.read_text("utf-8")
    assert [f">{text}" in figure for text in ("awb", "rms", "slt")] == [True, True, False]
    choose(app, wanted="nobody")
    assert not view.table.items


def test_pitch_is_corrected_by_key_and_by_drawing_and_the_view_follows(app, tmp_path):
    vowel(tmp_path / "a.wav", 200)
    app.open(tmp_path).run("measure_pitch")
    app.wait()
    app.click(0.3, "phones")
    app.press("Ctrl+Shift+Down")
    assert followed(app)[0]["f0_mean"] == pytest.approx(100, abs=1)
    app.run("show_pulses")
    app.qtbot.waitUntil(lambda: "pitch 100 Hz     H1H2c" in app.window.editor.readout.text(), timeout=60_000)
    app.press("Ctrl+Alt+Z")
    assert followed(app)[0]["f0_mean"] == pytest.approx(200, abs=1)

    view = app.window.editor.view
    box, axis = view.scene.spectrogram, view.scene.axis
    y = round(box.bottom() - box.height() * np.log(300 / 75) / np.log(600 / 75))
    left, right = (QPoint(round(axis.x(time)), y) for time in (0.2, 0.32))
    QTest.mousePress(view, LEFT, Qt.KeyboardModifier.ControlModifier, left)
    QTest.mouseMove(view, right)
    QTest.mouseRelease(view, LEFT, pos=right)
    (row,) = followed(app)
    assert (row["f0_25"], row["f0_75"]) == pytest.approx((300, 200), rel=0.07)
    app.restart()
    app.open(tmp_path)
    assert len(app.state.pitch_edits.edits) == 1


def test_a_proposed_vot_is_corrected_and_the_view_follows(app, tmp_path):
    stop(tmp_path / "a.wav", 0.05, np.random.default_rng(0), "P")
    app.answers.append("Add")
    app.open(tmp_path).run("propose_vots")
    app.wait()
    app.run("measure_stops")
    app.wait()
    (label,) = app.state.annotation["vot"].labelled
    assert (label.text, followed(app)[0]["vot_ms"]) == ("pos", pytest.approx(50, abs=4))
    app.state.edit(edits.move_boundaries(app.state.annotation, [(1, 2)], label.start + 0.07), "moving a boundary")
    assert followed(app)[0]["vot_ms"] == 70
    assert app.window.learning.report.text().startswith("Learnt from your corrections")


def test_filters_and_classes_take_texts_and_numbers():
    cells = ["a", "a, b", "", 3, 30.0, 45.5, float("nan")]
    wanted = {"a, 3": ["a", 3], "a, b": ["a", "a, b"], "> 30": [45.5], ">=30": [30, 45.5], "3 to 30": [3, 30]}
    assert {text: list(filter(cell_test(text), cells)) for text in wanted} == wanted
    assert list(filter(cell_test("not (blank)"), cells)) == ["a", "a, b", 3, 30, 45.5]
    assert [name[:2] for name in classes([*range(100), None])[::25]] == ["Q1", "Q2", "Q3", "Q4", "(b"]

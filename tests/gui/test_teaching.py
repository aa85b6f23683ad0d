"""Teaching a tier, learning from corrections, and the models and results that stay, in the window."""

from PySide6.QtWidgets import QCheckBox, QLineEdit

from tests.helpers import spoken, transcribed
from tests.teaching.corpora import beeping
from workbench import read_annotation
from workbench.gui.learning.commands import LEARNING


def learnt(app):
    """Wait until the background has caught up with the last edit."""
    app.qtbot.waitUntil(lambda: not app.window.learning.timer.isActive() and not app.tasks.running, timeout=60_000)


def test_a_tier_is_taught_corrected_and_found_again_after_reopening(app, tmp_path):
    truth = beeping(tmp_path / "a.wav", count=18, labelled=12)
    beeping(tmp_path / "b.wav", "awb", labelled=0, seed=1)
    app.open(tmp_path)
    assert app.state.lane.finished == ((0, truth[11][1]),)
    mine = spoken(app.state.tier)
    app.run("teach_tier")
    app.wait()
    assert (len(app.state.tier.labelled), spoken(app.state.tier)[:12]) == (18, mine)
    assert [lane.name for lane in app.state.lanes] == ["noises", "noises · held out"]
    assert app.window.training.results.stale.isHidden()

    app.state.select(*app.state.tier.labelled[16].span, 0)
    app.press("Ctrl+J")
    learnt(app)
    assert [label.accepted for label in app.state.tier.labelled[12:]] == [False] * 4 + [True, False]

    proposal = app.state.tier.labelled[14]
    app.state.select(*proposal.span, 0)
    app.window.editor.field.selectAll()
    app.press("Backspace")
    learnt(app)
    assert app.state.tier.text_at(proposal.middle) == ""
    assert "1 of your last 2" in app.window.learning.report.text()
    assert app.window.training.results.stale.isVisible()

    app.answers.append("Add")
    app.push(app.window.training.results.panel, "Label all…")
    app.wait()
    assert len(read_annotation(tmp_path / "b.TextGrid")["noises"].labelled) >= 10
    app.run("save_all")
    app.restart()
    app.open(tmp_path)
    assert app.window.training.results.panel.run.tier == "noises"
    assert app.window.training.results.stale.isVisible()
    assert [(e.job, e.is_used) for e in app.window.models.table.items if e.kept] == [("tier “noises”", True)]


def test_an_aligner_follows_corrections_and_that_can_be_undone(app, tmp_path):
    transcribed(tmp_path / "a.flac")
    app.answers.append("Align")
    app.open(tmp_path).run("align_all")
    app.wait()
    app.draw()
    for phone in reversed(app.state.annotation["phones"].labelled[1:12]):
        app.drag(phone.start, phone.start + 0.02, "phones")
    corrected = app.state.annotation
    learnt(app)
    assert app.state.document.history.done[-1].description == LEARNING
    assert app.state.annotation["phones"].labels[:12] == corrected["phones"].labels[:12]
    app.push(app.window.learning.strip, "Undo")
    learnt(app)
    assert app.state.annotation == corrected
    assert app.state.document.history.undone


def test_models_are_switched_renamed_exported_and_deleted(app, small, tmp_path):
    app.open(small)
    app.window.training._options.update(recipes=["pairwise"])
    app.run("evaluate")
    app.wait()
    panel = app.window.models

    def choose_own():
        panel.table.choose(next(n for n, entry in enumerate(panel.table.items) if entry.kept))

    choose_own()
    assert (panel.table.current.is_used, "12 recordings" in panel.about.text()) == (False, True)
    app.push(panel, "Use")
    app.push(panel, "Rename…")
    app.form().findChild(QLineEdit).setText("mine")
    app.form().accept()
    assert [e.name for e in panel.table.items if e.job == "vowels" and e.is_used] == ["mine"]
    choose_own()
    app.chosen = tmp_path / "copy.model"
    app.push(panel, "Export…")
    app.answers.append("Delete")
    app.push(panel, "Delete")
    assert [(e.name, e.is_used) for e in panel.table.items if e.job == "vowels"] == [("shipped", True)]
    app.push(panel, "Import…")
    app.wait()
    assert [e.name for e in panel.table.items if e.kept] == ["copy"]


def test_lanes_name_their_tier_and_model_explain_their_codes_and_can_be_chosen(app, small):
    app.open(small).run("recognise_here")
    app.wait()
    lane = next(lane for lane in app.state.lanes if lane.name == "excitation · compact")
    assert lane.describe(0.01).startswith("NOE: no excitation")
    app.run("choose_lanes")
    next(box for box in app.form().findChildren(QCheckBox) if box.text() == lane.name).setChecked(False)
    app.form().accept()
    assert [each.name for each in app.state.lanes if "compact" in each.name][:1] == ["non-obstruent · compact"]

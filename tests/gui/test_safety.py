"""Nothing is lost, nothing stale is exported, and nothing freezes the window."""

import shutil
import threading
import time
from dataclasses import replace

import pandas as pd
import pytest
import soundfile
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLabel

import workbench
from tests.helpers import DEMO, by_model, spoken, tier, vowel
from workbench import Annotation, Corpus, Role, Source, read_annotation, read_audio, write_annotation
from workbench.annotation import edits
from workbench.corpus.label_store import LabelStore
from workbench.corpus.workspace import Workspace
from workbench.gui.files.versions_dialog import VersionsDialog
from workbench.gui.recognition.explanation import ExplanationDialog

WORDS, PHONES = tier("words", [0, 0.5, 1.5, 2], "|sea|"), tier("phones", [0, 0.5, 1, 1.5, 2], "|s|iy|")


def labelled(folder, *tiers, names="ab"):
    for name in names:
        soundfile.write(folder / f"{name}.wav", vowel([500, 1500, 2500, 3500, 4500], 125, 2).samples, 16000)
        write_annotation(Annotation.of(tiers), folder / f"{name}.TextGrid")
    return folder


@pytest.fixture
def editor(app, tmp_path):
    return app.open(labelled(tmp_path, WORDS, PHONES))


def search(app, pattern):
    app.press("Ctrl+F")
    app.window.search.pattern.setText(pattern)
    app.window.search.search()
    app.wait()
    return app.window.search


def move(app, tier_index, label_index, to):
    app.state.edit(edits.move_boundaries(app.state.annotation, [(tier_index, label_index)], to), "moving")


def longest_stall(app, action):
    beats, heart = [time.monotonic()], QTimer(interval=5)
    heart.timeout.connect(lambda: beats.append(time.monotonic()))
    heart.start()
    action()
    app.wait()
    app.window.repaint()
    heart.stop()
    return max(after - before for before, after in zip(beats, [*beats[1:], time.monotonic()], strict=True))


def export_vowels(app, path):
    app.chosen = path
    app.push(app.window.measuring.view, "Table…")
    app.form().accept()
    app.wait()


# Stale results


def test_the_vowel_table_and_figure_follow_edits_made_since_the_chart_was_drawn(editor, tmp_path):
    editor.run("measure")
    editor.wait()
    chart = editor.window.measuring.view
    move(editor, 1, 2, 1.2)
    export_vowels(editor, tmp_path / "vowels.csv")
    assert list(pd.read_csv(editor.chosen).start) == [1.2, 1]

    grid, editor.chosen = tmp_path / "b.TextGrid", tmp_path / "chart.svg"
    grid.write_text(grid.read_text().replace('"iy"', '"uw"'))
    editor.push(chart, "Figure…")
    editor.wait()
    assert ">uw<" in editor.chosen.read_text()


def test_the_chart_says_why_a_speaker_has_no_normalised_values(app, tmp_path):
    app.open(labelled(tmp_path, WORDS, PHONES, names="a")).run("measure")
    app.wait()
    chart = app.window.measuring.view
    assert not chart.left_out.isVisible()
    chart.controls.scale.setCurrentText("Lobanov")
    chart.draw()
    assert (chart.left_out.isVisible(), chart.left_out.text()[:21]) == (True, "Tokens with no value ")
    assert "the speaker has too few tokens" in next(iter(chart.rows.values()))["undefined"]


def test_hits_are_measured_cut_out_and_replaced_as_they_are_now(editor, tmp_path):
    panel = search(editor, "iy")
    move(editor, 1, 2, 1.25)
    assert panel.stale.isVisible()
    editor.chosen = tmp_path / "hits.csv"
    editor.push(panel, "Export measurements…")
    editor.wait()
    assert (list(pd.read_csv(editor.chosen).start), panel.stale.isVisible()) == ([1.25, 1], False)

    move(editor, 1, 2, 1.125)
    editor.chosen = tmp_path / "cut"
    editor.push(panel, "Export audio…")
    editor.wait()
    assert read_audio(tmp_path / "cut/a_001_iy.wav").duration == 0.375

    move(editor, 1, 2, 1.4)
    panel.template.setText("ih")
    editor.push(panel, "Replace all")
    editor.wait()
    assert spoken(editor.state.annotation["phones"])[1] == (1.4, 1.5, "ih")
    editor.run("save_all")
    assert [read_annotation(tmp_path / f"{name}.TextGrid")["phones"].labels[2].text for name in "ab"] == ["ih", "ih"]


# Who made what


def test_a_check_leaves_out_hidden_tiers_and_taking_it_back_keeps_acceptances(app, tmp_path):
    phones = edits.accept(by_model(PHONES, Role.PHONES), 1)
    app.open(labelled(tmp_path, by_model(WORDS, Role.WORDS), phones)).click(0.7, "words")
    app.run("hide_tier")

    def checked():
        saved = read_annotation(tmp_path / "a.TextGrid")
        return [label.text for each in saved.tiers for label in each.labelled if label.checked]

    app.press("Ctrl+K")
    assert (checked(), app.status.endswith("Hidden tiers were left out: words.")) == (["s", "iy"], True)
    app.press("Ctrl+K")
    assert (checked(), "Hidden" in app.status) == (["s"], False)


def test_each_boundary_is_dashed_by_its_own_source_and_the_tooltip_names_the_makers(app, tmp_path, monkeypatch):
    app.open(labelled(tmp_path, by_model(PHONES, Role.PHONES)))
    move(app, 0, 2, 1.1)
    app.state.edit_tier(edits.set_text(app.state.tier, 1, "z"), "typing")
    dashed, draw = set(), QPainter.drawLines

    def spy(painter, lines):
        if painter.pen().style() == Qt.PenStyle.DashLine:
            dashed.update(round(app.view.scene.axis.time(line.x1()), 2) for line in lines)
        draw(painter, lines)

    monkeypatch.setattr(QPainter, "drawLines", spy)
    app.view.grab()
    assert dashed == {0, 0.5, 1.5}  # The first is the cursor.
    assert app.state.lanes[0].describe(0.7).endswith("Text by a person, start by a model, end by a person")


def test_only_the_clicked_result_is_explained_and_none_is_exported_after_an_outside_edit(app, small, tmp_path):
    app.open(small).run("evaluate")
    app.wait()
    pairwise = app.state.lanes[app.lanes.index("pairwise")]
    other = replace(pairwise, title="compact", decisions={})
    app.session.layers.show("other", lambda recording: [other])
    middle = pairwise.tier.labelled[0].middle
    app.click(middle, "compact")
    app.press("Ctrl+E")
    assert ("“compact” has no explanation" in app.asked.pop(), app.window.findChild(ExplanationDialog)) == (True, None)
    app.click(middle, "pairwise")
    app.press("Ctrl+E")
    assert app.window.findChild(ExplanationDialog).isVisible()

    panel, grid, app.chosen = app.window.side.content("Results"), small / "slt/sentence-2.TextGrid", tmp_path / "out"
    write_annotation(read_annotation(grid).spliced(0, 1, []), grid)
    app.push(panel, "Export…")
    app.wait()
    assert ("were not exported" in app.asked.pop(), app.chosen.exists()) == (True, False)
    assert app.window.training.results.stale.isVisible()


def test_a_speakers_results_are_accepted_as_that_speakers(app, tmp_path):
    shutil.copyfile(DEMO / "rms/sentence-1.flac", tmp_path / "a.flac")
    own = read_annotation(DEMO / "rms/sentence-1.TextGrid").tiers
    tiers = [replace(each, name=f"{speaker}_{each.name}") for speaker in "AB" for each in own]
    write_annotation(Annotation.of(tiers), tmp_path / "a.TextGrid")
    app.open(tmp_path).run("classify_here")
    app.wait()
    app.state.result = app.state.lanes[app.lanes.index("B_phones") + 1]
    assert app.state.result.accepted().speaker == "B"
    app.window.commands.run("accept_result")
    added = app.state.annotation.tiers[-1]
    assert (added.speaker, added.bare_name, added.labelled[0].source) == ("B", "vowels", Source.MODEL)


# Nothing is lost


@pytest.fixture
def transcribed(tmp_path):
    (folder := tmp_path / "corpus").mkdir()
    for name in "ab":
        shutil.copyfile(DEMO / "rms/sentence-1.flac", folder / f"{name}.flac")
        (folder / f"{name}.txt").write_text("The judge took a short pose before she spoke.")
    return folder


def test_an_edit_made_while_every_recording_is_aligned_is_kept(app, transcribed, monkeypatch):
    edited, add_results = threading.Event(), LabelStore.add_results
    monkeypatch.setattr(LabelStore, "add_results", lambda *arguments: edited.wait(60) and add_results(*arguments))
    app.answers.append("Align")
    app.open(transcribed).run("align_all")
    app.type("mine")
    edited.set()
    app.wait()
    app.press("Ctrl+S")
    saved = read_annotation(transcribed / "a.TextGrid")
    assert ([label.text for label in saved["words"].labelled], len(app.asked)) == (["mine"], 1)
    assert len(saved["phones"].labelled) > 20


def test_an_output_folder_is_edited_saved_and_recovered(app, transcribed, tmp_path):
    workbench.align(transcribed, out=(aligned := tmp_path / "aligned"))
    app.open(aligned).state.select(*app.state.annotation["words"].labelled[1].span, 0)
    app.type("s")
    app.press("Ctrl+S")
    assert read_annotation(aligned / "a.TextGrid")["words"].labelled[1].text == "judges"

    dead = Workspace(Corpus(aligned))
    document = dead.document(dead.corpus.catalogue.recordings[1])
    document.edit(document.annotation.spliced(0, 1, []), "deleting")
    dead._journal._lock.release()  # The system does this when a program dies.
    app.restart()
    app.answers.append("Restore")
    app.open(None)
    assert (app.window.windowTitle()[:8], app.window.corpus_list.tree.currentItem().text(0)) == ("b.flac •", "b •")
    app.press("Ctrl+S")
    assert read_annotation(aligned / "b.TextGrid").find("words") is None
    assert not list(transcribed.glob("*.TextGrid"))


def test_an_earlier_version_is_described_and_restored_as_an_edit(editor, tmp_path):
    move(editor, 1, 2, 1.2)
    editor.press("Ctrl+S")
    editor.state.edit_tier(edits.set_text(editor.state.tier, 1, "see"), "typing")
    editor.press("Ctrl+S")
    present = editor.state.annotation
    editor.run("earlier_versions")
    editor.wait()
    dialog = editor.window.findChild(VersionsDialog)
    assert [each.differences for each in dialog.table.items] == ["words: 1 label", "words: 1 label; phones: 1 boundary"]
    assert any("up to 50 versions or 300 MB" in each.text() for each in dialog.findChildren(QLabel))
    dialog.table.choose(1)
    editor.push(dialog, "Restore")
    assert (editor.state.annotation.tiers, read_annotation(tmp_path / "a.TextGrid")) == ((WORDS, PHONES), present)
    editor.press("Ctrl+Z")
    assert editor.state.annotation == present


def test_every_export_refuses_a_strangers_file_in_plain_words(editor, tmp_path):
    editor.run("measure")
    panel = search(editor, "iy")
    chart = editor.window.measuring.view
    editor.click(1, "words")

    def through_form(command):
        editor.run(command)
        (form := editor.form()).accept()
        editor.asked += [form.error.text()] if form.error.text() else []
        form.reject()

    exports = {
        "labels.eaf": lambda: editor.run("export_labels"),
        "selection.wav": lambda: editor.run("export_selection"),
        "view.pdf": lambda: through_form("export_figure"),
        "classes.csv": lambda: through_form("classify_all"),
        "hits.csv": panel.export_table,
        "chart.png": lambda: editor.push(chart, "Figure…"),
        "vowels.csv": lambda: export_vowels(editor, editor.chosen),
    }
    for name, export in exports.items():
        editor.chosen = tmp_path / name
        editor.chosen.write_text("my notes")
        export()
        editor.wait()
        assert f"{name}: is there already" in editor.asked.pop()
        assert editor.chosen.read_text() == "my notes"


# Nothing freezes


def test_a_slow_pattern_is_never_tried_in_the_windows_thread(app, tmp_path):
    app.open(labelled(tmp_path, tier("words", [0, 1, 2], f"ab{'a' * 60}|{'word ' * 30}!"), names="a"))
    app.window.search.whole.setChecked(False)
    panel = search(app, r"ab|(a|aa)+\1c")
    assert longest_stall(app, lambda: panel.template.setText("x")) < 0.8
    assert longest_stall(app, panel.replace) < 0.8
    assert ("takes too long" in panel.status.text(), "takes too long" in app.asked.pop()) == (True, True)
    assert not app.state.document.is_modified


@pytest.mark.parametrize("name", ["words", "phones"])
def test_a_huge_label_opens_draws_and_is_found_promptly(editor, tmp_path_factory, name):
    folder = labelled(tmp_path_factory.mktemp("huge"), tier(name, [0, 1, 2], "ə word " * 21_500 + "|s"), names="a")

    def use():
        editor.open(folder).click(0.5, name)
        editor.window.repaint()
        editor.type("x")
        editor.state.lanes[0].describe(0.5)
        search(editor, ".*word.*")

    assert longest_stall(editor, use) < 1
    assert len(editor.state.label.text) == 150_501


def test_replacing_and_saving_many_recordings_lets_the_window_go_on(app, tmp_path):
    names = [f"take-{number}" for number in range(60)]
    panel = search(app.open(labelled(tmp_path, WORDS, PHONES, names=names)), "iy")
    panel.template.setText("ih")
    assert longest_stall(app, panel.replace) < 1
    assert panel.status.text().startswith("Replaced 60 labels in 60 recordings.")
    assert longest_stall(app, lambda: app.run("save_all")) < 1
    assert {read_annotation(tmp_path / f"{name}.TextGrid")["phones"].labels[2].text for name in names} == {"ih"}


def test_a_flat_folder_is_regrouped_by_speaker_after_each_scan(app, tmp_path):
    def add(voice):
        for number in (1, 2, 3):
            for suffix in (".flac", ".TextGrid"):
                shutil.copyfile(DEMO / f"{voice}/sentence-{number}{suffix}", tmp_path / f"{voice}_{number}{suffix}")

    def groups():
        return {group.text(0): group.childCount() for group in map(tree.topLevelItem, range(tree.topLevelItemCount()))}

    add("rms")
    add("slt")
    tree = app.open(tmp_path).window.corpus_list.tree
    assert (groups(), tree.currentItem().text(0)) == ({"rms": 3, "slt": 3}, "rms_1")
    add("awb")
    app.run("rescan")
    app.wait()
    assert groups() == {"awb": 3, "rms": 3, "slt": 3}
    assert app.window.corpus_list.about.text().startswith("3 speakers, taken from")

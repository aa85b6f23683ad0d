import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QTabWidget

from tests.helpers import spoken, tier, vowel, write_noise
from workbench import Annotation, Corpus, WorkbenchError, read_annotation, read_audio, write_annotation
from workbench.corpus.workspace import Workspace
from workbench.gui import start
from workbench.gui.editor.label_field import IpaPalette
from workbench.gui.editor.spectral_slice import SpectralSlice
from workbench.gui.help.command_list import CommandList
from workbench.gui.widgets import theme

SHIFT = Qt.KeyboardModifier.ShiftModifier
LABELS = Annotation.of([tier("words", [0, 0.5, 1.5, 2], "|sea|"), tier("phones", [0, 0.5, 1, 1.5, 2], "|s|iy|")])


@pytest.fixture
def folder(tmp_path):
    for name in ("a", "b"):
        soundfile.write(tmp_path / f"{name}.wav", vowel([500, 1500, 2500, 3500, 4500], 125, 2).samples, 16000)
        write_annotation(LABELS, tmp_path / f"{name}.TextGrid")
    return tmp_path


@pytest.fixture
def editor(app, folder):
    return app.open(folder)


def near(app, name):
    return [(round(a, 2), round(b, 2), text) for a, b, text in spoken(app.state.annotation[name])]


def test_the_first_start_opens_the_demo_and_says_that_it_is_synthetic(app):
    app.open(None)
    assert "awb/sentence-1.flac" in app.window.windowTitle()
    assert "synthetic" in app.window.corpus_list.about.text()
    assert app.window.corpus_list.tree.topLevelItemCount() == 4


def test_praats_keys_add_label_remove_undo_and_save(editor, folder):
    editor.click(0.7, "phones")
    editor.click(1.2)
    editor.press("Return")
    editor.type("n a")
    assert near(editor, "phones") == [(0.5, 1, "s"), (1, 1.2, "iy"), (1.2, 1.5, "n a")]
    editor.press("Alt+Left", "Alt+Backspace", "Ctrl+S")
    assert [label.text for label in read_annotation(folder / "a.TextGrid")["phones"].labelled] == ["siy", "n a"]
    editor.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert editor.state.annotation == LABELS
    editor.press("Ctrl+Y")
    assert len(editor.state.annotation["phones"].labels) == 5


def test_a_drag_is_one_step_that_moves_a_words_edge_with_its_phones_unless_ctrl_is_held(editor):
    editor.drag(1.5, 1.3, "phones")
    assert (near(editor, "phones")[-1], near(editor, "words")) == ((1, 1.3, "iy"), [(0.5, 1.3, "sea")])
    assert editor.window.commands.actions["undo"].text() == "Undo moving a boundary"
    editor.press("Ctrl+Z")
    editor.drag(1.5, 1.3, "phones", Qt.KeyboardModifier.ControlModifier)
    assert (near(editor, "phones")[-1], near(editor, "words")) == ((1, 1.3, "iy"), [(0.5, 1.5, "sea")])
    editor.press("Ctrl+Z")
    editor.drag(0.51, 0.31, "phones", SHIFT)
    assert near(editor, "phones")[0][0] == near(editor, "words")[0][0] == 0.3
    assert len(editor.state.document.history.done) == 1


def test_boundaries_snap_to_other_tiers_and_to_zero_crossings_and_can_be_nudged(editor, folder):
    editor.drag(1.5, 1.008, "words", Qt.KeyboardModifier.ControlModifier)
    assert editor.state.annotation["words"].labels[1].end == 1
    editor.press("Ctrl+Right", "Ctrl+Shift+Right")
    assert editor.state.annotation["words"].labels[1].end == pytest.approx(1.011)
    editor.press("Ctrl+0")
    samples, time = read_audio(folder / "a.wav").samples, editor.state.annotation["words"].labels[1].end
    assert np.interp(time * 16000 - 0.5, np.arange(len(samples)), samples) == pytest.approx(0, abs=1e-6)


def test_selecting_zooming_and_playing(editor):
    editor.drag(0.2, 0.3)
    editor.click(0.4, modifier=SHIFT)
    editor.press("Tab", "Ctrl+N", "Shift+Tab")
    assert [playing.spans[0] for playing in editor.played] == [pytest.approx((0.2, 0.4), abs=0.01)] * 2
    editor.press("Ctrl+O", "Ctrl+B")
    assert editor.state.view == pytest.approx(editor.state.selection)
    editor.press("Ctrl+A", "Ctrl+2")
    editor.type("hh")
    assert (editor.state.view, near(editor, "phones")[0]) == ((0, 2), (0.2, 0.4, "hh"))


def test_labels_complete_from_the_inventory_and_strays_are_marked(editor):
    editor.click(0.7, "phones")
    editor.press("Backspace")
    editor.type("c")
    assert "not in this tier's inventory" in editor.state.lane.describe(0.7)
    editor.press("Down")
    assert editor.state.label.text == "ch"
    assert "inventory" not in editor.state.lane.describe(0.7)


def test_ipa_by_xsampa_by_palette_and_for_display(editor):
    editor.click(0.2, "words")
    editor.press("Ctrl+Shift+X")
    editor.type("r\\A:t_h")
    editor.run("ipa_palette")
    editor.window.findChild(IpaPalette).keys["ŋ"].click()
    assert editor.state.label.text == "ɹɑːtʰŋ"
    editor.run("notation_ipa")
    assert (editor.state.lanes[1].shown_as("iy"), editor.state.annotation["phones"]) == ("i", LABELS["phones"])


def test_tiers_can_be_added_renamed_copied_moved_hidden_and_deleted(editor):
    editor.run("add_point_tier")
    editor.form().findChild(QLineEdit).setText("tones")
    editor.form().accept()
    editor.click(1.1)
    editor.press("Return")
    editor.type("H*")
    assert near(editor, "tones") == [(1.1, 1.1, "H*")]
    for name in ("duplicate_tier", "tier_down", "rename_tier"):
        editor.run(name)
    editor.form().findChild(QLineEdit).setText("<b>x")
    editor.form().accept()
    assert editor.lanes == ["words", "tones", "phones", "<b>x"]
    editor.run("hide_tier")
    editor.run("delete_tier")
    assert editor.lanes == ["words", "tones"]
    editor.run("show_tiers")
    assert editor.lanes == ["words", "tones", "<b>x"]


def test_read_outs_are_right_and_do_not_depend_on_zoom(editor):
    editor.run("show_formants")
    editor.state.select(1.0, 1.0)
    texts = []
    for view in ((0, 2), (0.99, 1.02)):
        editor.state.show(*view)
        editor.draw()
        editor.draw()
        texts.append(editor.window.editor.readout.text().split())
    assert texts[0] == texts[1]
    assert [int(texts[0][texts[0].index(name) + 1]) for name in ("pitch", "F2")] == pytest.approx([125, 1500], rel=0.03)


def test_the_spectrogram_is_dark_at_a_formant_at_every_zoom(editor):
    editor.run("show_pitch")
    for view in ((0, 2), (1, 1.05)):
        editor.state.show(*view)
        editor.draw()
        image, box = editor.view.grab().toImage(), editor.view.scene.spectrogram
        xs = range(int(box.left()) + 20, int(box.right()) - 20, 3)
        formant, valley = (
            np.mean([image.pixelColor(x, round(box.bottom() - box.height() * f / 5000)).lightness() for x in xs])
            for f in (1500, 2000)
        )
        assert formant < valley - 30


def test_the_spectral_slice_follows_the_selection(editor):
    editor.click(0.7, "phones")
    editor.press("Ctrl+L")
    dialog = editor.window.findChild(SpectralSlice)
    editor.qtbot.waitUntil(lambda: dialog.caption.text().startswith("0.500–1.000"), timeout=60_000)
    frequencies, levels = dialog.envelope.getData()
    assert frequencies[levels.argmax()] == pytest.approx(500, abs=40)


def test_switching_keeps_edits_and_closing_asks(editor, folder):
    editor.click(0.7, "phones")
    editor.type("h")
    editor.press("Ctrl+PgDown")
    assert "b.wav" in editor.window.windowTitle()
    assert not editor.window.close()
    assert "a.wav" in editor.asked[0]
    editor.answers.append("Save")
    assert editor.window.close()
    assert read_annotation(folder / "a.TextGrid")["phones"].labels[1].text == "sh"


def test_the_next_start_offers_unsaved_edits_back(app, folder):
    dead = Workspace(Corpus(folder))
    dead.document(dead.corpus.catalogue.recordings[1]).edit(LABELS.spliced(0, 1, []), "deleting")
    dead._journal._lock.release()  # as the system does when a program dies
    app.answers.append("Restore")
    app.open(None)
    assert (app.lanes, app.window.windowTitle()[:7]) == (["phones"], "b.wav •")


def test_a_change_in_praat_is_loaded_or_if_there_are_edits_asked_about(editor, folder):
    write_annotation(LABELS.spliced(0, 1, []), folder / "a.TextGrid")
    editor.window.files.notice_changes()
    assert editor.lanes == ["phones"]
    editor.type("x")
    write_annotation(LABELS, folder / "a.TextGrid")
    editor.press("Ctrl+S")
    assert "another program" in editor.asked[0]
    assert read_annotation(folder / "a.TextGrid") == LABELS


def test_bad_input_is_named(app, folder, tmp_path_factory):
    app.open(tmp_path_factory.mktemp("empty"))
    assert "holds no recordings" in app.asked.pop()
    (folder / "a.TextGrid").write_text("nonsense")
    (folder / "b.wav").write_text("nonsense")
    app.open(folder)
    assert "a.TextGrid: line 1" in app.window.editor.notice.text()
    app.press("Ctrl+PgDown")
    assert "b.wav: cannot be read as audio" in app.asked.pop()


def test_checked_recordings_keys_theme_and_the_corpus_are_remembered(editor):
    editor.press("Ctrl+K", "Ctrl+Shift+P")
    commands = editor.window.findChild(CommandList)
    QTest.keyClicks(commands.filter, "zoom in")
    commands.keys.setKeySequence(QKeySequence("Ctrl+O"))
    commands.keys.editingFinished.emit()
    commands.close()
    editor.run("theme_dark")
    editor.restart()
    editor.open(None).press("Ctrl+O")
    assert (editor.state.view[1] - editor.state.view[0], theme.current()) == (1, theme.DARK)
    assert editor.window.corpus_list.summary.text() == "1 of 2 checked"


def test_no_two_commands_share_a_key(app):
    keys = [keys.toString() for action in app.window.commands.actions.values() for keys in action.shortcuts()]
    assert len(keys) == len(set(keys)) > 50


def test_search_step_replace_undo_and_export(editor, folder):
    panel = editor.window.search
    editor.press("Ctrl+F")
    QTest.keyClicks(panel.pattern, "i(.)")
    QTest.keyClick(panel.pattern, Qt.Key.Key_Return)
    editor.wait()
    editor.press("Ctrl+G", "Ctrl+G")
    assert ("b.wav" in editor.window.windowTitle(), editor.state.selection) == (True, (1, 1.5))
    editor.chosen = folder / "hits.csv"
    panel.export_table()
    editor.wait()
    assert "f0_mean" in editor.chosen.read_text()
    panel.template.setText(r"e\1")
    editor.wait()
    assert panel.table.model().index(0, 0).data() == "iy → ey"
    panel.replace_button.click()
    editor.wait()
    assert (len(editor.session.workspace.modified), editor.state.label.text) == (2, "ey")
    panel.undo_button.click()
    editor.wait()
    assert editor.session.workspace.modified == []


@pytest.mark.parametrize(("suffix", "mark"), [(".pdf", b"%PDF"), (".svg", b">sea</text>"), (".png", b"PNG")])
def test_the_view_exports_as_a_figure(editor, folder, suffix, mark):
    editor.chosen = folder / f"figure{suffix}"
    editor.run("export_figure")
    editor.form().accept()
    assert mark in editor.chosen.read_bytes()
    assert suffix != ".png" or QImage(str(editor.chosen)).width() == pytest.approx(170 / 25.4 * 300, abs=2)


def test_a_selection_exports_with_its_labels(editor, folder):
    editor.click(1, "words")
    editor.chosen = folder / "cut" / "sea.wav"
    editor.run("export_selection")
    editor.wait()
    assert read_audio(editor.chosen).duration == 1
    assert spoken(read_annotation(folder / "cut/sea.TextGrid")["phones"]) == [(0, 0.5, "s"), (0.5, 1, "iy")]


def test_the_corpus_settings_say_which_tier_holds_phones(app, tmp_path):
    write_annotation(
        Annotation.of([tier("x", [0, 1], "a"), tier("mine", [0, 1], "EE")]),
        write_noise(tmp_path / "a.wav").with_suffix(".TextGrid"),
    )
    app.open(tmp_path).run("corpus_settings")
    fields = app.form().findChild(QTabWidget).widget(0).layout()
    fields.itemAt(0, fields.ItemRole.FieldRole).widget().setCurrentText("mine")
    fields.itemAt(3, fields.ItemRole.FieldRole).widget().setPlainText("EE iy")
    app.form().accept()
    app.wait()
    assert Corpus(tmp_path).conventions.phone("EE").ipa == "i"
    assert [lane.inventory.is_phones for lane in app.state.lanes] == [False, True]


def test_a_dropped_label_file_opens_its_recording(app, folder):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(folder / "b.TextGrid"))])
    app.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, Qt.MouseButton.LeftButton, SHIFT))
    app.wait()
    assert "b.wav" in app.window.windowTitle()


def test_a_missing_qt_library_names_its_package(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(start, "_loads", lambda library: "cursor" not in library)
    with pytest.raises(WorkbenchError, match=r"apt install libxcb-cursor0$"):
        start.check_linux_desktop()


def test_praats_trigraphs_are_drawn_as_their_symbols(app, folder):
    def picture(words, phones):
        tiers = [tier("words", [0, 0.5, 1.5, 2], words), tier("phones", [0, 0.5, 1, 1.5, 2], phones)]
        write_annotation(Annotation.of(tiers), folder / "a.TextGrid")
        app.restart()
        app.open(folder / "a.wav").draw()
        assert [label.text for label in app.state.annotation["phones"].labels] == phones.split("|")
        return app.view.grab().toImage()

    assert picture(r"|\sh\ae|", r"|\sh|\ae|") == picture("|ʃæ|", "|ʃ|æ|") != picture("|ʃæ|", "|ʃ|a|")

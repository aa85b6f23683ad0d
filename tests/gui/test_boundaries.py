"""What helps in correcting boundaries: landmarks, sound, mending, folding, menus and the overview."""

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.helpers import by_model, tier
from tests.transcription.talks import as_transcribed, conversation
from workbench import Annotation, Label, Role, Source, Tier, write_annotation
from workbench.gui.editor.context_menu import context_menu
from workbench.gui.editor.overview import marks_of

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def editor(app, tmp_path):
    """Noise that grows forty times louder at 1 s, under a word that was aligned to end at 1.2 s."""
    for name in "ab":
        samples = np.random.default_rng(ord(name)).normal(0, 0.005, 32000) * np.repeat([1, 40], 16000)
        soundfile.write(tmp_path / f"{name}.wav", samples, 16000)
        words, phones = tier("words", [0, 0.5, 1.2, 2], "|sea|"), tier("phones", [0, 0.5, 0.7, 1.2, 2], "|s|iy|")
        write_annotation(
            Annotation.of([by_model(words, Role.WORDS), by_model(phones, Role.PHONES)]), tmp_path / f"{name}.TextGrid"
        )
    app.open(tmp_path).window.preferences.set(learns_as_you_correct=False)
    return app


def test_a_boundary_snaps_to_a_landmark_and_is_played_on_each_side(editor):
    editor.window.preferences.set(snap_to_landmarks=True, plays_moves=True)
    editor.drag(1.2, 1.015, "phones")
    time = editor.state.annotation["words"].labels[1].end
    assert time == pytest.approx(1, abs=0.003)
    assert editor.played[-1].spans == [(time - 0.2, time), (time, time + 0.2)]
    editor.drag(0.5, 0.4, "phones")
    assert editor.state.annotation["words"].labels[1].start == pytest.approx(0.4, abs=0.004)


def test_parted_edges_are_mended_in_every_recording_as_an_edit(editor):
    editor.window.preferences.set(snap_to_tiers=False)
    editor.drag(1.2, 1.16, "phones", CONTROL)
    editor.run("next_recording")
    editor.answers.append("Join")
    editor.run("mend_edges")
    editor.wait()
    editor.run("previous_recording")
    words, phones = editor.state.annotation.tiers
    assert (words.labels[1].end, "Join 1 edges in 1 recordings" in editor.asked[-1]) == (phones.labels[2].end, True)
    editor.press("Ctrl+Z")
    assert editor.state.annotation["words"].labels[1].end == 1.2


def test_the_context_menu_names_its_tier_and_offers_removal_only_at_a_boundary(editor):
    def entries():
        menu = context_menu(editor.state, editor.window.commands.actions, editor.window)
        return [action.text().partition("\t")[0] for action in menu.actions()]

    editor.click(0.7, "phones")
    assert {"Remove this boundary from “phones”", "The tier “phones”"} <= set(entries())
    editor.click(0.9)
    assert not any("Remove" in text or "Delete" in text for text in entries())


def test_a_speakers_tiers_fold_and_the_overview_moves_the_view(app, tmp_path):
    write_annotation(as_transcribed(path := tmp_path / "talk.flac", conversation(path)), tmp_path / "talk.TextGrid")
    app.open(tmp_path)
    QTest.mouseClick(app.view, Qt.MouseButton.LeftButton, pos=QPoint(6, app.at(0, "Speaker 2").y()))
    assert app.lanes == ["Speaker 1", "Speaker 1 - words", "Speaker 1 - phones", "Speaker 2"]
    app.run("fold_others")
    assert app.lanes == ["Speaker 1", "Speaker 2", "Speaker 2 - words", "Speaker 2 - phones"]
    strip = app.window.editor.overview
    QTest.mouseClick(strip, Qt.MouseButton.LeftButton, pos=QPoint(strip.width() - 1, 5))
    assert app.state.view[1] == app.state.annotation.end


def test_the_overview_marks_what_is_checked_doubtful_and_mismatched():
    labels = [Label(n + 0.1, n + 0.9, "a", Source.MODEL, n == 0, 0.2 if n < 2 else 0.9) for n in range(3)]
    words = Tier("words", Tier.spanning("", labels, 0, 5, Source.MODEL).labels, 0, 5, model="m", role=Role.WORDS)
    faults = Tier("mismatches", [Label(4.5, 4.5, "not heard", Source.MODEL)], 0, 5, is_points=True, model="m")
    marks = {kind: np.flatnonzero(own).tolist() for kind, own in marks_of(Annotation.of([words, faults]), 5).items()}
    assert marks == {"labelled": [0, 1, 2], "checked": [0], "doubtful": [1], "mismatched": [4]}

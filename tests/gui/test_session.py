"""The session model, worked without a window."""

import subprocess
import sys

import pytest

from tests.helpers import by_model, spoken, tier, write_noise
from workbench import Annotation, Corpus, Role, read_annotation, write_annotation
from workbench.annotation import edits
from workbench.corpus.label_store import ChangedElsewhere
from workbench.gui.session.inputs import Inputs
from workbench.gui.session.lanes import Lane
from workbench.gui.session.work_session import WorkSession

WORDS = tier("words", [0, 0.2, 0.8, 1], "|sea|")
PHONES = by_model(tier("phones", [0, 0.2, 0.5, 0.8, 1], "|s|iy|"), Role.PHONES)
REALIGNED = by_model(tier("phones", [0, 0.2, 0.4, 0.8, 1], "|s|iy|"), Role.PHONES)


@pytest.fixture
def session(tmp_path):
    for name in "ab":
        write_annotation(Annotation.of([WORDS, PHONES]), write_noise(tmp_path / f"{name}.wav").with_suffix(".TextGrid"))
    session = WorkSession()
    session.open(Corpus(tmp_path))
    yield session
    session.open(None)


def first(session):
    return session.workspace.document(session.workspace.corpus.catalogue.recordings[0])


def retype(document, text, tier_index=0):
    annotation = document.annotation
    document.edit(annotation.with_tier(tier_index, edits.set_text(annotation.tiers[tier_index], 1, text)), "typing")


def test_the_session_model_loads_no_qt():
    code = "import sys, workbench.gui.session.work_session; print('PySide6' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_opening_another_corpus_stops_work_first_and_forgets_models_and_layers(session, tmp_path):
    old, recording, heard = session.workspace, first(session).recording, []
    session.layers.show_for("guess", recording, [Lane("guess", PHONES)])
    session.set_ready(True)
    assert [len(session.layers.lanes(each)) for each in old.corpus.catalogue.recordings] == [1, 0]
    session.closing.connect(lambda: heard.append(session.workspace is old))
    session.corpus_opened.connect(lambda: heard.append(session.workspace is old))
    session.open(Corpus(tmp_path))
    assert (heard, session.is_ready, session.layers.lanes(recording)) == ([True, False], False, [])


def test_a_result_is_stale_exactly_while_the_labels_differ_from_its_own(session):
    def state():
        return session.is_stale("chart"), session.freshness_test("chart")()

    retype(document := first(session), "see")
    session.watch("chart", Inputs.of(session.snapshot()))
    document.save()
    assert state() == (False, True)
    retype(document, "sigh")
    assert state() == (True, False)
    document.undo()
    assert state() == (False, True)


def test_an_outside_edit_to_a_recording_that_was_never_opened_is_found(session, tmp_path):
    session.watch("chart", Inputs.of(session.snapshot()))
    write_annotation(Annotation.of([WORDS]), tmp_path / "b.TextGrid")
    assert not session.freshness_test("chart")()


def test_a_batchs_results_join_unsaved_edits_and_both_are_saved(session, tmp_path):
    retype(document := first(session), "see")
    session.workspace.corpus.labels.add_results(document.recording, [REALIGNED], "aligning")
    session.note_rewritten()
    document.save()
    saved = read_annotation(tmp_path / "a.TextGrid")
    assert (spoken(saved["words"]), spoken(saved["phones"])) == ([(0.2, 0.8, "see")], spoken(REALIGNED))


def test_an_unsaved_correction_wins_over_a_batchs_result(session):
    retype(document := first(session), "z", tier_index=1)
    session.workspace.corpus.labels.add_results(document.recording, [REALIGNED], "aligning")
    session.note_rewritten()
    assert spoken(document.annotation["phones"]) == [(0.2, 0.5, "z"), (0.5, 0.8, "iy")]


def test_a_persons_edit_on_disk_is_never_merged_away(session, tmp_path):
    retype(document := first(session), "see")
    grid = tmp_path / "a.TextGrid"
    grid.write_text(grid.read_text().replace('"iy"', '"ih"'))
    session.note_rewritten()
    with pytest.raises(ChangedElsewhere):
        document.save()
    assert document.annotation["words"].labels[1].text == "see"

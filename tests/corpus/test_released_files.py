"""Files in tests/released were written by release 0.2.0. Each recording there is the demo's "badge"."""

import shutil
from pathlib import Path

import pytest

import workbench
from tests.helpers import DEMO, plain
from workbench import Corpus, Progress, read_annotation
from workbench.annotation.edits import mark_checked
from workbench.corpus.journal import abandoned_work
from workbench.corpus.workspace import Workspace
from workbench.datasets.utterances import read_utterances
from workbench.recording.session import Session
from workbench.vowels.listeners import judgements
from workbench.vowels.tokens import vowel_tokens

RELEASED = Path(__file__).parents[1] / "released"


@pytest.fixture
def corpus(tmp_path):
    folder = shutil.copytree(RELEASED / "corpus", tmp_path / "corpus")
    for text in folder.glob("*.txt"):
        shutil.copyfile(DEMO / "rms/word-badge.flac", text.with_suffix(".flac"))
    return folder


def phones(path):
    return [(a.text, a.source, a.checked, a.confidence) for a in read_annotation(path)["phones"].labelled]


CORRECTED = [("B", "model", False, 0.805), ("EH1", "person", False, None), ("JH", "model", True, 0.806)]


def test_sources_confidences_and_acceptances_open_and_survive_a_save(corpus):
    path = corpus / "corrected.TextGrid"
    assert phones(path) == CORRECTED
    workbench.write_annotation(read_annotation(path), path)
    assert phones(path) == CORRECTED


def test_a_check_opens_and_can_be_taken_back(corpus):
    annotation = read_annotation(corpus / "checked.TextGrid")
    assert annotation.checked
    assert {(label.source, label.trusted) for tier in annotation.tiers for label in tier.labels} == {("model", True)}
    assert not any(label.trusted for tier in mark_checked(annotation, False).tiers for label in tier.labels)


def test_realigning_updates_its_tiers_in_place_round_its_corrections(corpus):
    before = {name: plain(read_annotation(corpus / f"{name}.TextGrid")) for name in ("checked", "corrected")}
    workbench.align(corpus, out=corpus)
    assert {name: plain(read_annotation(corpus / f"{name}.TextGrid")) for name in before} == before
    assert [tier.model.split()[0] for tier in read_annotation(corpus / "unsaved.TextGrid").tiers] == ["aligner"] * 2


def test_labels_renamed_without_their_record_are_known_once_the_folder_has_been_scanned(corpus):
    for suffix in (".flac", ".TextGrid"):
        (corpus / f"corrected{suffix}").rename(corpus / f"other{suffix}")
    assert len(Corpus(corpus).catalogue.recordings) == 3
    assert phones(corpus / "other.TextGrid") == CORRECTED


def test_unsaved_edits_are_recovered(corpus, home):
    (home / "unsaved/0").mkdir(parents=True)
    log = (RELEASED / "unsaved.jsonl").read_text().replace("CORPUS", corpus.as_posix())
    (home / "unsaved/0/0.jsonl").write_text(log)
    (work,) = abandoned_work()
    annotation = Workspace(Corpus(corpus)).recover(work).annotation
    assert [[(label.text, label.source) for label in tier.labelled] for tier in annotation.tiers] == [
        [("patch", "person")],
        [("P", "person"), ("AE1", "model"), ("JH", "model")],
        [],
    ]


def test_settings_formant_corrections_and_listeners_answers_open(corpus):
    opened = Corpus(corpus)
    assert (opened.catalogue.settings.description, opened.catalogue.settings.vowels) == ("Three takes", ["ae"])
    first = workbench.measure(corpus)[0]
    assert (first["file"], first["F1_50"], first["corrected"]) == ("checked.flac", 700, 1)
    tokens = vowel_tokens(opened, read_utterances(opened, Progress()))
    assert judgements(opened, tokens) == {"A": {tokens[0]: "ae"}}


def test_a_table_can_be_written_again_and_the_old_one_is_kept(corpus):
    shutil.copyfile(RELEASED / "vowels.csv", table := corpus / "vowels.csv")
    workbench.measure(corpus, tracks=True, out=table)
    assert "point" in table.read_text()
    assert (corpus / "vowels.csv.original").read_bytes() == (RELEASED / "vowels.csv").read_bytes()


def test_preferences_and_sessions_open(tmp_path):
    from workbench.gui.shell.preferences import Preferences

    preferences = Preferences.read(RELEASED / "preferences.toml")
    assert (preferences.theme, preferences.keys) == ("dark", {"zoom_in": "Ctrl+E"})
    session = Session(shutil.copytree(RELEASED / "session", tmp_path / "recording-sessions/s1"))
    session.close()
    assert session.prompt.text == "dog"

"""Learning from corrections never scores an aligner on its own training audio."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

import workbench
from tests.helpers import DEMO, by_model
from workbench import Annotation, Corpus, Progress, Tier, read_annotation, write_annotation
from workbench.alignment.shipped import shipped_phone_model
from workbench.annotation import edits
from workbench.annotation.label import Source
from workbench.commands import learn
from workbench.commands.models import load_model, save_model
from workbench.datasets.training_audio import unheard
from workbench.datasets.utterances import read_utterances
from workbench.errors import FileError
from workbench.storage import MODELS


def add_checked(folder, voice, numbers):
    """Demo sentences, from a labeller who puts every boundary 30 ms late."""
    (folder / voice).mkdir(parents=True, exist_ok=True)
    for number in numbers:
        audio = shutil.copyfile(DEMO / voice / f"sentence-{number}.flac", folder / voice / f"{number}.flac")
        late = [
            Tier.spanning(t.name, [a._replace(start=a.start + 0.03, end=a.end + 0.03) for a in t.labelled], 0, t.end)
            for t in read_annotation(DEMO / voice / f"sentence-{number}.TextGrid").tiers
        ]
        write_annotation(edits.mark_checked(Annotation.of(late), True), audio.with_suffix(".TextGrid"))


def test_no_round_measures_an_aligner_on_what_it_was_trained_on(tmp_path, monkeypatch):
    measured, score = [], learn._boundary_score

    def checked_score(corpus, model, utterances, progress):
        assert unheard(utterances, model.training_audio or [], Progress()) == utterances
        measured.append((model.name, {each.recording.audio.stem for each in utterances}))
        return score(corpus, model, utterances, progress)

    monkeypatch.setattr(learn, "_boundary_score", checked_score)
    corpus, path = tmp_path / "corpus", tmp_path / "own.model"
    for voice in ("awb", "rms"):
        add_checked(corpus, voice, [1, 2])
    first = workbench.learn(corpus, out=path)
    assert (first.is_better, len(load_model(path).training_audio)) == (True, 4)

    corpus = corpus.rename(tmp_path / "moved")
    again = workbench.learn(corpus, model=path)
    assert (again.before, [row[0] for row in again.table.rows]) == (first.before, ["shipped", "after"])
    assert "cannot be measured, since it was trained on all of the checked recordings" in again.table.caption

    add_checked(corpus, "rms", [3, 4])
    second = workbench.learn(corpus, model=path)
    assert (second.unmeasured, second.held_out) == ("", 1)
    assert measured[-2] in [(first.model.name, {"3"}), (first.model.name, {"4"})]

    save_model(replace(first.model, training_audio=None), path)
    assert "does not say what it was trained on" in workbench.learn(corpus, model=path).table.caption
    assert measured[-2][0] == shipped_phone_model().name


def test_only_boundaries_that_a_person_placed_or_checked_are_scored(tmp_path):
    add_checked(tmp_path, "rms", [1])
    corpus, model = Corpus(tmp_path), shipped_phone_model()
    (utterance,) = read_utterances(corpus, Progress())
    labels = by_model(utterance.phones).labels
    placed = labels.with_columns(start=labels.starts - 0.5 * (np.arange(len(labels)) == 9))
    phones = replace(utterance.phones, labels=placed, finished=())
    with pytest.raises(FileError, match="no checked boundary"):
        learn._boundary_score(corpus, model, [replace(utterance, phones=phones)], Progress())
    phones = phones.spliced(9, 1, [phones.labels[9]._replace(start_source=Source.PERSON)])
    score = learn._boundary_score(corpus, model, [replace(utterance, phones=phones)], Progress())
    assert score == (0, pytest.approx(470, abs=40))


@pytest.mark.parametrize(("kind", "recipe"), [("tiers", "mlp"), ("vowels", "pairwise")])
def test_every_kind_of_model_names_its_training_audio(small, tmp_path, kind, recipe, monkeypatch):
    monkeypatch.setattr("workbench.commands.train.phone_examples", lambda *_: [])  # A vowel finder is slow to train.
    workbench.train(kind, small / "rms", recipe=recipe, out=tmp_path / "own.model")
    new = unheard(
        read_utterances(Corpus(small), Progress()), load_model(tmp_path / "own.model").training_audio, Progress()
    )
    assert {each.speaker for each in new} == {"awb", "slt"}


def no_work(fraction, message):
    raise AssertionError("The work began.")


@pytest.mark.parametrize("target", ["awb/sentence-1.flac", "awb", "awb/sentence-1.flac/a.model", "tiers.model"])
def test_a_bad_place_for_a_model_is_refused_before_any_work(small, target):
    shutil.copyfile(MODELS / "english-tiers.model", small / "tiers.model")
    before = {path: path.read_bytes() for path in small.rglob("*.*")}
    for command in (lambda *arguments, **options: workbench.train("aligner", *arguments, **options), workbench.learn):
        with pytest.raises(FileError, match=r"another name|is needed"):
            command(small, out=small / target, progress=Progress(no_work))
    with pytest.raises(FileError):
        save_model(shipped_phone_model(), small / target)
    assert {path: path.read_bytes() for path in small.rglob("*.*")} == before


@pytest.mark.parametrize("name", ["out", "out/report.html", "out/results.json"])
def test_a_bad_place_for_a_report_is_refused_before_any_work(small, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(FileError, match=r"did not make it|is needed"):
        workbench.evaluate(small, out=tmp_path / "out", progress=Progress(no_work))
    assert (tmp_path / name).read_text() == "mine"

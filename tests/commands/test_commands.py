import json
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest

import workbench
from tests.helpers import DEMO, run, spoken, tier, timit_folds, vowels_found
from workbench import Annotation, Cancelled, Corpus, Progress, read_annotation, write_annotation
from workbench.annotation.results import model_tier
from workbench.datasets.utterances import read_utterances

TIERS = ["excitation", "non-obstruent", "obstruent", "transition"]
PAPERS = ["--recipe", "mlp", "--recipe", "pairwise"]


def test_evaluate_writes_a_result_for_every_recording_and_a_self_contained_report(small, tmp_path):
    out = tmp_path / "out"
    assert run("evaluate", small, *PAPERS, "--out", out) == 0
    results = json.loads((out / "results.json").read_text(encoding="utf-8"))
    assert results["reference"] == "hand-labelled"
    assert list(results["tiers"]) == ["mlp cepstral", "mlp vocoder"]
    assert results["tiers"]["mlp cepstral"]["excitation"]["accuracy"] > 75
    assert results["vowels"]["pairwise"]["top3"] > 50
    for audio in small.glob("*/*.flac"):
        found = read_annotation(out / audio.relative_to(small).with_suffix(".TextGrid"))
        assert [own.name for own in found.tiers[:4]] == TIERS
        assert {label.source for label in found["excitation"].labels} == {"model"}
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "<svg" in page
    assert not re.search(r"<script|<link|src=|https?:", page)


def test_a_bad_file_is_named_and_the_rest_are_done(small, tmp_path, capsys):
    (small / "awb/sentence-1.flac").write_text("nonsense")
    assert run("evaluate", small, "--recipe", "mlp", "--features", "vocoder", "--out", tmp_path / "out") == 1
    assert "sentence-1.flac: cannot be read as audio" in capsys.readouterr().err
    assert len(list(tmp_path.glob("out/*/*.TextGrid"))) == 11


@pytest.mark.parametrize(
    "arguments",
    [
        ["evaluate", DEMO],
        ["evaluate", DEMO, "--recipe", "magic", "--out", "x"],
        ["train", "tiers", DEMO, "--recipe", "pairwise", "--out", "x"],
        ["evalute"],
    ],
)
def test_wrong_usage_exits_with_2(arguments):
    assert run(*arguments) == 2


def test_unchecked_model_labels_are_neither_trained_on_nor_scored(small):
    for path in small.glob("slt/*.TextGrid"):
        phones = read_annotation(path)["phones"]
        write_annotation(Annotation.of([model_tier("phones", phones.labels, phones.end, "a model")]), path)
    evaluation = workbench.evaluate(small, recipes=["mlp"], features="cepstral")
    assert (
        {u.speaker for u in evaluation.split.scored}
        == {u.speaker for f in evaluation.split.folds for u in f.train}
        == {"awb", "rms"}
    )
    assert len(evaluation.tiers[0].recognised) == 12


def test_a_corpus_of_model_labels_is_called_so(small):
    shutil.copyfile(DEMO / "workbench.toml", small / "workbench.toml")
    evaluation = workbench.evaluate(small, recipes=["mlp"], features="cepstral")
    assert evaluation.source == "model-labelled"
    assert any("synthetic" in note for note in evaluation.notes)


def test_categories_can_be_chosen_and_merged_and_a_rare_one_is_named(small):
    (small / "workbench.toml").write_text('vowels = ["iy", "ih", "ax", "oy"]\nmerge_vowels = { ax = "ih" }')
    progress = Progress()
    assert workbench.train("vowels", small / "slt", recipe="pairwise", progress=progress).classifier.categories == [
        "ih",
        "iy",
    ]
    assert re.search(r"“oy”.*sentence-3.flac at", " ".join(progress.notes))


def test_long_work_can_be_cancelled(small):
    progress = Progress(lambda fraction, message: fraction > 0.1 and progress.cancel())
    with pytest.raises(Cancelled):
        workbench.evaluate(small, progress=progress)


def test_a_saved_tier_model_recognises_and_leaves_peoples_tiers_alone(small, tmp_path):
    assert run("train", "tiers", small, "--recipe", "mlp", "--out", model := tmp_path / "tiers.model") == 0
    path = small / "awb/sentence-1.TextGrid"
    before = read_annotation(path)
    write_annotation(before := before.spliced(2, 0, [tier("excitation", [0, before.end], "VOI")]), path)
    assert run("recognise", small, "--model", model, "--out", small) == 0
    after = read_annotation(path)
    assert after.tiers[:3] == before.tiers
    assert spoken(after["excitation (model)"]) == spoken(
        workbench.recognise(path.with_suffix(".flac"), model=model)["sentence-1.flac"]["excitation"]
    )
    assert run("classify", small, "--model", model, "--out", tmp_path / "a.csv") == 2


def test_classify_takes_labelled_vowels_and_finds_unlabelled_ones(small, tmp_path):
    assert run("train", "vowels", small, "--recipe", "pairwise", "--out", model := tmp_path / "vowels.model") == 0
    wanted = [(v.start, v.end) for v in read_utterances(Corpus(small / "rms"), Progress())[0].vowels]
    (small / "rms/sentence-1.TextGrid").unlink()
    assert run("classify", small, "--model", model, "--out", tmp_path / "a.csv", "--network", tmp_path / "nets") == 0
    table = pd.read_csv(tmp_path / "a.csv")
    assert list(table.columns[:5]) == ["file", "start", "end", "label", "p_aa"]
    assert table.filter(like="p_").sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-4)
    found = table[table.file == "rms/sentence-1.flac"]
    assert vowels_found(wanted, list(zip(found.start, found.end, strict=True))) >= len(wanted) - 1
    network = json.loads((tmp_path / "nets/rms/sentence-1.network.json").read_text(encoding="utf-8"))
    best = [arc for arc in network["arcs"] if arc["best"]]
    assert [arc["from"] for arc in best[1:]] == [arc["to"] for arc in best[:-1]]
    assert (best[0]["from"], best[-1]["to"]) == (0, len(network["nodes"]) - 1)


def test_python_needs_no_qt_and_warns_of_failed_files(small):
    code = "import sys; from workbench import *; print('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "False\n"
    (small / "awb/sentence-1.flac").write_text("nonsense")
    with pytest.warns(UserWarning, match="sentence-1.flac"):
        workbench.search(small, "zh")


def test_the_papers_recipes_reach_their_targets_on_timit(data, tmp_path):
    frames, tops = [], []
    for train, test in timit_folds(data / "timit", tmp_path):
        evaluation = workbench.evaluate(train, test=test, recipes=["mlp", "pairwise"], features="cepstral")
        frames.append([evaluation.tiers[0].scores[name].accuracy for name in TIERS[:3]])
        tops.append(evaluation.vowels[0].score.top)
    assert (pd.DataFrame(frames).mean() >= [89, 66, 81]).all()
    assert (pd.DataFrame(tops).mean() >= [55, 75, 85]).all()


def test_pairwise_matches_listeners_on_hillenbrand(data):
    evaluation = workbench.evaluate(data / "hillenbrand", recipes=["pairwise"])
    assert evaluation.vowels[0].score.top[0] >= 94
    assert any("one list" in note for note in evaluation.notes)


def test_the_emu_sentences_train_with_their_own_tier_and_phone_set(data):
    progress = Progress()
    evaluation = workbench.evaluate(data / "emu-ae", recipes=["mlp", "pairwise"], progress=progress)
    assert (progress.problems, evaluation.corpus.conventions.phone_set_name) == ([], "emu")
    assert evaluation.tiers[0].scores["excitation"].accuracy > 85

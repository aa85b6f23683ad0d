"""Teaching a tier of one's own: events, edges within contexts, and names for intervals."""

import json
from dataclasses import replace

import numpy as np
import pytest

import workbench
from tests.accuracy import teaching
from tests.helpers import by_model, run, spoken, tier
from tests.teaching.corpora import beeping, clicking, toned
from workbench import Annotation, Progress, WorkbenchError, read_annotation, write_annotation
from workbench.annotation import edits
from workbench.annotation.finished import finished_stretches, with_mark
from workbench.commands.refresh import with_proposals


def test_one_half_labelled_recording_teaches_events_to_the_millisecond(tmp_path):
    truth = beeping(tmp_path / "in/a.wav", count=18, labelled=12)
    assert run("train", "tiers", tmp_path / "in", "--tier", "Noises", "--out", tmp_path / "own.model") == 0
    assert run("recognise", tmp_path / "in", "--model", tmp_path / "own.model", "--out", tmp_path / "out") == 0
    found = read_annotation(tmp_path / "out/a.TextGrid")["noises"].labelled
    assert [label.text for label in found] == [text for _, _, text in truth]
    misses = np.abs(np.subtract([label.span for label in found], [each[:2] for each in truth]))[12:]
    assert np.median(misses) <= 0.002


def test_points_are_found_with_no_phones(tmp_path):
    beeping(tmp_path / "in/a.wav", is_points=True, count=15)
    truth = beeping(tmp_path / "new/b.wav", "awb", is_points=True, labelled=0, seed=1)
    model = workbench.train("tiers", tmp_path / "in", tier="noises")
    found = workbench.recognise(tmp_path / "new", model=model)["b.wav"]["noises"]
    assert found.is_points
    assert (
        sum(any(abs(a.start - time) <= 0.005 and a.text == text for a in found.labels) for time, _, text in truth) >= 8
    )
    assert len(found.labels) <= 14


def test_edges_are_placed_in_each_context_of_the_kind_that_was_labelled(tmp_path):
    clicking(tmp_path / "in", "rms", range(1, 9))
    truth = clicking(tmp_path / "new", "slt", range(1, 5), is_labelled=False)
    model = workbench.train("tiers", tmp_path / "in", tier="click")
    assert model.task.description == "placing points within nasals"
    for name, found in workbench.recognise(tmp_path / "new", model=model).items():
        assert [label.start for label in found["click"].labels] == pytest.approx(truth[name], abs=0.003)
    (tmp_path / "new/sentence-1.TextGrid").unlink()
    workbench.recognise(tmp_path / "new", model=model, progress=(progress := Progress()))
    assert ["align it first" in str(problem) for problem in progress.problems] == [True]


def test_given_intervals_are_named_by_their_pitch(tmp_path):
    truth = toned(tmp_path / "a.wav", count=45, labelled=21)
    workbench.train("tiers", tmp_path, tier="tone", out=tmp_path / "tone.model")
    assert workbench.load_model(tmp_path / "tone.model").task.kind == "names"
    found = workbench.recognise(tmp_path, model=tmp_path / "tone.model")["a.wav"]["tone"].labelled
    assert [label.span for label in found] == [pytest.approx(each[:2]) for each in truth]
    assert np.mean([label.text == each[2] for label, each in zip(found[21:], truth[21:], strict=True)]) >= 0.9


def test_evaluating_holds_out_speakers_and_gives_a_learning_curve(tmp_path, capsys):
    for seed, voice in enumerate(("rms", "awb", "slt")):
        beeping(tmp_path / f"in/{voice}/a.wav", voice, seed=seed)
    before = read_annotation(tmp_path / "in/rms/a.TextGrid")
    assert run("evaluate", tmp_path / "in", "--tier", "noises", "--out", tmp_path / "out") == 0
    results = json.loads((tmp_path / "out/results.json").read_text())
    assert min(results["value"], results["precision"], results["recall"]) > 90
    assert results["mean_edge_error_ms"] < 10
    assert [step["examples"] for step in results["learning_curve"]][-1] == 24
    assert any("no speaker on both sides" in note for note in results["notes"])
    assert "Learning curve" in capsys.readouterr().out
    assert len(read_annotation(tmp_path / "out/rms/a.TextGrid")["noises"].labelled) >= 11
    assert read_annotation(tmp_path / "in/rms/a.TextGrid") == before


def test_names_given_at_random_score_near_chance_and_are_called_alike(tmp_path):
    toned(tmp_path / "a.wav", count=36)
    annotation, random = read_annotation(tmp_path / "a.TextGrid"), np.random.default_rng(1)
    tone = annotation["tone"]
    texts = {n: random.choice(["A", "B"]).item() for n, label in enumerate(tone.labels) if label.text}
    write_annotation(annotation.with_tier(1, edits.set_texts(tone, texts)), tmp_path / "a.TextGrid")
    evaluation = workbench.evaluate(tmp_path, tier="tone")
    assert evaluation.score.value < 70
    assert "no better than always giving the commonest" in evaluation.advice()[0]
    assert any("“A” and “B” sound alike" in sentence for sentence in evaluation.advice())


def test_a_model_that_agrees_with_a_person_does_not_get_the_credit_for_their_labels(tmp_path):
    toned(tmp_path / "in/a.wav", count=24)
    assert run("evaluate", tmp_path / "in", "--tier", "tone", "--out", tmp_path / "out") == 0
    assert not read_annotation(tmp_path / "out/a.TextGrid").tiers[-1].labelled[0].trusted
    assert all(label.trusted for label in read_annotation(tmp_path / "in/a.TextGrid")["tone"].labels)


def test_found_events_are_known_as_a_models_without_their_record(tmp_path):
    beeping(tmp_path / "in/a.wav")
    beeping(tmp_path / "new/b.wav", "awb", labelled=0)
    model = workbench.train("tiers", tmp_path / "in", tier="noises")
    workbench.recognise(tmp_path / "new", model=model, out=tmp_path / "out")
    (tmp_path / "moved.TextGrid").write_bytes((tmp_path / "out/b.TextGrid").read_bytes())
    assert read_annotation(tmp_path / "moved.TextGrid")["noises"].model == "taught noises"


@pytest.mark.parametrize(
    ("name", "message"), [("noises", "2 finished examples. Label at least 2 more"), ("noise", "did you mean “noises”")]
)
def test_too_few_examples_say_what_to_label_next(tmp_path, name, message):
    beeping(tmp_path / "a.wav", labelled=2)
    with pytest.raises(WorkbenchError, match=message):
        workbench.train("tiers", tmp_path, tier=name)


def test_only_finished_stretches_teach():
    own = tier("creak", [0, 1, 2, 3, 4, 9], "|c||c|")
    annotation = Annotation.of([own])
    assert finished_stretches(own, annotation) == ((0, 4),)
    checked = edits.mark_checked(annotation, True)
    assert finished_stretches(checked.tiers[0], checked) == ((0, 9),)
    assert finished_stretches(with_mark(own, annotation, (6, 7), True), annotation) == ((0, 4), (6, 7))
    assert finished_stretches(with_mark(own, annotation, (0, 2.5), False), annotation) == ((2.5, 4),)
    assert finished_stretches(with_mark(own, annotation, (0, 9), False), annotation) == ()
    skipped = with_mark(own, annotation, (2.5, 4), False)
    later = edits.set_text(edits.add_boundaries(skipped, [6, 7]), 5, "c")
    assert [np.round(span, 3).tolist() for span in finished_stretches(later, annotation)] == [[0, 2.5], [4, 7]]
    proposed = replace(by_model(own), model="taught creak")
    assert finished_stretches(proposed, annotation) == ()
    assert finished_stretches(edits.set_text(edits.accept(proposed, 1), 3, ""), annotation) == ((1, 2), (3, 4))


def test_a_removed_proposal_finishes_only_its_own_place_and_never_returns(tmp_path):
    proposed = replace(by_model(tier("creak", [0, 3, 4, 9], "|c|")), model="taught creak")
    write_annotation(Annotation.of([proposed]), path := tmp_path / "a.TextGrid")
    path.write_text(path.read_text().replace('text = "c"', 'text = ""'))
    for emptied in (edits.set_text(proposed, 1, ""), read_annotation(path)["creak"]):
        annotation = Annotation.of([edits.remove_boundary(edits.remove_boundary(emptied, 2), 1)])
        assert finished_stretches(annotation["creak"], annotation) == ((3, 4),)
        again = replace(by_model(tier("creak", [0, 2.9, 4.2, 6, 7, 9], "|c||c|")), model="taught creak")
        assert spoken(with_proposals(annotation, [again])["creak"]) == [(6, 7, "c")]


def test_proposals_fill_only_what_is_unfinished_and_leave_the_cursor_alone():
    own = tier("creak", [0, 1, 2, 9], "|c|")
    first = replace(
        by_model(tier("creak", [0, 0.2, 0.6, 1.1, 2.2, 3, 4, 6, 7, 9], "|c||c||c||c|")), model="taught creak"
    )
    merged = with_proposals(Annotation.of([own]), [first])
    assert spoken(merged["creak"]) == [(1, 2, "c"), (3, 4, "c"), (6, 7, "c")]
    assert [label.trusted for label in merged["creak"].labelled] == [True, False, False]
    second = replace(by_model(tier("creak", [0, 3.2, 4.2, 6.2, 7.2, 9], "|c||c|")), model="taught creak")
    again = with_proposals(merged, [second], (0, 9), (3.5, 3.5))
    assert spoken(again["creak"]) == [(1, 2, "c"), (3, 4, "c"), (6.2, 7.2, "c")]


def test_creak_reaches_its_target_on_new_speakers(data, tmp_path):
    assert teaching.creak_f1(data / "creak", tmp_path) >= 80


def test_twenty_examples_place_a_speakers_vots(data, tmp_path):
    assert np.mean(teaching.vot_errors(data / "vot", tmp_path) <= 0.005) >= 0.85

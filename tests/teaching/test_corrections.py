"""Learning from corrections as they come, the short list for review, and models and runs that stay."""

import shutil

import numpy as np
import pytest

import workbench
from tests.helpers import DEMO, JUDGE, by_model, texts, tier, transcribed
from workbench import Corpus, Progress, WorkbenchError, read_annotation, write_annotation
from workbench.annotation import edits
from workbench.annotation.model import Annotation, Role
from workbench.commands.refresh import Learner
from workbench.corpus.review import review
from workbench.corpus.shelf import Shelf
from workbench.evaluation.runs import comparison, labels_digest, saved_runs
from workbench.evaluation.scorecard import Scorecard
from workbench.storage import MODELS

LATE = 0.025


def corrected(path, count):
    """Move a recording's first phone boundaries later, as a labeller with a habit of their own would."""
    annotation = read_annotation(path)
    phones = annotation["phones"]
    for index in reversed(range(1, min(count + 1, len(phones.labels)))):
        time = phones.labels[index].start
        annotation = edits.move_boundaries(annotation, edits.coincident(annotation, time), time + LATE)
    write_annotation(annotation, path)
    return annotation


@pytest.fixture
def aligned(tmp_path):
    for number in range(1, 5):
        words = read_annotation(DEMO / f"rms/sentence-{number}.TextGrid")["words"]
        transcribed(tmp_path / f"{number}.flac", f"rms/sentence-{number}", " ".join(texts(words)))
    workbench.align(tmp_path, out=tmp_path)
    return tmp_path


def test_corrections_move_untouched_proposals_but_none_of_a_persons_nor_any_under_the_cursor(aligned):
    for number in (2, 3, 4):
        corrected(aligned / f"{number}.TextGrid", 99)
    before, corpus = corrected(aligned / "1.TextGrid", 4), Corpus(aligned)
    word, recording = before["words"].labelled[5], corpus.catalogue.recordings[0]
    after = Learner().refreshed(corpus, recording, "phones", (0, 9), (word.middle, word.middle), Progress())
    assert [texts(after[name]) for name in ("words", "phones")] == [texts(before[name]) for name in ("words", "phones")]
    assert after["phones"].labels[:5] == before["phones"].labels[:5]
    assert [a.span for a in after["phones"].between(*word.span)] == [
        a.span for a in before["phones"].between(*word.span)
    ]
    moves = [b.start - a.start for a, b in zip(before["phones"].labelled, after["phones"].labelled, strict=True)]
    assert np.mean([move for move in moves if move]) > 0.005
    assert set(after["words"].labels.starts) <= set(after["phones"].labels.starts)


def test_a_word_follows_its_corrected_phone_and_one_correction_is_no_habit(aligned):
    before = read_annotation(aligned / "1.TextGrid")
    edge = before["words"].labelled[3].start
    before = edits.move_boundaries(before, [(1, before["phones"].boundary_at(edge))], edge + 0.026)
    write_annotation(before, aligned / "1.TextGrid")
    corpus = Corpus(aligned)
    after = Learner().refreshed(corpus, corpus.catalogue.recordings[0], "phones", (0, 9), (0, 0), Progress())
    assert after["words"].labelled[3].start == edge + 0.026
    assert np.median(np.abs(after["phones"].labels.starts - before["phones"].labels.starts)) < 0.001


def test_retiming_round_a_corrected_word_keeps_every_word_with_its_phones(aligned):
    path = aligned / "1.TextGrid"
    for word in read_annotation(path)["words"].labelled[2::3]:
        annotation = read_annotation(path)
        write_annotation(
            edits.move_boundaries(annotation, edits.coincident(annotation, word.end), word.end + 0.03), path
        )
    before = read_annotation(path)
    workbench.align(aligned, retime=True, out=aligned)
    after = read_annotation(path)
    assert texts(after["words"]) == texts(before["words"])
    assert set(after["words"].labels.starts) <= set(after["phones"].labels.starts)


def test_part_of_one_recording_is_enough_to_learn_from(aligned):
    corrected(aligned / "1.TextGrid", 4)
    with pytest.raises(WorkbenchError, match="4 boundaries are corrected or accepted; do at least 10"):
        workbench.learn(aligned)
    corrected(aligned / "2.TextGrid", 24)
    learnt = workbench.learn(aligned)
    assert (learnt.unit, learnt.checked, learnt.is_better) == ("boundaries", 28, True)


def test_each_correction_is_scored_against_what_was_proposed_before_it():
    proposed, card = by_model(tier("phones", [0, 1, 2, 3, 4], "a|b|c|d"), Role.PHONES), Scorecard()
    now = edits.move_boundaries(Annotation.of([proposed]), [(0, 1)], 1.01)
    now = edits.accept(edits.move_boundaries(now, [(0, 2)], 2.05).tiers[0], 3)
    card.add(proposed, now)
    assert card.verdicts == [True, False, True]
    card.add(now, edits.move_boundaries(Annotation.of([now]), [(0, 2)], 2.06).tiers[0])
    assert "2 of your last 3" in card.summary
    events, card = by_model(tier("creak", [0, 1, 2, 3, 4, 9], "|c||c|")), Scorecard()
    card.add(
        events, edits.set_text(edits.add_boundaries(edits.set_text(edits.accept(events, 1), 3, ""), [6, 7]), 5, "c")
    )
    assert sorted(card.verdicts) == [False, False, True]


def test_review_is_short_by_word_and_keeps_to_what_is_asked_for(aligned):
    corpus = Corpus(aligned)
    found = review(corpus, [], Progress(), most=3)
    assert len(found.items) == 3
    assert all(len({doubt.word for doubt in item.doubts}) == 1 for item in found.items)
    assert 0 < found.listed_errors < found.expected_errors < found.unchecked / 2
    stressed = review(corpus, [], Progress(), "stressed vowels")
    reasons = [doubt.reason for item in stressed.items for doubt in item.doubts if doubt.kind]
    assert reasons
    assert all("1" in reason or "2" in reason for reason in reasons)
    assert review(corpus, [], Progress(), "p, T").unchecked < stressed.unchecked < found.unchecked


def test_a_corpus_uses_its_own_model_only_when_told_and_then_says_so(tmp_path):
    transcribed(tmp_path / "a.flac", text=JUDGE)
    shelf, own = Shelf(tmp_path), DEMO.parents[1] / "tests/released/models/aligner-0.2.0.model"

    def aligner():
        found = workbench.align(tmp_path, progress=(progress := Progress()))["a.flac"]["phones"].model
        return found, any("own model" in note for note in progress.notes)

    shipped, kept = aligner()[0], shelf.take(own)
    assert aligner() == (shipped, False)
    shelf.use("aligner", kept.name)
    assert aligner() == (workbench.load_model(own).name, True)
    kept = shelf.rename(kept, "a/b: mine")
    assert ([each.name for each in shelf.models()], aligner()[1]) == (["a_b_mine"], True)
    shelf.delete(kept)
    assert aligner() == (shipped, False)


def test_the_learnt_aligner_of_release_0_2_stays_in_use_until_another_is_chosen(tmp_path):
    shutil.copyfile(MODELS / "english-aligner.model", tmp_path / "learnt-aligner.model")
    assert Shelf(tmp_path).in_use("aligner") == tmp_path / "learnt-aligner.model"
    Shelf(tmp_path).use("aligner", "")
    assert (Shelf(tmp_path).in_use("aligner"), len(Shelf(tmp_path).models())) == (None, 1)


def test_runs_are_kept_compared_and_known_to_be_stale_only_once_labels_change(small):
    options = {"recipes": ["mlp"], "features": "cepstral", "keep": True}
    workbench.evaluate(small, **options)
    small = small.rename(small.with_name("moved"))
    (run,) = saved_runs(Corpus(small), Progress())
    assert run.digest == labels_digest(Corpus(small), Progress())
    path = small / "awb/sentence-1.TextGrid"
    write_annotation(edits.move_boundaries(read_annotation(path), [(1, 3)], 0), path)
    assert run.digest != labels_digest(Corpus(small), Progress())
    workbench.evaluate(small, **options)
    table = comparison(*saved_runs(Corpus(small), Progress()))
    assert "may be chance" in table.rows[0][-1]
    assert "labels changed" in table.caption
    (kept,) = Shelf(small).models()
    assert (kept.card.job, kept.card.trained_on, Shelf(small).in_use("tiers")) == (
        "tiers",
        "12 recordings, hand-labelled",
        None,
    )

"""Aligning again updates what is untouched, between a person's boundaries, on the same tiers."""

import shutil
from dataclasses import replace

import pytest

import workbench
from tests.helpers import DEMO, JUDGE, in_praat, plain, texts, tier, transcribed
from workbench import Annotation, Corpus, Progress, read_annotation, write_annotation
from workbench.alignment.recordings import CorpusAligner
from workbench.alignment.selection import align_selection
from workbench.alignment.shipped import shipped_phone_model
from workbench.annotation import edits

WORDS = JUDGE.lower().rstrip(".").split()


@pytest.fixture
def grid(tmp_path):
    path = transcribed(tmp_path / "c/a.flac")
    workbench.align(path.parent, out=path.parent)
    return path


def realigned(grid, **options):
    workbench.align(grid.parent, out=grid.parent, progress=Progress(), **options)
    return read_annotation(grid)


def index_of(own, text):
    return [label.text for label in own.labels].index(text)


def phones_of(annotation, word):
    return [
        a.text
        for a in annotation["phones"].between(*annotation["words"].labels[index_of(annotation["words"], word)].span)
    ]


def test_phones_follow_a_corrected_word_which_the_transcript_does_not_undo(grid):
    in_praat(grid, ("Set interval text", 1, index_of(read_annotation(grid)["words"], "pause") + 1, "poise"))
    after = realigned(grid)
    assert [own.name for own in after.tiers] == ["words", "phones"]
    assert (texts(after["words"])[4:7], phones_of(after, "poise")) == (["short", "poise", "before"], ["P", "OY1", "Z"])
    assert len(workbench.search(grid.parent, "judge")) == 1


@pytest.mark.parametrize("moved", ["words", "phones"])
def test_a_words_edge_and_its_phones_follow_whichever_was_moved(grid, moved):
    before = read_annotation(grid)
    edge = before["words"].labels[index_of(before["words"], "short")].start
    boundary = before.index_of(before[moved]), before[moved].boundary_at(edge)
    write_annotation(edits.move_boundaries(before, [boundary], edge + 0.04), grid)
    after = realigned(grid)
    assert [own.labels[own.boundary_at(edge + 0.04)].text for own in after.tiers] == ["short", "SH"]
    assert (texts(after["words"]), texts(after["phones"])) == (WORDS, texts(before["phones"]))


def test_another_model_moves_only_what_is_untouched(grid):
    before, shipped = read_annotation(grid), shipped_phone_model()
    index = index_of(before["phones"], "SH")
    write_annotation(before.with_tier(1, edits.accept(before["phones"], index)), grid)
    after = realigned(grid, model=replace(shipped, tuning=replace(shipped.tuning, onset=0, adaptation=0)))["phones"]
    kept = before["phones"].labels[index].span
    assert [label.span for label in after.labels if label.checked] == [kept]
    assert sum(after.boundary_at(label.start) is None for label in before["phones"].labelled) > 10


def test_a_changed_transcript_is_taken_up_away_from_a_correction(tmp_path):
    grid = transcribed(tmp_path / "a.flac", text=JUDGE.replace("judge", "fudge"))
    index = index_of(realigned(grid)["words"], "spoke")
    in_praat(grid, ("Set interval text", 1, index + 1, ""))
    grid.with_suffix(".txt").write_text(JUDGE)
    assert texts(realigned(grid)["words"]) == WORDS[:-1]


@pytest.mark.parametrize("name", ["words", "phones"])
def test_boundaries_with_no_text_yet_stay_and_are_filled_between(tmp_path, name):
    grid, times = transcribed(tmp_path / "a.flac"), [0.61, 1.5]
    duration = workbench.read_audio(tmp_path / "a.flac").duration
    write_annotation(Annotation.of([tier(name, [0, *times, duration], "||")]), grid)
    for _ in range(2):
        after = realigned(grid)
        assert [label.start for label in after[name].labels if label.start_source == "person"] == times
        assert texts(after["words"]) == WORDS
        assert all(after["phones"].boundary_at(label.start) for label in after["words"].labelled)
        assert not any(label.trusted for own in after.tiers for label in own.labelled)


def test_a_persons_words_get_phones_within_their_own_edges(tmp_path):
    grid, words = transcribed(tmp_path / "a.flac"), read_annotation(DEMO / "rms/sentence-1.TextGrid")["words"]
    own = tier("Word", [*(label.start for label in words.labels), words.end], [label.text for label in words.labels])
    write_annotation(Annotation.of([own]), grid)
    after = realigned(grid)
    assert (after.tiers[0], [each.name for each in after.tiers]) == (own, ["Word", "phones"])
    assert all(after["phones"].boundary_at(label.start) for label in own.labelled)


@pytest.mark.parametrize("labelled_by", ["person", "model"])
def test_tiers_that_the_aligner_did_not_make_are_left_and_it_says_so(tmp_path, labelled_by):
    grid = transcribed(tmp_path / "a.flac")
    shutil.copyfile(DEMO / "rms/sentence-1.TextGrid", grid)
    (tmp_path / "workbench.toml").write_text(f'labelled_by = "{labelled_by}"')
    in_praat(grid, ("Set interval text", 2, 6, "mine"))
    before = grid.read_bytes()
    workbench.align(tmp_path, out=tmp_path, progress=(progress := Progress()))
    assert grid.read_bytes() == before
    assert "left as they are" in progress.notes[0]


def test_a_word_aligned_as_a_selection_is_still_a_persons_correction(grid):
    before, corpus = read_annotation(grid), Corpus(grid.parent)
    index = index_of(before["words"], "pause")
    typed = before.with_tier(0, edits.set_text(before["words"], index, "poise"))
    aligner, audio = (
        CorpusAligner(corpus, shipped_phone_model()),
        corpus.catalogue.audio(corpus.catalogue.recordings[0]),
    )
    span = before["words"].labels[index - 1].start, before["words"].labels[index + 1].end
    write_annotation(align_selection(aligner, audio, typed, 0, span, Progress()), grid)
    assert phones_of(realigned(grid), "poise") == ["P", "OY1", "Z"]


def test_results_leave_a_check_and_are_not_covered_by_it(grid):
    write_annotation(checked := edits.mark_checked(read_annotation(grid), True, shown=[0]), grid)
    workbench.recognise(grid.parent, words=["cap", "dish"], out=grid.parent)
    after = realigned(grid)
    assert (after.checked, plain(after)[0]) == (True, plain(checked)[0])
    assert [own.name for own in after.tiers if any(label.trusted for label in own.labels)] == ["words"]
    assert texts(after["words (model)"])[0] in ("cap", "dish")
    assert {row["word"] for row in workbench.measure(grid.parent)} <= set(WORDS)


def test_a_mismatch_that_was_deleted_stays_deleted_and_one_that_is_mended_goes(tmp_path):
    grid = transcribed(tmp_path / "a.flac", text=JUDGE + " Zebras giggle whenever jugglers visit museums.")
    assert len(realigned(grid)["mismatches"].labels) == 1
    in_praat(grid, ("Remove point", 3, 1))
    assert not realigned(grid)["mismatches"].labels
    grid.with_suffix(".txt").write_text(JUDGE)
    assert not realigned(grid).find("mismatches")


def test_a_speaker_whose_turn_is_given_to_another_keeps_no_model_labels(tmp_path):
    grid = transcribed(tmp_path / "a.flac")
    grid.with_suffix(".txt").unlink()
    turns = [tier("Ann", [0, 1.1, 3], "the judge took a|"), tier("Bob", [0, 1.1, 3], "|short pause before she spoke")]
    write_annotation(Annotation.of(turns), grid)
    assert len(texts(realigned(grid)["Bob - words"])) == 5
    in_praat(grid, ("Set interval text", 1, 2, "short pause before she spoke"), ("Set interval text", 2, 2, ""))
    after = realigned(grid)
    assert (texts(after["Ann - words"]), after["Bob - words"].is_blank, after["Bob - phones"].is_blank) == (
        WORDS,
        True,
        True,
    )


def test_a_correction_made_in_elan_leaves_no_gap_between_phones(grid):
    blanks = len(read_annotation(grid)["phones"].labels) - len(texts(read_annotation(grid)["phones"]))
    (eaf,) = workbench.convert(grid, grid.with_suffix(".eaf"))
    eaf.write_text(eaf.read_text("utf-8").replace(">AO1<", ">AA1<"), "utf-8")
    phones = realigned(grid)["phones"]
    assert ("AO1" in texts(phones), len(phones.labels) - len(texts(phones))) == (False, blanks)

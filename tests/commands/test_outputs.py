"""No command destroys a file that it did not make, and an output folder can be used as it is."""

import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import soundfile

import workbench
from tests.helpers import DEMO, in_praat, plain, run, texts, tier, transcribed, vowel, write_noise
from workbench import Annotation, Corpus, Progress, WorkbenchError, convert, read_annotation, write_annotation
from workbench.annotation import edits
from workbench.corpus import search, versions
from workbench.corpus.workspace import Workspace


@pytest.fixture
def grid(tmp_path):
    """A recording with a transcript and a person's labels."""
    return shutil.copyfile(DEMO / "rms/sentence-1.TextGrid", transcribed(tmp_path / "c/anna/a.flac"))


def retype(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


@pytest.mark.parametrize("command", [["measure"], ["classify"], ["search", "judge"]])
@pytest.mark.parametrize("name", ["anna/a.flac", "anna/a.TextGrid", "anna/a.txt", "anna/a.eaf", "notes.csv"])
def test_a_table_never_replaces_another_file(grid, tmp_path, command, name):
    (corpus := tmp_path / "c").joinpath("notes.csv").write_text("speaker,sex\nanna,f\n")
    before = {path: path.read_bytes() for path in corpus.rglob("*.*")}
    assert run(command[0], corpus, *command[1:], "--out", corpus / name) == 1
    assert {path: path.read_bytes() for path in corpus.rglob("*.*")} == before


def test_our_own_table_is_replaced_until_someone_edits_it(grid, tmp_path):
    for pattern in ("judge", "short"):
        workbench.search(grid.parent, pattern, out=(table := tmp_path / "hits.csv"))
    retype(table, "short", "short (creaky)")
    with pytest.raises(WorkbenchError, match="has been changed since"):
        workbench.search(grid.parent, "judge", out=table)
    assert "creaky" in table.read_text()


def test_a_corrected_excerpt_stays_and_the_others_are_written(grid, tmp_path):
    workbench.search(grid.parent, "judge|short", audio=(cuts := tmp_path / "cuts"))
    retype(cuts / "a_001_judge.TextGrid", '"judge"', '"mine"')
    retype(grid, '"sh"', '"zh"')
    workbench.search(grid.parent, "judge|short", audio=cuts, progress=(progress := Progress()))
    assert [problem.path.name for problem in progress.problems] == ["a_001_judge.TextGrid"]
    assert texts(read_annotation(cuts / "a_001_judge.TextGrid")["words"]) == ["mine"]
    assert texts(read_annotation(cuts / "a_002_short.TextGrid")["phones"])[0] == "zh"


def test_convert_adds_to_a_textgrid_and_refuses_a_clash(grid, tmp_path):
    before = plain(read_annotation(grid))
    (tmp_path / "marks.txt").write_text("0.5\t0.9\tcreak\n")
    (tmp_path / "other.lab").write_text("0 5000000 aa\n")
    for _ in range(2):
        convert(tmp_path / "marks.txt", grid)
    with pytest.raises(WorkbenchError, match="different tier “phones”"):
        convert(tmp_path / "other.lab", grid)
    with pytest.raises(WorkbenchError, match="did not make it"):
        convert(grid, tmp_path / "other.lab")
    after = read_annotation(grid)
    assert (plain(after)[:2], [texts(own) for own in after.tiers[2:]]) == (before, [["creak"]])


def test_conversions_from_several_files_add_up_and_each_can_be_run_again(tmp_path):
    (tmp_path / "x.wrd").write_text("0 16000 hi\n")
    for phone in ("aa", "ay"):
        (tmp_path / "x.phn").write_text(f"0 4000 hh\n4000 16000 {phone}\n")
        for name in ("x.phn", "x.wrd"):
            convert(tmp_path / name, tmp_path / "a.TextGrid")
    assert [texts(own) for own in read_annotation(tmp_path / "a.TextGrid").tiers] == [["hh", "ay"], ["hi"]]


def test_an_output_folder_is_a_corpus_with_the_sources_speakers_and_settings(tmp_path):
    transcribed(tmp_path / "all/p/anna/a.flac")
    (tmp_path / "all/p/speakers.csv").write_text("speaker,age\nanna,61\n")
    workbench.align(tmp_path / "all/p", out=tmp_path / "all/aligned")
    aligned = (tmp_path / "all").rename(tmp_path / "moved") / "aligned"
    assert {(row["file"], row["speaker"], row["age"]) for row in workbench.measure(aligned)} == {
        ("anna/a.flac", "anna", "61")
    }
    assert [each.name for each in Corpus(aligned.parent).catalogue.recordings] == ["p/anna/a.flac"]
    in_praat(aligned / "anna/a.TextGrid", ("Set interval text", 1, 3, "fudge"))
    workbench.align(aligned, out=aligned)
    assert texts(read_annotation(aligned / "anna/a.TextGrid")["phones"])[2] == "F"
    assert sorted(path.name for path in (aligned.parent / "p/anna").iterdir()) == ["a.flac", "a.txt"]
    shutil.rmtree(aligned.parent / "p")
    with pytest.raises(WorkbenchError, match="its recording is no longer at"):
        workbench.measure(aligned)


def test_copies_in_an_output_folder_follow_the_corpus_unless_both_were_edited(grid, tmp_path):
    copy = tmp_path / "out/a.TextGrid"
    for old, new in (("judge", "judge"), ("judge", "first")):
        retype(grid, f'"{old}"', f'"{new}"')
        workbench.align(grid.parent, out=copy.parent)
        assert texts(read_annotation(copy)["words (original)"])[1] == new
    assert len(workbench.search(copy.parent, "short")) == 1
    retype(copy, '"first"', '"here"')
    retype(grid, '"first"', '"there"')
    workbench.align(grid.parent, out=copy.parent, progress=(progress := Progress()))
    assert {texts(own)[1] for own in read_annotation(copy).tiers if "words" in own.name} == {"here", "there", "judge"}
    assert "edited both here and in the corpus" in progress.notes[0]


def test_another_recordings_corrections_in_an_output_folder_are_refused(tmp_path):
    transcribed(tmp_path / "one/a.flac")
    transcribed(tmp_path / "two/a.flac", "slt/word-zoom", "zoom")
    workbench.align(tmp_path / "one", out=(out := tmp_path / "out"))
    in_praat(out / "a.TextGrid", ("Set interval text", 1, 3, "fudge"))
    workbench.align(tmp_path / "two", out=out, progress=(progress := Progress()))
    assert "holds labels of" in progress.problems[0].cause
    assert "fudge" in texts(read_annotation(out / "a.TextGrid")["words"])


@pytest.mark.parametrize("made", ["from the EAF", "by converting to it", "apart"])
def test_an_eaf_that_is_edited_after_its_textgrid_is_not_ignored(grid, tmp_path, made):
    eaf = grid.with_suffix(".eaf")
    if made == "by converting to it":
        convert(grid, eaf)
    else:
        shutil.copyfile(convert(grid, tmp_path / "elsewhere.eaf")[0], eaf)
    if made == "from the EAF":
        grid.unlink()
        workbench.endpoint(grid.parent, out=grid.parent)
    retype(eaf, ">judge<", ">fudge<")
    os.utime(eaf, (time.time() + 5,) * 2)
    progress = Progress()
    found = [row["label"] for row in workbench.search(grid.parent, ".udge", progress=progress)]
    clashes = [problem.cause.split("“")[1].split("”")[0] for problem in progress.problems]
    assert (found, clashes) == ((["judge"], ["words"]) if made == "apart" else (["fudge"], []))


def test_edits_to_both_an_eaf_and_its_textgrid_are_shown_side_by_side(grid):
    convert(grid, eaf := grid.with_suffix(".eaf"))
    retype(eaf, ">judge<", ">elan<")
    retype(grid, '"short"', '"praat"')
    workspace = Workspace(Corpus(grid.parent))
    document = workspace.document(workspace.corpus.catalogue.recordings[0])
    assert ("praat" in texts(document.annotation["words"]), texts(document.annotation["words (.eaf)"])[1]) == (
        True,
        "elan",
    )
    assert "clash" in document.notices[0]
    document.edit(document.annotation.spliced(2, 1, []), "deleting a tier")
    document.save()
    workbench.search(grid.parent, "praat", progress=(progress := Progress()))
    assert (progress.problems, len(read_annotation(grid).tiers)) == ([], 2)


def test_results_are_merged_into_what_is_on_disk_and_not_into_an_old_snapshot(grid):
    snapshot = Corpus(grid.parent).with_changes(unsaved={grid.with_suffix(".flac"): read_annotation(grid)})
    retype(grid, '"judge"', '"later"')
    workbench.recognise(snapshot, out=grid.parent)
    assert (texts(read_annotation(grid)["words"])[1], len(read_annotation(grid).tiers)) == ("later", 6)


def test_replaced_versions_are_kept_within_a_bound_and_can_be_restored(grid, monkeypatch):
    monkeypatch.setattr(versions, "MOST_VERSIONS", 3)
    workspace = Workspace(Corpus(grid.parent))
    document = workspace.document(recording := workspace.corpus.catalogue.recordings[0])
    for text in "abcde":
        document.edit(document.annotation.with_tier(0, edits.set_text(document.annotation["words"], 2, text)), "typing")
        document.save()
    store = workspace.corpus.labels
    assert [texts(store.read_file(each.path)["words"])[1] for each in store.versions(recording)] == ["d", "c", "judge"]
    document.restore(store.versions(recording)[-1])
    assert plain(read_annotation(document.save())) == plain(read_annotation(DEMO / "rms/sentence-1.TextGrid"))


def test_search_and_measure_take_each_speakers_own_channel_or_else_flag_the_overlap(tmp_path):
    voices = [vowel([500, 1500, 2500, 3500], f0, 0.6).samples for f0 in (110, 200)]
    soundfile.write(tmp_path / "a.wav", np.transpose(voices), 16000)
    tiers = [tier("A_phones", [0, 0.3, 0.6], "AH1|AH1"), tier("B_phones", [0, 0.3, 0.6], "sil|AH1")]
    write_annotation(Annotation.of(tiers), tmp_path / "a.TextGrid")
    assert ["overlap" in row["doubtful"] for row in workbench.measure(tmp_path)] == [False, True, True]
    (tmp_path / "workbench.toml").write_text("speaker_channels = { A = 1, B = 2 }")
    assert not any("overlap" in row["doubtful"] for row in workbench.measure(tmp_path))
    rows = workbench.search(tmp_path, "AH1", tier="phones")
    assert [(row["speaker"][-1], round(row["f0_mean"], -1)) for row in rows] == [("A", 110), ("A", 110), ("B", 200)]


def test_a_pattern_that_never_ends_and_a_huge_label_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "_LONGEST_MATCH", 0.05)
    grid = write_noise(tmp_path / "a.wav").with_suffix(".TextGrid")
    write_annotation(Annotation.of([tier("words", [0, 1], ["a" * 80 + "!"])]), grid)
    with pytest.raises(WorkbenchError, match="takes too long"):
        workbench.search(tmp_path, "(a|aa|aaa)+")
    retype(grid, "!", "a" * 1_000_000)
    with pytest.raises(WorkbenchError, match=r"a\.TextGrid: a label on “words” is longer than the limit"):
        read_annotation(grid)


def test_a_type_checker_knows_the_public_functions(tmp_path):
    (script := tmp_path / "script.py").write_text("import workbench\nworkbench.align(1, nonsense=2)\n")
    command = [sys.executable, "-m", "mypy", script]
    found = subprocess.run(command, cwd=DEMO.parents[1], capture_output=True, text=True).stdout
    assert 'Unexpected keyword argument "nonsense"' in found
    assert 'incompatible type "int"' in found


def test_labels_in_an_output_folder_are_never_measured_on_another_recording(tmp_path):
    transcribed(tmp_path / "one/c/a.flac")
    transcribed(tmp_path / "two/c/a.flac", "slt/sentence-2")
    workbench.align(tmp_path / "one/c", out=tmp_path / "one/out")
    copy = shutil.copytree(tmp_path / "one/out", tmp_path / "two/out")
    assert Corpus(copy).catalogue.recordings[0].audio == tmp_path / "one/c/a.flac"
    transcribed(tmp_path / "one/c/a.flac", "slt/sentence-3")
    with pytest.raises(WorkbenchError, match="is not the recording that was labelled"):
        workbench.measure(copy)


def test_a_converted_textgrid_never_hides_the_labels_that_a_recording_has(grid, tmp_path):
    transcribed(tmp_path / "d/a.flac").with_suffix(".phn").write_text("0 16000 aa\n")
    with pytest.raises(WorkbenchError, match="different tier “phones”"):
        convert(grid, tmp_path / "d/a.TextGrid")
    convert(grid, tmp_path / "d/a.TextGrid", tier="words")
    assert [own.name for own in read_annotation(tmp_path / "d/a.TextGrid").tiers] == ["phones", "words"]

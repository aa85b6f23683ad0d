"""A model's labels are known by their content, wherever the file goes."""

import shutil

import pytest

import workbench
from tests.helpers import DEMO, JUDGE, in_praat, plain, tier, transcribed
from workbench import Annotation, Corpus, Role, WorkbenchError, convert, read_annotation, write_annotation
from workbench.annotation import edits
from workbench.corpus.roles import identified
from workbench.corpus.settings import Settings


@pytest.fixture
def grid(tmp_path):
    """Aligned, with the second word retyped."""
    path = transcribed(tmp_path / "c/a.flac")
    workbench.align(path.parent, out=path.parent)
    in_praat(path, ("Set interval text", 1, 3, "fudge"))
    return path


def by_people(path):
    return [label.text for own in read_annotation(path).tiers for label in own.labelled if label.source == "person"]


def on_another_computer(monkeypatch, tmp_path):
    monkeypatch.setenv("WORKBENCH_HOME", str(tmp_path / "other-home"))


@pytest.mark.parametrize("suffix", [".TextGrid", ".eaf", ".lab", ".phn", ".esps", ".txt", ".mlf"])
def test_sources_survive_conversion_and_then_moving_without_a_record(grid, tmp_path, suffix):
    convert(grid, converted := tmp_path / "d" / f"b{suffix}", tier="words")
    converted.rename(moved := tmp_path / f"moved{suffix}")
    assert by_people(moved) == ["fudge"]


def test_an_eaf_carries_its_sources_to_another_computer(grid, tmp_path, monkeypatch):
    convert(grid, eaf := tmp_path / "b.eaf")
    on_another_computer(monkeypatch, tmp_path)
    convert(eaf, tmp_path / "back/b.TextGrid")
    assert by_people(tmp_path / "back/b.TextGrid") == ["fudge"]


def test_a_bare_textgrid_on_another_computer_is_neither_a_persons_nor_replaced(grid, tmp_path, monkeypatch):
    shutil.copyfile(grid, copy := transcribed(tmp_path / "sent/b.flac"))
    on_another_computer(monkeypatch, tmp_path)
    assert not any(label.trusted for own in read_annotation(copy).tiers for label in own.labelled)
    workbench.align(copy.parent, out=copy.parent)
    assert plain(read_annotation(copy)) == plain(read_annotation(grid))


def test_an_earlier_state_that_is_put_back_is_not_covered_by_a_later_check(tmp_path):
    grid = transcribed(tmp_path / "a.flac")
    workbench.align(tmp_path, out=tmp_path)
    backup, aligned = grid.read_bytes(), read_annotation(grid)
    write_annotation(edits.mark_checked(aligned.with_tier(0, edits.set_text(aligned["words"], 2, "fudge")), True), grid)
    grid.write_bytes(backup)
    assert [label.text for label in read_annotation(grid)["words"].labelled if not label.trusted] == ["judge"]


def test_a_persons_tier_on_a_models_boundaries_is_a_persons(grid):
    words = read_annotation(grid)["words"]
    own = tier("focus", [0, *words.labels[3].span, words.end], "|yes|")
    write_annotation(read_annotation(grid).spliced(2, 0, [own]), grid)
    assert read_annotation(grid)["focus"].labelled[0].trusted


def test_labelled_by_holds_for_tiers_with_no_record_whatever_else_is_recorded(tmp_path):
    grid = transcribed(tmp_path / "a.flac")
    shutil.copyfile(DEMO / "rms/sentence-1.TextGrid", grid)
    workbench.recognise(tmp_path, out=tmp_path)
    (tmp_path / "workbench.toml").write_text('labelled_by = "model"')
    assert by_people(grid) == []
    write_annotation(read_annotation(grid).spliced(0, 0, [tier("mine", [0, 1], ["typed"])]), grid)
    assert by_people(grid) == ["typed"]


def test_a_damaged_record_is_named_and_a_damaged_index_costs_nothing(grid, tmp_path, monkeypatch):
    on_another_computer(monkeypatch, tmp_path)
    (tmp_path / "other-home").mkdir()
    (tmp_path / "other-home/known-labels.sqlite").write_text("nonsense" * 100)
    assert by_people(grid) == ["fudge"]
    grid.with_suffix(".workbench.json").write_text('{"version": 2, "tiers": [{"name": 1}]}')
    with pytest.raises(WorkbenchError, match=r"a\.workbench\.json: damaged"):
        Corpus(grid).labels.read(Corpus(grid).catalogue.recordings[0])


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("words|phones|phones copy|phones (model)", "words:|phones:|other:|alternative:"),
        ("A_words|A_phones|B_phones|notes_B|topic", "words:A|phones:A|phones:B|other:B|other:"),
        ("phones@Ann-Marie|phones@Bo|Ann-Marie", "phones:Ann-Marie|phones:Bo|other:Ann-Marie"),
        ("phones (model)|words (original)", "phones:|alternative:"),
        ("A - creak|B - creak|notes - general", "other:A|other:B|other:"),
    ],
)
def test_roles_and_speakers_are_read_from_names(names, expected):
    annotation = identified(Annotation.of(tier(name, [0, 1], "a") for name in names.split("|")), Settings())
    assert "|".join(f"{own.role}:{own.speaker}" for own in annotation.tiers) == expected


def test_a_tier_called_text_holds_words_or_sentences():
    found = [identified(Annotation.of([tier("Text", [0, 1, 2], own)]), Settings()) for own in ("so|what", "so what|")]
    assert [annotation.tiers[0].role for annotation in found] == [Role.WORDS, Role.UTTERANCES]


def test_a_correction_that_restores_an_earlier_result_is_kept(tmp_path):
    grid = transcribed(tmp_path / "a.flac")
    for text in (JUDGE, JUDGE.replace("pause", "paws")):  # The two sound the same, so only the word differs.
        grid.with_suffix(".txt").write_text(text)
        workbench.align(tmp_path, out=tmp_path)
    index = [label.text for label in read_annotation(grid)["words"].labels].index("paws")
    in_praat(grid, ("Set interval text", 1, index + 1, "pause"))
    workbench.align(tmp_path, out=tmp_path)
    assert read_annotation(grid)["words"].labels[index].text == "pause"


@pytest.mark.parametrize("with_record", [True, False])
@pytest.mark.parametrize("command", [("Shift times by", 0.01234567891), ("Scale times to", 0, 3.3)])
def test_shifting_or_scaling_in_praat_does_not_make_labels_a_persons(grid, command, with_record):
    if not with_record:
        grid.with_suffix(".workbench.json").unlink()
    in_praat(grid, command)
    assert by_people(grid) == ["fudge"]
    assert not any(label.trusted for own in read_annotation(grid).tiers for label in own.labelled)


def test_a_file_that_was_open_in_praat_during_a_realignment_gains_no_hand_labels(tmp_path):
    grid = transcribed(tmp_path / "a.flac")
    workbench.align(tmp_path, out=tmp_path)
    opened = grid.read_bytes()
    grid.with_suffix(".txt").write_text(JUDGE.replace("short", "shorter"))
    workbench.align(tmp_path, out=tmp_path, progress=workbench.Progress())
    grid.write_bytes(opened)
    in_praat(grid, ("Set interval text", 2, 3, "ZH"))
    assert by_people(grid) == ["ZH"]


def test_a_lone_tier_of_marks_is_not_taken_for_phones():
    found = [identified(Annotation.of([tier("mine", [0, 1, 2], own)]), Settings()) for own in ("p|", "p|aa")]
    assert [annotation.tiers[0].role is Role.PHONES for annotation in found] == [False, True]

"""Speakers from paths alone, and the joins with tables."""

import pickle
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from workbench import Progress
from workbench.corpus.settings import Settings
from workbench.corpus.speaker_join import join
from workbench.corpus.speakers import Speakers
from workbench.errors import FileError


def speakers_of(names, home=Path("/nowhere/study"), said=lambda name: "", **settings):
    return Speakers(home, Settings(**settings), lambda: names, said)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("anna/day1/a anna/day2/a bob/day1/a", "anna anna bob"),
        ("day1/anna/a day2/anna/a day1/bob/a", "anna anna bob"),
        ("anna_day1/a anna_day2/a bob-2024-05-01/a", "anna anna bob"),
        ("19/198/19-198-0000 19/227/19-227-0000 26/495/26-495-0000", "19 19 26"),
        ("women/F01/a women/F02/a men/M01/a", "women/F01 women/F02 men/M01"),
        ("women/01/a women/02/a men/01/a", "women/01 women/02 men/01"),
        ("dr1/fvmh0/sa1 dr1/mcpm0/sa1 dr2/faem0/sa1", "dr1/fvmh0 dr1/mcpm0 dr2/faem0"),
        ("rms/a slt/a backup/rms/a backup/slt/a", "rms slt rms slt"),
        ("Dev/a Anna/a Doris_Day/a", "Dev Anna Doris_Day"),
        ("anna_1 anna_2 bob_1 bob_2", "anna anna bob bob"),
        ("F01/cat_1 F01/dog_1 M01/cat_1 M01/dog_1", "F01 F01 M01 M01"),
        ("anna_1 bob_1", "anna bob"),
        ("heed_s01 hid_s01 heed_s02 hid_s02", "s01 s01 s02 s02"),
        ("m01ae m01ah w02ae w02ah", "m01 m01 w02 w02"),
        ("heed_1 heed_2 hid_1 hid_2", "study study study study"),
        ("heed/1 heed/2 hid/1 hid/2", "study study study study"),
        ("train/act train/bad test/code", "study study study"),
        ("sentence-1 sentence-2 word-beat word-book", "study study study study"),
        ("sa1 sa2 si1466 si836 sx26 sx206", "study study study study study study"),
    ],
)
def test_speakers_are_guessed_from_paths(names, expected):
    names = [f"{name}.wav" for name in names.split()]
    assert list(map(speakers_of(names).of, names)) == expected.split()


def test_files_named_after_what_they_say_are_one_speakers():
    names = ["mark_1.wav", "mark_2.wav", "bob_1.wav", "bob_2.wav"]
    assert set(map(speakers_of(names, said=lambda name: f"Say {name[:-6]} again").of, names)) == {"study"}
    assert set(map(speakers_of(names, said=lambda name: "Say heed again").of, names)) == {"mark", "bob"}


def test_a_table_of_speakers_shows_which_part_of_a_name_is_the_speaker(tmp_path):
    (tmp_path / "speakers.csv").write_text("speaker,age\n7,20\n8,30\n")
    names = ["1_07.wav", "2_07.wav", "1_08.wav", "2_08.wav"]
    assert list(map(speakers_of(names, tmp_path).of, names)) == ["07", "07", "08", "08"]


def test_a_setting_is_obeyed_and_survives_being_saved(tmp_path):
    assert speakers_of(["anna/day1/a.wav"], speaker_by="folder").of("anna/day1/a.wav") == "anna/day1"
    Settings(speaker_by="folder").write(tmp_path / "workbench.toml")
    assert Settings.read(tmp_path / "workbench.toml").speaker_by == "folder"


def test_a_worker_is_given_the_guess():
    speakers = pickle.loads(pickle.dumps(speakers_of(["anna_1.wav", "bob_1.wav"])))
    assert speakers.of("bob_1.wav") == "bob"


def test_guessing_loads_no_compiler():
    code = "import sys, workbench.corpus.speakers; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_names_join_despite_their_spelling():
    decomposed = unicodedata.normalize("NFD", "José")
    found = join(["women/F01", "S03", "04", decomposed, "eve", "x"], ["F01", "s3", "4", "José", "old/Eve", "y"])
    assert found.keys == {"women/F01": "F01", "S03": "s3", "04": "4", decomposed: "José", "eve": "old/Eve"}
    assert (found.unmatched_names, found.unmatched_keys) == (["x"], ["y"])


def test_an_ambiguous_join_is_not_made():
    found = join(["women/01", "men/01", "s1", "a", "A"], ["01", "S1", "s01", "a"])
    assert found.keys == {"a": "a"}
    assert set(found.ambiguous) == {"women/01", "men/01", "s1"}


def test_what_does_not_join_is_named(tmp_path):
    (tmp_path / "speakers.csv").write_text("speaker,sex,age\nann,f,20\nann,f,60\nzoe,f,1\n")
    progress = Progress()
    assert speakers_of([], tmp_path).metadata_of(["Ann", "bob"], progress) == {"Ann": {"sex": "f", "age": ""}}
    assert all(name in " ".join(progress.notes) for name in ("“bob”", "“zoe”", "“ann” disagree"))


def test_the_table_of_files_and_the_channels_join_loosely(tmp_path):
    (tmp_path / "who.csv").write_text("file,speaker\nTAKE1,s01\nraw\\take02.WAV,s02\nlost,s03\nx,s04\nx,s05\n")
    names = ["a/take01.wav", "take2.wav", "x.wav"]
    speakers = speakers_of(names, tmp_path, speaker_by="table", speaker_table="who.csv", speaker_channels={"S2": 2})
    assert [speakers.of(name) for name in names[:2]] == ["s01", "s02"]
    assert [speakers.channel(name) for name in ("s01", "s02")] == [None, 2]
    assert "“lost”" in speakers.table_notes()[0]
    with pytest.raises(FileError, match="any of “s04”, “s05”"):
        speakers.of("x.wav")

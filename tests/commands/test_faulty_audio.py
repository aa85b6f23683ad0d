"""What faulty equipment adds to a recording does not change what is found in it."""

import shutil

import numpy as np
import pytest
import soundfile

import workbench
from tests.helpers import DEMO, spoken
from workbench.formats.audio import AudioFile

SENTENCE = DEMO / "rms/sentence-1.flac"
SPEECH, RATE = soundfile.read(SENTENCE)
SPEECH = 0.1 * (SPEECH - SPEECH.mean())
FAULTS = {
    "offset": SPEECH + 0.05,
    "inverted": np.column_stack([SPEECH, -SPEECH]),
    "both": np.column_stack([SPEECH + 0.05, 0.02 - SPEECH]),
}


def recording(folder, samples, labelled=True):
    folder.mkdir()
    soundfile.write(folder / "a.wav", samples, RATE, "FLOAT")
    if labelled:
        shutil.copyfile(SENTENCE.with_suffix(".TextGrid"), folder / "a.TextGrid")
    return folder


@pytest.mark.parametrize("fault", FAULTS)
def test_measurements_vowels_and_tiers_are_those_of_the_sound_recording(tmp_path, fault):
    clean, faulty = recording(tmp_path / "clean", SPEECH), recording(tmp_path / "faulty", FAULTS[fault])
    for command, columns in ((workbench.measure, ["f0", "F1_20", "F1_50", "F2_50"]), (workbench.classify, ["p_iy"])):
        wanted, found = ([row[name] for row in command(each) for name in columns] for each in (clean, faulty))
        assert found == pytest.approx(wanted, rel=0.002, abs=0.002)
    wanted, found = (spoken(workbench.recognise(each)["a.wav"]["obstruent"]) for each in (clean, faulty))
    assert found == wanted


def test_a_small_offset_does_not_move_a_formant(tmp_path):
    folders = recording(tmp_path / "a", SPEECH), recording(tmp_path / "b", SPEECH + 0.09 * SPEECH.std())
    wanted, found = ([row["F1_50"] for row in workbench.measure(each)] for each in folders)
    assert found == pytest.approx(wanted, abs=0.5)


def test_a_long_recording_is_mended_alike_throughout_with_silence_beyond_it(tmp_path):
    audio = AudioFile(recording(tmp_path / "a", np.tile(FAULTS["both"], (10, 1))) / "a.wav")
    last = audio.read(9 * len(SPEECH) / RATE, audio.duration + 1).samples
    assert np.abs(last[: len(SPEECH)]) == pytest.approx(np.abs(SPEECH), abs=1e-4)
    assert not last[len(SPEECH) :].any()


def test_excerpts_and_read_audio_keep_the_offset_and_sound_recordings_are_untouched(tmp_path):
    path = recording(tmp_path / "a", FAULTS["offset"]) / "a.wav"
    AudioFile(path).export(0, 9, tmp_path / "b.wav")
    assert np.array_equal(workbench.read_audio(tmp_path / "b.wav").samples, FAULTS["offset"].astype(np.float32))
    assert np.array_equal(AudioFile(SENTENCE).read().samples, soundfile.read(SENTENCE, dtype="float32")[0])


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("level", [0, 0.05])
def test_digital_silence_holds_no_vowels(tmp_path, level, labelled):
    assert workbench.classify(recording(tmp_path / "a", np.full(len(SPEECH), level, float), labelled)) == []


def test_a_vowel_that_was_blanked_out_is_left_out_and_the_rest_stay(tmp_path):
    first, *rest = workbench.classify(recording(tmp_path / "a", SPEECH))
    samples, progress = SPEECH.copy(), workbench.Progress()
    samples[int(first["start"] * RATE) : int(first["end"] * RATE) + 1] = 0
    rows = workbench.classify(recording(tmp_path / "b", samples), progress=progress)
    assert [row["start"] for row in rows] == [row["start"] for row in rest]
    assert any("digital silence" in note for note in progress.notes)

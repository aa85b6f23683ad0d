"""Copies of audio are found in any format, and different takes are not taken for copies."""

import numpy as np
import pytest
import soundfile

from tests.helpers import DEMO, vowel
from workbench import Progress, read_audio
from workbench.datasets.duplicates import find_copies
from workbench.datasets.identity import Identity, among, identity
from workbench.formats.audio import AudioFile


@pytest.mark.parametrize("source", ["slt/sentence-1.flac", "rms/word-dog.flac"])
@pytest.mark.parametrize(
    ("name", "rate", "gain", "padding"),
    [("a.wav", 16000, 1, 0), ("a.wav", 8000, 0.1, 0), ("a.flac", 44100, -0.5, 0.07), ("a.mp3", 16000, 1, 0)],
)
def test_a_copy_is_found_in_any_format(tmp_path, source, name, rate, gain, padding):
    samples = gain * read_audio(DEMO / source).resampled(rate).samples
    soundfile.write(copy := tmp_path / name, np.pad(samples, (round(padding * rate), 0)), rate)
    paths = [DEMO / "slt/sentence-2.flac", DEMO / source, copy]
    assert find_copies(paths, Progress()) == {copy: DEMO / source}
    stored = [Identity.parse(str(identity(AudioFile(DEMO / source))))]
    assert among([identity(AudioFile(path)) for path in paths], stored) == [False, True, True]


def test_an_opus_copy_of_a_long_recording_with_digital_silence_is_found(tmp_path):
    parts = [np.pad(read_audio(path).samples, (0, 80000)) for path in sorted(DEMO.glob("awb/sentence-*.flac"))[:4]]
    soundfile.write(tmp_path / "a.wav", np.concatenate(parts), 16000)
    soundfile.write(tmp_path / "b.opus", np.concatenate(parts), 16000, "OPUS", format="OGG")
    soundfile.write(tmp_path / "c.wav", np.concatenate(parts[::-1]), 16000)
    assert find_copies(sorted(tmp_path.iterdir()), Progress()) == {tmp_path / "b.opus": tmp_path / "a.wav"}


def test_different_sounds_of_one_length_are_not_copies(tmp_path):
    for number, (formants, f0) in enumerate([((300, 2300), 110), ((700, 1200), 110), ((300, 2300), 113)]):
        soundfile.write(tmp_path / f"{number}.wav", vowel(formants, f0).samples, 16000)
    for name in ("silent.wav", "mute.wav"):
        soundfile.write(tmp_path / name, np.zeros(4800), 16000)
    assert find_copies([*tmp_path.iterdir(), *DEMO.glob("*/*.flac")], Progress()) == {}


def test_a_file_that_has_changed_is_heard_again(tmp_path):
    paths = [tmp_path / "a.flac", tmp_path / "b.flac"]
    for path in paths:
        path.write_bytes((DEMO / "rms/word-dog.flac").read_bytes())
    assert find_copies(paths, Progress())
    paths[1].write_bytes((DEMO / "rms/word-get.flac").read_bytes())
    assert not find_copies(paths, Progress())


def test_real_takes_of_a_word_are_not_copies(data):
    assert find_copies([*(data / "takes").iterdir(), *(data / "vot").glob("*/*.flac")], Progress()) == {}

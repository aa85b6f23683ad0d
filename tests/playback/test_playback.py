import queue
import sys

import numpy as np
import pytest
import soundfile

import workbench
from tests.helpers import vowel
from workbench.formats.audio import AudioFile
from workbench.playback.player import Player, Playing


@pytest.fixture
def audio(tmp_path):
    soundfile.write(tmp_path / "a.wav", vowel([500, 1500, 2500], 125, 3).samples, 16000)
    return AudioFile(tmp_path / "a.wav")


def test_spans_play_sample_for_sample_with_the_gap_between(audio):
    played = np.concatenate(list(Playing(audio, [(0.1, 2.3), (0.5, 0.6)], gap=0.5).samples(16000)))
    whole = audio.read().samples
    assert np.array_equal(played, np.concatenate([whole[1600:36800], np.zeros(8000), whole[8000:9600]]))
    assert sum(map(len, Playing(audio, [(0.1, 0.2)]).samples(48000))) == 4800


@pytest.mark.parametrize("speed", [0.75, 0.25])
def test_slow_playback_keeps_the_pitch(audio, speed):
    sound = workbench.Sound(np.concatenate(list(Playing(audio, [(0.5, 2.5)], speed).samples(16000))), 16000)
    assert sound.duration == pytest.approx(2 / speed, abs=0.001)
    assert np.mean(abs(workbench.pitch(sound).frequencies - 125) < 2) > 0.97


def test_without_portaudio_the_message_names_the_package(audio, tmp_path, monkeypatch):
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    complaints = queue.Queue()
    player = Player(complaints.put)
    player.play(Playing(audio, [(0, 1)]))
    assert "libportaudio2" in str(complaints.get(timeout=10))
    player.close()

"""Through PortAudio itself, in other processes, against a private PulseAudio server."""

import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest
import soundfile

from tests.recording.fake_device import until
from tests.virtual_audio import play_into_microphone, pulse_server, spoken_list
from workbench import Sound, read_annotation, read_audio

WORDS = ["fish", "coat", "cheese", "bud", "moon", "loud"]


@pytest.fixture
def environment():
    with pulse_server() as own:
        yield own


@contextmanager
def recording(environment, *arguments):
    command = [sys.executable, "-m", "workbench", "record", *map(str, arguments), "--rate", "48000"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def at_48k(words):
    return np.rint(Sound(spoken_list(words)[0], 16000).resampled(48000).samples * 32768).astype(np.int16)


def holds(heard, played):
    return played.tobytes() in heard.tobytes()


def test_a_session_survives_a_kill_and_drops_no_sample(environment, tmp_path):
    (tmp_path / "list.txt").write_text("\n".join(WORDS))
    with recording(environment, tmp_path / "list.txt", "--speaker", "al", "--out", tmp_path / "corpus") as first:
        assert first.stdout.readline().split() == ["1/6", "fish"]
        play_into_microphone(played := at_48k(WORDS[:3]), tmp_path / "a.wav", environment, 48000).wait()
        until((tmp_path / "corpus/al/cheese.wav").exists)
        first.kill()
    (session,) = tmp_path.glob("corpus/recording-sessions/*")
    assert holds(
        soundfile.read(session / "stream-1.wav", dtype="int16")[0], played[4800:-24000]
    )  # all but half a second
    with recording(environment, session) as second:
        assert second.stdout.readline().split() == ["4/6", "bud"]
        play_into_microphone(at_48k(WORDS[3:]), tmp_path / "b.wav", environment, 48000).wait()
        assert second.wait(60) == 0
    for word in WORDS:
        assert read_audio(tmp_path / f"corpus/al/{word}.wav").rate == 48000
        assert [label.text for label in read_annotation(tmp_path / f"corpus/al/{word}.TextGrid")["words"].labelled] == [
            word
        ]


PLAY = """
import sys, time
from pathlib import Path
from workbench.formats.audio import AudioFile
from workbench.playback.player import Player, Playing
player = Player(print)
player.play(Playing(AudioFile(Path(sys.argv[1])), [(0.1, 0.4)]))
while player.position() is not None:
    time.sleep(0.01)
time.sleep(0.5)
"""


def test_playback_on_a_cold_device_loses_nothing_at_either_end(environment, tmp_path):
    soundfile.write(tmp_path / "a.wav", 0.5 * np.sin(np.arange(24000) * 2 * np.pi / 24), 24000)
    command = [
        "parecord",
        "--device=room.monitor",
        "--latency-msec=20",
        "--rate=48000",
        "--channels=1",
        str(tmp_path / "heard.wav"),
    ]
    with subprocess.Popen(command, env=environment) as listener:
        time.sleep(0.3)
        try:
            subprocess.run([sys.executable, "-c", PLAY, tmp_path / "a.wav"], env=environment, check=True, timeout=60)
        finally:
            listener.terminate()
    heard = read_audio(tmp_path / "heard.wav").samples
    loud = np.flatnonzero(np.abs(heard) > 0.1)
    assert ((loud[-1] - loud[0]) / 48000, np.sum(heard**2) / 48000 / 0.125) == pytest.approx((0.3, 0.3), abs=0.002)

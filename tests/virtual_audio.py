"""A private PulseAudio server, so that PortAudio has real devices that a test can play into and record from."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager

import numpy as np
import pytest
import soundfile

from tests.helpers import DEMO
from workbench import read_annotation, read_audio


@contextmanager
def pulse_server():
    """Yields the environment for programs that should use it. The microphone hears what is played to "booth"."""
    if not shutil.which("pulseaudio"):
        pytest.skip("needs pulseaudio, pulseaudio-utils and libasound2-plugins")
    with tempfile.TemporaryDirectory() as folder:
        own = {"HOME": folder, "XDG_RUNTIME_DIR": folder}
        modules = [f"native-protocol-unix socket={folder}/pulse.sock auth-anonymous=1"]
        modules += [f"null-sink sink_name={name} channels=1 rate=48000 norewinds=1" for name in ("room", "booth")]
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load=module-{module}" for module in modules)]
        environment = os.environ | {"PULSE_SERVER": f"unix:{folder}/pulse.sock"}
        with subprocess.Popen(command, env=os.environ | own, stderr=subprocess.DEVNULL) as server:
            try:
                deadline = time.monotonic() + 20
                for default in (("sink", "room"), ("source", "booth.monitor")):
                    while subprocess.run(
                        ["pactl", f"set-default-{default[0]}", default[1]], env=environment, capture_output=True
                    ).returncode:
                        assert time.monotonic() < deadline, "PulseAudio did not start"
                        time.sleep(0.1)
                yield environment
            finally:
                server.terminate()


def demo_word(word, peak=0.3):
    """One of the demo's words at 16 kHz, from its first phone to its last."""
    path = next(DEMO.glob(f"*/word-{word}.flac"))
    (label,) = read_annotation(path.with_suffix(".TextGrid"))["words"].labelled
    samples = read_audio(path).part(label.start, label.end).samples
    return samples * peak / np.abs(samples).max()


def spoken_list(words, gap=0.8, noise=3e-4):
    """The words, or any arrays, one after another in faint noise; and where each lies."""
    parts, spans = [], []
    for word in words:
        parts += [np.zeros(round(16000 * (gap if parts else 1.2))), demo_word(word) if isinstance(word, str) else word]
        spans.append((sum(map(len, parts[:-1])) / 16000, sum(map(len, parts)) / 16000))
    samples = np.concatenate([*parts, np.zeros(20000)])
    return (samples + np.random.default_rng(0).normal(0, noise, len(samples))).astype(np.float32), spans


def play_into_microphone(samples, path, environment, rate=16000):
    soundfile.write(path, samples, rate)
    return subprocess.Popen(["paplay", "--device=booth", str(path)], env=environment)

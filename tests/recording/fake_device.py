"""A stand-in for sounddevice, for the faults that no real device can be made to have on demand."""

import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest


class FakeDevice:
    class PortAudioError(Exception):
        pass

    def __init__(self):
        self.default = SimpleNamespace(device=(0, 0))
        self.is_plugged_in = self._is_listed = True
        self.overflows, self._waiting = False, np.zeros(0, np.float32)

    def queue(self, samples):
        self._waiting = np.concatenate([self._waiting, samples, np.zeros(-len(samples) % 400)]).astype(np.float32)

    def say(self, samples):
        """Returns once it has all been read."""
        self.queue(samples)
        until(lambda: not len(self._waiting))

    def _terminate(self):
        self._is_listed = False

    def _initialize(self):
        self._is_listed = self.is_plugged_in

    def query_hostapis(self):
        return [{"name": "Test"}]

    def query_devices(self):
        return [
            {"index": 0, "name": "Mic", "hostapi": 0, "max_input_channels": 2, "default_samplerate": 16000}
        ] * self._is_listed

    def check_input_settings(self, device, channels, dtype, samplerate):
        if samplerate != 16000:
            raise self.PortAudioError("Invalid sample rate")

    def InputStream(self, rate, block, device, channels, dtype, latency):
        self._channels = channels
        return self

    def OutputStream(self, **options):
        raise self.PortAudioError("No output device")

    @property
    def read_available(self):
        if not self.is_plugged_in:
            raise self.PortAudioError("Unanticipated host error")
        return min(len(self._waiting), 400)

    def read(self, count):
        samples, self._waiting = self._waiting[:count], self._waiting[count:]
        return np.stack([0 * samples] * (self._channels - 1) + [samples], axis=1), self.overflows

    start = abort = close = lambda self: None


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def device(monkeypatch):
    fake = FakeDevice()
    monkeypatch.setitem(sys.modules, "sounddevice", fake)
    monkeypatch.setattr("workbench.recording.microphone._STALLED", 60)
    return fake

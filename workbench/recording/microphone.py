"""Reading one channel of an input device.

The stream is read from a thread, not served by a callback, so PortAudio's own buffer carries it over any moment
in which Python is busy with something else.
"""

import threading
import time
from contextlib import suppress
from typing import NamedTuple, Self

import numpy as np

from workbench.acoustics.sound import Array, Sound
from workbench.playback.devices import DeviceError, portaudio
from workbench.progress import Progress
from workbench.recording.setup import Setup

_BUFFER, _BLOCK = 1.5, 0.025  # seconds
_STALLED = 3.0  # seconds without samples, after which the device is taken to be gone


class Device(NamedTuple):
    index: int  # type: ignore[assignment]
    name: str
    channels: int
    rate: int


def input_devices(rescan: bool = False) -> list[Device]:
    """PortAudio lists devices once, so finding one that was plugged in later means starting it afresh.

    No stream may be open during a rescan.
    """
    sounddevice = portaudio()
    if rescan:
        sounddevice._terminate()
        sounddevice._initialize()
    hosts = [host["name"] for host in sounddevice.query_hostapis()]
    return [
        Device(
            d["index"], f"{d['name']} ({hosts[d['hostapi']]})", d["max_input_channels"], round(d["default_samplerate"])
        )
        for d in sounddevice.query_devices()
        if d["max_input_channels"]
    ]


class Microphone:
    """Open from construction until `close`. `rate` is the one asked for or, if the device refuses that, its own."""

    def __init__(self, setup: Setup) -> None:
        sounddevice, devices = portaudio(), input_devices()
        self._error, self._channel = sounddevice.PortAudioError, setup.channel
        named = [d for d in devices if setup.device.casefold() in d.name.casefold()] if setup.device else []
        default = [device for device in devices if device.index == sounddevice.default.device[0] and not setup.device]
        if not (device := next(iter(named or default), None)):
            raise DeviceError(
                f"There is no input device{f' called “{setup.device}”' * bool(setup.device)}. Plug it in and rescan."
            )
        if setup.channel > device.channels:
            raise DeviceError(f"{device.name} has {device.channels} channels, so there is no channel {setup.channel}.")
        self.rate = setup.rate or device.rate
        try:
            sounddevice.check_input_settings(device.index, setup.channel, "float32", samplerate=self.rate)
        except self._error:
            self.rate = device.rate
        self._block = round(_BLOCK * self.rate)
        try:
            self._stream = sounddevice.InputStream(
                self.rate, self._block, device.index, setup.channel, "float32", _BUFFER
            )
            self._stream.start()
        except self._error as error:
            raise DeviceError(f"{device.name} cannot be opened ({error.args[0]}).") from error

    def read(self, stop: threading.Event) -> tuple[Array, bool]:
        """The next samples, and whether any were lost before them; none if told to `stop` while waiting."""
        deadline = time.monotonic() + _STALLED
        try:
            while (available := self._stream.read_available) < self._block:
                if time.monotonic() > deadline:
                    raise DeviceError("The input device has stopped: was it unplugged?")
                if stop.wait(_BLOCK / 2):
                    return np.zeros(0, np.float32), False
            samples, overflowed = self._stream.read(available)
        except self._error as error:
            raise DeviceError(f"The input device has stopped: was it unplugged? ({error.args[0]})") from error
        return np.ascontiguousarray(samples[:, self._channel - 1]), bool(overflowed)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        with suppress(self._error):
            self._stream.abort()
            self._stream.close()


def listen(setup: Setup, seconds: float, progress: Progress) -> Sound:
    """A short recording that is not kept, for checking the level."""
    with Microphone(setup) as microphone:
        blocks, heard = [], 0.0
        while heard < seconds:
            progress.report(heard / seconds, "Stay quiet…" if heard < 0.4 * seconds else "Now say a few words…")
            blocks.append(microphone.read(progress.cancelled)[0])
            heard += len(blocks[-1]) / microphone.rate
    return Sound(np.concatenate(blocks), microphone.rate)

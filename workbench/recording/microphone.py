"""Reading one channel of an input device.

The stream is read from a thread, not served by a callback, so PortAudio's own buffer carries it over any moment
in which Python is busy with something else. On Windows only WASAPI serves for that: MME captures just 16 bits, and
DirectSound and WDM-KS cannot be read in this way.
"""

import ctypes
import re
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
_WASAPI = "Windows WASAPI"
_OTHER_WINDOWS_HOST = re.compile(r" \((MME|Windows DirectSound|Windows WDM-KS)\)$")


class Device(NamedTuple):
    index: int  # type: ignore[assignment]
    name: str
    channels: int
    rate: int
    is_default: bool
    is_wasapi: bool


def input_devices(rescan: bool = False) -> list[Device]:
    """PortAudio lists devices once, so finding one that was plugged in later means starting it afresh.

    No stream may be open during a rescan.
    """
    sounddevice = portaudio()
    if rescan:
        sounddevice._terminate()
        sounddevice._initialize()
    hosts = sounddevice.query_hostapis()
    wasapi = next((host for host in hosts if host["name"] == _WASAPI), None)
    default = wasapi["default_input_device"] if wasapi else sounddevice.default.device[0]
    return [
        Device(
            index=device["index"],
            name=f"{device['name']} ({hosts[device['hostapi']]['name']})",
            channels=device["max_input_channels"],
            rate=round(device["default_samplerate"]),
            is_default=device["index"] == default,
            is_wasapi=wasapi is not None,
        )
        for device in sounddevice.query_devices()
        if device["max_input_channels"] and (wasapi is None or hosts[device["hostapi"]] == wasapi)
    ]


def _device_called(name: str) -> Device:
    """The first with that in its name, or for no name the default. An old session may name MME or the like."""
    wanted = _OTHER_WINDOWS_HOST.sub("", name).casefold()
    for device in input_devices():
        is_wanted = wanted in device.name.casefold() if name else device.is_default
        if is_wanted:
            return device
    called = f" called “{name}”" if name else ""
    raise DeviceError(f"There is no input device{called}. Plug it in and rescan.")


class Microphone:
    """Open from construction until `close`. `rate` is the one asked for or, if the device refuses that, its own."""

    def __init__(self, setup: Setup) -> None:
        sounddevice, device = portaudio(), _device_called(setup.device)
        self._error, self._channel = sounddevice.PortAudioError, setup.channel
        if setup.channel > device.channels:
            raise DeviceError(f"{device.name} has {device.channels} channels, so there is no channel {setup.channel}.")
        if windows := getattr(ctypes, "windll", None):
            windows.ole32.CoInitializeEx(None, 0)  # WASAPI needs COM in whichever thread opens the stream.
        channels = device.channels if device.is_wasapi else setup.channel  # WASAPI gives all of them, or mixes them.
        self.rate = setup.rate or device.rate
        try:
            sounddevice.check_input_settings(device.index, channels, "float32", samplerate=self.rate)
        except self._error:
            self.rate = device.rate
        self._block = round(_BLOCK * self.rate)
        try:
            self._stream = sounddevice.InputStream(self.rate, self._block, device.index, channels, "float32", _BUFFER)
            self._stream.start()
        except self._error as error:
            raise DeviceError(f"{device.name} cannot be opened ({error.args[0]}).") from error

    def read(self, stop: threading.Event) -> tuple[Array, bool]:
        """The next samples, and whether any were lost before them; perhaps none if told to `stop` while waiting.

        Whatever is offered is taken, since WASAPI may offer only one packet, of less than a block, at a time.
        """
        deadline, samples, has_lost = time.monotonic() + _STALLED, np.zeros(0, np.float32), False
        try:
            while len(samples) < self._block:
                if available := self._stream.read_available:
                    packet, overflowed = self._stream.read(available)
                    samples = np.concatenate([samples, packet[:, self._channel - 1]])
                    has_lost = has_lost or bool(overflowed)
                elif time.monotonic() > deadline:
                    raise DeviceError("The input device has stopped: was it unplugged?")
                elif stop.wait(_BLOCK / 2):
                    break
        except self._error as error:
            raise DeviceError(f"The input device has stopped: was it unplugged? ({error.args[0]})") from error
        return samples, has_lost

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

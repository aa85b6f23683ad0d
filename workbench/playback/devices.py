"""PortAudio, which may be missing: everything but sound works without it."""

from typing import Any

from workbench.errors import WorkbenchError


class DeviceError(WorkbenchError):
    """Sound cannot be played or recorded."""


def portaudio() -> Any:
    """The sounddevice module, which cannot even be imported without the library."""
    try:
        import sounddevice
    except OSError as error:
        advice = "install libportaudio2 (Debian, Ubuntu) or portaudio (Fedora, Arch)"
        raise DeviceError(f"Sound needs the PortAudio library: {advice}.") from error
    return sounddevice

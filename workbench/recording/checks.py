"""Judging a take, and the room."""

import numpy as np

from workbench.acoustics.endpoints import Detector
from workbench.acoustics.sound import Array, Sound
from workbench.recording.setup import Setup

SILENT_MICROPHONE = (
    "The microphone gives only zeros. Check that it is not muted, and that the system's privacy settings "
    "give this program permission to use it."
)
_LEAST_SIGNAL_TO_NOISE = 20  # dB
_FULL_SCALE = -0.001  # dBFS; the top step of a converter is just under 1
_DROPOUT = 0.004  # seconds of exact zeros


def peak_level(samples: Array) -> float:
    """In dBFS."""
    return float(20 * np.log10(np.abs(samples).max(initial=1e-7)))


def rejection(sound: Sound, setup: Setup) -> str:
    """Why a take cannot be kept, if it cannot."""
    peak = peak_level(sound.samples)
    if peak > min(setup.loudest, _FULL_SCALE):
        return f"overloaded: peak {peak:.1f} dBFS, limit {setup.loudest:g}"
    return f"too quiet: peak {peak:.1f} dBFS, limit {setup.quietest:g}" if peak < setup.quietest else ""


def flags(spoken: Sound, signal_to_noise: float, overflowed: bool) -> list[str]:
    """What deserves a listen."""
    sounding = np.flatnonzero(spoken.samples)
    # Zeros between two loud samples are a gap; a noise gate's come after the sound has faded.
    gaps = np.flatnonzero(np.diff(sounding) > _DROPOUT * spoken.rate)
    edge = 0.02 * np.abs(spoken.samples).max(initial=0)
    is_cut = any(np.abs(spoken.samples[sounding[max(0, gap - 8) : gap + 1]]).max() > edge for gap in gaps)
    noisy = [f"noisy: {signal_to_noise:.0f} dB above the room"] if signal_to_noise < _LEAST_SIGNAL_TO_NOISE else []
    return noisy + ["dropout"] * (overflowed or is_cut)


def level_advice(sound: Sound) -> str:
    """From a few seconds in which the speaker is first quiet, then talks."""
    if not sound.samples.any():
        return SILENT_MICROPHONE
    powers = np.square(sound.frames(sound.frame_times(0.1, 0.05), round(0.1 * sound.rate))).mean(axis=1)
    noise, peak = 10 * np.log10(np.percentile(powers, 20) + 1e-14), peak_level(sound.samples)
    if not (words := Detector(sound.rate).feed(sound.samples, last=True)):
        return f"The room's noise is {noise:.0f} dBFS. No speech was heard: check the device and the channel."
    change = -12 - peak
    gain = (
        "The gain is good."
        if -6 <= change <= 8
        else f"Turn the gain {'up' if change > 0 else 'down'} by about {abs(change):.0f} dB."
    )
    room = " The room is noisy: move the microphone closer." * (max(word.signal_to_noise for word in words) < 30)
    return f"The room's noise is {noise:.0f} dBFS and speech peaks at {peak:.0f} dBFS. {gain}{room}"

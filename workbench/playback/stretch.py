"""Blocks of samples for a span of a file, at its own speed or slowed without a change of pitch."""

from collections.abc import Iterator

import numpy as np

from workbench.acoustics.sound import Array, to_sample
from workbench.formats.audio import AudioFile

_HOP = 0.015  # seconds
_SEARCH = 0.008  # either way: more than half of any voice's period


def blocks(audio: AudioFile, start: float, end: float, speed: float = 1.0) -> Iterator[Array]:
    first, last = to_sample(start, audio.rate), to_sample(end, audio.rate)
    if speed != 1:
        yield from _stretched(audio, first, last, speed)
        return
    for at in range(first, last, audio.rate):
        yield audio.read_windows(np.array([at]), min(audio.rate, last - at))[0]


def _stretched(audio: AudioFile, first: int, last: int, speed: float) -> Iterator[Array]:
    """Waveform-similarity overlap-add: each window comes from near its due place, where it best continues the last."""
    hop, search = round(_HOP * audio.rate), round(_SEARCH * audio.rate)
    fade = np.sin(np.pi / 2 * (np.arange(hop) + 0.5) / hop).astype(np.float32) ** 2
    total, tail = round((last - first) / speed), None
    source, origin = np.zeros(0, np.float32), first
    for made in range(0, total, hop):
        low = max(first, first + round(made * speed) - search)
        if low + 2 * (search + hop) > origin + len(source):
            source, origin = audio.read_windows(np.array([low]), audio.rate)[0], low
            source[max(0, last - low) :] = 0  # nothing beyond the span may be heard
        near = source[low - origin : low - origin + 2 * (search + hop)]
        if tail is None:
            window, tail = near[: 2 * hop], near[:hop]
        else:
            energy = np.convolve(near[:-hop] ** 2, np.ones(hop, np.float32), "valid")
            best = int(np.argmax(np.correlate(near[:-hop], tail) / np.sqrt(energy + 1e-9)))
            window = near[best : best + 2 * hop]
        yield (tail * (1 - fade) + window[:hop] * fade)[: total - made]
        tail = window[hop:]

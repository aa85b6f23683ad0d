"""Who speaks when within ten seconds at a time, by pyannote's segmentation network, and how each voice sounds."""

import math
from typing import NamedTuple

import numpy as np

from workbench.acoustics.front_ends import RATE
from workbench.acoustics.sound import Array
from workbench.annotation.label import Span
from workbench.formats.audio import AudioFile
from workbench.progress import Progress
from workbench.threads import map_all
from workbench.transcription.embeddings import STEP, Embedder
from workbench.transcription.published import segmenter_file

_WINDOW = 500  # The network was trained on so many frames at a time.
_HOP, _SHORT_HOP, _SHORT = 250, 100, 3000  # Windows lie closer in a short recording, which has little else to go by.
_CENTRE, _STRIDE = 495, 270  # These place the network's own frames, in samples.
# The network's classes are nobody, each of three speakers, and each pair of them.
_SPEAKERS_IN = np.array([[0, 1, 0, 0, 1, 1, 0], [0, 0, 1, 0, 1, 0, 1], [0, 0, 0, 1, 0, 1, 1]], np.float32)
_SHARED = 0.05  # A frame in which two talk counts for so little towards a voice.
_TRIED, _SIDE, _LEAST_SIDE = (
    10,
    75,
    35,
)  # A change of voice is looked for every so many frames, from those on each side.
_CHANGE = 0.5  # The two sides' cosine is then under this, which was chosen with the limits in `speakers.py`.


class Window(NamedTuple):
    first: int  # Its first frame is this one of the span that was searched.
    talks: Array  # These are (parts, frames) probabilities. Each part is in one voice, and there may be none.
    voices: Array  # Each part has an embedding.
    seconds: Array  # That rests on so much speech.
    owners: Array  # The network takes each part for the speech of this one of the window's own speakers.


def frames_in(span: Span) -> int:
    return max(1, math.ceil((span[1] - span[0]) / STEP - 1e-6))


def windows(audio: AudioFile, span: Span, is_open: Array, progress: Progress) -> list[Window]:
    """Overlapping windows over a span. Speech counts only in the frames for which `is_open` is true."""
    count = len(is_open)
    firsts = [*range(0, count - _WINDOW, _SHORT_HOP if count < _SHORT else _HOP), max(0, count - _WINDOW)]

    def one(first: int) -> Window:
        return _window(audio, span[0] + first * STEP, first, is_open[first : first + _WINDOW])

    return map_all(one, (n for n in firsts if is_open[n : n + _WINDOW].any()), progress, "Finding the speakers")


def _window(audio: AudioFile, start: float, first: int, is_open: Array) -> Window:
    from workbench.encoders.sessions import session_of

    sound = audio.read(start, start + len(is_open) * STEP).resampled(RATE)
    samples = np.pad(sound.samples / (sound.samples.std() + 1e-9), (0, max(0, RATE - len(sound.samples))))
    classes = np.exp(session_of(segmenter_file()).run(None, {"input_values": 0.05 * samples[None, None]})[0][0])
    own = np.rint(((np.arange(len(is_open)) + 0.5) * STEP * RATE - _CENTRE) / _STRIDE).astype(int)
    talks = _SPEAKERS_IN @ classes[own.clip(0, len(classes) - 1)].T * is_open
    talks = talks[(talks > 0.5).any(axis=1) & (not sound.is_digital_silence)]
    if not len(talks):
        return Window(first, talks, np.zeros((0, 0)), np.zeros(0), np.zeros(0, int))
    counts = (talks > 0.5).sum(axis=0)
    clarity, embed = np.where(counts > 1, _SHARED, 1.0), Embedder(sound)
    cuts = [_changes(np.flatnonzero((own > 0.5) & (counts == 1)), len(counts), embed) for own in talks]
    numbers = [np.searchsorted(own, np.arange(len(counts)), "right") for own in cuts]
    owners = np.repeat(np.arange(len(talks)), [len(own) + 1 for own in cuts])
    parts = np.array(
        [own * (number == n) for own, number in zip(talks, numbers, strict=True) for n in np.unique(number)]
    )
    weights = (parts > 0.5) * clarity
    return Window(first, parts.astype(np.float16), embed(weights), weights.sum(axis=1) * STEP, owners)


def _changes(frames: Array, count: int, embed: Embedder) -> list[int]:
    """Where the voice changes among the frames of one speaker. The network often takes two like voices for one."""
    if not len(places := np.arange(_LEAST_SIDE, len(frames) - _LEAST_SIDE)):
        return []
    places = places[(places % _TRIED == 0) | (frames[places] > frames[places - 1] + 1)]
    sides = np.zeros((2, len(places), count))
    for row, place in enumerate(places):
        sides[0, row, frames[max(0, place - _SIDE) : place]] = sides[1, row, frames[place : place + _SIDE]] = 1
    before, after = embed(sides.reshape(-1, count)).reshape(2, len(places), -1) if len(places) else np.zeros((2, 0, 1))
    likeness, cuts = (before * after).sum(axis=1), list[int]()
    for place in places[np.argsort(likeness)[: np.count_nonzero(likeness < _CHANGE)]].tolist():
        if all(abs(place - other) >= _LEAST_SIDE for other in cuts):
            cuts.append(place)
    return sorted((frames[place - 1] + frames[place] + 1) // 2 for place in cuts)

"""Finding aligned words that lie over silence. A short one is squeezed in there, as skipping it costs more."""

from itertools import groupby

import numpy as np

from workbench.acoustics.front_ends import STEP
from workbench.acoustics.intensity import intensity
from workbench.acoustics.sound import Array, Sound
from workbench.alignment.transcript_network import PAUSE, TranscriptNetwork
from workbench.formats.audio import AudioFile
from workbench.learning.graph import Run

# These were set by hand. No word of the TIMIT sample is lost by them.
_SURE = 0.9  # A frame is a pause if that is so probable.
_DOUBTFUL = 0.5  # Words whose phones are less probable than this are checked by their loudness.
_AUDIBLE = 6.0  # Speech rises by more dB than this over the background.
_DRAWN_OUT, _STEADY = 50, 2.0  # These are frames and dB.
_LEAST_BACKGROUND = 15  # So many frames of pause are needed to know the background.


def words_over_silence(
    built: TranscriptNetwork, runs: list[Run], probabilities: Array, audio: AudioFile, start: float
) -> set[int]:
    """Their numbers in `built`. `probabilities` has a row for each frame from `start` s, and a column for each unit.

    In a recording that holds only noise the model imagines faint speech, so loudness is looked at too.
    """
    pauses = probabilities[:, built.units[PAUSE]]
    silent: set[int] = set()
    levels = None
    for is_phrase, group in groupby(runs, key=lambda run: _is_speech(built, run)):
        if not is_phrase:
            continue
        phrase = list(group)
        words = {word: list(own) for word, own in groupby(phrase, key=lambda run: built.nodes[run.node].word)}
        silent |= {word for word, own in words.items() if pauses[own[0].first : own[-1].last].mean() > _SURE}
        if len(phrase) > 2 and _holds_a_hum(audio, start, phrase):
            silent |= words.keys()
        fits = np.concatenate([probabilities[run.first : run.last, built.network.labels[run.node]] for run in phrase])
        if fits.mean() < _DOUBTFUL and (pauses > _SURE).sum() >= _LEAST_BACKGROUND:
            levels = _over_background(audio, start, pauses > _SURE) if levels is None else levels
            if levels[phrase[0].first : phrase[-1].last].max() < _AUDIBLE:
                silent |= words.keys()
    return silent


def _holds_a_hum(audio: AudioFile, start: float, phrase: list[Run]) -> bool:
    """Whether a phrase has a very long phone, and keeps one level throughout, as no run of phones does."""
    if max(run.last - run.first for run in phrase) < _DRAWN_OUT:
        return False
    levels = intensity(audio.read(start + phrase[0].first * STEP, start + phrase[-1].last * STEP)).decibels
    return bool(np.ptp(np.percentile(levels, [2, 98])) < _STEADY)


def _is_speech(built: TranscriptNetwork, run: Run) -> bool:
    node = built.nodes[run.node]
    return node.word >= 0 and node.unit != "*"


def _over_background(audio: AudioFile, start: float, is_pause: Array) -> Array:
    """Each frame's level in dB over the pauses' median. Pre-emphasis is tried too, since a hum may hide speech."""
    sound = audio.read(start, min(audio.duration, start + len(is_pause) * STEP))
    excesses = []
    for samples in (sound.samples, np.diff(sound.samples)):
        contour = intensity(Sound(samples, sound.rate))
        levels = np.interp((np.arange(len(is_pause)) + 0.5) * STEP, contour.times, contour.decibels)
        excesses.append(levels - np.median(levels[is_pause]))
    return np.maximum(*excesses)

"""Who talks when in a recording, on their own channels if they have any."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.optimize import linear_sum_assignment

from workbench.acoustics.front_ends import RATE
from workbench.acoustics.sound import Array
from workbench.annotation.label import Label, Span
from workbench.annotation.regions import runs
from workbench.corpus.speaker_channels import find_channels
from workbench.formats.audio import AudioFile
from workbench.progress import Progress
from workbench.transcription.embeddings import STEP, Embedder
from workbench.transcription.segmentation import frames_in, windows
from workbench.transcription.speakers import mean_voices, talking, unit

_BLOCK = 1500  # Channels' levels are read so many frames at a time.
_NEAR = 11  # A level is taken over so many frames.
# These are in dB, and are reasoned, not fitted. A channel leads if it is so much nearer its own loud speech than any
# other is. What is so far under another channel has leaked from it.
_LEADS, _LEAKED, _AUDIBLE = 6.0, 9.0, 20.0
_LONGEST_CLIP, _CLIPS = 10.0, 20  # A known speaker's voice is taken from so many turns, of up to so many seconds.
_KNOWN = 0.4  # A voice whose cosine with a known speaker's is greater may be theirs.
_MERGED = 0.6  # Over this it is theirs even if another voice is too, as when a person has merged two speakers.


class Floor(NamedTuple):
    """The people who are heard on one channel. Its frames count from `start`."""

    audio: AudioFile
    start: float
    talks: Array  # These are (speakers, frames) shares, which are over a half where someone talks.
    voices: Array  # Each speaker has an embedding.
    is_open: Array  # These frames are not only another channel's sound.

    @property
    def is_speech(self) -> Array:
        return self.talks.max(axis=0, initial=0) > 0.5

    def by_name(self, names: Sequence[str]) -> "Floor":
        """The floor with one speaker for each distinct name among those of its speakers."""
        rows = [np.array(names) == name for name in dict.fromkeys(names)]
        return self._replace(talks=np.array([self.talks[own].max(axis=0) for own in rows])) if rows else self


def floors(audio: AudioFile, span: Span, count: int | None, progress: Progress) -> list[Floor]:
    """One for each channel that has speakers of its own, or else one for the whole of `audio`."""
    parts = _own_channels(audio, span, progress) if audio.channels > 1 and not audio.channel and count != 1 else {}
    if not parts or (count and count != len(parts)):
        return [floor(audio, span, np.ones(frames_in(span), bool), count, progress)]
    return [
        floor(audio.each_channel[channel], span, is_open, count and 1, progress.share(number, len(parts)))
        for number, (channel, is_open) in enumerate(parts.items())
    ]


def floor(audio: AudioFile, span: Span, is_open: Array, count: int | None, progress: Progress) -> Floor:
    heard = windows(audio, span, is_open, progress)
    voices = mean_voices(heard, count)
    talks = talking(heard, voices, len(is_open))
    order = [n for n in np.argsort((talks > 0.5).argmax(axis=1)) if (talks[n] > 0.5).any()]
    return Floor(audio, span[0], talks[order], voices[order], is_open)


def _own_channels(audio: AudioFile, span: Span, progress: Progress) -> dict[int, Array]:
    """The indices of the channels that part the speakers, if any do, and the frames that hold each one's own sound."""
    levels = channel_levels(audio, span, progress)
    others = [np.delete(levels, channel, axis=0).max(axis=0) for channel in range(len(levels))]
    leads = {
        str(channel): [(span[0] + first * STEP, span[0] + stop * STEP) for holds, first, stop in runs(own) if holds]
        for channel, own in enumerate((levels > np.add(others, _LEADS)) & (levels > -_AUDIBLE))
    }
    found = sorted({channel - 1 for channel in find_channels(audio, leads).values()})
    return dict(zip(found, unleaked(levels[found]), strict=True)) if found else {}


def channel_levels(audio: AudioFile, span: Span, progress: Progress) -> Array:
    """(channels, frames) dB, each against its own channel's loud speech."""
    count = frames_in(span)
    powers = np.zeros((audio.channels, count), np.float32)
    for first in range(0, count, _BLOCK):
        progress.check()
        times = span[0] + (np.arange(first, min(first + _BLOCK, count)) + 0.5) * STEP
        for row, channel in zip(powers, audio.each_channel, strict=True):
            sound = channel.read(times[0] - STEP, times[-1] + STEP)
            row[first : first + _BLOCK] = sound.frames(times, round(STEP * sound.rate)).var(axis=1)
    levels = 10 * np.log10(uniform_filter1d(powers, _NEAR).clip(1e-12))
    return levels - np.percentile(levels, 99, axis=1, keepdims=True)


def unleaked(levels: Array) -> Array:
    """For each of several channels, the frames in which it holds more than another's leak."""
    return maximum_filter1d(levels > levels.max(axis=0) - _LEAKED, _NEAR)


def voice_of(audio: AudioFile, turn: Label) -> Array:
    """The embedding of a turn's middle, as long as the seconds that it rests on."""
    half = max(0.1, min(turn.duration, _LONGEST_CLIP) / 2)
    sound = audio.read(turn.middle - half, turn.middle + half).resampled(RATE)
    return 2 * half * Embedder(sound)(np.ones((1, 1)))[0]


def named(
    voices: Array, known: Mapping[str, Sequence[Label]], audio: AudioFile, count: int | None, may_share: bool
) -> list[str | None]:
    """For each voice, the name of the speaker in `known` whose turns sound like it, if any do."""
    names: list[str | None] = [None] * len(voices)
    if not (speakers := [name for name, turns in known.items() if turns]) or not len(voices):
        return names
    longest = (sorted(known[name], key=lambda turn: -turn.duration)[:_CLIPS] for name in speakers)
    likeness = voices @ unit(np.array([sum(voice_of(audio, turn) for turn in own) for own in longest])).T
    for row, column in zip(*linear_sum_assignment(likeness, maximize=True), strict=True):
        if likeness[row, column] > _KNOWN or (count and count <= len(speakers)):
            names[row] = speakers[column]
    for row in (row for row, name in enumerate(names) if name is None and may_share and likeness[row].max() > _MERGED):
        names[row] = speakers[likeness[row].argmax()]
    return names

"""Whether a recording's speakers each have a channel, judged by how loud the channels are while each one talks."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from workbench.acoustics.sound import Array
from workbench.annotation.label import Span
from workbench.annotation.model import Annotation, Role
from workbench.formats.audio import AudioFile
from workbench.phonetics.phone_sets import PAUSES

Speech = Mapping[str, Sequence[Span]]  # This says when each speaker talks.

_FRAME = 0.05  # seconds
_FEWEST_FRAMES, _MOST_FRAMES = 4, 200  # A speaker's levels are taken from so many.
_SELDOM = 0.5  # People seldom talk alone if they do so for less than this share of their speech.
_SILENCE = 1e-10  # This is the power of the noise in 16-bit samples.
_LOUD = 80  # This percentile of the frames' levels stands for speech, since turns hold pauses too.
# The limits below are in dB. They are reasoned, not fitted. A stereo pair hears people on its two sides up to about
# 6 dB louder in the nearer channel, so their balances differ by up to 12 dB; with a microphone each, by 20 dB or more.
_LEAST_SEPARATION = 15.0
_LEAST_RISE = 3.0  # A channel must be louder for its own speaker than for another, which an unused one is not.
_MOST_SHORTFALL = 20.0  # Unequal gains may leave a speaker's own channel so far below another.


class _Levels(NamedTuple):
    decibels: Array  # Each channel is so loud while one speaker talks.
    is_alone: bool  # Nobody else was talking then.


def speech_in(annotation: Annotation) -> Speech:
    """When each named speaker talks, by their words, phones or utterances. It is empty unless there are several."""
    roles = (Role.UTTERANCES, Role.PHONES, Role.WORDS)
    tiers = {name: t for role in roles for name, t in annotation.by_speaker(role).items() if name and not t.is_blank}
    if len(tiers) < 2:
        return {}
    return {
        name: [label.span for label in tier.labelled if label.text.strip().lower() not in PAUSES]
        for name, tier in tiers.items()
    }


def find_channels(audio: AudioFile, speech: Speech) -> dict[str, int]:
    """Return each speaker's channel, numbered from 1, or nothing if the channels do not part the speakers.

    Somebody who has no microphone of their own is left out, or shares the one that hears them.
    """
    levels = _levels(audio, speech)
    # The largest group that is parted clearly counts. Those who say least are the first to be left out of it.
    names = sorted(levels, key=lambda name: -sum(end - start for start, end in speech[name]))
    for count in range(len(names), 1, -1):
        usual = np.mean([levels[name].decibels for name in names[:count]], axis=0)  # This takes out unequal gains.
        chosen = {name: int(np.argmax(levels[name].decibels - usual)) for name in names[:count]}
        pairs = [(one, other) for one, other in combinations(chosen, 2) if chosen[one] != chosen[other]]
        if pairs and all(_are_parted(levels[one], chosen[one], levels[other], chosen[other]) for one, other in pairs):
            return {name: chosen[name] + 1 for name in speech if name in chosen}
    return {}


def seldom_talk_alone(audio: AudioFile, speech: Speech) -> bool:
    """Whether the speakers' turns all but coincide, so that loudness may not show whose channel is whose."""
    voices = _talks(audio, speech).sum(axis=0)
    return bool(np.count_nonzero(voices == 1) < _SELDOM * np.count_nonzero(voices))


def channels_note(recording: str, found: Mapping[str, int]) -> str:
    listed = ", ".join(f"{name} on {channel}" for name, channel in sorted(found.items()))
    return f"The speakers of {recording} have channels of their own, which are used: {listed}."


def _are_parted(one: _Levels, first: int, other: _Levels, second: int) -> bool:
    """Whether the channels with indices `first` and `second` belong to the speakers `one` and `other`."""
    rise = one.decibels - other.decibels
    is_separated = rise[first] - rise[second] >= _LEAST_SEPARATION
    return bool(is_separated) and _owns(one, first, other) and _owns(other, second, one)


def _owns(speaker: _Levels, channel: int, other: _Levels) -> bool:
    own, loudest = speaker.decibels[channel], speaker.decibels.max()
    if not other.is_alone:  # The channel was never heard without this speaker, so no rise can be seen.
        return speaker.is_alone and bool(own == loudest)
    return bool(own - other.decibels[channel] >= _LEAST_RISE and loudest - own <= _MOST_SHORTFALL)


def _talks(audio: AudioFile, speech: Speech) -> Array:
    """A (speakers, frames) mask of who talks when."""
    talks = np.zeros((len(speech), int(audio.duration / _FRAME)), bool)
    for row, spans in zip(talks, speech.values(), strict=True):
        for start, end in spans:
            row[max(0, round(start / _FRAME)) : max(0, round(end / _FRAME))] = True
    return talks


def _levels(audio: AudioFile, speech: Speech) -> dict[str, _Levels]:
    """The levels of those speakers who say enough, taken where they talk alone if they ever do."""
    talks = _talks(audio, speech)
    is_solo, levels = talks.sum(axis=0) == 1, {}
    for name, row in zip(speech, talks, strict=True):
        is_alone = np.count_nonzero(row & is_solo) >= _FEWEST_FRAMES
        frames = np.flatnonzero(row & is_solo if is_alone else row)
        if len(frames) < _FEWEST_FRAMES:
            continue
        firsts = (frames[:: 1 + len(frames) // _MOST_FRAMES] * _FRAME * audio.rate).astype(int)
        if powers := [block.var(axis=0) for _, _, block in audio.blocks(firsts, round(_FRAME * audio.rate))]:
            decibels = 10 * np.log10(np.percentile(powers, _LOUD, axis=0) + _SILENCE)
            levels[name] = _Levels(decibels, bool(is_alone))
    return levels

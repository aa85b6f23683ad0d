"""Finding spoken words by their energy against a tracked noise floor, in a stream or a file alike.

A word is built round a voiced core, so clicks and breaths are none. From there it grows outwards for as long as sound
that stands out from the room's own outweighs the silence that must be crossed to reach it, as a burst does a stop's
gap. Zeros, from a microphone that is muted, gated or cold, stand for the room only while nothing else has been heard.
A phone model, if there is one, finds whispered vowels, which serve as cores too, and trims off what is not speech.
"""

import itertools
from typing import NamedTuple

import numpy as np
import soxr
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from workbench.acoustics import endpoint_cues as cues
from workbench.acoustics.endpoint_cues import FLAT, GAP, HOP, LONG, LOW, MUTED, RATE, STEP, TOTAL, VOICING
from workbench.acoustics.endpoint_listener import Listen, Listener
from workbench.acoustics.sound import Array
from workbench.acoustics.windows import in_blocks

# In frames:
_TICK = 20  # between decisions
_MEMORY = 1600  # of noise
_LONGEST = 6000  # after which an utterance is ended regardless
_CORE = 6  # the shortest voiced stretch
_WHISPER, _LONGEST_WHISPER = 24, 400  # the shortest sound that may be one, and the longest that is judged whole
_ONSET, _CODA = 50, 100  # before and after a word's cores, beyond which sound is taken for the room's
_ENOUGH = 40  # of the room's sound to judge it by

_WHISPER_RISE = 9  # A whisper is so many dB over the room.
_BREATH = 28  # A sound that is so many dB under the last voiced word is a breath, and no whisper.
_WHISPERED = 2.0  # A frame of a whispered vowel has this in place of its voicing.
_MARGINS = 0.031, 0.035  # seconds allowed for what fades in and out beneath the noise


class Detection(NamedTuple):
    start: float
    end: float
    signal_to_noise: float  # dB


class Detector:
    """`pause` is the silence that ends an utterance: short for words, longer for phrases."""

    def __init__(self, rate: float, pause: float = 0.3, listen: Listen | None = None) -> None:
        self._listener = Listener(listen) if listen else None
        self._judged = 0  # The frames of the stream before this one have been searched for whispers.
        self._unjudged = np.inf  # A sound that may yet prove to be a whisper begins at this pending frame.
        self._trimmed = 0  # The sound that was last trimmed off a word ends at this frame of the stream.
        self._voice = -np.inf  # This is the level of the last voiced word.
        self._resampler = soxr.ResampleStream(rate, RATE, 1)
        self._pause = round(pause / STEP)
        self._samples = np.zeros((LONG - HOP) // 2, np.float32)
        self._pending = self._noise = np.zeros((0, 4))
        self._offset = 0  # frames before the pending ones
        self.is_in_speech = False

    def feed(self, samples: Array, last: bool = False) -> list[Detection]:
        """The words that these samples complete. The result does not depend on how the stream is divided."""
        padding = np.zeros(LONG // 2 * last, np.float32)
        resampled = self._resampler.resample_chunk(samples, last)
        if self._listener:
            self._listener.add(resampled, self._offset)
        self._samples = np.concatenate([self._samples, resampled, padding])
        count = max(0, (len(self._samples) - LONG) // HOP + 1)
        count -= 0 if last else count % _TICK
        blocks = in_blocks(
            lambda at: cues.features(self._samples[at.start * HOP : (at.stop - 1) * HOP + LONG]), count, 200
        )
        fresh = np.vstack([self._pending[:0], *blocks])
        self._samples, words = self._samples[count * HOP :], []
        for first in range(0, count, _TICK):
            self._pending = np.vstack([self._pending, fresh[first : first + _TICK]])
            words += self._decide(last=False)
        while last and (self.is_in_speech or self._unjudged < np.inf):
            words += self._decide(last=True)
        return words

    def _floor(self, feature: int) -> float:
        """The level of the room, or where too little of that has been heard, of the quietest frames."""
        room = cues.sounding(self._noise)
        if _ENOUGH < len(room) < len(self._noise):
            return float(cues.percentile(np.sort(room[:, feature]), 30))
        heard = np.concatenate([self._noise[::4, feature], self._pending[::4, feature]])
        return float(cues.percentile(np.sort(heard), 30 if len(self._noise) > _ENOUGH else 5))

    def _mark_whispers(self, last: bool) -> None:
        """Let the phone model judge each loud sound that has ended with hardly any voice near it."""
        pending, offset, since = self._pending, self._offset, max(0, self._judged - self._offset)
        self._unjudged = np.inf
        if not self._listener or since >= len(pending):
            return
        is_loud = pending[since:, FLAT] > max(self._floor(FLAT) + _WHISPER_RISE, -85)
        for first, end in cues.runs(maximum_filter1d(is_loud, 5), _WHISPER) if is_loud.any() else ():
            first, end = since + first, since + end
            if not last and len(pending) - end < GAP and end - first < _LONGEST_WHISPER:
                self._unjudged = first
                return
            self._judged = offset + end
            if pending[first:end, TOTAL].max() < self._voice - _BREATH:
                continue
            # A whisper's narrow formant may pass for a voice, but only briefly.
            if sum(b - a for a, b in self._cores(whispers=False) if a < end + GAP and b > first - GAP) < _WHISPER:
                is_vowel = self._listener.is_vowel(offset + first, offset + end, offset + len(pending))
                pending[first:end, VOICING][is_vowel] = _WHISPERED

    def _cores(self, whispers: bool = True) -> list[tuple[int, int]]:
        """The voiced stretches of the first pending utterance, less any that are far weaker than its loudest."""
        pending = self._pending
        is_loud = np.where(
            pending[:, VOICING] == _WHISPERED, whispers, pending[:, LOW] > max(self._floor(LOW) + 13, -80)
        )
        if not is_loud.any():
            return []
        voiced = is_loud & (minimum_filter1d(maximum_filter1d(pending[:, VOICING], 3), 3) > 0.55)
        if not (cores := cues.runs(voiced, _CORE)):
            return []
        end = next((a[1] for a, b in itertools.pairwise(cores) if b[0] - a[1] > self._pause + _TICK), cores[-1][1])
        levels = np.where(voiced, pending[:, LOW], -np.inf)[:end]
        return cues.runs(levels > levels.max() - 15, _CORE) or [core for core in cores if core[1] <= end]

    def _decide(self, last: bool) -> list[Detection]:
        self._mark_whispers(last)
        pending, cores = self._pending, self._cores() if len(self._pending) else []
        self.is_in_speech, may_wait = bool(cores), not last and len(pending) < _LONGEST
        if not cores:
            self._retire(int(max(0, min(len(pending) - 120, self._unjudged - _ONSET))), is_noise=True)
            return []
        first, final = cores[0][0], cores[-1][1]
        is_whispered = bool((pending[first:final, VOICING] == _WHISPERED).any())
        if may_wait and min(len(pending), self._unjudged if is_whispered else np.inf) - final < self._pause:
            return []
        zeros = np.flatnonzero(cues.is_muted(pending[final + _CODA :]))
        limit = final + _CODA + int(zeros[0]) if len(zeros) else len(pending)  # A gate that has closed ends the word.
        noise = self._room(first, pending[final + _CODA : limit])
        evidence = cues.evidence(pending, noise, pending[first:final, TOTAL].max())
        start, end = first - cues.reach(evidence[:first][::-1], 1.14), final + cues.reach(evidence[final:limit], 0.29)
        if may_wait and len(pending) - end < max(GAP + 6, self._pause - 10):
            return []
        level, floor = np.mean([pending[a:b, LOW].mean() for a, b in cores]), np.median(noise[:, TOTAL])
        # A knock may ring like a voice, but it is brief, or no louder than the room's other sounds.
        is_word = sum(b - a for a, b in cores) >= 8 and (level > floor + 9 or is_whispered)
        if floor < MUTED and start == 0 and self._offset > 0:  # This is what a gate let through after the last word.
            is_word = False
        places = [self._offset + frame for frame in (start, first, final, end, len(pending))]
        widest = self._listener.widest(*places) if self._listener and is_word else (-np.inf, np.inf)
        if widest is None:  # The phone model hears no speech. That settles it only for what was trimmed off a word.
            is_word = places[1] >= self._trimmed
            widest = -np.inf, np.inf if is_word else places[2]
        times = (
            max(0.0, places[0] * STEP - _MARGINS[0], widest[0] * STEP),
            min(places[3] * STEP + _MARGINS[1], widest[1] * STEP),
        )
        if widest[1] < places[3] - self._pause:  # So much has been trimmed off that it may hold further words.
            self._trimmed, end = places[3], int(widest[1]) - self._offset + _TICK
        if is_word and not is_whispered:
            self._voice = pending[first:final, TOTAL].max()
        self._retire(start, is_noise=True)
        self._retire(end - start, is_noise=False)
        return [Detection(round(times[0], 3), round(times[1], 3), float(level - floor))] if is_word else []

    def _room(self, first: int, after: Array) -> Array:
        """The frames that show what the room sounds like, for a word whose first core begins at frame `first`.

        Where there were only zeros before the word, the frames `after` it may show that instead.
        """
        pending = self._pending
        before = np.vstack([self._noise, pending[: max(0, first - _ONSET)]])
        if len(room := cues.sounding(before)) >= _ENOUGH:
            return room
        if cues.is_muted(before).any() or cues.is_muted(pending[:first]).any():
            room = np.vstack([room, cues.sounding(after)])
            if len(room) >= _ENOUGH:
                return room
        if len(before) >= _ENOUGH:
            return before
        return pending[pending[:, TOTAL] <= np.percentile(pending[:, TOTAL], 15)]

    def _retire(self, count: int, is_noise: bool) -> None:
        if is_noise:
            self._noise = np.vstack([self._noise, self._pending[:count]])[-_MEMORY:]
        self._pending, self._offset = self._pending[count:], self._offset + count

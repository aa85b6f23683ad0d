"""Examples for the pitch network: real speech whose f0 is clear, and the same speech with a known f0 put into it."""

from pathlib import Path

import numpy as np
import scipy.ndimage
import scipy.signal
import soxr
from disturbances import Disturber
from training_speech import read_takes

from workbench.acoustics import pitch_cues
from workbench.acoustics.front_ends import RATE
from workbench.acoustics.pitch import pitch
from workbench.acoustics.sound import Array, Sound

FRAMES, HOP = 250, 160
UNKNOWN = -1.0  # An f0 of 0 is unvoiced.
_TIMES = (np.arange(FRAMES) + 0.5) * pitch_cues.STEP


def _at(track, times: Array) -> Array:
    nearest = np.rint((times - track.times[0]) / pitch_cues.STEP).astype(int).clip(0, len(track.times) - 1)
    return np.nan_to_num(track.frequencies[nearest])


def clear_f0(clean: Array, times: Array) -> Array:
    """Each frame's f0 by Boersma's method, in the voice's own range, where a strict and a lenient analysis agree."""
    sound = Sound(soxr.resample(clean, RATE, 8000), 8000)
    rough = pitch(sound, floor=60, ceiling=700).frequencies
    if np.isfinite(rough).sum() < 10:
        return np.full(len(times), UNKNOWN)
    low, high = np.nanpercentile(rough, [25, 75]) * [0.62, 1.8]
    low_passed = Sound(scipy.signal.filtfilt(*scipy.signal.butter(2, max(600, high), fs=8000), sound.samples), 8000)
    plain = _at(pitch(sound, floor=max(low, 55), ceiling=high, silence_threshold=0.02, voicing_threshold=0.42), times)
    other = _at(
        pitch(low_passed, floor=max(low, 55), ceiling=high, silence_threshold=0.04, voicing_threshold=0.55), times
    )
    return np.where(np.abs(plain - other) <= 0.05 * plain, plain, UNKNOWN)


class PitchExamples:
    def __init__(self, work: Path, seed: int) -> None:
        takes, self._samples = read_takes(work)
        self._random = np.random.default_rng(seed)
        self._takes, self._shares = takes, np.sqrt([take.size for take in takes])
        self._shares /= self._shares.sum()
        self._disturb = Disturber(self._samples, np.load(work / "noise.npy"), self._random)

    def _speech(self) -> Array:
        """A stretch of one recording, at unit level, and perhaps at another speed."""
        take, size = self._takes[self._random.choice(len(self._takes), p=self._shares)], FRAMES * HOP
        speed = np.exp(self._random.uniform(-0.3, 0.25)) if self._random.random() < 0.4 else 1.0
        first = take.first + self._random.integers(max(1, take.size - size // 2))
        own = self._samples[first : min(take.first + take.size, first + int(size * speed))].astype(np.float32) / 2000
        own = soxr.resample(own, RATE * speed, RATE, "LQ")[:size]
        lead = self._random.integers(size - len(own) + 1)
        return np.pad(own, (lead, size - len(own) - lead))

    def _melody(self, f0: Array) -> Array:
        """The speech's own intonation in a new register, perhaps with a stretch in creak or falsetto."""
        random, is_voiced = self._random, f0 > 0
        octaves = np.interp(np.arange(FRAMES), is_voiced.nonzero()[0], np.log2(f0[is_voiced]))
        octaves = scipy.ndimage.gaussian_filter1d(scipy.ndimage.median_filter(octaves, 5), 1)
        register = random.uniform(*np.log2((42, 1150) if random.random() < 0.6 else (70, 300)))
        octaves = register + (octaves - np.median(octaves)) * random.uniform(0, 1.6) * (random.random() < 0.9)
        if random.random() < 0.3:
            is_other = np.abs(np.arange(FRAMES) - random.integers(FRAMES)) < random.integers(10, 50)
            leap = np.log2(random.uniform(42, 70)) - register if random.random() < 0.7 else random.uniform(0.6, 1.3)
            octaves += leap * scipy.ndimage.gaussian_filter1d(1.0 * is_other, random.uniform(0.5, 3))
        return (2**octaves).clip(40, 1200)

    def _revoiced(self, clean: Array, f0: Array) -> tuple[Array, Array]:
        """The speech's envelope over uneven pulses where it was voiced, and over noise elsewhere."""
        random, melody = self._random, self._melody(f0)
        is_voiced = scipy.ndimage.median_filter(f0 != 0, 3)
        if random.random() < 0.1:  # One sound is held, as in a sustained vowel.
            middle = random.choice((f0 > 0).nonzero()[0]).clip(2, FRAMES - 3) * HOP
            held = np.abs(np.fft.rfft(clean[middle - 256 : middle + 256] * np.hanning(512)))
            is_voiced = np.abs(np.arange(FRAMES) - random.integers(FRAMES)) < random.integers(10, 300)
            magnitudes = held[:, None] * np.append(is_voiced, is_voiced[-1]) / 256
        else:
            magnitudes = np.abs(scipy.signal.stft(clean, nperseg=512, noverlap=512 - HOP)[2])
        width = np.median(f0[f0 > 0]) / (RATE / 512)
        envelopes = np.sqrt(scipy.ndimage.gaussian_filter1d(magnitudes**2, 0.45 * width, axis=0))
        hertz, voicing = (np.interp(np.arange(len(clean)) / RATE, _TIMES, each) for each in (melody, is_voiced))
        cycles = np.cumsum(hertz) / RATE
        count, unevenness = int(cycles[-1]) + 2, random.uniform(0, 1) ** 2
        numbers = np.arange(count)
        jitter = random.normal(0, unevenness * (0.05 if melody.min() < 70 else 0.015), count)
        places = np.interp(numbers + jitter, cycles, np.arange(len(clean)))
        heights = 1 + unevenness * (random.normal(0, 0.12, count) + random.uniform(0, 0.25) * (-1) ** numbers)
        fine = np.bincount(np.rint(4 * places).astype(int), heights, 4 * len(clean))[: 4 * len(clean)]
        pulses = 4 * soxr.resample(fine.astype(np.float32), 4, 1, "LQ") * np.sqrt(RATE / hertz)
        noise = random.standard_normal(len(clean))
        source = voicing * (pulses - np.sqrt(hertz / RATE) + noise * 10 ** random.uniform(-2.5, -0.4))
        spectra = scipy.signal.stft(source + (1 - voicing) * noise, nperseg=512, noverlap=512 - HOP)[2] * envelopes
        hertz = np.arange(len(spectra))[:, None] * RATE / 512
        spectra *= (hertz + 100) ** random.uniform(-0.6, 0.6) * hertz / (hertz + 60)
        made = scipy.signal.istft(spectra, nperseg=512, noverlap=512 - HOP)[1][: len(clean)]
        return (made * clean.std() / (made.std() + 1e-9)).astype(np.float32), melody * is_voiced

    def _in_babble(self, clean: Array) -> Array:
        firsts = self._random.integers(len(self._samples) - len(clean), size=self._random.integers(3, 9))
        babble = sum(self._samples[first : first + len(clean)].astype(np.float32) for first in firsts)
        return clean + babble * np.float32(clean.std() / (babble.std() + 1) * 10 ** self._random.uniform(-0.9, -0.35))

    def _by_telephone(self, clean: Array) -> Array:
        band = self._random.uniform(220, 380), 3400
        sections = scipy.signal.butter(self._random.integers(2, 8), band, "bandpass", output="sos", fs=RATE)
        heard = (scipy.signal.sosfilt if self._random.random() < 0.5 else scipy.signal.sosfiltfilt)(sections, clean)
        return (heard + self._random.normal(0, 10 ** self._random.uniform(-4.5, -2), len(heard))).astype(np.float32)

    def one(self) -> tuple[Array, Array, Array]:
        """The cues, the levels, and each frame's f0."""
        while ((f0 := clear_f0(clean := self._speech(), _TIMES)) > 0).sum() < 10:
            pass
        if self._random.random() < 0.4:
            clean, f0 = self._revoiced(clean, f0)
        if self._random.random() < 0.15:  # Another speaker, or the same one trailing off, may be much quieter.
            gains = np.where(np.arange(FRAMES) < self._random.integers(FRAMES), 1, 10 ** self._random.uniform(-0.9, 0))
            clean = clean * np.repeat(scipy.ndimage.uniform_filter1d(gains, 9), HOP).astype(np.float32)
        choice = self._random.random()
        if choice < 0.2:
            heard = clean
        elif choice < 0.42:
            heard = self._by_telephone(clean)
        else:
            heard = self._in_babble(clean) if choice < 0.52 else self._disturb.voiced(clean)
        sound = Sound(soxr.resample(heard, RATE, pitch_cues.RATE), pitch_cues.RATE)
        return *pitch_cues.pitch_cues(sound, _TIMES), f0.astype(np.float32)

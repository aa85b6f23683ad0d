"""What rooms, tapes, mains, other voices, telephones and codecs do to speech."""

from fractions import Fraction
from functools import cache

import av
import numpy as np
import scipy.fft
import scipy.ndimage
import scipy.signal
import soxr

from workbench.acoustics.front_ends import RATE
from workbench.acoustics.sound import Array

# Each is a codec's name, its sampling rate, and its bits a second.
_CODECS = (("pcm_mulaw", 8000, 64000), ("g723_1", 8000, 6300), ("libopus", 8000, 7000), ("libopus", 16000, 12000))
_CODECS += (("aac", 16000, 20000),)


def _unit_level(samples: Array) -> Array:
    return samples / np.float32(samples.std() + 1e-9)


def _through(samples: Array, name: str, rate: int, bits: int) -> Array:
    encoder, decoder = av.CodecContext.create(name, "w"), av.CodecContext.create(name, "r")
    encoder.sample_rate, encoder.bit_rate, encoder.layout = rate, bits, "mono"
    encoder.format, encoder.time_base = encoder.codec.audio_formats[0], Fraction(1, rate)
    encoder.options = {"compression_level": "0"} if name == "libopus" else {}
    frame = av.AudioFrame.from_ndarray(soxr.resample(samples, RATE, rate)[None], "flt", "mono")
    frame.sample_rate, frame.pts = rate, 0
    packets = [*encoder.encode(frame), *encoder.encode(None)]
    decoder.sample_rate, decoder.layout, decoder.bit_rate = rate, "mono", bits
    decoder.extradata = encoder.extradata
    frames = [frame for packet in packets for frame in decoder.decode(packet)]
    decoded = np.concatenate([frame.to_ndarray()[0] for frame in frames]).astype(np.float32)
    return soxr.resample(decoded, frames[0].sample_rate, RATE)


@cache
def _delay(*codec: object) -> int:
    """By how many samples a codec's output is late."""
    sweep = 0.3 * scipy.signal.chirp(np.arange(RATE) / RATE, 100, 1, 1500).astype(np.float32)
    return int(scipy.signal.correlate(_through(sweep, *codec), sweep).argmax()) + 1 - len(sweep)


def coded(samples: Array, codec: tuple[str, int, int]) -> Array:
    heard = _through(samples / np.float32(2 * np.abs(samples).max() + 1e-9), *codec)
    return np.pad(heard, len(samples))[len(samples) + _delay(*codec) :][: len(samples)]


class Disturber:
    def __init__(self, speech: Array, noise: Array, random: np.random.Generator) -> None:
        self._speech, self._noise, self._random = speech, noise, random
        self._white = random.standard_normal(20 * RATE, np.float32)

    def _sometimes(self, share: float) -> bool:
        return self._random.random() < share

    def _gain(self, low: float, high: float) -> np.float32:
        """An amplitude between these numbers of decibels."""
        return np.float32(10 ** (self._random.uniform(low, high) / 20))

    def _stretch(self, samples: Array, size: int) -> Array:
        first = self._random.integers(len(samples) - size)
        return _unit_level(samples[first : first + size].astype(np.float32))

    def _colour(self, hertz: Array, strength: float) -> Array:
        """A random smooth frequency response."""
        knots = np.cumsum(self._random.normal(0, strength, 10))
        return np.exp(np.interp(hertz, [0, 120, 300, 600, 1000, 1700, 2700, 4000, 6000, 8000], knots - knots[3]))

    def _room(self, size: int) -> Array:
        """The spectrum of an impulse response, in which high frequencies may die sooner than low ones."""
        seconds, times = self._random.uniform(0.1, 0.9), np.arange(min(size, 10_000), dtype=np.float32) / RATE
        echo = self._stretch(self._white, len(times)) * np.exp(-6.9 * times / seconds)
        echo *= times > self._random.uniform(0.002, 0.012)
        if self._sometimes(0.5):
            dull = scipy.signal.lfilter([0.4], [1, -0.8], echo).astype(np.float32)
            echo = dull + echo * np.exp(-6.9 * times / seconds)
        echo *= self._gain(*((-4, 3) if self._sometimes(0.5) else (-18, -4))) / np.linalg.norm(echo)
        return 1 + scipy.fft.rfft(echo, size)

    def _whispered(self, clean: Array) -> Array:
        """Noise with the speech's changing spectral envelope, and little of its low frequencies."""
        hertz, _, spectra = scipy.signal.stft(clean, RATE, nperseg=384, noverlap=288)
        noise = scipy.signal.stft(self._stretch(self._white, len(clean)), RATE, nperseg=384, noverlap=288)[2]
        envelopes = np.sqrt(scipy.ndimage.gaussian_filter1d(np.abs(spectra) ** 2, 2.5, axis=0))
        cut = 1 + (self._random.uniform(500, 1200) / (hertz[:, None] + 20)) ** 2
        whisper = scipy.signal.istft(noise * envelopes / cut, RATE, nperseg=384, noverlap=288)[1][: len(clean)]
        return (_unit_level(whisper) * clean.std()).astype(np.float32)

    def _hum(self, size: int) -> Array:
        period = round(RATE / self._random.choice([50, 60]))
        harmonics = np.arange(1, 40) ** -self._random.uniform(0.5, 3) * self._random.normal(size=(2, 39)).T.dot([1, 1j])
        return _unit_level(np.resize(scipy.fft.irfft(np.append(0, harmonics), period), size)).astype(np.float32)

    def _backgrounds(self, size: int) -> Array:
        """Noise for speech of unit level."""
        noise = np.zeros(size, np.float32)
        if self._sometimes(0.2):
            voices = [self._stretch(self._speech, size) for _ in range(self._random.integers(4, 9))]
            noise += _unit_level(sum(voices)) * self._gain(-20, -6)
        elif self._sometimes(0.1):  # A voice in the next room, or a tape's print-through, is faint.
            noise += self._stretch(self._speech, size) * self._gain(-42, -24)
        if self._sometimes(0.15):
            noise += self._stretch(self._noise, size) * self._gain(-40, -10)
        if self._sometimes(0.12):
            noise += self._hum(size) * self._gain(-40, -12)
        for _ in range(self._random.integers(1, 4) * self._sometimes(0.12)):
            click = self._stretch(self._white, 400) * np.exp(-np.arange(400) / self._random.uniform(4, 80))
            first = self._random.integers(size - 400)
            noise[first : first + 400] += click * self._gain(-30, 0)
        return noise

    def __call__(self, clean: Array, is_harsh: bool) -> Array:
        """Speech of unit level as it might have been recorded. If `is_harsh`, it is nearly always in some hiss."""
        return self.voiced(self._whispered(clean) if self._sometimes(0.05 if is_harsh else 0.02) else clean, is_harsh)

    def voiced(self, clean: Array, is_harsh: bool = False) -> Array:
        """The same, but never turned to a whisper."""
        size = scipy.fft.next_fast_len(len(clean) + 6000, real=True)
        hertz = scipy.fft.rfftfreq(size, 1 / RATE).astype(np.float32)
        spectrum = scipy.fft.rfft(clean, size) * (self._room(size) if self._sometimes(0.38) else 1)
        spectrum += scipy.fft.rfft(self._backgrounds(size))
        spectrum *= self._colour(hertz, 0.35).astype(np.float32)
        if self._sometimes(0.15):
            top = self._random.uniform(2800, 7000)
            spectrum /= 1 + (hertz / top).clip(max=3) ** self._random.choice([6, 12, 40])
        if self._sometimes(0.88 if is_harsh else 0.35):
            shape = self._colour(hertz, 0.4) * (hertz + 60) ** self._random.uniform(-1, 0.1)
            hiss = scipy.fft.rfft(self._stretch(self._white, size)) * (shape / np.sqrt(np.mean(shape**2)))
            spectrum += hiss.astype(np.complex64) * self._gain(-48, -10)
        if self._sometimes(0.12):  # This is a telephone's band.
            low, high = self._random.uniform(150, 380), self._random.uniform(3200, 3900)
            spectrum /= (1 + (hertz / high) ** 24) * (1 + (low / (hertz + 20)) ** self._random.choice([4, 12]))
        elif self._sometimes(0.15):
            spectrum /= 1 + (self._random.uniform(60, 300) / (hertz + 20)) ** 4
        heard = scipy.fft.irfft(spectrum, size)[: len(clean)].astype(np.float32)
        if self._sometimes(0.05):
            heard = np.tanh(heard / np.abs(heard).max() * self._gain(0, 14))
        return coded(heard, _CODECS[self._random.integers(len(_CODECS))]) if self._sometimes(0.08) else heard

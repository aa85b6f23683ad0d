import numpy as np
import pytest
import soundfile
from scipy.signal import lfilter

from tests.helpers import tier
from workbench import Annotation, Sound, measure, pitch, read_audio, write_annotation
from workbench.vowels.f0 import vowel_f0

RATE = 48000


def voice(f0, formants=(700, 1200, 2600), jitter=0.0):
    """Half a second of pulses through resonators, over a little noise."""
    random, samples = np.random.default_rng(0), np.zeros(RATE)
    pulses = np.cumsum(RATE / f0 * (1 + jitter * random.uniform(-1, 1, int(0.7 * f0))))
    samples[np.rint(pulses).astype(int)] = 1
    samples = lfilter([1, -1], [1, -1.96, 0.9604], samples)
    for frequency in formants:
        radius = np.exp(-np.pi * 90 / RATE)
        samples = lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * frequency / RATE), radius**2], samples)
    samples = samples[: RATE // 2] / samples.std()
    return Sound(0.05 * samples + random.normal(0, 5e-4, len(samples)), RATE).resampled(16000)


@pytest.mark.parametrize("f0", [42, 50, 58, 64, 70, 120, 250, 350, 480, 505, 600, 750, 1000, 1150])
def test_f0_is_measured_from_creak_to_a_childs_cry(tmp_path, f0):
    soundfile.write(tmp_path / "a.wav", voice(f0).samples, 16000)
    write_annotation(Annotation.of([tier("phones", [0, 0.1, 0.4, 0.5], "|AA1|")]), tmp_path / "a.TextGrid")
    assert measure(tmp_path)[0]["f0"] == pytest.approx(f0, rel=0.02)


@pytest.mark.parametrize("f1", [280, 400, 500])
def test_a_formant_that_rings_between_creaks_pulses_is_not_taken_for_f0(f1):
    assert vowel_f0(voice(50, (f1, 1500, 2500)), 0.1, 0.4) == pytest.approx(50, rel=0.02)


def test_irregular_creak_has_its_median_rate():
    assert vowel_f0(voice(50, jitter=0.25), 0.1, 0.4) == pytest.approx(50, rel=0.12)


@pytest.mark.parametrize("f0", [175, 260, 300, 400])
def test_a_harmonic_on_the_first_formant_is_not_taken_for_f0(f0):
    assert vowel_f0(voice(f0, (f0 * round(600 / f0), 1100, 2800)), 0.1, 0.4) == pytest.approx(f0, rel=0.02)


@pytest.mark.parametrize("mains", [50, 60])
def test_mains_hum_under_a_whisper_is_not_creak(mains):
    hum = 0.016 * np.sin(2 * np.pi * mains * np.arange(8000) / 16000)
    whisper = Sound(hum + np.random.default_rng(0).normal(0, 0.01, 8000), 16000)
    assert np.nanmedian(pitch(whisper, floor=40).frequencies) == pytest.approx(mains, rel=0.1)
    assert vowel_f0(whisper, 0.1, 0.4) != pytest.approx(mains, rel=0.05)


def test_the_wide_range_adds_no_octave_errors_against_a_laryngograph(data):
    rows = []
    for path in sorted((data / "pitch").glob("*.flac")):
        sound, truth = read_audio(path), np.loadtxt(path.with_suffix(".f0"))
        for times, f0 in (truth[n : n + 5].T for n in range(0, len(truth) - 5, 2)):
            if f0.all():
                near = sound.part(times[0] - 0.04, times[-1] + 0.04)
                track = pitch(near, floor=65, ceiling=500)
                own = track.frequencies[(track.times >= times[0]) & (track.times <= times[-1])]
                ordinary = np.nanmedian(own) if np.isfinite(own).any() else np.nan
                rows.append(np.array([ordinary, vowel_f0(near, times[0], times[-1])]) / np.median(f0))
    ordinary_errors, our_errors = (np.abs(np.log2(rows)) > 0.26).sum(axis=0)
    assert our_errors <= ordinary_errors < len(rows) / 100

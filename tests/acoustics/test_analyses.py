import numpy as np
import parselmouth
import pytest

import workbench
from tests.helpers import DEMO, vowel
from workbench import Sound, read_audio
from workbench.acoustics.front_ends import cepstral, vocoder
from workbench.acoustics.sound import nearest_zero_crossing
from workbench.acoustics.spectrum import envelope, spectrum

TONE = Sound(0.2 * np.sin(2 * np.pi * 1000 * (np.arange(16000) + 0.5) / 16000), 16000)


def in_praat(sound):
    return parselmouth.Sound(sound.samples.astype(float), sound.rate)


def agreement(sound):
    """For each frame that Praat calls voiced, whether we agree on pitch within 1%, and on F1 and F2 within 2%."""
    theirs, ours = in_praat(sound).to_pitch(), workbench.pitch(sound)
    f0 = theirs.selected_array["frequency"]
    assert ours.times == pytest.approx(theirs.xs())
    track, reference = workbench.formants(sound), in_praat(sound).to_formant_burg()
    voiced = np.interp(track.times, ours.times, f0 > 0) == 1
    wanted = np.array([[reference.get_value_at_time(n, t) for n in (1, 2)] for t in track.times[voiced]])
    return abs(ours.frequencies[f0 > 0] / f0[f0 > 0] - 1) < 0.01, *(
        abs(track.frequencies[voiced, :2] / wanted - 1) < 0.02
    ).T


@pytest.mark.parametrize("rate", [8000, 16000, 44100])
def test_pitch_and_formants_agree_with_praat(rate):
    assert min(map(np.mean, agreement(read_audio(DEMO / "slt/sentence-1.flac").resampled(rate)))) >= 0.95


@pytest.mark.parametrize("pattern", ["timit/*/sx1*.wav", "emu-ae/*.wav", "hillenbrand/[bm]0*/*ae.flac"])
def test_they_agree_on_real_speech(data, pattern):
    each = [agreement(read_audio(path)) for path in data.glob(pattern)]
    assert min(np.concatenate(own).mean() for own in zip(*each, strict=True)) >= 0.95


def test_intensity_agrees_with_praat():
    sound = read_audio(DEMO / "rms/sentence-1.flac")
    assert workbench.intensity(sound).decibels == pytest.approx(
        in_praat(sound).to_intensity(75, 0.01).values[0], abs=0.5
    )


@pytest.mark.parametrize("window", [0.005, 0.03])
def test_a_spectrogram_puts_a_tones_power_at_its_frequency(window):
    found = workbench.spectrogram(TONE, window=window)
    assert found.frequencies[found.power.argmax(axis=1)] == pytest.approx(1000)
    assert found.power.sum(axis=1) * found.frequencies[1] == pytest.approx(0.02, rel=0.01)


def test_a_spectrogram_has_praats_frames_and_shape():
    sound = read_audio(DEMO / "rms/sentence-1.flac")
    ours, theirs = workbench.spectrogram(sound), in_praat(sound).to_spectrogram()
    assert ours.times == pytest.approx(theirs.xs())
    assert np.corrcoef(np.log(ours.power.ravel() + 1e-20), np.log(theirs.values.T.ravel() + 1e-16))[0, 1] > 0.99


@pytest.mark.parametrize("samples", [np.zeros(8000), np.zeros(3), np.zeros(0)])
def test_silence_and_scraps_have_no_pitch_or_formants(samples):
    sound = Sound(samples, 16000)
    assert np.isnan(workbench.pitch(sound).frequencies).all()
    assert np.isnan(workbench.formants(sound).frequencies).all()
    assert not workbench.spectrogram(sound).power.any()


def test_moments_agree_with_praat():
    sound = read_audio(DEMO / "rms/word-push.flac")
    theirs = in_praat(
        Sound((sound.samples - sound.samples.mean()) * np.hamming(len(sound.samples)), 16000)
    ).to_spectrum()
    wanted = (
        theirs.get_centre_of_gravity(),
        theirs.get_standard_deviation(),
        theirs.get_skewness(),
        theirs.get_kurtosis(),
    )
    assert spectrum(sound).moments() == pytest.approx(wanted, rel=0.01)


def test_the_envelope_peaks_at_a_formant_and_lies_on_the_spectrum():
    sound = vowel([600, 1700, 2500, 3500, 4500], seconds=0.05)
    smooth, fine = envelope(sound), spectrum(sound)
    near = (smooth.frequencies > 1200) & (smooth.frequencies < 2100)
    assert smooth.frequencies[near][smooth.power[near].argmax()] == pytest.approx(1700, abs=50)
    assert smooth.power[near].mean() == pytest.approx(
        fine.power[(fine.frequencies > 1200) & (fine.frequencies < 2100)].mean(), rel=0.3
    )


def test_zero_crossings_are_interpolated():
    assert nearest_zero_crossing(TONE, 0.0104) == pytest.approx(0.0105, abs=1e-7)


def test_huckvales_front_ends_have_his_sizes_and_ignore_level():
    sound = read_audio(DEMO / "rms/word-push.flac").part(0, 0.5)
    assert (cepstral(sound).shape, vocoder(sound).shape) == ((50, 13), (50, 20))
    assert cepstral(Sound(sound.samples / 20, 16000)) == pytest.approx(cepstral(sound), abs=0.01)
    assert vocoder(TONE)[10, :19].argmax() == 6  # the channel centred on 1000 Hz

import numpy as np
import parselmouth
import pytest
import soundfile
from scipy.signal import lfilter

import workbench
from tests.accuracy.material import Degrader
from tests.accuracy.measures import pitch_errors
from tests.helpers import DEMO, tier
from tests.measurements import sounds
from workbench import Annotation, Corpus, Sound, WorkbenchError, measure, pitch, read_audio, write_annotation
from workbench.corpus.pitch_corrections import PitchCorrections
from workbench.formats.pitch_tier import read_pitch_tier
from workbench.measurements import pitch_edits
from workbench.measurements.f0 import f0_between, median_f0

RATE = 48000


def vowel_f0(sound, start, end):
    return median_f0(workbench.automatic_pitch(sound).between(start, end))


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


@pytest.mark.parametrize("f0", [47.3, 131.7, 443.1, 1033.0])
def test_a_steady_f0_is_exact(f0):
    assert vowel_f0(Sound(sounds.resonant(sounds.source(f0, 0.5)), 16000), 0.1, 0.4) == pytest.approx(f0, rel=0.001)


@pytest.mark.parametrize(
    ("condition", "most"), [("clean", 0.042), ("babble", 0.1), ("room", 0.105), ("telephone", 0.055)]
)
def test_few_frames_differ_from_a_laryngograph(data, tmp_path, condition, most):
    degrade = Degrader(data / "timit")
    assert pitch_errors(data / "pitch", tmp_path, lambda samples: degrade(samples, condition)).mean() < most


def test_praats_filtered_method_is_its_raw_one_on_a_filtered_sound():
    sound = read_audio(DEMO / "rms/sentence-1.flac")
    spectrum = parselmouth.Sound(sound.samples.astype(float), sound.rate).to_spectrum()
    spectrum.formula("self * exp(-0.5 * (x / (800 / sqrt(-2 * ln(0.03)))) ^ 2)")
    filtered = spectrum.to_sound().extract_part(0, sound.duration)
    theirs = filtered.to_pitch_ac(None, 50, 15, False, 0.09, 0.5, 0.055, 0.35, 0.14, 800).selected_array["frequency"]
    assert np.isclose(np.nan_to_num(workbench.filtered_pitch(sound).frequencies), theirs, rtol=0.01).mean() > 0.98


def test_every_table_follows_a_correction_and_part_of_it_can_be_taken_back(tmp_path):
    catalogue = Corpus(sounds.vowel(tmp_path / "a.wav", 200)).catalogue
    (recording,), corrections = catalogue.recordings, PitchCorrections(catalogue)
    audio = catalogue.audio(recording)
    corrections.change(recording, 0, (0.1, 0.6), pitch_edits.scaled(audio, (0.1, 0.6), (), 0.5))
    found = (
        measure(tmp_path)[0]["f0"],
        measure(tmp_path, sets="pitch")[0]["f0_45"],
        workbench.search(tmp_path, "AA1")[0]["f0_mean"],
        workbench.track(tmp_path)["a.wav"]["f0"][70],
    )
    assert found == pytest.approx([100] * 4, rel=0.005)
    corrections.change(recording, 0, (0.3, 0.4), None)
    corrections.change(recording, 0, (0.44, 0.5), pitch_edits.unvoiced(audio, (0.44, 0.5)))
    row = measure(tmp_path)[0]
    assert [row[f"f0_{n}"] for n in (20, 50, 80)] == pytest.approx([100, 200, np.nan], rel=0.005, nan_ok=True)
    revoiced = pitch_edits.voiced(audio, (0.44, 0.5), corrections.of(recording, 0))
    assert revoiced.hertz == pytest.approx([100] * 6, rel=0.06)


@pytest.mark.parametrize("form", ["text file", "short text file", "binary file", "PitchTier spreadsheet file"])
def test_pitch_tiers_go_to_praat_and_back(tmp_path, form):
    corpus = Corpus(DEMO / "rms/sentence-1.flac")
    audio, path = corpus.catalogue.audio(corpus.catalogue.recordings[0]), tmp_path / "theirs.PitchTier"
    workbench.track(corpus, pitch_tiers=tmp_path)
    theirs = parselmouth.read(str(tmp_path / "sentence-1.PitchTier"))
    parselmouth.praat.call(theirs, "Multiply frequencies", 0, 9, 1.5)
    parselmouth.praat.call(theirs, f"Save as {form}", str(path))
    before, after = (f0_between(audio, 0, 9, edits).frequencies for edits in ((), [pitch_edits.imported(audio, path)]))
    assert after == pytest.approx(1.5 * before, rel=0.001, nan_ok=True)
    with pytest.raises(WorkbenchError, match="a Praat TextGrid, not a PitchTier"):
        read_pitch_tier(DEMO / "rms/sentence-1.TextGrid")

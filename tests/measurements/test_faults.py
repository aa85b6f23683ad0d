"""Measures of recordings and corrections as users really bring them."""

import shutil

import numpy as np
import pytest
import soundfile
import soxr
from scipy.signal import butter, sosfiltfilt

from tests.helpers import DEMO, tier
from tests.measurements.sounds import RATE, resonant, saved, source, stop, vowel
from workbench import Corpus, Progress, measure, read_annotation, read_audio, write_annotation
from workbench.commands.measure import Request, surveyed
from workbench.corpus.batch import Batch
from workbench.corpus.pitch_corrections import PitchCorrections, PitchEdit
from workbench.formats.audio import AudioFile
from workbench.measurements import pitch_edits
from workbench.measurements.corrections import Correction


@pytest.fixture
def corrected(tmp_path):
    """A corpus whose one vowel is excluded, and has its f0 set to 200 Hz."""
    vowel(tmp_path / "study/corpus/s1/a - b.wav")
    corpus = Corpus(tmp_path / "study/corpus")
    survey = surveyed(Batch(corpus), Request.of("vowels"), Progress())
    survey.corrections.set(survey.measured[0].token, Correction(0.15, 0.55, excluded=True))
    PitchCorrections(corpus.catalogue).replace(corpus.catalogue.recordings[0], [PitchEdit(0.1, 0.6, [0.1], [200.0])])
    return tmp_path / "study/corpus"


def outcome(path, **options):
    return [(row["excluded"], row["corrected"], row["f0"]) for row in measure(path, **options)]


@pytest.mark.parametrize("opened", [".", "..", "s1", "s1/a - b.wav"])
def test_corrections_hold_whichever_folder_is_measured(corrected, opened):
    assert outcome((corrected / opened).resolve()) == [(1, 1, 200)]


def test_corrections_follow_a_renamed_recording_and_no_other(corrected):
    (corrected / "s1").rename(corrected / "anna")
    vowel(corrected / "anna/c.wav", f0=100)
    assert outcome(corrected) == [(1, 1, 200), (0, 0, pytest.approx(100, abs=1))]


def test_corrections_hold_under_another_tier_or_a_speakers_new_name(corrected):
    assert outcome(corrected, tier="phones") == [(1, 1, 200)]
    own = read_annotation(grid := corrected / "s1/a - b.TextGrid")
    write_annotation(own.with_tiers([own["phones"].for_speaker("Ana")]), grid)
    assert outcome(corrected) == [(1, 1, 200)]


def test_a_telephone_leaves_a_voiced_stops_vot_empty_and_not_positive(tmp_path):
    path = stop(tmp_path / "a.wav", -0.08, np.random.default_rng(1))
    assert measure(path, sets="stops")[0]["vot_ms"] == pytest.approx(-80, abs=6)
    band = butter(6, [300, 3400], "band", fs=RATE, output="sos")
    soundfile.write(path, sosfiltfilt(band, read_audio(path).samples), RATE)
    (row,) = measure(path, sets="stops")
    assert (np.isnan(row["vot_ms"]), "prevoicing" in row["undefined"]) == (True, True)


@pytest.mark.parametrize(
    ("edges", "texts", "vot"),
    [
        ([0.22, 0.3], "|prevoiced|", -80),
        ([0.22, 0.3, 0.31], "|neg|pos|", -80),
        ([0.3, 0.31], "|b|", 10),
        ([0.3, 0.31], "|?|", np.nan),
        ([0.29, 0.3, 0.31], "|pos|pos|", np.nan),
    ],
)
def test_labels_on_the_vot_tier_are_read_as_they_were_meant_or_not_at_all(tmp_path, edges, texts, vot):
    own = read_annotation(grid := stop(tmp_path / "a.wav", -0.08, np.random.default_rng(1)).with_suffix(".TextGrid"))
    write_annotation(own.with_tiers([*own.tiers, tier("vot", [0, *edges, own.end], texts)]), grid)
    assert measure(tmp_path, sets="stops")[0]["vot_ms"] == pytest.approx(vot, nan_ok=True)


def test_a_vowel_over_the_noise_floor_has_no_formants_and_an_unreleased_stop_has_a_row(tmp_path):
    saved(tmp_path / "a.wav", np.pad(resonant(source(120, 0.3)), (0, RATE)), [0.05, 0.25, 0.4, 0.6, 0.8], "|ɑ|t̚||i|")
    loud, unreleased, silent = measure(tmp_path, sets=["vowels", "stops"])
    assert (loud["F1_50"] > 600, np.isnan(silent["F1_50"]), "silent" in silent["undefined"]) == (True, True, True)
    assert "unreleased" in unreleased["undefined"]


def test_the_band_ends_where_the_sound_does_whatever_its_sampling_rate(tmp_path):
    shutil.copyfile(DEMO / "rms/sentence-1.TextGrid", tmp_path / "a.TextGrid")
    sound = read_audio(DEMO / "rms/sentence-1.flac")
    soundfile.write(tmp_path / "a.wav", soxr.resample(sound.resampled(8000).samples, 8000, 44100), 44100)
    assert all(3500 <= row["band_top"] <= 4000 for row in measure(tmp_path, sets="fricatives"))


def test_a_stretch_that_is_made_voiced_takes_its_own_period_before_its_neighbours(tmp_path):
    path = saved(tmp_path / "a.wav", resonant(np.append(source(150, 0.4), source(60, 0.4))), [0.4], "AA1|AA1")
    audio = AudioFile(path)
    edit = pitch_edits.voiced(audio, (0.5, 0.7), (pitch_edits.unvoiced(audio, (0.38, 0.8)),))
    assert np.median(edit.hertz) == pytest.approx(60, abs=1)


def test_a_users_measure_replaces_no_other_column_and_an_array_costs_one_cell(tmp_path):
    sets = [lambda sound, start, end: {"speaker": "x", "F1_50": 1, "many": np.ones(3)}, "vowels"]
    (row,) = measure(vowel(tmp_path / "a.wav"), sets=sets)
    assert (row["speaker_"], row["F1_50_"], row["F1_50"] > 600, np.isnan(row["many"])) == ("x", 1, True, True)

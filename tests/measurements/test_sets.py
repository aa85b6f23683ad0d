"""Each set of measures against known answers, and what the tables say when there is none."""

import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.signal import butter, sosfilt, sosfiltfilt

import workbench
from tests.accuracy import measures
from tests.helpers import DEMO, run, tier, transcribed
from tests.measurements.sounds import FORMANTS, RATE, resonant, saved, source, stop, vowel
from workbench import Annotation, Progress, WorkbenchError, measure, read_annotation, read_audio, write_annotation
from workbench.acoustics.harmonics import NAMES, harmonic_differences, usual_bandwidths
from workbench.acoustics.sound import Sound
from workbench.annotation import edits
from workbench.measurements.summary import pillai


@pytest.mark.parametrize(("f0", "slope"), [(100, -12.0), (140, -6.0), (200, -9.0)])
def test_harmonics_are_those_of_the_source_once_corrected(tmp_path, f0, slope):
    widths = usual_bandwidths(np.array([FORMANTS]), np.array([f0]))[0]
    path = vowel(tmp_path / "a.wav", f0, slope, bandwidths=widths)
    (row,) = measure(path, sets="voice")
    levels = 20 * np.log10(np.abs(np.fft.rfft(read_audio(path).part(0.3, 0.5).samples)))[:: f0 // 5]
    assert (row["H1H2u"], row["H2H4u"]) == pytest.approx((levels[1] - levels[2], levels[2] - levels[4]), abs=0.2)
    assert row["H1H2c"] == pytest.approx(-slope, abs=1)
    assert row["H2H4c"] == pytest.approx(-slope, abs=1 if f0 < 200 else 3)  # A high voice hides where F1 lies.
    assert row["H1A2u"] == pytest.approx(levels[1] - levels[round(1080 / f0) : int(1320 / f0) + 1].max(), abs=1)


@pytest.mark.parametrize("f0", [100, 130, 200])
def test_the_harmonic_at_f3_is_that_of_the_source_once_corrected(f0):
    formants, pitch = np.array([FORMANTS[:3]], float), np.array([float(f0)])
    sound = Sound(resonant(source(f0, 0.5), formants[0], usual_bandwidths(formants, pitch)[0]), RATE)
    found = dict(zip(NAMES, harmonic_differences(sound, np.array([0.3]), pitch, formants)[0], strict=True))
    assert found["H1A3c"] == pytest.approx(9 * np.log2(2600 / f0), abs=1)


def test_breath_lowers_periodicity_and_gain_changes_nothing(tmp_path):
    clear, noise = source(130, 0.7), np.random.default_rng(0).normal(size=11200)
    for name, breath in (("a", 0.02), ("b", 0.4)):
        saved(tmp_path / name / "a.wav", resonant(clear + breath * noise), [0.15, 0.55], "|AA1|")
    shutil.copytree(tmp_path / "b", tmp_path / "c")
    soundfile.write(tmp_path / "c/a.wav", read_audio(tmp_path / "b/a.wav").samples / 30, RATE, "FLOAT")
    names = ["CPP", "CPPS", "HNR05", "HNR35", "SHR", "jitter"]
    modal, breathy, quiet = (np.array([measure(tmp_path / each, sets="voice")[0][n] for n in names]) for each in "abc")
    assert list(modal > breathy) == [True] * 4 + [False] * 2
    assert quiet == pytest.approx(breathy, abs=0.05)


def test_a_telephone_leaves_no_h1_to_measure(tmp_path):
    band = butter(6, (300, 3400), "bandpass", output="sos", fs=RATE)
    (row,) = measure(
        saved(tmp_path / "a.wav", sosfiltfilt(band, resonant(source(120, 0.7))), [0.15, 0.55], "|AA1|"), sets="voice"
    )
    assert (np.isnan(row["H1H2c"]), row["CPP"] > 15) == (True, True)
    assert "lacks the lowest harmonics" in row["undefined"]


def test_a_contour_has_its_points_range_slope_and_turn(tmp_path):
    samples = resonant(np.append(source((100, 200), 0.3), source((200, 141.4), 0.3)))
    saved(tmp_path / "a.wav", np.pad(samples, 1600), [0.13, 0.37, 0.43, 0.67], "|AA1|AA1|AA1|")
    write_annotation(
        Annotation.of([*read_annotation(tmp_path / "a.TextGrid").tiers, tier("tone", [0, 0.13, 0.67, 0.8], "|LHM|")]),
        tmp_path / "a.TextGrid",
    )
    rise = measure(tmp_path, sets="pitch", points=3)[0]
    assert [rise[f"f0_{n}_st"] for n in ("16.67", "50", "83.33")] == pytest.approx([2.8, 6, 9.2], abs=0.15)
    assert (rise["f0_slope_st"], rise["turns"]) == (pytest.approx(40, rel=0.03), 0)
    (whole,) = measure(tmp_path, sets="pitch", tier="Tone")
    assert (whole["label"], whole["turns"], whole["turn_at"]) == ("LHM", 1, pytest.approx(50, abs=4))


def test_a_fricatives_moments_are_its_bands_and_a_short_one_has_none(tmp_path):
    noise = sosfilt(
        butter(12, (4000, 6000), "bandpass", output="sos", fs=RATE), np.random.default_rng(0).normal(size=RATE)
    )
    long, short = measure(saved(tmp_path / "a.wav", noise, [0.1, 0.8, 0.815], "|S|SH|"), sets="fricatives", points=20)
    assert [
        np.mean([v for k, v in long.items() if k.startswith(f"{name}_")]) for name in ("cog", "sd")
    ] == pytest.approx([5000, 590], abs=50)
    assert (np.isnan(short["cog_2.5"]), short["undefined"]) == (
        True,
        "cog_2.5, sd_2.5, skewness_2.5…: shorter than the 20 ms window",
    )


def test_synthetic_stops_get_their_vot_with_its_sign(tmp_path):
    wanted, found = measures.synthetic_vots(tmp_path, 40)
    assert (np.mean(wanted * found > 0), np.mean(np.abs(wanted - found) <= 5) >= 0.9) == (1, True)


def test_a_stop_with_no_burst_has_no_vot(tmp_path):
    samples = np.pad(resonant(source(120, 0.3)) * np.hanning(4800), (1600, 4000))
    (row,) = measure(saved(tmp_path / "a.wav", samples, [0.1, 0.41, 0.52], "|AA1|T|"), sets="stops")
    assert (np.isnan(row["vot_ms"]), np.isnan(row["closure_ms"]), "no burst" in row["undefined"]) == (True,) * 3


def test_the_table_follows_the_corrected_tier_and_the_finder_learns_from_it(tmp_path):
    random = np.random.default_rng(0)
    paths = [stop(tmp_path / f"{n:02}.wav", 0.04 + n / 1000, random, "P").with_suffix(".TextGrid") for n in range(24)]
    before = [row["vot_ms"] for row in measure(tmp_path, sets="stops")]
    assert run("vot", tmp_path) == 0
    for path in paths[:20]:  # This labeller waits 8 ms longer for the voice.
        annotation = read_annotation(path)
        annotation = edits.move_boundaries(annotation, [(1, 2)], annotation["vot"].labels[2].start + 0.008)
        write_annotation(annotation, path)
    write_annotation(
        read_annotation(paths[20]).with_tier(1, edits.set_text(read_annotation(paths[20])["vot"], 1, "")), paths[20]
    )
    workbench.propose_vots(tmp_path)
    rows = measure(tmp_path, sets="stops")
    changes = np.subtract([row["vot_ms"] for row in rows], before)
    assert (changes[:20], rows[0]["vot_by"], rows[-1]["vot_by"]) == (pytest.approx([8] * 20), "both", "model")
    assert (np.isnan(changes[20]), "a person has left it" in rows[20]["undefined"]) == (True, True)
    assert changes[21:].mean() > 4


def test_vowels_are_classed_and_placed_in_their_syllables(tmp_path):
    words = {
        "bathing": "B EY1 DH IH0 NG",
        "asked": "AE1 S K T",
        "two": "T UW1",
        "happy": "HH AE1 P IY0",
        "window": "W IH1 N D OW0",
        "sight": "S AY1 T",
    }
    phones = " ".join(words.values()).split()
    edges, starts = np.arange(len(phones) + 1) / 10, np.cumsum([0, *(len(own.split()) for own in words.values())]) / 10
    soundfile.write(tmp_path / "a.wav", resonant(source(120, edges[-1])) / 100, RATE)
    write_annotation(
        Annotation.of([tier("words", starts, "|".join(words)), tier("phones", edges, "|".join(phones))]),
        tmp_path / "a.TextGrid",
    )
    table = pd.DataFrame(measure(tmp_path))
    assert " ".join(table.lexical_set) == "FACE KIT BATH GOOSE TRAP happY KIT GOAT PRICE"
    assert " ".join(table.labov_class) == "ey i ae Tuw ae iyF i owF ay0"
    assert list(table.syllable[:3] + " " + table.syllable_shape[:3]) == ["initial open", "final closed", "only closed"]
    assert list(table.iloc[0][["written", "previous_place", "next_manner", "next_voicing"]]) == [
        "EY1",
        "bilabial",
        "fricative",
        "voiced",
    ]
    assert table.speech_rate[0] == pytest.approx(9 / edges[-1], abs=0.01)
    (tmp_path / "own.csv").write_text("class;vowel;next\npre-nasal;ih;nasal\nother;;\n")
    (tmp_path / "workbench.toml").write_text('lexical_sets = "own.csv"')
    assert [row["lexical_set"] for row in measure(tmp_path)][:3] == ["other", "pre-nasal", "other"]


def test_pillais_trace_is_that_of_a_regression_on_the_group():
    one, other = np.random.default_rng(0).normal([[[0, 0]], [[1, 0.5]]], size=(2, 30, 2))
    inputs, groups = np.column_stack([np.vstack([one, other]), np.ones(60)]), np.repeat([0.0, 1.0], 30)
    assert pillai(one, other) == pytest.approx(1 - np.linalg.lstsq(inputs, groups)[1][0] / 15)


def test_tables_come_with_their_methods_and_a_summary(tmp_path):
    arguments = "--set", "vowels", "--set", "stops", "--summary", tmp_path / "summary.csv"
    assert run("measure", DEMO / "rms", *arguments, "--out", tmp_path / "all.csv") == 0
    table, summary = (pd.read_csv(tmp_path / name) for name in ("all.csv", "summary.csv"))
    assert (table.query("label == 'k'").vot_ms.median() > 20, table.query("label == 'iy'").vot_ms.count()) == (True, 0)
    high = summary.set_index("label").loc["iy"]
    assert (high.F2, high.pillai_ae > 0.8) == (
        pytest.approx(table.query("label == 'iy' and doubtful != 'outlier'").F2_50.mean(), abs=1),
        True,
    )
    assert np.allclose(table.F1_50_bark.dropna(), (26.81 / (1 + 1960 / table.F1_50) - 0.53).dropna(), atol=0.002)
    methods = (tmp_path / "all.csv.methods.txt").read_text("utf-8")
    assert (methods.count("f0 was tracked"), 'sets = ["vowels", "stops"]' in methods) == (1, True)


def test_a_function_is_a_measure_and_its_failure_costs_one_cell(tmp_path):
    (tmp_path / "own.py").write_text("def rate(sound, start, end):\n    return 1 / round(start - 0.1, 3)\n")
    path = saved(tmp_path / "in/a.wav", source(120, 0.7), [0.1, 0.3, 0.6], "|M|AA1|")
    assert run("measure", path, "--set", f"{tmp_path}/own.py:rate", "--out", tmp_path / "out.csv") == 0
    table = pd.read_csv(tmp_path / "out.csv")
    assert (np.isnan(table.rate[0]), table.rate[1], "ZeroDivisionError" in table.undefined[0]) == (True, 5, True)
    (hit,) = workbench.search(
        path, "M", sets=[lambda sound, start, end: {"samples": len(sound.part(start, end).samples)}]
    )
    assert hit["samples"] == 3200
    with pytest.raises(WorkbenchError, match="There is no set “vot”"):
        measure(path, sets="vot")


def test_vowels_are_found_in_unlabelled_speech_but_never_mixed_in_unasked(tmp_path):
    transcribed(tmp_path / "a.flac", "rms/word-keep", "keep")
    (row,) = measure(tmp_path)
    assert (row["label"], row["labelled_by"], "found" in row["doubtful"], row["F2_50"] > 1900) == (
        "iy",
        "model",
        True,
        True,
    )
    vowel(tmp_path / "b.wav")
    progress = Progress()
    assert [row["file"] for row in measure(tmp_path, progress=progress)] == ["b.wav"]
    assert any("no phones, and were left out" in note for note in progress.notes)
    assert len(measure(tmp_path, unlabelled=True)) == 2


def test_a_track_has_a_row_every_5_ms_and_no_seam_between_its_blocks(tmp_path):
    soundfile.write(tmp_path / 'a, "b".wav', np.pad(resonant(source((100, 200), 16)), 8000) / 100, RATE)
    assert run("track", tmp_path, "--out", tmp_path / "out.csv") == 0
    table = pd.read_csv(tmp_path / "out.csv")
    assert (list(table.columns[:3]), table.file[0], np.allclose(np.diff(table.time), 0.005)) == (
        ["file", "time", "f0"],
        'a, "b".wav',
        True,
    )
    voiced = table.query("0.6 < time < 16.4")
    assert list(voiced.f0) == pytest.approx(list(100 * 2 ** ((voiced.time - 0.5) / 16)), rel=0.003)
    assert (voiced.F2.median(), voiced.CPP.isna().sum(), table.f0[:80].count()) == (pytest.approx(1200, abs=60), 0, 0)


def test_real_vots_are_within_5_ms(data):
    assert np.mean(measures.timit_vots(data / "timit", data / "timit") <= 5.001) >= 0.75


def test_voice_measures_agree_with_voicesauce_and_praat(data):
    assert measures.voicesauce_correlations(data / "voicesauce").min() > 0.85
    assert ((measures.praat_ratios(data / "timit/dr1-mcpm0") - 1).abs() <= 0.05).mean().min() > 0.88


def test_formants_in_running_speech_are_nearer_than_praats(data):
    assert measures.running_formants(data / "formants-running") < 74

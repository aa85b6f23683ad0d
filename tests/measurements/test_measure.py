import numpy as np
import pandas as pd
import pytest
import soundfile

from tests.helpers import run, tier, vowel
from workbench import Annotation, Corpus, Progress, measure, write_annotation
from workbench.commands.measure import Request, surveyed
from workbench.corpus.batch import Batch
from workbench.measurements.corrections import Correction
from workbench.vowels.tracker import candidates

VOICES = {
    "man iy": (110, [280, 2250, 2950, 3500, 4400, 5400, 6400]),
    "man ao": (110, [570, 840, 2450, 3400, 4400, 5400, 6400]),
    "woman ae": (210, [800, 2050, 2850, 4100, 5200, 6400]),
    "child uw": (250, [480, 1250, 3150, 4500, 5900, 7200]),
    "child iy": (240, [460, 3050, 3700, 4700, 6000, 7200]),
}


@pytest.mark.parametrize("rate", [16000, 48000])
@pytest.mark.parametrize("voice", VOICES)
def test_formants_are_found_without_being_told_who_speaks(voice, rate):
    f0, wanted = VOICES[voice]
    track = candidates(vowel(wanted, f0).resampled(rate), 0.05, 0.25, f0).consensus()
    assert track.frequencies[10, :3] == pytest.approx(wanted[:3], rel=0.04, abs=45)


@pytest.fixture
def interview(tmp_path):
    """Two speakers on their own channels, each saying three vowels at the same times."""
    voices = [
        [
            vowel([f1, f2, 2500 * k, 3500 * k, 4500 * k], f0).samples
            for f1, f2 in ((300 * k, 2100 * k), (700 * k, 1200 * k), (450 * k, 1000 * k))
        ]
        for f0, k in ((110, 1), (200, 1.15))
    ]
    soundfile.write(tmp_path / "talk.wav", np.array([np.concatenate(own) for own in voices]).T, 16000)
    edges = [0, 0.3, 0.6, 0.9]
    tiers = [tier(f"{who} - phones", edges, "IY1|AA0|UH2") for who in "AB"] + [
        tier("A - words", edges, "=1+1|b|c"),
        tier("B - notes", [0, 0.9], "x"),
    ]
    write_annotation(Annotation.of([*tiers, tier("topic", [0, 0.9], "school")]), tmp_path / "talk.TextGrid")
    (tmp_path / "workbench.toml").write_text("speaker_channels = { A = 1, B = 2 }")
    (tmp_path / "speakers.csv").write_text("speaker,age\nA,61\nB,19\n")
    return tmp_path


def test_the_table_is_tidy_and_each_speaker_is_measured_apart(interview):
    assert run("measure", interview, "--out", interview / "out.csv") == 0
    table = pd.read_csv(interview / "out.csv", keep_default_na=False)
    assert list(table.columns[:8]) == ["file", "start", "end", "label", "F1_20", "F2_20", "F3_20", "F1_50"]
    assert list(table.F2_50) == pytest.approx([2100, 1200, 1000, 2415, 1380, 1150], rel=0.05)
    assert list(table.f0) == pytest.approx([110] * 3 + [200] * 3, rel=0.02)
    described = table[["speaker", "age", "word", "stress", "previous", "next", "tier_topic", "tier_notes"]]
    assert list(described.iloc[0]) == ["A", 61, "'=1+1", 1, "", "AA0", "school", ""]
    assert list(described.iloc[4]) == ["B", 19, "", 0, "IY1", "UH2", "school", "x"]
    for _, own in table.groupby("speaker"):
        assert list(own.F1_50_lobanov) == pytest.approx(
            list((own.F1_50 - own.F1_50.mean()) / own.F1_50.std()), abs=0.002
        )
        centre = np.log(own[["F1_50", "F2_50", "F3_50"]].to_numpy()).mean()
        assert list(own.F2_80_nearey) == pytest.approx(list(np.log(own.F2_80) - centre), abs=0.002)


def test_whole_tracks_have_a_row_for_every_five_per_cent(interview):
    rows = measure(interview, tracks=True)
    assert (len(rows), rows[10]["point"], rows[10]["time"]) == (6 * 21, 50, pytest.approx(0.15))
    assert rows[10]["F2"] == measure(interview)[0]["F2_50"]


def test_corrections_and_exclusions_are_kept_and_normalising_follows_them(interview):
    survey = surveyed(Batch(Corpus(interview)), Request.of("vowels"), Progress())
    first, _, third = (each.token for each in survey.measured[:3])
    survey.corrections.set(first, Correction(*first.span, track=[[300, 2000, 2600, 3500], [400, 2000, 2600, 3500]]))
    survey.corrections.set(third, Correction(*third.span, excluded=True))
    rows = measure(interview)
    assert (rows[0]["F1_20"], rows[0]["corrected"], rows[2]["excluded"], rows[3]["corrected"]) == (320, 1, 1, 0)
    assert [row["F1_50_lobanov"] for row in rows[:2]] == pytest.approx([-(0.5**0.5), 0.5**0.5], abs=1e-3)


def test_a_vowel_labelled_over_silence_is_blank_and_flagged(interview):
    soundfile.write(interview / "talk.wav", np.zeros((14400, 2)), 16000)
    row = measure(interview)[0]
    assert np.isnan(row["F1_50"])
    assert "unvoiced" in row["doubtful"]
    assert "F1_20, F2_20, F3_20…: silent" in row["undefined"]


def test_formants_are_within_30_hz_of_hillenbrands(data):
    ours = {row["file"]: row for row in measure(data / "hillenbrand")}
    wanted = pd.read_csv(data / "hillenbrand/formants.csv").melt(["file", "point"], ["F1", "F2", "F3"]).dropna()
    assert np.mean([abs(ours[r.file][f"{r.variable}_{r.point}"] - r.value) for r in wanted.itertuples()]) <= 30

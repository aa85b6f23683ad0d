"""A long recording is worked on in parts, whose joins must not show."""

import numpy as np
import pytest
import soundfile

import workbench
from tests.helpers import DEMO
from workbench import Annotation, Progress, Tier, read_annotation, read_audio, write_annotation
from workbench.annotation.spans import shifted
from workbench.encoders import frames
from workbench.evaluation.tier_scores import frame_pairs
from workbench.formats import audio
from workbench.tiers import training
from workbench.vowels import recipes


@pytest.fixture
def long(tmp_path):
    """Sixteen sentences end to end, about 50 s."""
    samples, labels, start = [], {"words": [], "phones": []}, 0.0
    for path in [*sorted(DEMO.glob("rms/sentence*.flac")), *sorted(DEMO.glob("slt/sentence*.flac"))]:
        samples.append((sound := read_audio(path)).samples)
        for name, own in labels.items():
            own += shifted(read_annotation(path.with_suffix(".TextGrid"))[name].labelled, start)
        start += sound.duration
    soundfile.write(path := tmp_path / "long.wav", np.concatenate(samples), 16000)
    tiers = (Tier.spanning(name, own, 0, start) for name, own in labels.items())
    write_annotation(Annotation.of(tiers), path.with_suffix(".TextGrid"))
    return path


def test_recognising_in_stretches_agrees_with_recognising_whole(long, monkeypatch):
    whole = workbench.recognise(long)["long.wav"]
    monkeypatch.setattr(audio, "_STRETCH", 20.0)
    for one, other in zip(whole.tiers, workbench.recognise(long)["long.wav"].tiers, strict=True):
        pairs = frame_pairs(one, other, round(one.end * 100))
        assert sum(count for (a, b), count in pairs.items() if a == b) > 0.97 * pairs.total()
        assert other.end == pytest.approx(one.end)
        assert min(label.duration for label in other.labels) > 0.001


def test_training_reads_only_a_sample_of_a_long_recording(long, monkeypatch):
    monkeypatch.setattr(audio, "_STRETCH", 5.0)
    monkeypatch.setattr(training, "_MOST_SECONDS", 20)
    lengths, read = [], frames.cached_features
    monkeypatch.setattr(
        frames, "cached_features", lambda n, sound, *a: lengths.append(sound.duration) or read(n, sound, *a)
    )
    model = workbench.train("tiers", long, recipe="mlp")
    assert 20 <= sum(lengths) < 30
    found = workbench.recognise(long, model=model)["long.wav"]["excitation"]
    vowels = [label for label in read_annotation(long.with_suffix(".TextGrid"))["phones"].labels if label.text == "iy"]
    assert np.mean([found.text_at(label.middle) == "VOI" for label in vowels]) > 0.8


def test_vowel_training_measures_only_a_sample(long, monkeypatch):
    monkeypatch.setattr(recipes, "_MOST_TOKENS", 40)
    counts, measure = [], recipes.measure_vowels
    monkeypatch.setattr(
        recipes, "measure_vowels", lambda a, spans, p: counts.append(len(spans)) or measure(a, spans, p)
    )
    workbench.train("vowels", long, recipe="pairwise", progress=Progress())
    assert 40 <= sum(counts) < 0.7 * len(workbench.measure(long))


def test_a_long_transcript_that_matches_draws_no_complaint_where_windows_meet(long):
    said = read_annotation(long.with_suffix(".TextGrid"))["words"].labelled
    found = workbench.align(long, progress=(progress := Progress()))["long.wav"]["words"].labelled
    assert (progress.problems, [label.text for label in found]) == ([], [label.text for label in said])
    assert max(abs(a.middle - b.middle) for a, b in zip(found, said, strict=True)) < 0.15

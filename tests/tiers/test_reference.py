import numpy as np
import pytest
import soundfile

from tests.helpers import spoken, tier, vowel, write_noise
from workbench import Annotation, Corpus, Label, Progress, Tier, write_annotation
from workbench.annotation.label import Source
from workbench.annotation.results import model_tier
from workbench.corpus.settings import Settings
from workbench.datasets.utterances import read_utterances
from workbench.tiers.mlp import distances
from workbench.tiers.reference import example


def reference(path, phone_set, *tiers):
    write_annotation(Annotation.of(tiers), path.with_suffix(".TextGrid"))
    corpus = Corpus(path, Settings(phone_set=phone_set))
    return example(corpus, read_utterances(corpus, Progress())[0], trusted_only=True).tiers


@pytest.mark.parametrize(
    ("phone_set", "edges", "phones"),
    [
        ("timit", [0, 0.3, 0.38, 0.42], "aa|tcl|t"),
        ("emu", [0, 0.3, 0.38, 0.42], "a:|t|H"),
        ("arpabet", [0, 0.3, 0.42], "AA1|T"),
    ],
)
def test_every_convention_for_stops_gives_the_same_tiers(tmp_path, phone_set, edges, phones):
    noise = np.random.default_rng(0).normal(0, 1, 1920) * np.repeat([1e-4, 1e-4, 0.05], 640)
    soundfile.write(path := tmp_path / "a.wav", np.concatenate([vowel([700, 1200, 2500]).samples, noise]), 16000)
    found = spoken(reference(path, phone_set, tier("phones", edges, phones))["obstruent"])
    assert [text for _, _, text in found] == ["VOC", "SIL", "FS"]
    assert found[2][0] == pytest.approx(0.38, abs=0.005)


def test_a_persons_lane_takes_precedence_and_a_models_does_not(tmp_path):
    own = Tier.spanning("Excitation", [Label(0.2, 0.4, "FRC", Source.PERSON)], 0, 1)
    guess = model_tier("obstruent", [Label(0, 1, "FS", Source.MODEL)], 1, "a model")
    tiers = reference(write_noise(tmp_path / "a.wav"), "arpabet", tier("phones", [0, 1], "ay"), own, guess)
    assert spoken(tiers["excitation"]) == [(0, 0.2, "VOI"), (0.2, 0.4, "FRC"), (0.4, 1, "VOI")]
    assert spoken(tiers["obstruent"]) == [(0, 1, "VOC")]
    assert spoken(tiers["non-obstruent"]) == [(0, 0.5, "VA"), (0.5, 1, "VI")]


def test_his_distance_is_the_share_of_output_that_goes_elsewhere():
    assert distances(np.array([[0.9, 0.2, 0.1]]))[0] == pytest.approx([0.3 / 1.2, 1.0 / 1.2, 1.1 / 1.2])

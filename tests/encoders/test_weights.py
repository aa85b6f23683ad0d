"""Models and caches know which weights they were made with."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import workbench
from tests.helpers import DEMO, transcribed
from workbench.commands.models import save_model
from workbench.encoders import frames, large_weights
from workbench.encoders.large_weights import WAV2VEC2, WHISPER
from workbench.encoders.registry import ENCODERS
from workbench.formats.audio import AudioFile
from workbench.formats.model_file import read_model, read_model_file, write_model
from workbench.storage import MODELS

RELEASED = Path(__file__).parents[1] / "released/models"
SENTENCE = DEMO / "slt/sentence-1.flac"
# Release 0.2.0 trained these on the demo's iy and ao, and gave these probabilities of iy to the sentence's vowels.
RELEASED_RESULTS = {
    "compact": [0.0871, 0.0268, 0.0293, 0.0269, 0.0237, 0.1736, 0.8985, 0.0027, 0.9336, 0.0004],
    "pairwise": [0.291, 0.2276, 0.3588, 0.2098, 0.1316, 0.5253, 0.428, 0.1928, 0.4559, 0.0567],
}


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """An empty cache of downloads."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    return tmp_path / "hub"


def write_large(folder, value, published=WHISPER):
    """A tiny file laid out as the large encoder's, with one layer that is needed and two that are not."""
    folder.mkdir(parents=True)
    prefix = "wav2vec2.encoder." if published is WAV2VEC2 else published.prefix
    names = [f"{prefix}layers.{n}.final_layer_norm.bias" for n in (published.layers[-1] - 1, 11)] + ["head.bias"]
    safetensors.numpy.save_file({name: np.full(768, value, np.float32) for name in names}, folder / "model.safetensors")
    return folder


@pytest.mark.parametrize("recipe", RELEASED_RESULTS)
def test_a_model_of_release_0_2_0_gives_its_results_before_and_after_saving_again(tmp_path, recipe):
    old = RELEASED / f"vowels-{recipe}-0.2.0.model"
    save_model(workbench.load_model(old), tmp_path / "new.model")
    assert read_model_file(tmp_path / "new.model").encoders == read_model_file(old).encoders
    for path in (old, tmp_path / "new.model"):
        found = [row["p_iy"] for row in workbench.classify(SENTENCE, model=path)]
        assert found == pytest.approx(RELEASED_RESULTS[recipe], abs=0.001)


def test_an_aligner_of_release_0_2_0_gives_its_results(tmp_path):
    transcribed(tmp_path / "a.flac", "slt/sentence-1", "a black cat jumped over the garden wall")
    phones = workbench.align(tmp_path, model=RELEASED / "aligner-0.2.0.model")["a.flac"]["phones"].labelled
    wanted = [0.22, 0.28, 0.37, 0.428, 0.54, 0.62, 0.703, 0.808, 0.838, 0.91, 0.98, 1.04, 1.142, 1.167]
    assert [phone.start for phone in phones[:14]] == pytest.approx(wanted, abs=0.0011)


@pytest.mark.parametrize(
    ("name", "starts"),
    [
        ("tiers", [0, 0.24, 0.34, 0.38, 0.54, 0.58, 0.62, 0.66]),
        ("tiers-vocoder", [0, 0.12, 0.25, 0.33, 0.36, 0.56, 0.61, 0.64]),
    ],
)
def test_tier_models_of_release_0_2_0_give_their_results(tmp_path, name, starts):
    save_model(workbench.load_model(RELEASED / f"{name}-0.2.0.model"), tmp_path / "again.model")
    for path in (RELEASED / f"{name}-0.2.0.model", tmp_path / "again.model"):
        found = workbench.recognise(SENTENCE, model=path)[SENTENCE.name]["excitation"].labelled
        assert [label.start for label in found[:8]] == pytest.approx(starts, abs=0.001)


@pytest.mark.parametrize(
    "path", [RELEASED / "vowels-compact-0.2.0.model", MODELS / "english-tiers.model", MODELS / "english-aligner.model"]
)
def test_an_old_model_is_refused_on_other_weights(monkeypatch, path):
    monkeypatch.setattr("workbench.encoders.compact.shipped_hash", lambda name: "0123456789abcdef")
    with pytest.raises(workbench.WorkbenchError, match=f"{path.name}: was trained on other weights of .*compact"):
        workbench.load_model(path)


def test_a_corpuss_own_aligner_is_refused_on_other_weights(small):
    write_model(small / "learnt-aligner.model", *read_model(MODELS / "english-aligner.model"), {"compact": "other"})
    with pytest.raises(workbench.WorkbenchError, match="other weights"):
        workbench.align(small, retime=True)


def test_a_large_model_opens_only_on_the_weights_that_it_was_saved_with(tmp_path):
    first, second = write_large(tmp_path / "first", 1), write_large(tmp_path / "second", 2)
    workbench.download(source=first)
    model = replace(workbench.load_model(RELEASED / "vowels-compact-0.2.0.model"), recipe="large")
    save_model(model, tmp_path / "own.model")
    workbench.download(source=second)
    with pytest.raises(workbench.WorkbenchError, match=r"own\.model: .* encoder “large”"):
        workbench.load_model(tmp_path / "own.model")
    workbench.download(source=first)
    assert workbench.load_model(tmp_path / "own.model").recipe == "large"


def test_a_download_and_a_copy_have_one_hash_which_the_next_run_remembers(hub, monkeypatch):
    repository = hub / "models--openai--whisper-small"
    folder = write_large(repository / "snapshots/abc", 1)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("abc")
    downloaded = WHISPER.weights_hash()
    assert workbench.download(source=folder).stat().st_size < (folder / "model.safetensors").stat().st_size
    assert WHISPER.weights_hash() == downloaded != WHISPER.published_hash
    monkeypatch.setattr(large_weights, "_HASHES", {})
    monkeypatch.setattr(large_weights.Published, "needed_weights", None)
    assert WHISPER.weights_hash() == downloaded


def test_a_folder_of_the_earlier_large_encoder_is_still_taken(tmp_path):
    assert workbench.download(source=write_large(tmp_path / "old", 1, WAV2VEC2)) == WAV2VEC2.path()
    assert WHISPER.path() is None


def test_cached_frames_are_not_reused_under_other_weights(monkeypatch):
    def first_value(value, weights):
        changes = {"load": lambda: lambda sound: np.full((999, 1), value), "weights_hash": lambda: weights}
        monkeypatch.setitem(ENCODERS, "large", replace(ENCODERS["large"], **changes))
        return frames.piece("large", AudioFile(SENTENCE), 0)[0, 0]

    assert [first_value(1, "a"), first_value(2, "b"), first_value(3, "a")] == [1, 2, 1]


@pytest.mark.parametrize("name", ["compact", "cepstra"])
def test_an_encoder_gives_frames_at_its_stated_step(name):
    assert len(ENCODERS[name].encode(workbench.Sound(np.zeros(16000), 16000))) == round(1 / ENCODERS[name].frame_step)

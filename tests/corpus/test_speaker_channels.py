import numpy as np
import pytest
import soundfile

import workbench
from tests.helpers import DEMO, spoken, texts, tier
from workbench import Annotation, Corpus, Progress, read_annotation, read_audio, write_annotation
from workbench.corpus.speaker_channels import find_channels
from workbench.datasets.utterances import read_utterances
from workbench.formats.audio import AudioFile

TURNS = {"A": [(0, 2)], "B": [(1.5, 4)]}
TAKES = {"Zoe": "slt/sentence-1", "Abe": "rms/sentence-2"}


@pytest.mark.parametrize(
    ("gains", "speech", "expected"),
    [
        pytest.param([[0, 1], [1, 0]], TURNS, {"A": 2, "B": 1}, id="separate"),
        pytest.param([[1, 0.3], [0.3, 1]], TURNS, {"A": 1, "B": 2}, id="leaking"),
        pytest.param([[1, 0.01], [0.2, 0.1]], TURNS, {"A": 1, "B": 2}, id="unequal gains"),
        pytest.param([[1, 0.1], [0.1, 1]], {"A": [(0, 4)], "B": [(1, 2)]}, {"A": 1, "B": 2}, id="never alone"),
        pytest.param([[1, 0.3], [0.3, 1], [0.5, 0.5]], TURNS | {"C": [(4, 5)]}, {"A": 1, "B": 2}, id="an onlooker"),
        pytest.param([[1, 0], [0, 1], [0, 1]], TURNS | {"C": [(4, 5)]}, {"A": 1, "B": 2, "C": 2}, id="shared"),
        pytest.param(np.eye(3)[[2, 0, 1]], TURNS | {"C": [(4, 5)]}, {"A": 3, "B": 1, "C": 2}, id="three"),
        pytest.param([[1, 1], [1, 1]], TURNS, {}, id="twice mono"),
        pytest.param([[1, 0.55], [0.55, 1]], TURNS, {}, id="ordinary stereo"),
        pytest.param([[1, 0], [0.05, 0]], TURNS, {}, id="an unused channel"),
        pytest.param([[1, 0], [1, 0]], {"A": [(0, 4)], "B": [(1, 2)]}, {}, id="unused, never alone"),
        pytest.param([[1, 0]], {"A": [(0, 2)]}, {}, id="one speaker"),
    ],
)
def test_channels_are_given_only_to_speakers_whom_they_part(tmp_path, gains, speech, expected):
    chance, times = np.random.default_rng(0), np.arange(40000) / 8000
    talks = np.stack([(start <= times) & (times < end) for ((start, end),) in speech.values()], axis=1)
    samples = (talks * chance.normal(0, 0.1, talks.shape)) @ np.array(gains)
    soundfile.write(tmp_path / "a.wav", samples + chance.normal(0, 1e-4, samples.shape), 8000)
    assert find_channels(AudioFile(tmp_path / "a.wav"), speech) == expected


def interview(folder, starts, coincide=False, gains=((1, 0), (0, 1))):
    """Two demo sentences over each other, one to a channel."""
    samples, tiers = np.zeros((5 * 16000, 2)), []
    for channel, ((name, take), start) in enumerate(zip(TAKES.items(), starts, strict=True)):
        sound = read_audio(DEMO / f"{take}.flac").resampled(16000)
        samples[round(start * 16000) :, channel][: len(sound.samples)] = sound.samples
        edges = [0, 0.01, 4.99, 5] if coincide else [0, start, start + sound.duration, 5]
        tiers.append(tier(name, edges, ["", " ".join(texts(read_annotation(DEMO / f"{take}.TextGrid")["words"])), ""]))
    folder.mkdir()
    soundfile.write(folder / "a.wav", samples @ np.array(gains), 16000)
    write_annotation(Annotation.of(tiers), folder / "a.TextGrid")
    return folder


@pytest.mark.parametrize("coincide", [False, True])
def test_each_speaker_is_aligned_measured_and_searched_on_their_own_channel(tmp_path, coincide):
    found, told = (interview(tmp_path / name, (1.0, 0.1), coincide) for name in ("found", "told"))
    (told / "workbench.toml").write_text("version = 1\nspeaker_channels = {Zoe = 1, Abe = 2}")
    progress = Progress()
    ours, theirs = workbench.align(found, out=found, progress=progress), workbench.align(told, out=told)
    assert "The speakers of a.wav have channels of their own, which are used: Abe on 2, Zoe on 1." in progress.notes
    assert list(map(spoken, ours["a.wav"].tiers)) == list(map(spoken, theirs["a.wav"].tiers))
    utterances = read_utterances(Corpus(found), Progress())
    assert {each.tier_speaker: each.audio.channel for each in utterances} == {"Zoe": 1, "Abe": 2}
    ours, theirs = ([row["intensity"] for row in workbench.search(each, ".+", tier="words")] for each in (found, told))
    assert len(ours) > 10
    assert ours == theirs


def test_a_channel_in_the_settings_overrules_the_sound(tmp_path):
    folder = interview(tmp_path / "a", (1.0, 0.1))
    (folder / "workbench.toml").write_text("version = 1\nchannel = 2")
    workbench.align(folder, out=folder, progress=Progress())
    assert [each.audio.channel for each in read_utterances(Corpus(folder), Progress())] == [2, 2]


def test_ordinary_stereo_is_mixed_without_a_word(tmp_path):
    folder, progress = interview(tmp_path / "a", (1.0, 0.1), True, ((0.6, 0.4), (0.4, 0.6))), Progress()
    workbench.align(folder, out=folder, progress=progress)
    assert [each.audio.channel for each in read_utterances(Corpus(folder), progress)] == [0, 0]
    assert not [note for note in progress.notes if "channel" in note]

import numpy as np
import pytest
import soundfile
from scipy.signal import butter, lfilter

from tests.helpers import DEMO, run, vowel, whispered
from tests.virtual_audio import spoken_list
from workbench import WorkbenchError, new_session, read_annotation, read_audio
from workbench.acoustics.endpoints import Detector
from workbench.alignment.listening import speech_and_vowels
from workbench.recording.prompts import Prompt, read_prompts, scripted

RANDOM = np.random.default_rng(1)
VOWEL = vowel([600, 1400, 2500]).samples


def hiss(seconds, level, band=(2500, 7500)):
    samples = lfilter(*butter(2, band, "band", fs=16000), RANDOM.normal(size=round(seconds * 16000)))
    return samples * level / samples.std()


def found_in(*parts):
    samples, spans = spoken_list(parts)
    return [word[:2] for word in Detector(16000).feed(samples, last=True)], spans


@pytest.mark.parametrize(
    "word",
    [
        [hiss(0.12, 0.002), VOWEL, hiss(0.15, 0.002)],  # weak fricatives, 35 dB below the vowel
        [VOWEL, np.zeros(2400), hiss(0.04, 0.01)],  # a burst after a 150 ms gap
        [hiss(0.12, 0.03), np.zeros(1600), VOWEL, np.zeros(2400), VOWEL],  # s, a gap, and two syllables
    ],
)
def test_a_word_is_found_whole(word):
    found, spans = found_in(np.concatenate(word))
    assert found == [pytest.approx(spans[0], abs=0.05)]


def test_clicks_and_breaths_are_not_words():
    breath = hiss(0.4, 0.02, (400, 4000)) * np.hanning(6400)
    found, spans = found_in(np.array([0.9, -0.9, 0.5]), breath, VOWEL, hiss(0.01, 0.3))
    assert found == [pytest.approx(spans[2], abs=0.05)]


def test_neither_level_nor_the_size_of_blocks_matters():
    samples, detector = spoken_list(["fish", "coat", "bud"])[0], Detector(16000)
    streamed = [word for at in range(0, len(samples), 333) for word in detector.feed(samples[at : at + 333])]
    assert [word[:2] for word in streamed] == [word[:2] for word in Detector(16000).feed(samples / 30, last=True)]
    assert len(streamed) == 3


def test_a_long_recording_is_cut_into_named_files_but_only_if_the_counts_agree(tmp_path, capsys):
    soundfile.write(tmp_path / "take.wav", spoken_list(["fish", "coat", "bud"])[0], 16000)
    (words := tmp_path / "list.txt").write_text("fish\ncoat\n")
    assert run("endpoint", tmp_path / "take.wav", "--words", words, "--cut", "--out", tmp_path / "out") == 1
    assert "3 words were found, but the list has 2" in capsys.readouterr().err
    assert [label.text for label in read_annotation(tmp_path / "out/take.TextGrid")["speech"].labelled] == [
        "1",
        "2",
        "3",
    ]
    words.write_text("fish\ncoat\nfish\n")
    assert run("endpoint", tmp_path / "take.wav", "--words", words, "--cut", "--out", tmp_path / "out") == 0
    assert sorted(path.name for path in tmp_path.glob("out/take/*.wav")) == ["coat.wav", "fish.wav", "fish_2.wav"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "café\r\n\r\n say *it*, please \r\n"),
        ("a.csv", '\ufeffcafé\n"say *it*, please"\n,\n'),
        ("a.csv", "Our list;;\nNo;Word;Gloss\n1;café;\n2;say *it*, please;\n;;\n"),
    ],
)
def test_prompt_lists_are_read_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_prompts(tmp_path / name) == [
        Prompt(target="café"),
        Prompt(target="it", before="say ", after=", please"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"), [("1,cat\n", "must be headed “word”"), ("word,picture\ncat,cat.png\n", "“cat.png” is not there")]
)
def test_an_unclear_list_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(WorkbenchError, match=cause):
        read_prompts(tmp_path / "a.csv")


def test_file_names_are_safe_and_distinct_on_any_system():
    prompts = [Prompt(target=text) for text in ("a/b", "a:b", "CON", "Polish", "polish", "..", "?", "x" * 400)]
    names = [prompt.name for prompt in scripted(prompts, "", 1, None, taken=["A_B"])]
    assert names == ["a_b_2", "a_b_3", "CON_", "Polish", "polish_2", "_", "__2", "x" * 50]


def test_the_shuffle_is_recorded_and_each_repetition_is_whole(tmp_path):
    first, second = (new_session(tmp_path, list("abcdef"), speaker="s", repetitions=2, shuffle=True) for _ in range(2))
    targets = [prompt.target for prompt in first.setup.script]
    assert sorted(targets[:6]) == sorted(targets[6:]) == list("abcdef")
    assert targets == [
        prompt.target for prompt in scripted([Prompt(target=t) for t in "abcdef"], "", 2, first.setup.seed)
    ]
    assert {prompt.name for prompt in first.setup.script}.isdisjoint(prompt.name for prompt in second.setup.script)


@pytest.mark.parametrize(
    "muted",
    [
        [(0, 2.8)],  # a cold microphone
        [(0, 3.95)],  # one that wakes just before the first word
        [(0, 1), (5, 5.8)],  # one that is muted between words
        [(second / 4, second / 4 + 0.12) for second in range(15)],  # a gate that flutters
    ],
)
def test_zeros_change_no_word(muted):
    samples, spans = spoken_list([np.zeros(16000), "fish", "coat", "bud"], gap=1.8, noise=2e-3)
    expected = Detector(16000).feed(samples, last=True)
    for start, end in muted:
        samples[round(16000 * start) : round(16000 * end)] = 0
    found = Detector(16000).feed(samples, last=True)
    assert len(found) == len(spans) - 1
    assert [(w.start, w.end) for w in found] == [pytest.approx((w.start, w.end), abs=0.03) for w in expected]


@pytest.mark.parametrize("hold", [0, 0.2, 0.45, 0.7])
def test_a_gate_neither_joins_words_nor_makes_one_of_the_noise_that_it_lets_through(hold):
    samples, spans = spoken_list(["fish", "coat", "bud", "moon"], noise=2e-3)
    is_open = np.zeros(len(samples))
    for start, end in spans:
        is_open[round(16000 * start) : round(16000 * (end + hold))] = 1
    found = Detector(16000).feed((samples * is_open).astype(np.float32), last=True)
    assert len(found) == len(spans)
    for word, (start, end) in zip(found, spans, strict=True):
        assert start - 0.2 < word.start < start + 0.1
        assert end - 0.15 < word.end < end + hold + 0.05


def test_whispers_are_found_and_a_hiss_of_the_same_loudness_is_not():
    words = [read_audio(DEMO / f"awb/word-{word}.flac").samples for word in ("five", "loud", "book")]
    hiss = np.random.default_rng(0).normal(size=6000) * np.hanning(6000)
    sounds = [0.01 * each / each.std() for each in (*map(whispered, words), hiss)]
    samples, spans = spoken_list(sounds, noise=2e-4)
    whole = Detector(16000, listen=speech_and_vowels).feed(samples, last=True)
    assert len(whole) == 3
    assert all(start < (word.start + word.end) / 2 < end for word, (start, end) in zip(whole, spans, strict=False))
    detector = Detector(16000, listen=speech_and_vowels)
    streamed = [word for first in range(0, len(samples), 777) for word in detector.feed(samples[first : first + 777])]
    assert streamed == whole

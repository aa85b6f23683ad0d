"""Aligning other languages' sounds, in noise and rooms, at other rates, and knowing when a word has slipped."""

import numpy as np
import pytest
import soundfile

import workbench
from tests.accuracy import field
from tests.accuracy.material import Degrader, samples_of, write_case
from tests.accuracy.timit import retiming_errors, shipped_vowels, word_errors
from tests.helpers import DEMO, JUDGE, texts
from workbench import Corpus, Progress, read_annotation, read_audio
from workbench.alignment.phone_model import PosteriorCache
from workbench.alignment.shipped import shipped_phone_model
from workbench.alignment.unit_scores import UnitScores
from workbench.corpus.review import review
from workbench.formats.audio import AudioFile
from workbench.phonetics import ipa
from workbench.phonetics.phone_features import features_of

SENTENCE = DEMO / "rms/sentence-1.flac"
TRUTH = read_annotation(SENTENCE.with_suffix(".TextGrid"))


def aligned(folder, samples, phones):
    """The tiers of one word with these IPA phones."""
    write_case(folder / "in/a.wav", samples, "word")
    (folder / "own.dict").write_text(f"word\t{phones}\n", "utf-8")
    return workbench.align(folder / "in", dictionary=folder / "own.dict", language="und")["a.wav"]


def in_hiss(samples, decibels=15):
    padded = np.pad(samples, 3200)
    return padded + np.random.default_rng(0).normal(0, samples.std() / 10 ** (decibels / 20), len(padded))


def test_every_letter_has_features_that_the_shipped_model_has_learnt():
    model = shipped_phone_model()
    for letter in (letter for letter in ipa.letters().values() if letter.manner != "mark"):
        assert model.described(letter.ipa).sum() >= 3, letter.ipa


@pytest.mark.parametrize(("one", "other"), [("r", "ɹ"), ("ã", "a"), ("y", "i"), ("r̥", "r"), ("χ", "h"), ("q", "k")])
def test_a_foreign_phone_is_described_otherwise_than_its_nearest_english_one(one, other):
    model = shipped_phone_model()
    assert features_of(one) != features_of(other)
    assert np.any(model.described(one) != model.described(other))


def test_unheard_phones_are_scored_by_their_features():
    """No training language has any of these. Three of the sentence's phones are each most like one."""
    model, unheard = shipped_phone_model(), ["s̺ʷ", "ɧ", "ɞ", "ɨ̃", "ɳ"]
    scores = UnitScores(model, PosteriorCache(model, AudioFile(SENTENCE)).between(0, 999), unheard, True)
    for text, wanted in (("s", "s̺ʷ"), ("iy", "ɨ̃"), ("ah", "ɞ")):
        phone = next(p for p in TRUTH["phones"].labelled if p.text.lower().rstrip("012") == text)
        assert unheard[scores.probabilities[round(phone.middle * 100)].argmax()] == wanted


@pytest.mark.parametrize("first", ["k", "kʼ", "kʰ", "ǃ", "ᵑɡ", "ɡʱ", "kː", "qʷʼ", "k͡p"])
def test_any_stop_is_one_label_that_ends_where_the_vowel_begins(tmp_path, first):
    path = DEMO / "awb/word-king.flac"
    found = aligned(tmp_path, in_hiss(samples_of(path), 30), f"{first} ɪ̃ ŋ")["phones"]
    assert texts(found) == [first, "ɪ̃", "ŋ"]
    vowel = read_annotation(path.with_suffix(".TextGrid"))["phones"].labelled[1]
    assert found.labelled[1].start - 0.2 == pytest.approx(vowel.start, abs=0.035)


def test_tape_hiss_is_not_taken_for_a_words_first_fricative(tmp_path):
    samples = samples_of(DEMO / "awb/word-shoe.flac")
    clean, hissing = (aligned(tmp_path / str(level), in_hiss(samples, level), "ʃ uː") for level in (60, 15))
    assert hissing["words"].labelled[0].span == pytest.approx(clean["words"].labelled[0].span, abs=0.04)


def test_a_word_may_end_in_a_tap(tmp_path):
    found = aligned(tmp_path, samples_of(DEMO / "awb/word-bud.flac"), "b a ɾ")
    assert texts(found["phones"]) == ["b", "a", "ɾ"]
    assert found.find("mismatches") is None


def test_a_long_vowel_takes_more_of_a_stretch_that_sounds_alike(tmp_path):
    samples = samples_of(DEMO / "awb/word-thought.flac")
    orders = {"θ ɔː ɔ t": True, "θ ɔ ɔː t": False}
    for number, (phones, is_first_longer) in enumerate(orders.items()):
        _, first, second, _ = aligned(tmp_path / str(number), samples, phones)["phones"].labelled
        assert (first.duration > second.duration) == is_first_longer


def test_a_stop_after_a_pause_holds_its_burst_and_a_brief_silence_before_one_is_its_closure(tmp_path):
    samples, took = samples_of(SENTENCE), TRUTH["words"].labelled[2]
    cut = round(16000 * (took.start + 0.01))
    for name, silence in (("brief", 0.03), ("long", 0.5)):
        write_case(tmp_path / f"{name}.wav", np.insert(samples, cut, np.zeros(round(16000 * silence))), JUDGE)
    brief, long = (found["words"].labelled for found in workbench.align(tmp_path).values())
    assert brief[1].end == brief[2].start
    assert long[2].start - long[1].end > 0.4


def test_a_word_that_has_slipped_is_named_and_reviewed_and_the_right_ones_are_not(tmp_path):
    samples, words = samples_of(SENTENCE).copy(), TRUTH["words"].labelled
    write_case(tmp_path / "right.wav", samples, JUDGE)
    first, last = round(16000 * words[3].start), round(16000 * words[5].middle)
    samples[first:last] = np.random.default_rng(0).normal(0, samples.std(), last - first)
    write_case(tmp_path / "drowned.wav", samples, JUDGE)
    workbench.align(tmp_path, out=tmp_path, progress=(progress := Progress()))
    items = review(Corpus(tmp_path), [], Progress()).items
    doubts = [doubt for item in items for doubt in item.doubts if doubt.reason == "may have slipped"]
    assert {doubt.recording.name for doubt in doubts} == {"drowned.wav"}
    assert {doubt.label.text for doubt in doubts} <= {"took", "a", "short", "pause"}
    assert any("may have slipped" in note and "drowned.wav" in note for note in progress.notes)


def share_within_20_ms(parts):
    return np.mean(np.concatenate([np.ravel(part) for part in parts]) <= 0.020001)


def test_other_languages_reach_their_target(data, tmp_path):
    misses = np.concatenate(field.voxangeles_errors(data / "voxangeles", tmp_path))
    assert share_within_20_ms([misses]) >= 0.73
    assert misses.mean() <= 0.024


@pytest.mark.parametrize(
    ("condition", "least"), [("clean", 0.8), ("babble", 0.73), ("room", 0.72), ("telephone", 0.78)]
)
def test_timit_words_hold_their_places(data, tmp_path, condition, least):
    degrade = Degrader(data / "timit")
    assert share_within_20_ms(word_errors(data / "timit", None, tmp_path, lambda x: degrade(x, condition))) >= least


def test_the_shipped_models_retime_timit_and_name_its_vowels(data):
    assert share_within_20_ms([retiming_errors(data / "timit", None)[:, 0]]) >= 0.89
    assert np.all(np.array(shipped_vowels(data / "timit")) >= [66, 84, 91])


def test_mains_hum_alone_is_no_word(tmp_path):
    times = np.arange(32000) / 16000
    soundfile.write(tmp_path / "a.wav", sum(0.05 / n * np.sin(2 * np.pi * 50 * n * times) for n in range(1, 20)), 16000)
    (tmp_path / "a.txt").write_text("hello")
    assert not workbench.align(tmp_path, progress=(progress := Progress()))["a.wav"]["words"].labelled
    assert "not heard" in str(progress.problems[0])


def test_words_that_noise_hides_are_placed_and_reported(tmp_path):
    samples = read_audio(DEMO / "rms/sentence-1.flac").samples.copy()
    words = read_annotation(DEMO / "rms/sentence-1.TextGrid")["words"].labelled
    noise = np.random.default_rng(0).normal(0, samples.std(), len(samples))
    samples[int(words[4].start * 16000) :] *= 0.02
    soundfile.write(tmp_path / "a.wav", (samples + noise) / 2, 16000)
    (tmp_path / "a.txt").write_text(" ".join(word.text for word in words))
    found = workbench.align(tmp_path, progress=(progress := Progress()))["a.wav"]["words"].labelled
    assert [word.text for word in found] == [word.text for word in words]
    assert "lost in the noise" in str(progress.problems[0])


def test_the_end_pointer_finds_every_word_after_a_fan_comes_on(tmp_path):
    words = [read_audio(path).samples for path in sorted(DEMO.glob("rms/word-*.flac"))[:8]]
    samples = np.concatenate([part for word in words for part in (np.zeros(12000), word)] + [np.zeros(16000)])
    levels = np.where(np.arange(len(samples)) < 8000, 3e-5, 0.004)
    soundfile.write(tmp_path / "a.wav", samples / 2 + np.random.default_rng(0).normal(0, levels), 16000)
    assert len(workbench.endpoint(tmp_path)["a.wav"]["speech"].labelled) == 8

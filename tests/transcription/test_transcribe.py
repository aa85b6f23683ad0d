"""Transcribing with the smallest Whisper."""

import os
import shutil

import numpy as np
import pytest
import soundfile

import workbench
from tests.accuracy.transcription import edit_distance, people_in, speaker_errors, word_errors
from tests.accuracy.transcription import words_of as all_words
from tests.helpers import DEMO, JUDGE, run, transcribed, write_noise
from tests.transcription.talks import RATE, as_transcribed, conversation, said, words_of
from workbench import Corpus, Progress, Role, WorkbenchError, read_annotation, transcribe, write_annotation
from workbench.annotation import edits
from workbench.phonetics.lexicon import Lexicon
from workbench.transcription import turn_edits
from workbench.transcription.recordings import Request, parts
from workbench.transcription.spelling import respelt
from workbench.transcription.turn_tiers import turns_in
from workbench.transcription.whisper import Recognised, Whisper

pytestmark = pytest.mark.usefixtures("whisper")
TINY = {"model": "tiny", "language": "en"}


def errors(turns, annotation):
    """The word and the diarisation errors, in per cent."""
    found = " ".join(word.text for word in all_words(annotation))
    people = [[each.turn.span for each in turns if each.speaker == name] for name in {each.speaker for each in turns}]
    wanted = " ".join(each.turn.text for each in turns)
    return word_errors({0: wanted}, {0: found}), 100 * np.divide(*speaker_errors(people, annotation))


def test_a_conversation_gets_each_speakers_turns_words_and_phones(tmp_path):
    turns = conversation(tmp_path / "in/talk.flac")
    assert run("transcribe", tmp_path / "in", "--model", "tiny", "--out", tmp_path / "out") == 0
    found = read_annotation(tmp_path / "out/talk.TextGrid")
    assert [tier.name for tier in found.tiers] == [
        f"Speaker {n}{end}" for n in "12" for end in ("", " - words", " - phones")
    ]
    assert np.all(np.less(errors(turns, found), (15, 3)))
    assert [a.start for a in all_words(found)[:5]] == pytest.approx([a.start for a in turns[0].words[:5]], abs=0.05)
    rows = workbench.measure(tmp_path / "out")
    assert ({row["labelled_by"] for row in rows}, len({row["speaker"] for row in rows})) == ({"model"}, 2)


def test_one_speaker_has_plain_tiers_and_a_given_number_is_kept_to(tmp_path):
    conversation(tmp_path / "a.flac", ["rms/sentence-1", "rms/sentence-2"])
    conversation(tmp_path / "b.flac")
    for name, count in (("a.flac", None), ("b.flac", 1)):
        (found,) = transcribe(tmp_path / name, speakers=count, **TINY).values()
        assert [tier.name for tier in found.tiers] == ["utterances", "words", "phones"]


@pytest.mark.parametrize("settings", ["", "[speaker_channels]\nAl = 1\nBo = 2"])
def test_speakers_with_channels_of_their_own_are_heard_once(tmp_path, settings):
    turns, progress = conversation(tmp_path / "talk.flac", channels=True), Progress()
    (tmp_path / "workbench.toml").write_text(settings)
    found = transcribe(tmp_path, progress=progress, **TINY)["talk.flac"]
    assert np.all(np.less(errors(turns, found), (15, 3)))
    assert said(found)[0][0] == ("Al" if settings else "Speaker 1")
    assert settings or any("channels of their own" in note for note in progress.notes)


def test_noise_has_no_words_and_a_bad_file_costs_no_other(tmp_path):
    write_noise(tmp_path / "hiss.wav", 20)
    soundfile.write(tmp_path / "zeros.wav", np.zeros(RATE * 12), RATE)
    soundfile.write(tmp_path / "blip.wav", np.ones(3) / 2, RATE)
    (tmp_path / "bad.wav").write_bytes(b"RIFF")
    shutil.copyfile(DEMO / "rms/sentence-1.flac", tmp_path / "good.flac")
    found = transcribe(tmp_path, progress=(progress := Progress()), **TINY)
    assert {name: bool(said(own)) for name, own in found.items()} == {
        "blip.wav": False,
        "good.flac": True,
        "hiss.wav": False,
        "zeros.wav": False,
    }
    assert [problem.path.name for problem in progress.problems] == ["bad.wav"]


@pytest.mark.parametrize(
    ("heard", "kept"),
    [
        (f"{JUDGE} Thanks for watching, and please subscribe!", JUDGE),
        ("The judge took a short pause", "The judge took a short pause [speech]"),
        (f"{JUDGE} {JUDGE}", JUDGE),
        ("", "[speech]"),
    ],
)
def test_invented_words_are_dropped_and_speech_without_words_is_marked(tmp_path, monkeypatch, heard, kept):
    (turn,) = conversation(tmp_path / "a.flac", ["rms/sentence-1"])
    monkeypatch.setattr(Whisper, "recognise", lambda *arguments: Recognised(heard, np.full(len(heard), 0.7)))
    (found,) = transcribe(tmp_path, **TINY).values()
    assert said(found) == [("", kept)]
    if "pause" in kept:
        assert found["words"].labelled[5].span == pytest.approx(turn.words[5].span, abs=0.06)


def test_corrections_names_and_removals_outlast_transcribing_again(tmp_path):
    conversation(tmp_path / "talk.flac")
    own, grid = transcribe(tmp_path, out=tmp_path, **TINY)["talk.flac"], tmp_path / "talk.TextGrid"
    own = turn_edits.renamed(turn_edits.retyped(own, turns_in(own)[0], "My own words.", Lexicon()), "Speaker 1", "Al")
    own = turn_edits.removed(own, turns_in(own)[2], Lexicon())
    phones = own["Speaker 2 - phones"]
    own = edits.move_boundaries(own, [(own.index_of(phones), 3)], moved := phones.labels[3].start + 0.011)
    write_annotation(own, grid)
    transcribe(tmp_path, out=tmp_path, **TINY)
    again = read_annotation(grid)
    assert [speaker for speaker, _ in said(again)] == [speaker for speaker, _ in said(own)]
    assert (said(again)[:2], again["Speaker 2 - phones"].labels[3].start) == (said(own)[:2], moved)


def test_a_merge_and_an_emptied_turn_outlast_it_too_and_finding_turns_removes_no_words(tmp_path):
    conversation(tmp_path / "talk.flac")
    own = transcribe(tmp_path, out=tmp_path, **TINY)["talk.flac"]
    own = turn_edits.with_names(own, {"Speaker 1": "Ann", "Speaker 2": "Ann"})
    write_annotation(
        own := turn_edits.retyped(own, turns_in(own)[1], "[speech]", Lexicon()), tmp_path / "talk.TextGrid"
    )
    assert said(transcribe(tmp_path, model="none", out=tmp_path)["talk.flac"]) == said(own)
    again = said(transcribe(tmp_path, out=tmp_path, **TINY)["talk.flac"])
    assert ({speaker for speaker, _ in again}, again[1]) == ({"Ann"}, ("Ann", "[speech]"))


def test_a_selection_changes_no_word_outside_it(tmp_path):
    turns = conversation(path := tmp_path / "talk.flac")
    own, corpus, (*_, first, last, _, _) = as_transcribed(path, turns), Corpus(path), turns[0].words
    before = [word for word in all_words(own) if not first.start <= word.middle < last.end]
    span, request = (first.middle - 0.05, last.end - 0.01), Request("tiny")
    for part in parts(corpus, corpus.catalogue.recordings[0], own, span, request, Progress()):
        own = part.applied_to(own)
    assert [word for word in all_words(own) if not first.start <= word.middle < last.end] == before
    assert (said(own)[0][1], said(own)[-6][1]) == ("The judge took a short", "she spoke.")


def test_a_tune_has_no_words(tmp_path):
    random, times = np.random.default_rng(0), np.arange(RATE * 6 // 10) / RATE
    phases = (
        np.cumsum(220 * 2 ** (note / 12) * (1 + 0.01 * np.sin(35 * times))) * 2 * np.pi / RATE
        for note in random.integers(0, 12, 15)
    )
    notes = [sum(np.sin(n * phase) / n for n in range(1, 9)) * np.hanning(len(times)) ** 0.3 for phase in phases]
    soundfile.write(tmp_path / "a.wav", 0.1 * np.concatenate(notes), RATE)
    assert [said(transcribe(tmp_path, model=model, language="en")["a.wav"]) for model in ("tiny", "phones")] == [[], []]


def test_a_misspelt_language_is_refused(tmp_path):
    conversation(tmp_path / "a.flac", ["rms/sentence-1"])
    with pytest.raises(WorkbenchError, match="Is English meant"):
        transcribe(tmp_path, model="tiny", language="Englsh")


def test_a_transcript_that_is_there_is_never_transcribed_over(tmp_path):
    grid, progress = transcribed(tmp_path / "a.flac"), Progress()
    assert (transcribe(tmp_path, out=tmp_path, progress=progress, **TINY), grid.exists()) == ({}, False)
    assert "has a transcript" in progress.notes[0]


def test_whisper_does_not_hear_an_excerpt_twice(tmp_path, monkeypatch):
    conversation(tmp_path / "a.flac", ["rms/sentence-2"])
    first = transcribe(tmp_path, **TINY)
    workbench.encoders.feature_cache._MEMORY.clear()
    monkeypatch.delattr(Whisper, "recognise")
    assert transcribe(tmp_path, **TINY) == first


def test_a_cluster_gives_the_same_turns(tmp_path, cluster, home):
    from distributed import Client

    with Client(cluster) as client:
        client.run(lambda: os.environ.update(WORKBENCH_HOME=str(home)))
    for name in "12":
        conversation(tmp_path / f"{name}.flac", [f"rms/sentence-{name}"])
    found = transcribe(tmp_path, scheduler=cluster.scheduler_address, **TINY)
    assert (said(found["1.flac"]), len(found)) == ([("", JUDGE)], 2)


def test_turns_alone_can_be_found_for_typing(tmp_path):
    turns = conversation(tmp_path / "talk.flac")
    found = transcribe(tmp_path, model="none")["talk.flac"]
    assert said(found) == [(each.speaker, "[speech]") for each in turns]


def test_a_language_that_whisper_lacks_is_drafted_in_its_own_phones_or_words(tmp_path):
    conversation(tmp_path / "a.flac", ["rms/word-keep", "rms/word-push"])
    inventory = ["i", "a", "u", "p", "t", "k", "f", "s", "ʃ", "m"]
    (tmp_path / "workbench.toml").write_text(
        f'language = "xyz"\nphone_set = "ipa"\n[inventories]\nphones = {inventory}'
    )
    (found,) = transcribe(tmp_path, model="tiny", out=tmp_path).values()
    drafted = "".join(words_of(found, ""))
    assert (set(drafted) <= set(inventory), edit_distance(drafted, "kippuʃ") <= 2) == (True, True)
    assert "".join(a.text for a in workbench.align(tmp_path)["a.flac"]["phones"].labelled) == drafted
    (tmp_path / "own.dict").write_text("kipa\tk i p\npusha\tp u ʃ\nmasu\tm a s u\nkita\tk a t\n", "utf-8")
    (found,) = transcribe(tmp_path, model="phones", dictionary=tmp_path / "own.dict").values()
    assert words_of(found, "") == ["kipa", "pusha"]


def test_the_detected_language_is_kept_for_aligning_again(data, tmp_path):
    shutil.copyfile(data / "fleurs/es/000.opus", tmp_path / "a.opus")
    (found,) = transcribe(tmp_path, model="tiny", out=tmp_path).values()
    assert Corpus(tmp_path).for_language_of(found).conventions.lexicon.language == "es"
    again = workbench.align(tmp_path, progress=Progress())["a.opus"]
    assert [a.text for a in again["phones"].labelled][:30] == [a.text for a in found["phones"].labelled][:30]


def test_a_name_is_spelt_as_the_corpus_spells_it_and_no_common_word_is():
    text = "I met Katherine at night, and Jon."
    found = respelt(Recognised(text, np.ones(len(text))), ["Kathryn", "Knight", "John Smith"], Lexicon())
    assert (found.text, len(found.probabilities)) == ("I met Kathryn at night, and John.", len(found.text))


@pytest.mark.parametrize("model", ["huge", "."])
def test_a_model_that_is_none_is_refused_by_name(tmp_path, model):
    write_noise(tmp_path / "a.wav")
    with pytest.raises(WorkbenchError, match=r"is not a (folder|copy of Whisper)"):
        transcribe(tmp_path, model=model)


def test_speakers_are_found_in_a_real_meeting(data):
    (found,) = transcribe(data / "conversation/meeting.flac", **TINY).values()
    assert np.divide(*speaker_errors(people_in(data / "conversation/meeting.TextGrid"), found)) < 0.3
    assert len(found.by_speaker(Role.UTTERANCES)) >= 3

"""Aligning interviews: speakers, time stamps, overlaps, and words that cannot be there."""

import re

import numpy as np
import pytest
import soundfile

import workbench
from tests.elan_files import transcribed_in_elan
from tests.helpers import DEMO, JUDGE, in_praat, texts, tier, transcribed
from workbench.annotation.model import Annotation, Role
from workbench.corpus.roles import identified
from workbench.corpus.settings import Settings
from workbench.progress import Progress

TAKES = [("Ann", "rms/sentence-1"), ("Bo", "awb/sentence-2"), ("Ann", "rms/sentence-3")]


def interview(folder, gap=0.0):
    """Write three turns as one recording, and return each one's speaker and its words with their true times."""
    turns, samples, start = [], np.zeros(0), 0.0
    for speaker, take in TAKES:
        own, rate = soundfile.read(DEMO / f"{take}.flac")
        first = round(start * rate)
        samples = np.pad(samples, (0, first + len(own) - len(samples)))
        samples[first:] += own / 2
        words = workbench.read_annotation(DEMO / f"{take}.TextGrid")["words"].labelled
        turns.append((speaker, [word._replace(start=word.start + start, end=word.end + start) for word in words]))
        start += len(own) / rate + gap
    soundfile.write(folder / "a.wav", samples, rate)
    return turns


def text_of(words):
    return " ".join(word.text for word in words) + "."


def aligned(folder):
    progress = Progress()
    (annotation,) = workbench.align(folder, out=folder, progress=progress).values()
    return annotation, " ".join(problem.cause for problem in progress.problems)


def assert_matches(annotation, turns, within=0.1):
    for speaker in ("Ann", "Bo"):
        wanted = [word for own, words in turns if own == speaker for word in words]
        found = annotation[f"{speaker} - words"].labelled
        assert [word.text for word in found] == [word.text for word in wanted]
        assert [word.middle for word in found] == pytest.approx([word.middle for word in wanted], abs=within)


@pytest.mark.parametrize("late", [None, -1, 1, 3600])
def test_prefixes_become_speakers_whether_stamps_are_absent_rough_or_useless(tmp_path, late):
    turns = interview(tmp_path)
    stamps = ["" if late is None else f"[{max(0, words[0].start + late):.1f}] " for _, words in turns]
    lines = [
        f"{stamp}{speaker}: {text_of(words)} (laughs)" for stamp, (speaker, words) in zip(stamps, turns, strict=True)
    ]
    (tmp_path / "a.txt").write_text("Interview 1\n\n" + "\n".join(lines))
    annotation, problems = aligned(tmp_path)
    assert not problems
    assert_matches(annotation, turns)


@pytest.mark.parametrize("text", [f"A day in court\n\n{JUDGE}", "The Judge\n\nTook a short pause before she spoke."])
def test_a_title_is_labelled_only_if_it_is_read_aloud(tmp_path, text):
    transcribed(tmp_path / "a.flac", text=text)
    annotation, problems = aligned(tmp_path)
    assert (" ".join(texts(annotation["words"])), problems) == (JUDGE.lower().rstrip("."), "")


@pytest.mark.parametrize("opening", ["", "This was taped at home.\n"])
def test_an_editors_words_and_numbers_are_not_labelled(tmp_path, opening):
    turns = interview(tmp_path)
    lines = [
        f"{speaker}:\n{number}. {text_of(words[:3])} [her husband] {text_of(words[3:])} *coughs*"
        for number, (speaker, words) in enumerate(turns, 1)
    ]
    (tmp_path / "a.txt").write_text(opening + "\n".join(lines))
    annotation, problems = aligned(tmp_path)
    assert not problems
    assert_matches(annotation, turns)


def test_a_child_of_an_utterance_is_no_speaker_even_in_the_textgrid(tmp_path):
    transcribed(tmp_path / "a.flac")
    (tmp_path / "a.txt").unlink()
    eaf = transcribed_in_elan(workbench.read_audio(tmp_path / "a.flac").duration)
    child = '<TIER TIER_ID="Spanish" PARENT_REF="tx"><ANNOTATION><REF_ANNOTATION ANNOTATION_ID="s" ANNOTATION_REF="a1">'
    child += "<ANNOTATION_VALUE>la jueza esperó</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>"
    (tmp_path / "a.eaf").write_text(re.sub('<TIER TIER_ID="words".*</TIER>', child, eaf), encoding="utf-8")
    aligned(tmp_path)
    annotation, problems = aligned(tmp_path)
    assert not problems
    assert [len(own.labelled) for own in annotation.by_speaker(Role.WORDS).values()] == [9]


def test_a_stamp_says_which_repetition_is_meant(tmp_path):
    samples, rate = soundfile.read(DEMO / "rms/sentence-1.flac")
    soundfile.write(tmp_path / "a.wav", np.tile(np.pad(samples, (0, 8 * rate - len(samples))), 3), rate)
    (tmp_path / "a.srt").write_text(f"1\n00:00:08,500 --> 00:00:11,000\n{JUDGE}\n")
    annotation, problems = aligned(tmp_path)
    words = annotation["words"].labelled
    assert (len(words), problems) == (9, "")
    assert 8 < words[0].start < 8.4


def test_speech_under_another_speakers_turn_is_no_mismatch(tmp_path):
    turns = interview(tmp_path, gap=-0.5)
    (_, first), (_, second), (_, third) = turns
    rows = [
        f"A\tAnn\t0\t{third[-1].end}\t{text_of(first + third)}",
        f"B\tBo\t{second[0].start}\t{second[-1].end}\t{text_of(second)}",
    ]
    (tmp_path / "a.txt").write_text("\n".join(rows))
    annotation, problems = aligned(tmp_path)
    assert not problems
    assert_matches(annotation, turns, within=0.2)


def test_corrections_to_an_untimed_interview_survive(tmp_path):
    turns = interview(tmp_path)
    (tmp_path / "a.txt").write_text("\n".join(f"{speaker}: {text_of(words)}" for speaker, words in turns))
    aligned(tmp_path)
    in_praat(tmp_path / "a.TextGrid", ("Set interval text", 1, 3, "fudge"))
    annotation, _ = aligned(tmp_path)
    assert texts(annotation["Ann - words"])[:3] == ["the", "fudge", "took"]


@pytest.mark.parametrize("is_corrected", [False, True])
def test_naming_the_speaker_later_leaves_no_correction_behind(tmp_path, is_corrected):
    grid = transcribed(tmp_path / "a.flac")
    aligned(tmp_path)
    if is_corrected:
        in_praat(grid, ("Set interval text", 1, 3, "fudge"))
    (tmp_path / "a.txt").write_text(f"Ann: {JUDGE}")
    aligned(tmp_path)
    ((speaker, words),) = workbench.read_annotation(grid).by_speaker(Role.WORDS).items()
    assert (speaker, texts(words)[1]) == (("", "fudge") if is_corrected else ("Ann", "judge"))


@pytest.mark.parametrize("level", [0, 0.0003, 0.02])
@pytest.mark.parametrize("text", ["yes", "no thanks"])
def test_words_over_silence_are_not_heard(tmp_path, level, text):
    soundfile.write(tmp_path / "a.wav", np.random.default_rng(0).normal(0, level, 32000), 16000)
    (tmp_path / "a.txt").write_text(text)
    annotation, problems = aligned(tmp_path)
    assert annotation["words"].is_blank
    assert "was not heard" in problems


def test_an_impossible_interval_costs_only_itself(tmp_path):
    grid = transcribed(tmp_path / "a.flac")
    (tmp_path / "a.txt").unlink()
    end = workbench.read_audio(tmp_path / "a.flac").duration
    workbench.write_annotation(Annotation.of([tier("said", [0, end - 0.05, end], [JUDGE, JUDGE * 3])]), grid)
    annotation, problems = aligned(tmp_path)
    assert len(annotation["words"].labelled) == 9
    assert f"{end - 0.05:.2f}–{end:.2f} s" in problems


@pytest.mark.parametrize(
    ("tiers", "speakers"),
    [
        ({"ref@A": "story.001", "tx@A": "it is late", "ft@A": "es tarde"}, {"": "tx@A"}),
        ({"spa@A": "es tarde", "tx@A": "it is late", "tx@B": "so it is"}, {"A": "tx@A", "B": "tx@B"}),
        ({"Ann": "a b|c d|e f", "English": "g h|i j|k l"}, {"": "Ann"}),
        ({"line": "s_01|s_02", "Ann": "a b|c d", "Traducción": "e f|g h"}, {"": "Ann"}),
        ({"Ann": "a b|c d", "Spanish": "e f|g h"}, {"": "Ann"}),
        ({"Spanish": "g h||i j", "Ann": "a b|c d|e f"}, {"": "Ann"}),
        ({"FT1": "it is late", "MB": "so it is"}, {"FT1": "FT1", "MB": "MB"}),
    ],
)
def test_only_speech_is_a_speaker(tiers, speakers):
    made = [tier(name, range(text.count("|") + 2), text) for name, text in tiers.items()]
    found = identified(Annotation.of(made), Settings()).by_speaker(Role.UTTERANCES)
    assert {speaker: own.name for speaker, own in found.items()} == speakers

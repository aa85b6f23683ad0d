"""Speakers as the commands settle them, from paths, tiers and voices."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import workbench
from tests.helpers import DEMO
from workbench import Annotation, Corpus, Progress, read_annotation, read_audio, write_annotation
from workbench.datasets.utterances import read_utterances


def lay_out(folder, pattern, voices=("slt", "rms"), numbers=range(1, 5)):
    """Copy demo sentences to paths made from `pattern`, and return each path's true voice."""
    truth = {}
    for place, voice in enumerate(voices):
        for number in numbers:
            name = pattern.format(who=["anna", "bob"][place], code=place + 11, n=number, half=number % 2, i=len(truth))
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            for suffix in (".flac", ".TextGrid"):
                shutil.copyfile(DEMO / voice / f"sentence-{number}{suffix}", folder / f"{name}{suffix}")
            truth[f"{name}.flac"] = voice
    return truth


def settled(folder):
    return read_utterances(Corpus(folder), Progress())


@pytest.mark.parametrize(
    "pattern",
    [
        *("{who}/day{half}/{n}", "day{half}/{who}/{n}", "{who}/room{half}/{n}", "room{half}/{who}/{n}"),
        *("{who}_{n}", "{who}{n}", "{n}_{code}", "room{half}/{who}_{n}", "session{code}/{n}"),
    ],
)
def test_two_speakers_are_found_however_they_are_laid_out(tmp_path, pattern):
    truth, found = lay_out(tmp_path, pattern), settled(tmp_path)
    assert len({u.speaker for u in found}) == len({(u.speaker, truth[u.recording.name]) for u in found}) == 2
    assert not any(u.speaker_doubt for u in found)


@pytest.mark.parametrize("pattern", ["{i}", "take{half}/{n}", "{half}x_{n}", "cue{half}_{n}"])
def test_one_voice_is_one_speaker(tmp_path, pattern):
    lay_out(tmp_path, pattern, ["awb"], range(1, 9))
    assert {(u.speaker, u.speaker_doubt) for u in settled(tmp_path)} == {(tmp_path.name, "")}


def test_the_demo_keeps_its_speakers():
    assert {(u.speaker, u.speaker_doubt, u.copy_of) for u in settled(DEMO)} == {
        (voice, "", "") for voice in ("awb", "kal16", "rms", "slt")
    }


def test_one_voice_in_two_folders_is_doubted(tmp_path):
    lay_out(tmp_path, "north/{n}", ["awb"])
    lay_out(tmp_path, "south/{n}", ["awb"], range(5, 9))
    assert all("sound like one person" in u.speaker_doubt for u in settled(tmp_path))


def test_voices_that_no_name_tells_apart_are_not_normalised_unless_the_settings_say_so(tmp_path):
    lay_out(tmp_path, "{i}", numbers=[1, 2])
    rows = workbench.measure(tmp_path, progress=(progress := Progress()))
    assert all(np.isnan([row["F1_50_lobanov"], row["F1_50_nearey"]]).all() and row["F1_50"] > 0 for row in rows)
    assert any("several voices" in note for note in progress.notes)
    (tmp_path / "workbench.toml").write_text('speaker_by = "folder"')
    assert all(np.isfinite(row["F1_50_lobanov"]) for row in workbench.measure(tmp_path))


def test_a_backup_changes_no_normalised_value_and_makes_no_speaker(tmp_path):
    lay_out(tmp_path, "{who}/{n}", numbers=[1, 2])
    before = [(row["file"], row["F2_50_lobanov"]) for row in workbench.measure(tmp_path)]
    lay_out(tmp_path, "aside/more/{n}", ["slt"], [1])
    rows = workbench.measure(tmp_path, progress=(progress := Progress()))
    assert [(row["file"], row["F2_50_lobanov"]) for row in rows if not row["copy_of"]] == before
    copies = {(row["speaker"], row["copy_of"], "copy" in row["doubtful"]) for row in rows if row["copy_of"]}
    assert copies == {("anna", "anna/1.flac", True)}
    assert any("aside/more/1.flac (of anna/1.flac)" in note for note in progress.notes)


def test_the_labelled_copy_is_the_original(tmp_path):
    lay_out(tmp_path, "backup/{n}", ["slt"], [1])
    soundfile.write(tmp_path / "a.wav", read_audio(tmp_path / "backup/1.flac").samples, 16000)
    assert {u.recording.name: u.copy_of for u in settled(tmp_path)} == {"a.wav": "backup/1.flac", "backup/1.flac": ""}


def interview(path, turns, labelled=None):
    """Write one demo sentence for each (tier's speaker, voice, number), one after another."""
    sounds = [read_audio(DEMO / voice / f"sentence-{number}.flac") for _, voice, number in turns]
    soundfile.write(path, np.concatenate([sound.samples for sound in sounds]), 16000)
    tiers, start = [], 0.0
    for (who, voice, number), sound in zip(turns, sounds, strict=True):
        phones = read_annotation(DEMO / voice / f"sentence-{number}.TextGrid")["phones"]
        labels = [label._replace(start=label.start + start, end=label.end + start) for label in phones.labels]
        if labelled in (None, who):
            tiers.append(replace(phones, name=f"{who} - phones", labels=labels, start=start, end=labels[-1].end))
        start += sound.duration
    write_annotation(Annotation.of(tiers), path.with_suffix(".TextGrid"))


def test_participants_are_different_people_and_their_interviewer_is_one(tmp_path):
    interview(tmp_path / "one.wav", [("Interviewer", "awb", 1), ("Participant", "slt", 2)])
    interview(tmp_path / "two.wav", [("Interviewer", "awb", 3), ("Participant", "rms", 4)])
    expected = {"Interviewer", "one/Participant", "two/Participant"}
    assert {u.speaker for u in settled(tmp_path)} == expected
    assert {row["speaker"] for row in workbench.search(tmp_path, "[aeiou].+", tier="phones")} == expected
    assert {row["speaker"] for row in workbench.classify(tmp_path)} == expected


def test_a_conversation_copied_for_each_of_its_people_loses_neither(tmp_path):
    for who in ("Anna", "Bob"):
        interview(tmp_path / f"{who}.wav", [("Anna", "slt", 1), ("Bob", "rms", 2)], labelled=who)
    assert [(u.speaker, u.copy_of) for u in settled(tmp_path)] == [("Anna", ""), ("Bob", "")]


@pytest.mark.parametrize(
    ("name", "count"), [("timit", 12), ("hillenbrand", 96), ("words-australian", 1), ("emu-ae", 1), ("pitch", 2)]
)
def test_real_corpora_have_their_own_speakers(data, name, count):
    found = settled(data / name)
    assert len({u.speaker for u in found}) == count
    assert not any(u.speaker_doubt or u.copy_of for u in found)


def test_folders_named_after_several_people_are_not_speakers(tmp_path):
    lay_out(tmp_path, "women/{n}", ["slt"], [1, 2])
    lay_out(tmp_path, "men/{n}", ["rms"], [1, 2])
    assert all("several people" in u.speaker_doubt for u in settled(tmp_path))

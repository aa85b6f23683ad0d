"""Editing, sorting, aligning and exporting turns."""

import random
from contextlib import suppress

import docx
import pysubs2
import pytest

import workbench
from tests.helpers import JUDGE, run
from tests.transcription.talks import MODELS, TAKES, as_transcribed, conversation, said, words_of
from workbench import Corpus, Progress, Role, read_annotation, write_annotation
from workbench.annotation import edits
from workbench.commands.align import corpus_aligner
from workbench.formats.audio import AudioFile
from workbench.formats.transcripts.reading import read_transcript
from workbench.phonetics.lexicon import Lexicon
from workbench.transcription import turn_edits
from workbench.transcription.realigning import realigned
from workbench.transcription.resorting import resorted
from workbench.transcription.texts import pieces_of, places_of
from workbench.transcription.turn_tiers import corrected_turns, turns_in, under, with_transcribed


@pytest.fixture
def path(tmp_path):
    return tmp_path / "talk.flac"


@pytest.fixture
def talk(path):
    return as_transcribed(path, conversation(path))


def with_word(annotation, old, new):
    tier = annotation["Speaker 1 - words"]
    index = [label.text for label in tier.labels].index(old)
    return annotation.with_tier(annotation.index_of(tier), edits.set_text(tier, index, new))


@pytest.mark.parametrize(
    ("language", "text", "pieces"),
    [
        ("en", "“Well, it’s 3.5 km.”", ["“Well, ", "it’s ", "3.5 ", "km.”"]),
        ("es", "Sí. ¿No?", ["Sí. ", "¿No?"]),
        ("tr", "İyi, IŞIK", ["İyi, ", "IŞIK"]),
        ("zh", "我们，学习。", ["我们，", "学习。"]),
    ],
)
def test_each_word_keeps_its_punctuation(language, text, pieces):
    lexicon = Lexicon(language)
    assert pieces_of(text, places_of(text, lexicon.words(text), lexicon)) == pieces


def test_splitting_and_joining_keep_every_word(talk):
    first = turns_in(talk)[0]
    parted = turn_edits.split(talk, first, JUDGE, JUDGE.index("ort"), 0.0, Lexicon())
    assert [text for _, text in said(parted)[:2]] == ["The judge took a short", "pause before she spoke."]
    assert turns_in(parted)[1].turn.start == pytest.approx(talk["Speaker 1 - words"].labelled[5].start, abs=0.01)
    whole = turn_edits.joined(parted, turns_in(parted)[1])
    assert (said(whole), whole.tiers[1:]) == (said(talk), talk.tiers[1:])


def test_a_turn_takes_its_corrections_to_another_speaker_and_stays_model_labelled(talk):
    talk = with_word(talk, "judge", "fudge")
    given = turn_edits.given_to(talk, turns_in(talk)[0], "Speaker 2")
    assert (words_of(given, "Speaker 2")[:2], "fudge" in words_of(given, "Speaker 1")) == (["the", "fudge"], False)
    assert given["Speaker 2 - phones"].labelled[0] == talk["Speaker 1 - phones"].labelled[0]
    assert not turns_in(given)[0].turn.trusted


def test_a_turn_that_is_given_into_the_middle_of_another_is_read_in_its_place(talk):
    texts = [text for _, text in said(talk)]
    talk = turn_edits.joined(talk, turns_in(talk)[2])
    assert said(turn_edits.given_to(talk, turns_in(talk)[1], "Speaker 1"))[0] == ("Speaker 1", " ".join(texts[:3]))


def test_turns_whose_margins_overlap_stay_two_under_one_speaker(path):
    first, second, *_ = conversation(path)
    talk = as_transcribed(path, [first._replace(turn=first.turn._replace(end=second.turn.start + 0.05)), second])
    given = turn_edits.given_to(talk, turns_in(talk)[1], "Speaker 1")
    assert said(given) == [("Speaker 1", text) for _, text in said(talk)]
    assert words_of(given, "Speaker 1") == words_of(talk, "Speaker 1") + words_of(talk, "Speaker 2")


def test_speakers_are_named_swapped_and_merged(talk, path):
    swapped = turn_edits.with_names(talk, {"Speaker 1": "Speaker 2", "Speaker 2": "Speaker 1"})
    assert words_of(swapped, "Speaker 2") == words_of(talk, "Speaker 1")
    write_annotation(
        turn_edits.with_names(talk, {"Speaker 1": "Notes - B", "Speaker 2": "Notes - B"}),
        grid := path.with_suffix(".TextGrid"),
    )
    merged = read_annotation(grid)
    assert (said(merged), len(merged.tiers)) == ([("Notes - B", text) for _, text in said(talk)], 3)


def test_a_few_placed_turns_sort_the_rest(path):
    turns = conversation(path, [*TAKES, "rms/sentence-2", "slt/sentence-1"])
    mixed = as_transcribed(path, [each._replace(speaker="Speaker 1") for each in turns])
    mixed = turn_edits.given_to(mixed, turns_in(mixed)[0], "Speaker 1")
    mixed = turn_edits.given_to(mixed, turns_in(mixed)[1], "Speaker 2")
    found, count = resorted(mixed, AudioFile(path), Progress())
    assert (said(found), count) == ([(each.speaker, each.turn.text) for each in turns], 3)


def test_a_typed_turn_is_aligned_round_a_corrected_boundary(talk, path):
    phones = talk["Speaker 1 - phones"]
    index = phones.index_at(talk["Speaker 1 - words"].labelled[1].middle)
    talk = edits.move_boundaries(talk, [(talk.index_of(phones), index)], time := phones.labels[index].start + 0.013)
    talk = turn_edits.retyped(talk, turns_in(talk)[0], JUDGE.replace("pause", "paws um"), Lexicon())
    found = realigned(corpus_aligner(Corpus(path), None), AudioFile(path), talk, turns_in(talk)[0], Progress())
    assert " ".join(word.text for word in found.words) == "the judge took a short paws um before she spoke"
    assert time in [phone.start for phone in found.phones]


def test_a_word_that_is_corrected_on_its_tier_is_in_the_text_until_that_is_retyped(talk):
    talk = with_word(with_word(talk, "judge", "Fudge"), "short", "")
    assert corrected_turns(talk, Lexicon)[0].turn.text == "The Fudge took a pause before she spoke."
    talk = turn_edits.retyped(talk, turns_in(talk)[0], "The fudges took a short pause.", Lexicon())
    assert corrected_turns(talk, Lexicon)[0].turn.text == "The fudges took a short pause."


def test_new_turns_replace_only_what_nobody_has_touched(talk, path):
    talk = with_word(talk, "judge", "fudge")
    again = [each._replace(speaker="Speaker 2", turn=each.turn._replace(text="New.")) for each in conversation(path)]
    found = with_transcribed(talk, ["Speaker 1"], (0, talk.end), again, MODELS)
    assert said(found) == [("Speaker 1", JUDGE), *[("Speaker 2", "New.")] * 5]
    assert words_of(found, "Speaker 1") == words_of(talk, "Speaker 1")[:9]


def test_a_models_turns_are_what_align_reads(talk, path):
    write_annotation(talk, path.with_suffix(".TextGrid"))
    found = workbench.align(path)["talk.flac"]
    assert (words_of(found, "Speaker 2"), len(found.by_speaker(Role.UTTERANCES))) == (words_of(talk, "Speaker 2"), 2)


def test_a_transcript_is_exported_with_its_corrections_and_says_whose_it_is(talk, path, tmp_path):
    write_annotation(with_word(talk, "judge", "<fudge>"), grid := path.with_suffix(".TextGrid"))
    wanted = JUDGE.replace("judge", "<fudge>")
    for name, options in (("a.docx", ()), ("a.srt", ()), ("a.txt", ("--format", "text"))):
        assert run("convert", grid, tmp_path / name, *options) == 0
    notice, first, *_ = (paragraph.text for paragraph in docx.Document(tmp_path / "a.docx").paragraphs)
    assert ("6 of these 6 turns are model-labelled" in notice, first) == (True, f"[0:00] Speaker 1: {wanted}")
    cue = pysubs2.load(tmp_path / "a.srt", keep_html_tags=True)[0]
    assert (cue.text, cue.end) == (f"Speaker 1: {wanted}", round(1000 * turns_in(talk)[0].turn.end))
    assert [each[:2] for each in read_transcript(tmp_path / "a.txt", "a").passages] == [
        ("Speaker 1", wanted),
        *said(talk)[1:],
    ]
    assert run("convert", grid, path.with_suffix(".txt"), "--format", "text") == 1


@pytest.mark.parametrize("seed", range(5))
def test_no_sequence_of_edits_loses_a_word_or_parts_it_from_its_text(talk, seed):
    def timed_words(annotation):
        return sorted(word[:3] for tier in annotation.by_speaker(Role.WORDS).values() for word in tier.labelled)

    chance, wanted, lexicon = random.Random(seed), timed_words(talk), Lexicon()
    for _ in range(40):
        turn, name = chance.choice(turns_in(talk)), chance.choice(["Speaker 1", "Speaker 2", "Ann"])
        with suppress(edits.EditError):
            match chance.randrange(7):
                case 0 | 1:
                    talk = turn_edits.split(
                        talk, turn, turn.turn.text, chance.randrange(len(turn.turn.text)), -1, lexicon
                    )
                case 2:
                    talk = turn_edits.joined(talk, turn)
                case 3:
                    talk = turn_edits.renamed(talk, turn.speaker, name)
                case _:
                    talk = turn_edits.given_to(talk, turn, name)
        assert timed_words(talk) == wanted
        for speaker, own, *_ in turns_in(talk):
            assert lexicon.words(own.text) == [a.text for a in under(talk, speaker, Role.WORDS, own.span) if a.text]

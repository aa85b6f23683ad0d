"""No figure comes from a model's own labels, from its training audio, or from a split that cannot give one."""

import gc
import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import workbench
from tests.helpers import DEMO, by_model, tier, transcribed, vowel
from workbench import Annotation, Corpus, Progress, WorkbenchError, read_annotation, read_audio, write_annotation
from workbench.annotation import edits
from workbench.annotation.model import Role, Tier
from workbench.datasets import store
from workbench.datasets.splits import cross_validation
from workbench.datasets.trust import has_trusted_text, own_labels
from workbench.datasets.utterances import Segment, read_utterances
from workbench.evaluation.examples import phone_examples
from workbench.evaluation.reading import read_dataset
from workbench.evaluation.vowel_experiment import Decision
from workbench.evaluation.vowel_labels import all_tokens, vowel_labels
from workbench.vowels.listeners import NOT_SURE, ListeningSession
from workbench.vowels.tokens import Token

FORMANTS = {"iy": [280, 2250, 3000], "eh": [550, 1800, 2600], "aa": [720, 1100, 2500], "uw": [310, 870, 2250]}
HVD = {"heed": "iy", "head": "eh", "hod": "aa", "who'd": "uw"}
BVT = {"beat": "iy", "bet": "eh", "bot": "aa", "boot": "uw"}
KVP = {"keep": "iy", "kept": "eh", "cop": "aa", "coop": "uw"}


def word_list(folder, words, repetitions):
    """One speaker's synthetic vowels, each take a little unlike the others."""
    chance = np.random.default_rng(0)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "workbench.toml").write_text('speaker_by = "folder"\nphone_set = "arpabet"')
    for number, (word, symbol) in enumerate([*words.items()] * repetitions):
        seconds = 0.25 + 0.004 * number
        sound = vowel(FORMANTS[symbol] * chance.uniform(0.97, 1.03, 3), 100 + 1.7 * number, seconds)
        soundfile.write(path := folder / f"{number}.wav", np.pad(sound.samples, 1600), 16000)
        path.with_suffix(".txt").write_text(word)
        phones = tier("phones", [0, 0.1, 0.1 + seconds, 0.2 + seconds], f"|{symbol}|")
        write_annotation(Annotation.of([phones]), path.with_suffix(".TextGrid"))
    return folder


def vowels_of(path, **options):
    return workbench.evaluate(path, recipes=["pairwise"], progress=Progress(), **options)


def test_one_speakers_repeated_list_is_scored_on_held_out_repetitions(tmp_path):
    evaluation = vowels_of(word_list(tmp_path, HVD, 6))
    assert evaluation.vowels[0].score.top[0] > 90
    assert evaluation.vowels[0].score.confusion.total == 24
    assert "new repetitions, but not for new words" in " ".join(evaluation.notes)


def test_words_are_held_out_where_other_words_teach_their_vowels(tmp_path):
    words = dict(sorted((HVD | BVT | KVP).items(), key=lambda pair: pair[0][::-1]))
    evaluation = vowels_of(word_list(tmp_path, words, 2))
    for fold in evaluation.split.folds:
        assert {each.text() for each in fold.train}.isdisjoint(each.text() for each in fold.test)
        assert {each.vowels[0].symbol for each in fold.test} == set(FORMANTS)
    assert evaluation.vowels[0].score.top[0] > 90


@pytest.mark.parametrize("repetitions", [1, 2])
def test_a_list_that_no_split_can_score_is_refused(tmp_path, repetitions):
    with pytest.raises(WorkbenchError, match=r"Too few vowels|cannot be scored"):
        vowels_of(word_list(tmp_path, HVD, repetitions))


def test_a_test_set_of_vowels_that_training_lacks_is_refused(tmp_path):
    train = word_list(tmp_path / "a", {"heed": "iy", "head": "eh"}, 4)
    with pytest.raises(WorkbenchError, match=r"cannot be scored: 100% .*\(aa, uw\)"):
        vowels_of(train, test=word_list(tmp_path / "b", {"hod": "aa", "who'd": "uw"}, 2))


def test_a_backup_inside_the_corpus_changes_no_figure(small, tmp_path):
    before = vowels_of(small).vowels[0].score
    shutil.move(shutil.copytree(small, tmp_path / "backup"), small)
    evaluation = vowels_of(small)
    after = evaluation.vowels[0].score
    assert (after.top, after.confusion.total, len(evaluation.tested)) == (before.top, before.confusion.total, 24)
    for fold in evaluation.split.folds:
        assert {each.copy_of for each in fold.test}.isdisjoint(each.name for each in fold.train)


def test_a_copy_of_a_test_recording_in_another_format_is_not_trained_on(small, tmp_path):
    (test := tmp_path / "test" / "zed").mkdir(parents=True)
    for number, path in enumerate(sorted(small.glob("slt/*.flac"))):
        soundfile.write(test / f"{number}.wav", 0.5 * read_audio(path).resampled(22050).samples, 22050)
        shutil.copyfile(path.with_suffix(".TextGrid"), test / f"{number}.TextGrid")
    (fold,) = vowels_of(small, test=test.parent).split.folds
    assert {each.speaker for each in fold.train} == {"awb", "rms"}


def test_copies_are_known_among_recordings_that_have_only_text(tmp_path):
    for name, take in (("a/1.flac", "rms"), ("a/1 copy.flac", "rms"), ("b/2.flac", "slt")):
        words = read_annotation(DEMO / take / "sentence-1.TextGrid")["words"].labelled
        transcribed(tmp_path / name, f"{take}/sentence-1", " ".join(word.text for word in words))
    dataset = read_dataset(Corpus(tmp_path), Progress())
    assert [(each.name, each.speaker) for each in dataset.labelled] == [("a/1.flac", "a"), ("b/2.flac", "b")]
    assert ([each.copy_of for each in dataset.unlabelled], dataset.source) == (["a/1.flac"], "model-labelled")


def test_speakers_in_doubt_are_not_said_to_be_on_one_side(small):
    utterances = read_utterances(Corpus(small), Progress())
    assert "no speaker on both sides" in cross_validation(utterances, [], 3).notes[0]
    utterances[0] = replace(utterances[0], speaker_doubt="two folders sound alike")
    note = cross_validation(utterances, [], 3).notes[0]
    assert "no speaker on both sides" not in note
    assert "two folders sound alike" in note


def as_a_models(path, change):
    annotation = Annotation.of(by_model(each) for each in read_annotation(path).tiers)
    write_annotation(change(annotation), path)


def test_a_check_with_the_phones_hidden_vouches_for_none_of_them(small):
    for path in small.glob("slt/*.TextGrid"):
        as_a_models(path, lambda annotation: edits.mark_checked(annotation, True, shown=[0]))
    assert {each.speaker for each in read_dataset(Corpus(small), Progress()).labelled} == {"awb", "rms"}
    with pytest.raises(WorkbenchError, match=r"0 boundaries .* while their phones are shown"):
        workbench.learn(small / "slt")


def test_only_the_finished_part_of_a_models_tier_is_used(small):
    path = small / "slt/sentence-1.TextGrid"
    as_a_models(path, lambda own: own.with_tier(1, replace(own["phones"], finished=((0.0, 1.0),))))
    dataset = read_dataset(Corpus(small), Progress())
    (utterance,) = [each for each in dataset.labelled if each.name == "slt/sentence-1.flac"]
    (example,) = [each for each in phone_examples(dataset, Progress()) if each.audio.path == utterance.recording.audio]
    assert 0.8 < example.units[-1].end < 1.2
    finished = [each for each in utterance.vowels if each.middle < 1]
    assert [token.segment for token in vowel_labels(dataset, "transcription", [utterance], False)] == finished != []

    session = ListeningSession(dataset.corpus, [t for t in all_tokens(dataset) if t.utterance is utterance], "Al")
    while session.current:
        session.answer(NOT_SURE)
    assert [token.segment for token in vowel_labels(dataset, "Al", [utterance], False)] == finished


@pytest.mark.parametrize("role", [Role.GUESSES, Role.ALTERNATIVE])
def test_guesses_and_alternatives_are_no_reference_even_when_checked(small, role):
    utterance = read_utterances(Corpus(small), Progress())[0]
    lane = tier("excitation", [0, 1], "VOI")
    assert own_labels(replace(utterance, annotation=Annotation.of([lane])), "excitation")
    assert not own_labels(replace(utterance, annotation=Annotation.of([replace(lane, role=role)])), "excitation")


def test_a_models_words_count_only_where_a_person_wrote_the_same(small):
    utterance = read_utterances(Corpus(small), Progress())[0]
    guessed = replace(utterance, words=by_model(utterance.words))
    assert (has_trusted_text(utterance), has_trusted_text(guessed)) == (True, False)
    (small / "awb/sentence-1.txt").write_text(utterance.text().upper() + ".")
    assert has_trusted_text(replace(read_utterances(Corpus(small), Progress())[0], words=guessed.words))


def labels_in_memory():
    gc.collect()
    return sum(type(each) in (Tier, Segment, Token, Decision) for each in gc.get_objects())


def test_results_wait_on_disk_unchanged_and_outlast_later_edits(small, monkeypatch):
    def run():
        return workbench.evaluate(small, recipes=["mlp", "pairwise"], features="cepstral")

    def contents(evaluation):
        return [
            (each.phones, evaluation.examples[each].tiers, evaluation.tiers[0].recognised[each])
            for each in evaluation.tested
        ] + [(token.span, decision.ranking) for token, decision in evaluation.vowels[0].decisions.items()]

    wanted = contents(run())
    monkeypatch.setattr(store, "RECENT_BYTES", 1)
    monkeypatch.setattr(store, "_FEWEST_RECENT", 1)
    before = labels_in_memory()
    evaluation = run()
    assert labels_in_memory() - before < 100  # Each of the twelve recordings has about 70 such objects.
    for path in small.glob("*/*.TextGrid"):
        path.unlink()
    assert contents(evaluation) == wanted

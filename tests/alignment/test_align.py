import shutil
from itertools import pairwise

import numpy as np
import pytest
import soundfile

import workbench
from tests.helpers import DEMO, by_model, run, spoken, tier, timit_folds
from workbench import Annotation, Corpus, Progress, Sound, Tier, read_annotation, read_audio, write_annotation
from workbench.alignment.recordings import CorpusAligner
from workbench.alignment.selection import align_selection
from workbench.alignment.shipped import shipped_phone_model
from workbench.annotation import edits
from workbench.corpus.review import accepted, review
from workbench.encoders import feature_cache
from workbench.encoders.registry import ENCODERS
from workbench.phonetics.lexicon import Lexicon
from workbench.phonetics.transcripts import words_in
from workbench.storage import MODELS

JUDGE = DEMO / "rms/sentence-1.flac"
TRUTH = read_annotation(JUDGE.with_suffix(".TextGrid"))


def said(folder, text, source=JUDGE):
    shutil.copyfile(source, folder / "a.flac")
    (folder / "a.txt").write_text(text, encoding="utf-8")
    return folder


def errors(found, wanted):
    return np.array(
        [abs(a[side] - b[side]) for a, b in zip(found.labelled, wanted.labelled, strict=True) for side in (0, 1)]
    )


def joined(paths):
    """Demo sentences end to end, and their words."""
    sounds, words = [read_audio(path).samples for path in paths], []
    for path, offset in zip(paths, np.cumsum([0, *map(len, sounds)]) / 16000, strict=False):
        words.append(
            [
                a._replace(start=a.start + offset, end=a.end + offset)
                for a in read_annotation(path.with_suffix(".TextGrid"))["words"].labelled
            ]
        )
    return np.concatenate(sounds), words


def test_a_first_recording_aligns_with_no_training_from_text_as_people_type_it(tmp_path):
    assert (
        run("align", said(tmp_path, "“The JUDGE took—a short pause, before she spoke!”\r\n"), "--out", tmp_path / "out")
        == 0
    )
    found = read_annotation(tmp_path / "out/a.TextGrid")
    assert [label.text for label in found["words"].labelled] == [label.text for label in TRUTH["words"].labelled]
    assert np.median(errors(found["words"], TRUTH["words"])) < 0.02
    assert [label.text for label in found["phones"].between(*found["words"].labelled[1][:2])] == ["JH", "AH1", "JH"]
    assert all(label.source == "model" and 0 <= label.confidence <= 1 for label in found["phones"].labelled)
    assert all(0 <= label.boundary_confidence <= 1 for label in found["phones"].labelled)


def test_transcripts_are_split_into_words():
    text = "It’s 1,250 — well-known [door slams] U.S. $3.50… naïve हिंदी"
    assert words_in(text) == ["it's", "1,250", "well-known", "[door slams]", "u.s.", "$3.50", "naïve", "हिंदी"]


@pytest.mark.parametrize(
    ("word", "reading"),
    [("42", "forty two"), ("1984", "nineteen eighty four"), ("3rd", "third"), ("$2", "two dollars")],
)
def test_digits_are_read_out(word, reading):
    lexicon = Lexicon()
    assert sum((lexicon.pronunciations(each)[0] for each in reading.split()), ()) in lexicon.pronunciations(word)


def test_unknown_words_get_phones_and_are_listed_and_noises_are_allowed(tmp_path):
    said(tmp_path, "the judge [cough] a short pawze before she spoke")
    assert run("align", tmp_path, "--out", tmp_path / "out") == 0
    found = read_annotation(tmp_path / "out/a.TextGrid")
    assert found["phones"].text_at(TRUTH["words"].labelled[2].middle) == "spn"
    assert (tmp_path / "out/unknown-words.dict").read_text() == "pawze\tP AO1 Z\n"


@pytest.mark.parametrize(
    ("entries", "phones"),
    [
        (";;; mine\nFISH  F IH1 SH\nFISH(2)  B AO1 L", "F IH1 SH"),
        ("fish\t0.99\t0.1\t1.0\t1.0\tf ɪ ʃ", "f ɪ ʃ"),
        ('fish f "I S\ncat k { t\ncot k Q t', 'f "I S'),
    ],
)
def test_dictionaries_keep_their_own_symbols(tmp_path, entries, phones):
    (tmp_path / "own.dict").write_text(entries, encoding="utf-8")
    found = workbench.align(said(tmp_path, "Fish", DEMO / "kal16/word-fish.flac"), dictionary=tmp_path / "own.dict")
    assert [label.text for label in found["a.flac"]["phones"].labelled] == phones.split()


def test_another_language_aligns_at_once_from_a_spelling_table_or_by_its_code(tmp_path):
    said(tmp_path, "фиш", DEMO / "kal16/word-fish.flac")
    assert workbench.align(tmp_path, language="ru")["a.flac"]["phones"].labelled[0].text == "fʲ"
    (tmp_path / "letters.csv").write_text("spelling,ipa\nф,f\nи,i\nш,ʂ\n", encoding="utf-8")
    (tmp_path / "workbench.toml").write_text('language = "xx"\nspelling = "letters.csv"')
    found = workbench.align(tmp_path)["a.flac"]["phones"]
    assert [label.text for label in found.labelled] == ["ф", "и", "ш"]
    assert errors(found, read_annotation(DEMO / "kal16/word-fish.TextGrid")["phones"])[1:-1].max() < 0.03


def test_a_wrong_transcript_is_reported_and_not_forced_silently(tmp_path, capsys):
    assert run("align", said(tmp_path, "many yellow lemons are growing in my garden"), "--out", tmp_path / "out") == 1
    assert "a.flac: does not match its transcript at" in capsys.readouterr().err
    assert read_annotation(tmp_path / "out/a.TextGrid")["mismatches"].labels


def test_a_long_recording_aligns_past_a_missing_and_an_extra_sentence(tmp_path):
    samples, sentences = joined(sorted(DEMO.glob("*/sentence-*.flac")))
    soundfile.write(tmp_path / "a.wav", samples, 16000)
    texts = [" ".join(word.text for word in words) for words in sentences]
    texts[9], texts[20] = "", texts[20] + " zebras giggle whenever jugglers visit museums in july"
    (tmp_path / "a.txt").write_text("\n".join(texts))
    found = workbench.align(tmp_path, progress=(progress := Progress()))["a.wav"]
    assert len(samples) / 16000 > 80
    wanted = Tier("", tuple(word for n, words in enumerate(sentences) if n != 9 for word in words), 0, 0)
    assert np.percentile(errors(found["words"], wanted), 90) < 0.06
    extra, absent = found["mismatches"].labels
    assert (extra.start, extra.text) == (
        pytest.approx(sentences[9][0].start, abs=0.3),
        "speech that is not in the transcript",
    )
    assert (absent.start, "zebras giggle" in absent.text) == (pytest.approx(sentences[20][-1].end, abs=0.5), True)
    assert len(progress.problems) == 1
    assert all(a.end == b.start > a.start for a, b in pairwise(found["phones"].labels))


def test_an_interview_gets_a_pair_of_tiers_for_each_speaker_and_keeps_the_others(tmp_path):
    (first, (one,)), (second, (two,)) = joined([JUDGE]), joined([DEMO / "slt/sentence-1.flac"])
    channels = np.stack([np.pad(first, (0, 96000 - len(first))), np.pad(second, (32000, 64000 - len(second)))], axis=1)
    soundfile.write(tmp_path / "a.wav", channels, 16000)
    turns = [
        tier(who, edges, ["", " ".join(w.text for w in words), ""])
        for who, edges, words in (("Al", [0, 0.05, 3.2, 6], one), ("Bo", [0, 2, 5, 6], two))
    ]
    write_annotation(own := Annotation.of([*turns, tier("notes", [0, 6], ["a noisy room"])]), tmp_path / "a.TextGrid")
    (tmp_path / "workbench.toml").write_text("speaker_channels = { Al = 1, Bo = 2 }")
    found = workbench.align(tmp_path)["a.wav"]
    assert found.tiers[:3] == own.tiers
    assert [each.name for each in found.tiers[3:]] == ["Al - words", "Al - phones", "Bo - words", "Bo - phones"]
    assert found["Bo - words"].labelled[1].start == pytest.approx(2 + two[1].start, abs=0.05)
    assert found["Bo - words"].labelled[0].start < found["Al - words"].labelled[-1].end


def test_retime_keeps_the_labels_and_ignores_their_old_times(tmp_path):
    shutil.copyfile(JUDGE, tmp_path / "a.flac")
    texts = [label.text or "pau" for label in TRUTH["phones"].labels]
    write_annotation(
        Annotation.of([tier("phones", np.linspace(0, 2, len(texts) + 1).tolist(), texts)]), tmp_path / "a.TextGrid"
    )
    assert run("align", tmp_path, "--retime", "--out", tmp_path / "out") == 0
    found = read_annotation(tmp_path / "out/a.TextGrid")
    assert (
        [label.text for label in found["phones"].labels]
        == [label.text for label in found["phones (original)"].labelled]
        == texts
    )
    assert (
        np.median([abs(a.start - b.start) for a, b in zip(found["phones"].labels, TRUTH["phones"].labels, strict=True)])
        < 0.015
    )


def test_realigning_a_selection_leaves_fixed_boundaries_and_everything_outside(tmp_path):
    corpus = Corpus(said(tmp_path, " ".join(label.text for label in TRUTH["words"].labelled)))
    aligned = workbench.align(corpus)["a.flac"]
    words = aligned["words"].labels
    before = edits.move_boundaries(aligned, [(0, 3)], fixed := words[3].start + 0.03)
    aligner = CorpusAligner(corpus, shipped_phone_model())
    audio = corpus.catalogue.audio(corpus.catalogue.recordings[0])
    after = align_selection(aligner, audio, before, 0, (words[2].start, words[5].end), Progress())
    assert [label.text for label in after["words"].labelled] == [label.text for label in aligned["words"].labelled]
    assert after["words"].boundary_at(fixed)
    assert after["phones"].boundary_at(fixed)
    assert after["phones"].between(words[5].end, 9) == aligned["phones"].between(words[5].end, 9)


def test_the_review_queue_starts_with_the_most_doubtful_and_forgets_what_is_accepted(tmp_path):
    workbench.align(said(tmp_path, "the judge took a short pose before she spoke"), out=tmp_path)
    queue = review(Corpus(tmp_path), [], Progress()).items
    assert (queue[0].text, queue[0].doubts[0].reason) == ("pose", "does not sound like OW1")
    write_annotation(accepted(read_annotation(tmp_path / "a.TextGrid"), queue[0]), tmp_path / "a.TextGrid")
    assert review(Corpus(tmp_path), [], Progress()).items == queue[1:]
    label = read_annotation(tmp_path / "a.TextGrid")["phones"].between(*queue[0].doubts[0].label.span)[0]
    assert (label.source, label.checked) == ("model", True)


def test_learning_follows_the_users_habit_and_redoes_only_unchecked_material(small):
    for path in small.glob("*/*.TextGrid"):  # this labeller puts every boundary 30 ms late
        own = read_annotation(path)
        late = [
            Tier.spanning(t.name, [a._replace(start=a.start + 0.03, end=a.end + 0.03) for a in t.labelled], 0, t.end)
            for t in own.tiers
        ]
        if path.parent.name == "slt":
            tiers = [by_model(t) for t in own.tiers]
            kept, tiers[1] = tiers[1].labels[3][:3], edits.accept(tiers[1], 3)
            write_annotation(Annotation.of(tiers), last := path)
        else:
            write_annotation(edits.mark_checked(Annotation.of(late), True), path)
    checked = (small / "awb/sentence-1.TextGrid").read_bytes()
    learnt = workbench.learn(small, redo=True)
    assert learnt.after[1] < 0.7 * learnt.before[1]
    assert (learnt.redone, (small / "awb/sentence-1.TextGrid").read_bytes()) == (4, checked)
    assert kept in [label[:3] for label in read_annotation(last)["phones"].labels]


def test_an_aligner_trains_on_text_alone(small, tmp_path):
    for path in list(small.glob("*/*.TextGrid")):
        path.with_suffix(".txt").write_text(" ".join(label.text for label in read_annotation(path)["words"].labelled))
        path.unlink()
    assert run("train", "aligner", small, "--language", "en-gb", "--out", tmp_path / "own.model") == 0
    found = workbench.align(small / "rms", model=tmp_path / "own.model", language="en-gb")["sentence-1.flac"]
    assert np.median(errors(found["words"], TRUTH["words"])) < 0.025


def test_the_shipped_recognisers_work_on_a_first_recording(tmp_path):
    shutil.copyfile(next(DEMO.glob("*/word-cheese.flac")), tmp_path / "a.flac")
    assert [row["label"] for row in workbench.classify(tmp_path)] == ["iy"]
    shutil.copyfile(DEMO / "rms/word-coat.flac", tmp_path / "a.flac")
    found = workbench.recognise(tmp_path, words=["cat", "coat", "moon", "boat"])["a.flac"]
    assert spoken(found["words"])[0][2] == "coat"
    assert [label.text for label in found["obstruent"].labels][1:4] == ["FX", "VOC", "SIL"]


def test_the_encoder_is_the_one_that_users_models_were_trained_on():
    """Stored heads only work on these weights. Other weights need a front end of another name."""
    assert [ENCODERS[name].weights_hash() for name in ("compact-0.2", "compact")] == [
        "ec07106c7b5d4ac7",
        "4ee2bea176470e43",
    ]
    assert sum(path.stat().st_size for path in MODELS.glob("*.model")) < 25e6


def test_features_are_cached_by_content_within_a_bound(home, monkeypatch):
    calls = []

    def features(level):
        return feature_cache.cached_features(
            "test", Sound(np.full(9, level), 16000), lambda s: calls.append(level) or np.zeros(1000), True
        )

    monkeypatch.setattr(feature_cache, "DISK_BYTES", 20_000)
    for level in (1, 2, 1, 3, 4):
        features(level)
    feature_cache._MEMORY.clear()
    features(4)
    assert (calls, len(list(home.glob("cache/*")))) == ([1, 2, 3, 4], 2)


def test_offline_the_large_recipe_says_so_and_the_rest_works(small, monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    evaluation = workbench.evaluate(small, recipes=["large", "mlp"], features="vocoder")
    assert [outcome.system.recipe for outcome in evaluation.tiers] == ["mlp"]
    assert any("could not be downloaded" in note for note in evaluation.notes)
    assert run("download", "--from", tmp_path) == 1


def test_compact_reaches_its_targets_on_a_timit_fold(data, tmp_path):
    train, test = next(timit_folds(data / "timit", tmp_path))
    evaluation = workbench.evaluate(train, test=test, recipes=["compact"])
    assert np.all(np.array([score.accuracy for score in evaluation.tiers[0].scores.values()][:3]) >= [92, 80, 90])
    assert np.all(np.array(evaluation.vowels[0].score.top) >= [66, 85, 92])
    assert evaluation.vowels[0].against_dictionary.confusion.total > 20
    retimed = workbench.align(test, model=workbench.train("aligner", train), retime=True).values()
    assert (
        np.mean(np.concatenate([errors(each["phones"], each["phones (original)"])[2::2] for each in retimed]) <= 0.02)
        >= 0.9
    )


@pytest.mark.parametrize("number", range(1, len(TRUTH["words"].labelled), 2))
def test_a_word_with_no_pronunciation_keeps_its_place(tmp_path, number):
    wanted = TRUTH["words"].labelled
    words = [word.text for word in wanted]
    words[number] = "ก" * len(words[number])
    (tmp_path / "own.dict").write_text(f"{words[number]} spn\n", encoding="utf-8")
    (found,) = workbench.align(said(tmp_path, " ".join(words)), dictionary=tmp_path / "own.dict").values()
    assert found["words"].labelled[number].span == pytest.approx(wanted[number].span, abs=0.08)
    assert [phone.text for phone in found["phones"].labelled].count("spn") == 1


def test_a_short_recording_still_holds_a_long_word_with_no_pronunciation(tmp_path):
    word = max(TRUTH["words"].labelled, key=lambda word: word.duration)
    sound = read_audio(JUDGE)
    soundfile.write(tmp_path / "a.wav", sound.samples[round(word.start * 16000) :][:4000], 16000)
    (tmp_path / "a.txt").write_text("กกกกกกกก", encoding="utf-8")
    (tmp_path / "own.dict").write_text("กกกกกกกก spn\n", encoding="utf-8")
    (found,) = workbench.align(tmp_path, dictionary=tmp_path / "own.dict").values()
    assert [label.duration > 0.2 for label in found["words"].labelled] == [True]

import shutil

import pytest

from tests.helpers import spoken, tier, write_noise
from workbench import Annotation, Corpus, Progress, WorkbenchError, search, write_annotation
from workbench.corpus.search import Query, find, replaced
from workbench.corpus.settings import Settings
from workbench.datasets.splits import cross_validation, held_out
from workbench.datasets.utterances import read_utterances


def add(root, name, phones="h|ay", text=None, tier_name="phones"):
    path = write_noise(root / name)
    write_annotation(Annotation.of([tier(tier_name, [0, 0.5, 1], phones)]), path.with_suffix(".TextGrid"))
    if text:
        path.with_suffix(".txt").write_text(text)


def utterances(root):
    return read_utterances(Corpus(root), Progress())


def test_files_are_found_as_people_keep_them(tmp_path):
    write_noise(tmp_path / "Søren/SA1.WAV", format="NIST")
    (tmp_path / "Søren/SA1.PHN").write_text("0 8000 h#\n8000 16000 iy\n")
    (tmp_path / "Søren/sa1.wrd").write_text("8000 16000 e\n")
    (tmp_path / "Søren/._SA1.WAV").write_bytes(b"resource fork")
    write_noise(tmp_path / "Søren/take.sd", format="WAV")
    first, second = utterances(tmp_path)
    assert (first.name, first.speaker, first.text(), first.vowels[0].symbol) == ("Søren/SA1.WAV", "Søren", "e", "iy")
    assert second.name == "Søren/take.sd"


def test_a_textgrid_wins_and_a_master_file_serves_the_rest(tmp_path):
    add(tmp_path, "s/a.wav", "s|iy")
    write_noise(tmp_path / "s/b.wav")
    (tmp_path / "s/a.phn").write_text("0 16000 aa\n")
    (tmp_path / "all.mlf").write_text('#!MLF!#\n"*/b.lab"\n0 10000000 uw\n.\n')
    assert [u.vowels[0].symbol for u in utterances(tmp_path)] == ["iy", "uw"]


def test_bad_files_are_named_and_the_rest_are_read(tmp_path):
    for name in ("good", "broken", "odd", "noise"):
        add(tmp_path, f"{name}.wav", "s|xyz" if name == "odd" else "s|iy")
    (tmp_path / "broken.TextGrid").write_text("nonsense")
    (tmp_path / "noise.wav").write_text("nonsense")
    progress = Progress()
    assert [u.name for u in read_utterances(Corpus(tmp_path), progress)] == ["good.wav", "odd.wav"]
    causes = {problem.path.name: problem.cause for problem in progress.problems}
    assert causes.keys() == {"broken.TextGrid", "noise.wav", "odd.TextGrid"}
    assert "“xyz” at 0.50 s" in causes["odd.TextGrid"]


def test_an_empty_folder_is_named(tmp_path):
    with pytest.raises(WorkbenchError, match="holds no recordings"):
        utterances(tmp_path)


def test_settings_name_the_tier_map_labels_and_say_who_speaks(tmp_path):
    add(tmp_path, "deep/anna_1.wav", "S|EE", tier_name="mine")
    Settings(phone_tier="mine", label_map={"EE": "iy"}, speaker_by="pattern", speaker_pattern="^(.+)_").write(
        tmp_path / "workbench.toml"
    )
    (found,) = utterances(tmp_path / "deep" / "anna_1.wav")
    assert (found.speaker, found.vowels[0].symbol) == ("anna", "iy")


def test_speakers_can_come_from_a_table(tmp_path):
    add(tmp_path, "1.wav")
    (tmp_path / "who.csv").write_text("File;Speaker\n1;Åsa\n", encoding="cp1252")
    Settings(speaker_by="table", speaker_table="who.csv").write(tmp_path / "workbench.toml")
    assert utterances(tmp_path)[0].speaker == "Åsa"


def test_a_misspelt_setting_is_an_error_and_comments_survive_writing(tmp_path):
    (path := tmp_path / "workbench.toml").write_text('# ours\nchannel = 1\nphone_teir = "x"\n')
    with pytest.raises(WorkbenchError, match="phone_teir: no such setting"):
        Corpus(tmp_path)
    Settings(channel=2).write(path)
    assert path.read_text().startswith("# ours\nchannel = 2\n")


def test_an_interview_has_an_utterance_for_each_speaker(tmp_path):
    tiers = [tier("spk1 - phones", [0, 0.5, 1], "IY1|"), tier("spk2 - phones", [0, 0.5, 1], "|AH0")]
    write_annotation(Annotation.of(tiers), write_noise(tmp_path / "a.wav").with_suffix(".TextGrid"))
    found = [(u.speaker, [(s.symbol, s.stress) for s in u.segments]) for u in utterances(tmp_path)]
    assert found == [("spk1", [("iy", "1")]), ("spk2", [("ax", "0")])]


def test_no_speaker_is_on_both_sides_and_shared_sentences_are_not_scored(tmp_path):
    for speaker in "abcd":
        add(tmp_path, f"{speaker}/1.wav", text="She had your dark suit." if speaker > "b" else "she had your DARK suit")
        add(tmp_path, f"{speaker}/2.wav", text=f"only {speaker} says this")
    split = cross_validation(everything := utterances(tmp_path), [], 3)
    assert sorted(u.name for fold in split.folds for u in fold.test) == [u.name for u in everything]
    assert all({u.speaker for u in fold.train}.isdisjoint(u.speaker for u in fold.test) for fold in split.folds)
    assert {u.recording.audio.stem for u in split.scored} == {"2"}


def test_one_list_for_everyone_is_scored_and_said(tmp_path):
    for speaker in "ab":
        add(tmp_path, f"{speaker}/{speaker}_hid.wav")
    split = cross_validation(utterances(tmp_path), [], 3)
    assert len(split.scored) == 2
    assert "one list" in split.notes[-1]


def test_with_one_speaker_repetitions_of_a_word_stay_together(tmp_path):
    for number, word in enumerate(["bat", "bit", "bat", "but", "bit", "bat"]):
        add(tmp_path, f"{number}.wav", text=word)
    for fold in cross_validation(utterances(tmp_path), [], 3).folds:
        assert {u.text() for u in fold.train}.isdisjoint(u.text() for u in fold.test)


def test_a_test_recording_is_never_trained_on(small):
    split = held_out(utterances(small), utterances(small / "slt"), [], Progress())
    assert {u.speaker for u in split.folds[0].train} == {"awb", "rms"}


def test_search_finds_a_phone_within_words_and_replaces_only_those(small):
    corpus, query = Corpus(small), Query("(u)h", "phones", "g.*|b.*", "words")
    hits = find(corpus, query, Progress())
    assert [hit.context for hit in hits] == ["good", "book", "good"]
    before = corpus.labels.read(hits[0].recording)
    after = replaced(before, [(hit, query.replacement(hit.label.text, r"\1x")) for hit in hits])
    assert [b[2] for a, b in zip(spoken(before["phones"]), spoken(after["phones"]), strict=True) if a != b] == [
        "ux",
        "ux",
    ]


def test_hits_are_measured_and_cut_out(small, tmp_path):
    shutil.rmtree(small / "awb")
    rows = search(small, "s|aa", tier="phones", audio=tmp_path / "cuts")
    centres = {label: [row["centre_of_gravity"] for row in rows if row["label"] == label] for label in ("s", "aa")}
    assert max(centres["aa"]) < 1200 < sum(centres["s"]) / len(centres["s"])
    assert all(80 < row["f0_mean"] < 250 for row in rows if row["label"] == "aa")
    assert sorted(u.phones.labelled[0].text for u in utterances(tmp_path / "cuts")) == sorted(
        row["label"] for row in rows
    )

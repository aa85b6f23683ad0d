"""One meaning for each of a corpus's symbols, from the dictionary to the table of measurements."""

import shutil

import pytest
from parselmouth import praat

import workbench
from tests.helpers import DEMO, tier
from workbench import Annotation, Corpus, Progress, read_annotation, write_annotation
from workbench.phonetics.trigraphs import without_trigraphs

FISH = DEMO / "kal16/word-fish.flac"


def corpus(folder, files):
    (folder / "in").mkdir()
    shutil.copyfile(FISH, folder / "in/a.flac")
    for name, text in files.items():
        (folder / "in" / name).write_text(text, "utf-8")
    return folder / "in"


def labelled(folder, labels, settings=""):
    """The vowel of "fish", with an equal share for each label."""
    vowel = read_annotation(FISH.with_suffix(".TextGrid"))["phones"].labelled[-3]
    edges = [vowel.start + 0.04 * n for n in range(len(labels.split()) + 1)]
    home = corpus(folder, {"workbench.toml": settings})
    write_annotation(Annotation.of([tier("phones", [0, *edges], ["", *labels.split()])]), home / "a.TextGrid")
    return home


def measured(path, *columns):
    return [tuple(row[column] for column in columns) for row in workbench.measure(path)]


def texts(found):
    return " ".join(label.text for label in found["a.flac"]["phones"].labelled)


@pytest.mark.parametrize(
    ("labels", "rows"),
    [
        ("a1 a4 ai35", [("a", "1", ""), ("a", "4", ""), ("ai", "35", "")]),
        ("ɛ˧˥ ɛː˩ ɛ ɛ̃ˑ", [("ɛ", "˧˥", ""), ("ɛ", "˩", "long"), ("ɛ", "", ""), ("ɛ̃", "", "half-long")]),
        ("á à: ʃ", [("a", "high", ""), ("a", "low", "long")]),
        ("E: E_H S", [("E", "", "long"), ("E", "high", "")]),
        ("x v3 ii4", [("v", "3", ""), ("ii", "4", "")]),
        ("IY1 AH0", [("iy", "", ""), ("ax", "", "")]),
        ("\\sh \\ae \\ef\\:f", [("æ", "", ""), ("ɛ", "", "long")]),
    ],
)
def test_tone_and_length_are_columns(tmp_path, labels, rows):
    assert measured(labelled(tmp_path, labels), "label", "tone", "length") == rows


def test_a_vowel_that_the_settings_name_stays_a_category(tmp_path):
    assert measured(labelled(tmp_path, "iː˥ i ɛ", 'vowels = ["iː", "i"]'), "label") == [("iː",), ("i",)]


SPELLING = {"workbench.toml": 'spelling = "letters.csv"', "letters.csv": "spelling,ipa\ny,f\nv,ɪ\nvv,ɪː\ne,ʃ\n"}
OWN_DICTIONARY = {"own.dict": "yvve\ty vv e\n"}


@pytest.mark.parametrize(
    "files",
    [
        SPELLING,
        SPELLING | OWN_DICTIONARY | {"workbench.toml": 'spelling = "letters.csv"\ndictionary = "own.dict"'},
        OWN_DICTIONARY
        | {"workbench.toml": 'phone_set = "own.csv"\ndictionary = "own.dict"'}
        | {"own.csv": "symbol,ipa\ny,f\nv,ɪ\nvv,ɪː\ne,ʃ\n"},
    ],
)
@pytest.mark.parametrize("out", ["in", "elsewhere"])
def test_home_made_symbols_mean_the_same_in_aligning_and_measuring(tmp_path, files, out):
    assert texts(workbench.align(corpus(tmp_path, files | {"a.txt": "yvve"}), out=tmp_path / out)) == "y vv e"
    assert measured(tmp_path / out, "label", "length") == [("v", "long")]


def test_the_label_map_serves_the_dictionary_too(tmp_path):
    settings = 'dictionary = "own.dict"\nlabel_map = {"SH!" = "ʃ", "#1" = "ɪ"}'
    home = corpus(tmp_path, {"workbench.toml": settings, "own.dict": "fish\tf #1 SH!\n", "a.txt": "fish"})
    assert texts(workbench.align(home, out=home)) == "f #1 SH!"
    assert measured(home, "label") == [("ɪ",)]


def test_a_spelling_table_leaves_labels_in_another_set_alone(tmp_path):
    home = labelled(tmp_path, "v iy y ae sh", SPELLING["workbench.toml"])
    (home / "letters.csv").write_text(SPELLING["letters.csv"], "utf-8")
    assert measured(home, "label") == [("iy",), ("ae",)]


@pytest.mark.parametrize("phones", ["ᶬf ɪ˥˩ ʃ", "pf' ɪ3 ʃtʃ", "f ɪʃ"])
def test_a_complex_phone_is_one_label(tmp_path, phones):
    home = corpus(tmp_path, {"own.dict": f"fish\t{phones}\n", "a.txt": "fish"})
    assert texts(workbench.align(home, dictionary=home / "own.dict")) == phones


@pytest.mark.parametrize(("first", "second", "chosen"), [(1, 0.2, "f ɪ ʃ"), (0.2, 1, "f ˈɪ ʃ")])
def test_the_likelier_of_two_like_pronunciations_is_chosen(tmp_path, first, second, chosen):
    entries = f"fish\t{first}\tf ɪ ʃ\nfish\t{second}\tf ˈɪ ʃ\nodd\t1\t@#\n"
    home, progress = corpus(tmp_path, {"own.dict": entries, "a.txt": "fish"}), Progress()
    assert texts(workbench.align(home, dictionary=home / "own.dict", progress=progress)) == chosen
    assert any("line 3: “@#” in “odd”" in note for note in progress.notes)


def test_the_sound_overrules_a_probability(tmp_path):
    home = corpus(tmp_path, {"own.dict": "fish\t0.01\tf ɪ ʃ\nfish\t1\tm ɑ n\n", "a.txt": "fish"})
    assert texts(workbench.align(home, dictionary=home / "own.dict")) == "f ɪ ʃ"


def test_trigraphs_are_what_praat_makes_of_them():
    text = "\\sh\\ae\\ng a\\:f\\~^ k\\lip \\|1 \\o/ \\zz b\\ \\\\sw"
    assert (
        without_trigraphs(text)
        == praat.run(f'writeInfo: backslashTrigraphsToUnicode$("{text}")', capture_output=True)[1]
    )


def test_trigraphs_are_found_and_shown_as_symbols_but_x_sampa_is_not_taken_for_them(tmp_path):
    home = labelled(tmp_path, "S r\\_0 s\\_h E")
    assert [Corpus(home).conventions.shown(text) for text in ("s\\_h", "\\sh\\ic p")] == ["s\\_h", "ʃɪ p"]
    write_annotation(Annotation.of([tier("phones", [0, 0.1, 0.2], ["\\sh", "\\ae"])]), home / "a.TextGrid")
    assert [row["label"] for row in workbench.search(home, "æ")] == ["\\ae"]

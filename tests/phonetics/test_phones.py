import csv
from contextlib import nullcontext
from pathlib import Path

import pytest

from tests.helpers import run, tier
from workbench import WorkbenchError
from workbench.phonetics import ipa
from workbench.phonetics.phone_sets import built_in, guess_phone_set
from workbench.phonetics.tier_schemes import load_tier_scheme
from workbench.storage import RESOURCES
from workbench.tiers.reference import element_labels

SCHEME = load_tier_scheme("huckvale", Path())


@pytest.mark.parametrize(("xsampa", "written"), [('"TIN@r\\', "ˈθɪŋəɹ"), ("t_hA:~", "tʰɑː̃"), ("s`{U", "ʂæʊ")])
def test_xsampa_converts_both_ways(xsampa, written):
    assert (ipa.from_xsampa(xsampa), ipa.to_xsampa(written)) == (written, xsampa)


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        ("h# dcl d ix q", "timit"),
        ("AH0 SH IY1 sil", "arpabet"),
        ("ʃ iː tʃ aj", "ipa"),
        ("{ tS @U Q 3:", "sampa"),
        ("H @u Om i: V", "emu"),
    ],
)
def test_the_phone_set_is_guessed_from_its_labels(labels, name):
    assert guess_phone_set(labels.split()) == name


def test_phones_convert_between_sets_with_their_stress():
    assert built_in("ipa").spell(built_in("arpabet").phone("EY1")) == "ˈeɪ"
    assert built_in("sampa").spell(built_in("arpabet").phone("AH0")) == "@"
    assert built_in("arpabet").spell(built_in("sampa").phone('"i:')) == "iy1"
    assert built_in("arpabet").phone("xyz") is None


def test_a_phone_outside_the_scheme_goes_with_its_nearest():
    assert SCHEME.elements("ɲ")["non-obstruent"] == ("VN",)
    assert SCHEME.elements("ts")["obstruent"] == ("FS",)
    assert SCHEME.elements("ɪə")["non-obstruent"] == ("VI", "VR")


def test_transitions_take_20_ms_a_side_but_none_of_a_burst_and_at_most_half_a_phone():
    phones = tier("", [0, 0.1, 0.2, 0.26, 0.28, 0.48, 0.5, 0.6], ["", "s", "t̚", "t", "eɪ", "m", ""]).labels
    assert [(round(a.end, 3), a.text) for a in element_labels(phones, SCHEME, "transition")] == [
        *[(0.08, "SIL"), (0.12, "STOF"), (0.18, "FRC"), (0.22, "FTOS"), (0.26, "SIL"), (0.28, "BUR")],
        *[(0.3, "ALVT"), (0.46, "DIP"), (0.49, "TLAB"), (0.5, "VOC"), (0.6, "SIL")],
    ]


def test_a_scheme_names_its_faults(tmp_path):
    (tmp_path / "own.tsv").write_text("phones\tnasality\nm n\tyes\nn s\tno\n")
    with pytest.raises(WorkbenchError, match=r"own\.tsv: “n” is in two rows"):
        load_tier_scheme("own.tsv", tmp_path)


NASALITY = "m n ŋ\tnasal\np b s z l ɑ i\toral"


@pytest.mark.parametrize(
    ("rows", "phones", "refused"),
    [
        ("m n ŋ\tnasal", "m s ɑ t̚ t aɪ", "aɪ s t ɑ"),
        ("p t k\tvoiceless\nm\tvoiced", "p b", "b"),
        ("p\tlabial\nt s z\tcoronal", "f s", "f"),
        ("i ɪ\thigh", "i ɑ", "ɑ"),
        ("i\thigh\nɑ\tlow", "ɑi ɛ", "ɛ"),
        (NASALITY, "t̚ t ɡ dʒ h w ɾ ɔɪ ɝ n̩", ""),
        ("t n ʃ\tyes\na\tno", "t̚ tʰ tʃ aː ã n̩", ""),
    ],
)
def test_a_users_scheme_is_refused_where_it_leaves_a_phone_to_a_guess(tmp_path, rows, phones, refused):
    (tmp_path / "own.tsv").write_text(f"phones\tfeature\n{rows}\n", "utf-8")
    scheme = load_tier_scheme("own.tsv", tmp_path)
    with pytest.raises(WorkbenchError, match=rf"own\.tsv: .* have: {refused}\.") if refused else nullcontext():
        scheme.check_covers(["", *map(ipa.canonical, phones.split())])


def test_a_copy_of_a_built_in_scheme_still_takes_any_phone(tmp_path):
    (tmp_path / "own.tsv").write_bytes((RESOURCES / "tier_schemes/features.tsv").read_bytes())
    scheme = load_tier_scheme("own.tsv", tmp_path)
    scheme.check_covers(["ɲ", "x", "ɪ"])
    assert scheme.elements("ɲ")["nasality"] == ("nasal",)


@pytest.mark.parametrize("command", [["train", "tiers"], ["evaluate"]])
def test_nothing_is_trained_on_a_scheme_of_a_few_phones(small, tmp_path, capsys, command):
    (small / "own.csv").write_text("phones;nasality\nm n ng;nasal\n")
    (small / "workbench.toml").write_text('tier_scheme = "own.csv"')
    assert run(*command, small, "--out", tmp_path / "out") == 1
    assert "own.csv" in "".join(capsys.readouterr().err.split())
    assert not (tmp_path / "out").exists()


def test_timit_phones_map_as_the_projects_table_says(data):
    with (data / "timit-tiers.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            for symbol in row.pop("phones").split():
                elements = SCHEME.elements(built_in("timit").phone(symbol).ipa)
                assert {name: " ".join(elements[name]) for name in row} == row, symbol

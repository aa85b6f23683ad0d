import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import workbench
from tests.helpers import DEMO, run
from workbench import Annotation, Label, Tier, read_annotation, write_annotation
from workbench.annotation.label import Source
from workbench.learning.decoder import NoPath, viterbi
from workbench.learning.graph import Chain
from workbench.phonetics.dictionary import read_dictionary
from workbench.phonetics.syllables import Syllable, load_grammar
from workbench.phonetics.tier_schemes import load_tier_scheme
from workbench.tiers.realisations import element_sequence
from workbench.tiers.subphonemes import subphonemes
from workbench.tiers.syntax import subphonemic_syntax, tier_syntax

GRAMMAR, SCHEME = load_grammar("huckvale", Path()), load_tier_scheme("huckvale", Path())
HIS = {
    "excitation": "NOE FRC VOI",
    "non-obstruent": "NOE FRC VI VE VH VU VO VA VR VL VN VC",
    "obstruent": "SIL VOC FP FF FS FSH FX FH NM NN NX",
    "transition": "SIL STOF STOV FRC FTOS FTOV LABT ALVT VELT TLAB TALV TVEL BUR APP DIP VOC",
}


def inventory(grammar):
    return dict(subphonemic_syntax(grammar, lambda part: 0).symbols)


@pytest.fixture
def words(tmp_path):
    """The demo's monosyllables, with only their text."""
    for path in DEMO.glob("*/word-*.flac"):
        (folder := tmp_path / "words" / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / path.name)
        (folder / path.name).with_suffix(".txt").write_text(path.stem.removeprefix("word-"))
    return tmp_path / "words"


def test_the_grammar_is_his():
    assert (len(set(GRAMMAR.onsets)), len(set(GRAMMAR.vowels)), len(set(GRAMMAR.codas))) == (46, 15, 47)
    assert [GRAMMAR.allows(Syllable.of(word.split())) for word in ("b iː", "b ɪ", "s t ɪ ŋ k", "s t ɹ ɪ ŋ")] == [
        True,
        False,
        True,
        False,
    ]


def test_sub_phonemic_labels_follow_his_three_rules():
    def names(units):
        return " ".join(part.name for parts in subphonemes(units.split()) for part in parts)

    assert names("s p̚ p aɪ k̚ k") == "s- p.gap- sp.burst- lab>VA aɪ1 aɪ2 VI>vel -k.gap -k.burst"
    assert names("t ɹ uː θ") == "t.burst- t.ɹ- uː -θ"
    assert 105 <= len(inventory(GRAMMAR)) <= 130


@pytest.mark.parametrize("tier", HIS)
def test_each_tiers_network_uses_all_his_elements(tier):
    assert set(tier_syntax(GRAMMAR, SCHEME, tier, HIS[tier].split()).symbols) == set(HIS[tier].split())


@pytest.mark.parametrize(
    ("units", "is_legal"),
    [("s n æ p̚ p s", True), ("b iː", True), ("b æ", False), ("n s æ t̚", False), ("æ n æ n", False)],
)
def test_a_tiers_network_allows_only_syllables(units, is_legal):
    elements = HIS["non-obstruent"].split()
    graph = tier_syntax(GRAMMAR, SCHEME, "non-obstruent", elements).network.expanded(Chain.lasting)
    scores = np.where(
        [[e == own for e in elements] for own in element_sequence(units.split(), SCHEME, "non-obstruent")], 0, -np.inf
    )
    if is_legal:
        assert viterbi(graph, scores).score == 0
    else:
        with pytest.raises(NoPath):
            viterbi(graph, scores)


def test_designed_lists_cover_the_pairs_and_share_no_word(tmp_path, capsys):
    assert run("design", "--out", tmp_path) == 0
    lists = workbench.design().lists
    assert (tmp_path / "train.txt").read_text().split() == lists.train
    assert lists.covered(lists.train) == lists.covered(lists.words)
    assert len(lists.covered(lists.test)) / len(lists.covered(lists.words)) == pytest.approx(0.5, abs=0.01)
    assert {lists.words[word] for word in lists.train}.isdisjoint(lists.words[word] for word in lists.test)
    assert len(lists.train) < 0.75 * len(lists.covered(lists.words))  # a word can add two pairs at most
    assert "100%" in capsys.readouterr().out


def test_annotation_is_near_the_synthesisers_times_and_obeys_the_users_spectra(words):
    def vowel_of(annotation):
        own = [label for label in annotation["subphonemic"].labels if "-" not in label.text and label.text != "sil"]
        return own[0].start, own[-1].end

    found = workbench.annotate(words / "rms")
    for word in ("food", "town", "fall", "badge"):
        wanted = read_annotation(DEMO / f"rms/word-{word}.TextGrid")["phones"].labelled[1]
        assert vowel_of(found[f"word-{word}.flac"])[0] == pytest.approx(wanted.start, abs=0.04)
    before = found["word-food.flac"]
    own = Tier.spanning(
        "subphonemic", [Label(0.01, 0.05, "f-", Source.PERSON)], 0, before.end
    )  # the user says that f is silent
    write_annotation(Annotation.of([own]), words / "rms/word-food.TextGrid")
    assert workbench.annotate(words / "rms")["word-fall.flac"]["subphonemic"] != found["word-fall.flac"]["subphonemic"]


def test_one_action_gives_all_his_tables_from_words_with_only_their_text(words, tmp_path):
    assert run("evaluate", words, "--tables", "--bigram-with-test", "--folds", 2, "--out", tmp_path / "out") == 0
    results = json.loads((tmp_path / "out/results.json").read_text(encoding="utf-8"))
    assert results["reference"] == "model-labelled"
    kinds = [
        f"{r} {f}{b}"
        for r in ("hmm", "monophone")
        for f in ("cepstral", "vocoder")
        for b in ("", " + bigram", " + bigram (with test words)")
    ]
    for tables in (results["tiers"], results["tiers_within_grammar"]):
        assert set(tables) == {"compact", "mlp cepstral", "mlp vocoder", *kinds}
        assert all(system["excitation"]["accuracy"] > 70 and set(HIS) <= set(system) for system in tables.values())
        assert tables["monophone cepstral"]["monophones"]["labels"]["correct"] > 25
    assert (
        results["tiers_within_grammar"]["compact"]["excitation"]["frames"]
        < results["tiers"]["compact"]["excitation"]["frames"]
    )
    assert results["words"]["compact"]["tiers and phones"]["top1"] > 60
    assert "by monophone" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("recipe", ["hmm", "monophone"])
def test_a_saved_model_recognises_as_it_did_before_saving(words, tmp_path, recipe):
    model = workbench.train("tiers", words, recipe=recipe, bigram=True, out=tmp_path / "own.model")
    listed = [path.read_text() for path in words.glob("rms/*.txt")]
    before, after = (
        workbench.recognise(words / "rms", model=each, words=listed) for each in (model, tmp_path / "own.model")
    )
    assert before == after
    assert sum(name == f"word-{found['words'].labelled[0].text}.flac" for name, found in after.items()) >= 8


def test_users_own_tiers_train_with_the_same_call_on_continuous_speech(small):
    (small / "own.csv").write_text("phones;nasality\nm n ng;nasal\np b s z l aa iy;oral\n")
    (small / "workbench.toml").write_text('tier_scheme = "own.csv"')
    for outcome in workbench.evaluate(small, recipes=["hmm", "monophone", "mlp"], features="cepstral").tiers:
        assert outcome.scores["nasality"].frames.labels == ["SIL", "nasal", "oral"]
        assert outcome.scores["nasality"].accuracy > 50


def test_his_grammar_leaves_out_177_of_the_australian_words(data):
    entries = [[phone.ipa for phone in own[0]] for own in read_dictionary(data / "words-australian.dict").values()]
    grammar = GRAMMAR.spelt_as({phone for phones in entries for phone in phones})
    assert sum(not grammar.allows(Syllable.of(phones)) for phones in entries) == 53 + 124


def test_about_nine_in_ten_australian_words_are_picked_from_all_1026(data):
    words = data / "words-australian"
    model = workbench.train(
        "tiers", words / "train", dictionary=words.with_suffix(".dict"), progress=workbench.Progress()
    )
    listed = [path.read_text().strip() for path in words.glob("*/*.txt")]
    found = workbench.recognise(words / "test", model=model, words=listed, dictionary=words.with_suffix(".dict"))
    said = [(words / "test" / name).with_suffix(".txt").read_text().strip() for name in found]
    assert (
        np.mean([each["words"].labelled[0].text == word for each, word in zip(found.values(), said, strict=True)])
        >= 0.88  # Other seeds give 89 to 90%.
    )

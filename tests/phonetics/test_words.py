"""Finding a transcript's words, and their pronunciations."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.errors import UsageError
from workbench.phonetics.languages import language_code
from workbench.phonetics.lexicon import Lexicon

ENGLISH = Lexicon()


def lexicon_with(tmp_path, entries, language="en-us"):
    (tmp_path / "own.dict").write_text(entries, encoding="utf-8")
    return Lexicon(language, tmp_path / "own.dict")


def said(lexicon, text):
    """The pronunciations of a text that is one word."""
    (word,) = lexicon.words(text)
    return [" ".join(phone.symbol for phone in phones) for phones in lexicon.pronunciations(word)]


@pytest.mark.parametrize(
    ("language", "text", "reading"),
    [
        ("en", "$5 million", "five million dollars"),
        ("en", "$0.50", "fifty cents"),
        ("en", "$4.25", "four dollars and twenty five cents"),
        ("en", "£1", "one pound"),
        ("en", "9:00", "nine o'clock"),
        ("en", "9:05", "nine oh five"),
        ("en", "10-12", "ten to twelve"),
        ("en", "1990–95", "nineteen ninety to ninety five"),
        ("en", ".5", "point five"),
        ("en", "2 3/4", "two and three quarters"),
        ("en", "101", "one oh one"),
        ("en", "2005", "twenty oh five"),
        ("en", "1980s", "nineteen eighties"),
        ("en", "-5°", "minus five degrees"),
        ("en", "10km", "ten kilometers"),
        ("en", "vs.", "versus"),
        ("de", "10-12", "zehn bis zwölf"),
        ("de", "9:30", "neun uhr dreißig"),
        ("de", "1990", "neunzehnhundertneunzig"),
        ("fr", "3,5", "trois virgule cinq"),
        ("de", "14:30 Uhr", "vierzehn uhr dreißig"),
        ("de", "14.30 Uhr", "vierzehn uhr dreißig"),
        ("de", "14.30 Uhr", "halb drei"),
        ("de", "1.00 Uhr", "ein uhr"),
        ("de", "3,50 €", "drei euro fünfzig"),
        ("de", "1,50 Euro", "ein euro fünfzig"),
        ("de", "3.", "dritten"),
        ("fr", "3,50 €", "trois euros cinquante"),
        ("fr", "9h30", "neuf heures trente"),
        ("fr", "9:30 h", "neuf heures et demie"),
        ("es", "3,50 euros", "tres euros con cincuenta"),
        ("es", "14.30 horas", "catorce treinta horas"),
        ("es", "14:30 h", "dos y media"),
        ("fr", "1er", "premier"),
        ("zh", "12", "十二"),
    ],
)
def test_numbers_and_abbreviations_have_their_ordinary_readings(language, text, reading):
    lexicon = Lexicon(language)
    assert " ".join(said(lexicon, word)[0] for word in reading.split()) in said(lexicon, text)


def test_signs_are_words_only_beside_numbers():
    assert ENGLISH.words("2 + 2 = 4, 50 % = °soft° +") == ["2", "+", "2", "=", "4", "50", "%", "soft"]


def test_capitals_may_be_spelt_out_unless_the_whole_text_is_in_them():
    def counts(text):
        return [len(ENGLISH.pronunciations(word)) for word in ENGLISH.words(text)]

    assert counts("who WHO who") == [1, 2, 1]
    assert counts("WHO WHO") == [1, 1]
    assert "EY1 JH EY1 Z" in said(ENGLISH, "AJ's")
    assert said(ENGLISH, "U.S.A") == ["Y UW1 EH1 S EY1"]


@pytest.mark.parametrize(("text", "phones"), [("s-", {"S"}), ("sc[rew]-", {"S K", "S"}), ("th-", {"TH", "DH"})])
def test_a_fragment_is_its_sounds(text, phones):
    assert ENGLISH.words(f"the {text} so") == ["the", text, "so"]
    assert set(said(ENGLISH, text)) == phones


def test_the_dictionary_is_asked_before_a_word_is_split_or_altered(tmp_path):
    words = ["'ama", "ka:ta", "ta7a'", "sa·na", "ma˥la˩", "kʼa", "a\u200cb", "ma?", "ka ma", "!ka", "a=ka", "7a"]
    lexicon = lexicon_with(tmp_path, "".join(f"{word}\tk a\n" for word in words))
    assert lexicon.words(f"“{', '.join(words).upper()}.”") == words
    assert {phones for word in words for phones in said(lexicon, word)} == {"k a"}
    assert lexicon.words("k’a pa:ta") == ["kʼa", "pa:ta"]


def test_apostrophes_of_any_shape_and_clitics(tmp_path):
    assert ENGLISH.words("Donʼt 'say' goin’") == ["don't", "say", "goin'"]
    lexicon = lexicon_with(tmp_path, "l'\tl\nc'\ts\nhomme\tɔ m\nest\tɛ\n")
    assert [said(lexicon, word) for word in ("l’homme", "c'est")] == [["l ɔ m"], ["s ɛ"]]


def test_case_folds_by_the_language(tmp_path):
    lexicon = lexicon_with(tmp_path, "IŞIK\tɯ ʃ ɯ k\n", "Turkish")
    assert lexicon.words("Işık İyi") == ["ışık", "iyi"]
    assert not lexicon.unlisted("ışık")
    assert ENGLISH.words("It İzmir") == ["it", "izmir"]


def test_scripts_without_spaces_are_divided_by_the_dictionary_and_then_by_the_library(tmp_path):
    assert Lexicon("zh").words("我们今天去学校。") == ["我们", "今天", "去", "学校"]
    assert Lexicon("th").words("สวัสดีครับ") == ["สวัสดี", "ครับ"]
    lexicon = lexicon_with(tmp_path, "去学校\ttɕʰ y\n今\ttɕ i n\n", "zh")
    assert lexicon.words("我们今天去学校。") == ["我们", "今天", "去学校"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("abS019 .,:/-'$%°+=[]½学校は", max_size=12))
def test_any_word_stays_whole_on_a_label_and_has_a_pronunciation(text):
    for word in ENGLISH.words(text):
        assert ENGLISH.words(word) == [word]
        assert all(ENGLISH.pronunciations(word))
        assert ENGLISH.pronunciations(word)


@pytest.mark.parametrize(
    ("language", "entries", "word", "phones"),
    [
        ("en", "klasp\tK L AE1 S P\n", "hand", "HH AE1 N D"),
        ("en", "klasp\tK L AE S P\n", "hand", "HH AE1 N D"),
        ("en", "fish\tf ɪ ʃ\n", "hand", "h æ n d"),
        ("fr", "vu\tv y\n", "lune", "l y n"),
    ],
)
def test_a_small_dictionary_changes_no_sound_of_other_words(tmp_path, language, entries, word, phones):
    assert said(lexicon_with(tmp_path, entries, language), word) == [phones]


def test_a_complete_dictionary_lends_its_symbols(tmp_path):
    lexicon = lexicon_with(tmp_path, "".join(f"w{number}\tm aj n\n" for number in range(2000)))
    assert said(lexicon, "mine") == ["m aj n"]


@pytest.mark.parametrize(("language", "word"), [("ja", "学生"), ("en", "привет"), ("en", "ʔa"), ("th", "ครับ")])
def test_what_espeak_cannot_read_is_missing(language, word):
    lexicon = Lexicon(language)
    assert said(lexicon, word) == ["spn"]
    assert word in lexicon.generated


@pytest.mark.parametrize(
    ("language", "word", "phones"),
    [
        ("zh", "茶", "ʈʂʰ a"),
        ("zh", "来", "l ai"),
        ("vi", "má", "m aː"),
        ("vi", "những", "ɲ y ŋ"),
        ("yue", "七", "tsʰ ɐ t"),
        ("ru", "в", "v"),
    ],
)
def test_tones_are_not_vowels_and_aspirates_are_whole(language, word, phones):
    assert said(Lexicon(language), word)[0] == phones


@pytest.mark.parametrize(
    ("language", "word", "phones"), [("fr", "y", "i"), ("pt", "é", "ɛ"), ("el", "η", "i"), ("ja", "は", "w a\u0308")]
)
def test_a_word_of_one_letter_is_not_the_letters_name(language, word, phones):
    assert said(Lexicon(language), word) == [phones]


def test_languages_go_by_codes_and_names():
    names = {"en": "en-us", "fr": "fr-fr", "zh": "cmn", "de-DE": "de", "pt_BR": "pt-br", "Mandarin": "cmn", "nld": "nl"}
    assert {name: language_code(name) for name in names} == names
    with pytest.raises(UsageError, match="such as fr or French"):
        Lexicon("xx").pronunciations("a")


@pytest.mark.parametrize(
    ("text", "word", "most"),
    [("3,5", "fünfter", 0), ("5", "fünfter", 0), ("14:30 Uhr", "uhr", 1), ("14.30 Uhr", "punkt", 0)],
)
def test_german_numbers_gain_no_stray_words(text, word, most):
    lexicon = Lexicon("de")
    assert max(reading.count(said(lexicon, word)[0]) for reading in said(lexicon, text)) == most


def test_the_dash_of_a_spaced_range_is_a_word_that_reads_as_to():
    assert ENGLISH.words("10 – 12 or 3 - 4 – no - more") == ["10", "–", "12", "or", "3", "–", "4", "no", "more"]
    assert "T UW1" in said(ENGLISH, "–")

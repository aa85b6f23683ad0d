import pytest

from workbench import WorkbenchError
from workbench.phonetics import ipa
from workbench.phonetics.dictionary import probability_of, read_dictionary
from workbench.phonetics.lexicon import Lexicon
from workbench.phonetics.phone_sets import built_in, guess_phone_set
from workbench.phonetics.phone_table import PhoneTable
from workbench.phonetics.spelling_table import SpellingTable


@pytest.fixture
def read(tmp_path):
    def read(text, table=None):
        (tmp_path / "own.dict").write_bytes(text.encode())
        return read_dictionary(tmp_path / "own.dict", table)

    return read


def symbols(phones):
    return " ".join(phone.symbol for phone in phones)


def sounds(phones):
    return " ".join(phone.ipa for phone in phones)


CONSONANTS = "k͡p kp ɡb ŋm ŋ͡m ⁿd ᵐb mb ndʒ k' t͡sʼ q’ ǃ ŋǃ kǀʰ ǁx !ʰ ʘ ʔ˭ t͈ɕ ⱱ ȵ d͡l ŋ̍˧˥ z̩˥˩ n2"
VOWELS = "a˥ i˧˥ a3 ai214 o⁵⁵ á ɛ̃̀ː ˀa uəj ja wa ie˧˥ˀ˧ ɿ55 aˤ̱ əl"


def test_any_string_of_ipa_is_one_phone_and_known_for_a_vowel_or_not(read):
    dictionary = read(f"c\t{CONSONANTS}\nv\t{VOWELS}\n")
    (consonants,), (vowels,) = dictionary["c"], dictionary["v"]
    assert (symbols(consonants), symbols(vowels), dictionary.problems) == (CONSONANTS, VOWELS, [])
    assert [phone.symbol for phone in consonants + vowels if ipa.is_vowel(phone.ipa)] == VOWELS.split()


@pytest.mark.parametrize("label", ["noise", "laugh", "???", "123", "A:"])
def test_an_ordinary_word_or_a_stray_sign_is_no_phone(label):
    assert built_in("ipa").phone(label) is None


@pytest.mark.parametrize(
    ("written", "heard"),
    [
        ("zh ii1 x v3 q ia4 ng", "ʈʂ ɨ¹ ɕ y³ tɕʰ ia⁴ ŋ"),
        ("n i3 m a4 b e1", "n i³ m a⁴ b e¹"),
        ("S E1 t_h O4 N a_5", "ʃ ɛ¹ tʰ ɔ⁴ ŋ a⁵"),
        ("S E6 4 2: r\\ t'", "ʃ ɛɐ ɾ øː ɹ tʲ"),
        ("p cinq b N t @ d deux", "p ɛ̃ b ɔ̃ t ɑ̃ d ø"),
        ("= W1 t @0 n &0", "ts ai t ə n a"),
        ("q u c a x i", "q u c a x i"),
        ("\\sh \\ae \\ng a\\:f", "ʃ æ ŋ aː"),
    ],
)
def test_a_dictionarys_notation_is_recognised(read, written, heard):
    (phones,) = read(f"word\t{written}\n")["word"]
    assert (symbols(phones), sounds(phones)) == (written, ipa.canonical(heard))


@pytest.mark.parametrize("phones", ["k æ t", "K AE1 T", "k { t", "9 f", "2"])
@pytest.mark.parametrize(
    ("figures", "probability"),
    [
        ("\t", 1),
        ("\t1\t", 1),
        (" 1 ", 1),
        ("\t0\t", 0),
        ("\t0.25\t", 0.25),
        ("  .25 ", 0.25),
        ("\t1e-05\t", 1e-5),
        ("\t1\t0.0\t0.0\t0.0\t", 1),
        ("\t0.99\t0.1\t2\t1\t", 0.99),
        (" 1 0.05 1.18 0.9 ", 1),
    ],
)
def test_figures_before_the_phones_are_probabilities(read, figures, probability, phones):
    (found,) = read(f"cat{figures}{phones}\r\n")["cat"]
    assert (symbols(found), probability_of(found)) == (phones, probability)


def test_a_lone_1_is_a_vowel_only_in_x_sampa(read):
    assert sounds(read("ym\t1 m\nsha\tS a\nma\tm a\n")["ym"][0]) == "ɨ m"
    assert sounds(read("she 1 ʃ i\nthe ð ə\nis ɪ z\n")["she"][0]) == "ʃ i"


def test_variants_comments_and_headwords_with_spaces(read):
    dictionary = read(";;; a note\nREAD  R IY1 D # verb\nnew york\tN UW1 Y AO1 R K\nREAD(2)  R EH1 D\n<unk>\tspn\n")
    assert {word: list(map(symbols, own)) for word, own in dictionary.items()} == {
        "read": ["R IY1 D", "R EH1 D"],
        "new york": ["N UW1 Y AO1 R K"],
        "<unk>": ["spn"],
    }


def test_a_mark_that_stands_apart_joins_its_phone(read):
    assert symbols(read("w\tˈ ʃ a :˧ . m ɛ ̃\n")["w"][0]) == "ʃ ˈa:˧ m ɛ̃"


def test_an_unreadable_line_costs_only_itself_and_is_named(read):
    dictionary = read("ka\tk' æ\nodd\tF OO1\n\nbare\nka\tk ɑ\nka\tk #?\nshe\tʃ i\n")
    assert {word: list(map(sounds, own)) for word, own in dictionary.items()} == {"ka": ["kʼ æ", "k ɑ"], "she": ["ʃ i"]}
    assert [problem.partition(" is not")[0] for problem in dictionary.problems] == [
        "line 2: “F” in “odd”",
        "line 4: “bare” has no phones",
        "line 6: “#?” in “ka”",
    ]


@pytest.mark.parametrize(
    ("text", "cause"), [("\n", "no pronunciations"), ("a\nb\n", "line 1"), ("cat\tkæt\n", "a space between")]
)
def test_a_file_that_is_no_dictionary_is_refused(read, text, cause):
    with pytest.raises(WorkbenchError, match=rf"own\.dict: .*{cause}"):
        read(text)


def test_one_odd_line_does_not_overrule_the_declared_symbols(read):
    own = built_in("ipa").model_copy(update={"notation": "list", "phones": {"y": "j", "v": "ə", "k": "k"}})
    dictionary = read("yv\ty v\nkv\tk v\nqv\tq v\n", PhoneTable(own))
    assert (sounds(dictionary["yv"][0]), len(dictionary.problems)) == ("j ə", 1)


def test_a_typing_slip_does_not_turn_arpabet_into_ipa():
    assert guess_phone_set(["sh", "iy", "hh", "ae", "d", "shh", "yi"]) == "arpabet"


@pytest.mark.parametrize(
    ("word", "labels", "heard"),
    [
        ("'akpv", "' a kp v", "ʔ a kp ə̃"),
        ("jяxa", "j y a k s a", "dʒ j a k s a"),
        ("á:n3", "á:3 n", "áː³ n"),
        ("ǩa", "", ""),
    ],
)
def test_a_spelling_table_labels_each_phone_so_that_it_reads_back(tmp_path, word, labels, heard):
    rows = "',ʔ\na,a\nkp,k͡p\nv,ə̃\ny,j\nj,dʒ\nя,ja\nx,k s\nn,n\n:,ː\n\u0301,\u0301\n3,3\n"
    (tmp_path / "letters.csv").write_text(f"spelling,ipa\n{rows}", "utf-8")
    table = SpellingTable(tmp_path / "letters.csv")
    phones = table(word)
    assert (ipa.canonical(symbols(phones)), sounds(phones)) == (ipa.canonical(labels), ipa.canonical(heard))
    phone_set = PhoneTable(spelt=table.symbols).for_labels(symbols(phones).split(), None)
    assert [phone_set.phone(phone.symbol) for phone in phones] == phones


def test_a_word_that_a_tonal_dictionary_lacks_is_given_no_tone(tmp_path):
    (tmp_path / "own.dict").write_text("".join(f"w{n}\tm a˥ s i˩\n" for n in range(2000)), "utf-8")
    assert symbols(Lexicon("es", tmp_path / "own.dict").pronunciations("misa")[0]) == "m i s a"


@pytest.mark.parametrize(
    "text",
    [
        "dark,D AA1 K\nwash,W AA1 SH\n",
        'word,pron\r\n"dark","D AA1 K"\r\nwash, W AA1 SH\r\n',
        "id;Pronunciation;Word;gloss\n1;D AA1 K;dark;not light\n2;W AA1 SH;wash;to clean\n",
        "dark\t0\tD AA1 K\nwash\tn\tW AA1 SH\n",
        "dark,D AA1 K,adj\nwash,W AA1 SH,n\n",
        "dark\tD\tAA1\tK\nwash\tW\tAA1\tSH\n",
        "dark 0,5 D AA1 K\nwash 1,0 W AA1 SH\n",
        "DARK [dark] D AA1 K sp\nWASH [] 0.5 W AA1 SH sp\n",
    ],
)
def test_other_layouts_give_the_same_words_and_phones(read, text):
    dictionary = read(text)
    found = {word: list(map(sounds, own)) for word, own in dictionary.items()}
    assert (found, dictionary.problems) == ({"dark": ["d ɑ k"], "wash": ["w ɑ ʃ"]}, [])

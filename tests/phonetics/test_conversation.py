"""What a transcriber writes beside the words is not taken for speech."""

import pytest

from workbench.phonetics.conversation import Doubtful, spoken_words
from workbench.phonetics.lexicon import Lexicon


def said(*texts, lexicon=None):
    turns = spoken_words(list(zip("AB", texts, strict=False)), lexicon or Lexicon())
    return " | ".join(" ".join(f"{word}?" if isinstance(word, Doubtful) else word for word in own) for own in turns)


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (["a suit (laughs) in (long pause) water (1.5)"], "a suit ((laughs))? in water"),
        (["the scre::w in your ha:nd [door slams]"], "the screw in your hand [door slams]"),
        (["a man (a tall one) left"], "a man a? tall? one? left"),
        (["°h <<p> so [I wE]NT> (.) ho!ME!;=", "[of_course] ((nods))"], "so i went home | of course ((nods))?"),
        ([".hhh ↑we:ll (0.4) >you know< it's °fi(h)ne° [laughs]"], "well you know it's fine ((laughs))?"),
        (["I went [to town]", "[did you] really"], "i went to? town? | did? you? really"),
        (["I went (.) [to town]", "[did you] really"], "i went to town | did you really"),
        (["ask me [the boss] (.) to", "no"], "ask me the? boss? to | no"),
        (["a suit *coughs* in *door slams* *my* water"], "a suit ((coughs))? in door? slams? my water"),
        (["I saw [name]", "[name] left [noise]"], "i saw [name] | [name] left [noise]"),
        (["<<:-)> the cat(s) (sat/sad)->"], "the cats sat?"),
    ],
)
def test_marks_are_not_words(texts, words):
    assert said(*texts) == words


def test_a_colon_that_the_dictionary_spells_with_is_kept(tmp_path):
    (tmp_path / "my.dict").write_text("ka:ta\tk aː t a\n", encoding="utf-8")
    assert said("ka:ta (laughs)", lexicon=Lexicon(dictionary=tmp_path / "my.dict")) == "ka:ta ((laughs))?"

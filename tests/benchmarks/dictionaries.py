"""Loading a large pronouncing dictionary, in each of the forms that are published."""

import random
import tempfile
from pathlib import Path

from tests.benchmarks.measuring import elsewhere, heading, row, seconds
from workbench.phonetics.lexicon import Lexicon

LINES = 200_000
IPA = "p b t d k ɡ kp tʃ dʒ f v s z ʃ m n ŋ l ɹ j w a˥ aː˧˥ e i iː o u ə aj aw"
ARPABET = "P B T D K G CH JH F V S Z SH M N NG L R Y W AA1 AE1 AH0 EH1 IH0 IY1 OW1 UW1 AY2"
FORMS = {"IPA": (IPA, False), "IPA with MFA's four figures": (IPA, True), "ARPABET": (ARPABET, False)}


def write_dictionary(path, symbols, has_figures, seed):
    """Made-up words of 3 to 12 phones, and one line that cannot be read."""
    draw, phones, lines = random.Random(seed), symbols.split(), ["odd\t#?"]
    for _ in range(LINES):
        size = draw.randint(3, 12)
        figures = [f"{draw.random():.2f}" for _ in range(4)] if has_figures else []
        word = "".join(draw.choices("abcdeéfghijklmnoöprstuvwyz", k=size + 1))
        lines.append("\t".join([word, *figures, " ".join(draw.choices(phones, k=size))]))
    path.write_text("\n".join(lines), "utf-8")


def load(path):
    """Seconds from the file to the first word's pronunciation."""

    def work():
        lexicon = Lexicon(dictionary=Path(path))
        lexicon.pronunciations(lexicon.words(next(iter(lexicon.entries)))[0])

    return seconds(work)


def run(inputs):
    heading(f"A dictionary of {LINES:,} lines", "Seconds to load", "Peak MB")
    with tempfile.TemporaryDirectory() as folder:
        for name, (symbols, has_figures) in FORMS.items():
            write_dictionary(path := Path(folder) / "own.dict", symbols, has_figures, inputs.seed)
            taken, megabytes = elsewhere(load, str(path))
            row(name, f"{taken:.2f}", f"{megabytes:.0f}")

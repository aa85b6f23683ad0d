"""Design training and test word lists."""

from dataclasses import dataclass
from pathlib import Path

from workbench.commands.inputs import PathLike
from workbench.errors import WorkbenchError
from workbench.evaluation.scores import percent
from workbench.evaluation.table import Table, figure
from workbench.formats.tables import write_table
from workbench.outputs import write_output
from workbench.phonetics import ipa
from workbench.phonetics.languages import AMERICAN
from workbench.phonetics.lexicon import Lexicon, cmudict_entries
from workbench.phonetics.syllables import Syllable, load_grammar
from workbench.phonetics.transcripts import read_word_list
from workbench.phonetics.word_lists import WordLists, design_lists


@dataclass(frozen=True)
class Design:
    lists: WordLists

    @property
    def summary(self) -> Table:
        lists, rows = self.lists, []
        possible = lists.covered(lists.words)
        for name, words in (("training", lists.train), ("test", lists.test)):
            counts = [
                [sum(pair[0] == side for pair in pairs) for pairs in (lists.covered(words), possible)]
                for side in ("onset", "coda")
            ]
            rows.append(
                [name, str(len(words)), *(f"{own} ({figure(percent(own, whole), 0)}%)" for own, whole in counts)]
            )
        caption = (
            f"Percentages are of the pairs found in the {len(lists.words):,} candidate words that fit the grammar."
        )
        return Table("Coverage", ["list", "words", "onset–vowel pairs", "vowel–coda pairs"], rows, caption)

    @property
    def charts(self) -> list[Table]:
        grammar = self.lists.grammar
        train = self.lists.covered(self.lists.train)
        test = self.lists.covered(self.lists.test)

        def chart(side: str, clusters: tuple[str, ...]) -> Table:
            marks = (
                [" ○●"[((side, c, v) in train) + ((side, c, v) in test)] for v in grammar.vowels] for c in clusters
            )
            rows = [[cluster.replace(" ", "") or "(none)", *own] for cluster, own in zip(clusters, marks, strict=True)]
            return Table(
                f"{side.capitalize()}s",
                [side, *grammar.vowels],
                rows,
                "○ in training, ● in both; blank where no word has it.",
            )

        return [chart("onset", grammar.onsets), chart("coda", grammar.codas)]

    def write(self, folder: Path) -> None:
        for name, words in (("train", self.lists.train), ("test", self.lists.test)):
            write_output(folder / f"{name}.txt", "".join(f"{word}\n" for word in words))
        for chart in self.charts:
            write_table(
                [dict(zip(chart.columns, row, strict=True)) for row in chart.rows],
                folder / f"{chart.title.lower()}.csv",
            )


def design(
    *,
    dictionary: PathLike | None = None,
    words: PathLike | None = None,
    grammar: str = "huckvale",
    language: str = AMERICAN,
    out: PathLike | None = None,
) -> Design:
    """Choose from the list `words`, else from `dictionary`, else from CMUdict.

    With `out`, write the lists to that folder.
    """
    lexicon = Lexicon(language, Path(dictionary) if dictionary else None)
    known = lexicon.entries or cmudict_entries()
    names = (
        read_word_list(Path(words))
        if words
        else [
            w
            for w in known
            if w.isalpha() and (dictionary or (2 < len(w) < 10 and cmudict_entries()[w].count(" ") < 7))
        ]
    )
    sounds = {word: {tuple(phone.ipa for phone in own) for own in lexicon.pronunciations(word)} for word in names}
    # A word that can be said in two ways makes a poor prompt.
    single = {
        word: phones
        for word, own in sounds.items()
        for phones in own
        if len(own) == 1 and sum(map(ipa.is_vowel, phones)) == 1
    }
    candidates = {word: syllable for word, phones in single.items() if (syllable := Syllable.of(phones))}

    def familiarity(word: str) -> float:
        """CMUdict is full of surnames, which unlike common words seldom inflect."""
        stems = {word, word.removesuffix("e"), word + word[-1], word.removesuffix("s"), word.removesuffix("ed")}
        return sum(any(stem + ending in known for stem in stems) for ending in ("ed", "ing", "ly", "ness", "est"))

    spelt = load_grammar(grammar, Path()).spelt_as({phone for phones in single.values() for phone in phones})
    made = Design(design_lists(spelt, candidates, familiarity))
    if not made.lists.train:
        raise WorkbenchError("None of the words is a monosyllable that fits the grammar.")
    if out:
        made.write(Path(out))
    return made

"""Where the words of a turn lie in its text."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from workbench.annotation.label import Label, Source
from workbench.phonetics.lexicon import Lexicon

UNWRITTEN = "[speech]"  # This stands for speech whose words are not known.
Place = tuple[int, int]  # These are a first character, and the one after the last.


def places_of(text: str, words: Sequence[str], lexicon: Lexicon) -> list[Place]:
    """For the words that the lexicon found in a text. One that is spelt quite otherwise there has an empty place."""
    folded = "".join(own if len(own := lexicon.fold(letter)) == 1 else letter for letter in text).replace("ʼ", "'")
    places, reached = [], 0
    for word in words:
        found = folded.find(word.replace("ʼ", "'"), reached)
        places.append((found, found + len(word)) if found >= 0 else (reached, reached))
        reached = places[-1][1]
    return places


def pieces_of(text: str, places: Sequence[Place]) -> list[str]:
    """Each word as it is written, with its punctuation and the space that follows. Together they are the text."""
    cuts = [
        max(text.rfind(" ", before, start) + 1, before) if " " in text[before:start] else start
        for (_, before), (start, _) in pairwise(places)
    ]
    return [text[first:stop] for first, stop in pairwise([0, *cuts, len(text)])] if places else []


def placed_labels(text: str, labels: Sequence[Label], lexicon: Lexicon) -> list[tuple[Place, Label]]:
    """The labels of a turn's words, each with its place in the turn's text, as far as the two agree."""
    words = lexicon.words(text)
    places, matcher = places_of(text, words, lexicon), _matcher(words, labels, lexicon)
    return [(places[a + n], labels[b + n]) for a, b, size in matcher.get_matching_blocks() for n in range(size)]


def with_corrected_words(text: str, labels: Sequence[Label], lexicon: Lexicon) -> str:
    """A turn's text, after what a person has typed or emptied among the `labels` under it, blanks included."""
    if all(label.source is not Source.PERSON for label in labels) or not (words := lexicon.words(text)):
        return text
    numbers = [number for number, label in enumerate(labels) if label.text.strip()]
    spoken, places = [labels[number] for number in numbers], places_of(text, words, lexicon)
    for kind, first, stop, new_first, new_stop in reversed(_matcher(words, spoken, lexicon).get_opcodes()):
        after, before = [-1, *numbers][new_first] + 1, [*numbers, len(labels)][new_stop]
        if kind != "equal" and any(label.source is Source.PERSON for label in labels[after:before]):
            typed = " ".join(label.text.strip() for label in spoken[new_first:new_stop])
            if stop > first:
                text = text[: places[first][0]] + typed + text[places[stop - 1][1] :]
            else:
                at = places[first][0] if first < len(places) else len(text)
                text = f"{text[:at]} {typed} {text[at:]}"
    return " ".join(text.split())


def _matcher(words: Sequence[str], labels: Sequence[Label], lexicon: Lexicon) -> SequenceMatcher[str]:
    return SequenceMatcher(None, words, [lexicon.fold(label.text.strip()) for label in labels], autojunk=False)

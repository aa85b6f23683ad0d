"""Listing the words that no dictionary has, and giving them pronunciations in the corpus's own."""

import codecs
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from workbench.annotation.model import Role
from workbench.corpus.corpus import Corpus, map_recordings
from workbench.corpus.recordings import Recording
from workbench.corpus.settings import FILE_NAME
from workbench.corpus.turns import turns
from workbench.errors import FileError, UsageError
from workbench.phonetics.dictionary import Pronunciation
from workbench.phonetics.lexicon import Lexicon
from workbench.phonetics.phone_sets import NOISE
from workbench.progress import Progress
from workbench.storage import decode, encoding_for, numbered, place_to_write, read_bytes, write_atomically

_EXAMPLES = 20  # So many places are kept for each word.


class Example(NamedTuple):
    """Where a word is said. With no `tier`, it has not been aligned, and the span is that of its whole turn."""

    recording: Recording
    start: float
    end: float
    tier: str = ""


@dataclass(eq=False)
class UnlistedWord:
    text: str
    phones: str  # These are symbols with spaces between them, or nothing if none could be generated.
    count: int = 0
    forms: set[str] = field(default_factory=set)  # These words hold it: itself, or a compound or a possessive.
    examples: list[Example] = field(default_factory=list)


def _written(phones: Pronunciation) -> str:
    return " ".join(phone.symbol for phone in phones)


def unlisted_words(corpus: Corpus, progress: Progress) -> list[UnlistedWord]:
    """The transcripts' words whose pronunciation is generated or missing, the most frequent first."""
    lexicon = corpus.conventions.lexicon

    def read(recording: Recording) -> tuple[Counter[str], list[tuple[str, Example]]]:
        annotation = corpus.labels.read_fitted(recording)
        said = [
            (str(word), Example(recording, turn.start, annotation.end if turn.end is None else turn.end))
            for turn in turns(corpus.conventions, recording, annotation)
            for word in turn.words
            if lexicon.unlisted(word)
        ]
        counts = Counter(word for word, _ in said)
        aligned = [
            (word, Example(recording, label.start, label.end, tier.name))
            for tier in annotation.by_speaker(Role.WORDS).values()
            for label in (tier.labelled if said else ())
            if (word := lexicon.fold(label.text.strip())) in counts
        ]
        found = {word for word, _ in aligned}
        return counts, aligned + [(word, example) for word, example in said if word not in found]

    words: dict[str, UnlistedWord] = {}
    for counts, examples in map_recordings(read, corpus.catalogue, progress, "Listing words"):
        for form, count in counts.items():
            for text in lexicon.unlisted(form):
                phones = lexicon.pronunciations(text)[0]
                word = words.setdefault(text, UnlistedWord(text, "" if phones == (NOISE,) else _written(phones)))
                word.count += count
                word.forms.add(form)
        for form, example in examples:
            for text in lexicon.unlisted(form):
                words[text].examples.append(example)
    for word in words.values():
        word.examples = sorted(word.examples, key=lambda example: not example.tier)[:_EXAMPLES]
    return sorted(words.values(), key=lambda word: (-word.count, word.text))


def save_pronunciation(corpus: Corpus, word: str, phones: str, replacing: str = "") -> Corpus:
    """Add a line to the corpus's dictionary, starting one if need be, and return the corpus that uses it.

    `phones` are symbols with spaces between them. `replacing` is what an earlier call saved for the word.
    Every other byte of the dictionary stays as it is.
    """
    home, settings = corpus.catalogue.home, corpus.catalogue.settings
    if not (phones := " ".join(phones.split())):
        raise UsageError(f"Type the phones of “{word}”, with spaces between them.")
    if settings.dictionary:
        path = (home / settings.dictionary).resolve()
    else:
        paths = (place_to_write(home / f"{name}.dict") for name in numbered("pronunciations", "-"))
        path = next(each for each in paths if not each.exists())
    content = _with_line(path, f"{word}\t{phones}", f"{word}\t{' '.join(replacing.split())}" if replacing else "")
    _check(corpus, word, phones, decode(content, encoding_for(path)))
    write_atomically(path, content)
    if not settings.dictionary:
        settings = settings.model_copy(update={"dictionary": path.name if path.parent == home else str(path)})
        settings.write(place_to_write(home / FILE_NAME))
    return corpus.with_changes(settings)


def _encoding(path: Path, content: bytes) -> str:
    """The encoding in which a line can be added to a file."""
    for mark, name in ((codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be")):
        if content.startswith(mark):
            return name
    is_utf_8 = content.decode(errors="ignore").encode() == content
    return "utf-8" if is_utf_8 else encoding_for(path) or "cp1252"


def _with_line(path: Path, line: str, outdated: str) -> bytes:
    """A file's content with a line at its end, in its own encoding and with its own line ends."""
    content = read_bytes(path) if path.exists() else b""
    encoding = _encoding(path, content)
    try:
        text = content.decode(encoding)
        end = "\r\n" if "\r\n" in text else "\n"
        if outdated:
            text = re.sub(rf"(?m)^{re.escape(outdated)}\r?\n", "", text, count=1)
        if text and not text.endswith(("\n", "\r")):
            text += end
        return (text + line + end).encode(encoding)
    except UnicodeError as error:
        raise FileError(path, f"is in {encoding}, which cannot hold “{line}”; save it as UTF-8 first") from error


def _check(corpus: Corpus, word: str, phones: str, dictionary: str) -> None:
    """Refuse a dictionary that would not give the word these phones, or would change what other symbols mean."""
    old, settings = corpus.conventions.lexicon, corpus.catalogue.settings
    refusal = UsageError(
        f"“{phones}” was not saved. Write the phones as this corpus's other words have them, with spaces between. "
        f"The phone set is {old.phone_set.description}."
    )
    with TemporaryDirectory() as folder:
        (path := Path(folder, "trial.dict")).write_text(dictionary, encoding="utf-8")
        try:
            new = corpus.with_changes(settings.model_copy(update={"dictionary": str(path)})).conventions.lexicon
        except FileError as error:
            raise refusal from error
    if phones not in map(_written, new.entries.get(word, [])) or not _reads_alike(old, new):
        raise refusal


def _reads_alike(old: Lexicon, new: Lexicon) -> bool:
    is_changed = any(new.entries.phones.get(symbol, phone) != phone for symbol, phone in old.entries.phones.items())
    return not is_changed and old.phone_set.description == new.phone_set.description

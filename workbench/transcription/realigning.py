"""Aligning one turn again after its text has been typed, round whatever a person has corrected under it."""

from difflib import SequenceMatcher
from itertools import pairwise

from workbench.alignment.aligner import Aligner
from workbench.alignment.phone_model import PosteriorCache
from workbench.alignment.recordings import CorpusAligner
from workbench.annotation.edits import EditError
from workbench.annotation.label import Label, Source
from workbench.annotation.model import Annotation
from workbench.formats.audio import AudioFile
from workbench.learning.decoder import NoPath
from workbench.phonetics.conversation import spoken_words
from workbench.progress import Progress
from workbench.transcription.turn_tiers import ROLES, Spoken, is_free, under


def realigned(
    aligner: CorpusAligner, audio: AudioFile, annotation: Annotation, spoken: Spoken, progress: Progress
) -> Spoken:
    """The turn with the words and phones of its text.

    A word that a person has worked on stays as it is. If only its text has changed, it keeps the edges that they gave.
    """
    (speaker, turn, *_), lexicon = spoken, aligner.corpus.conventions.lexicon
    (texts,) = spoken_words([(speaker, turn.text)], lexicon)
    old, old_phones = ([a for a in under(annotation, speaker, role, turn.span) if a.text] for role in ROLES[1:])
    forced = Aligner(PosteriorCache(aligner.model, audio), None)
    words, phones = list[Label](), list[Label]()

    def phones_of(word: Label) -> list[Label]:
        return [phone for phone in old_phones if word.start <= phone.middle < word.end]

    def align(said: list[str], start: float, end: float, held: Label | None = None) -> None:
        wanted = aligner.words(said)
        wanted = [wanted[0]._replace(may_follow_pause=False, may_precede_pause=False)] if held else wanted
        try:
            alignment = forced.align(wanted, progress, start, end)
            if not alignment.pieces:
                raise NoPath
        except NoPath as error:
            raise EditError(f"There is no room for “{' '.join(said)[:60]}” at {start:.2f} s.") from error
        words.extend([held._replace(text=said[0], accepted=False)] if held else alignment.word_labels())
        phones.extend(alignment.phone_labels())

    matcher = SequenceMatcher(None, [lexicon.fold(word.text.strip()) for word in old], texts, autojunk=False)
    pairs = [
        pair
        for _, first, stop, new_first, new_stop in matcher.get_opcodes()
        if stop - first == new_stop - new_first
        for pair in zip(old[first:stop], range(new_first, new_stop), strict=True)
    ]
    anchors = [(word, number) for word, number in pairs if not all(map(is_free, [word, *phones_of(word)]))]
    opening, closing = (Label(time, time, "", Source.MODEL) for time in turn.span)
    for (before, last), (word, number) in pairwise([(opening, -1), *anchors, (closing, len(texts))]):
        if number > last + 1:
            align(texts[last + 1 : number], before.end, word.start)
        if word.text and lexicon.fold(word.text.strip()) == texts[number]:
            words.append(word)
            phones += phones_of(word)
        elif word.text:
            align([texts[number]], *word.span, word)
    doubts = {number: word.confidence for word, number in pairs if word.text == texts[number]}
    if len(words) == len(texts):  # A word that has not been retyped is as doubtful as it was.
        words = [word._replace(confidence=doubts.get(n, word.confidence)) for n, word in enumerate(words)]
    return Spoken(speaker, turn, words, phones)

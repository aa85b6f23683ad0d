"""Export a recording's turns as a transcript."""

from collections.abc import Iterator
from pathlib import Path

from workbench.annotation.model import Annotation, Role
from workbench.corpus.label_store import LabelStore
from workbench.errors import FileError
from workbench.formats.media_names import audio_beside
from workbench.formats.transcripts.model import Passage
from workbench.formats.transcripts.writing import KINDS, render
from workbench.outputs import write_output
from workbench.phonetics.lexicon import Lexicon
from workbench.transcription.texts import placed_labels
from workbench.transcription.turn_tiers import Spoken, corrected_turns, under

_CUE = 84  # A subtitle has at most about so many characters.


def export_transcript(annotation: Annotation, lexicon: Lexicon, source: Path, path: Path, kind: str = "") -> list[Path]:
    """As text, Word or subtitles, by `kind` or the extension; or else as labels. They came from the file `source`."""
    if not (kind := kind or KINDS.get(path.suffix.lower(), "")):
        return LabelStore.around(path).export(annotation, source, path)
    if not (turns := corrected_turns(annotation, lambda: lexicon)):
        raise FileError(source, "has no tier of utterances to write as a transcript")
    if kind == "text" and audio_beside(path):
        raise FileError(path, "would be aligned in place of the recording's own turns; give it another name")
    if kind == "srt":
        passages = sorted((cue for each in turns for cue in _cues(annotation, each, lexicon)), key=lambda cue: cue[2:])
    else:
        passages = [Passage(each.speaker, each.turn.text, *each.turn.span) for each in turns]
    left = sum(not each.turn.trusted for each in turns)
    notice = f"{left:,} of these {len(turns):,} turns are model-labelled, and no person has checked them."
    write_output(path, render(passages, kind, notice if left else ""))
    return [path]


def _cues(annotation: Annotation, spoken: Spoken, lexicon: Lexicon) -> Iterator[Passage]:
    """A turn in about equal parts, divided between its words."""
    text, first, start = spoken.turn.text, 0, spoken.turn.start
    words = [word for word in under(annotation, spoken.speaker, Role.WORDS, spoken.turn.span) if word.text]
    length = len(text) / -(-len(text) // _CUE)
    for (at, _), word in placed_labels(text, words, lexicon):
        if at - first >= length and (text[at - 1] == " " or " " not in text):
            yield Passage(spoken.speaker, text[first:at], start, word.start)
            first, start = at, word.start
    yield Passage(spoken.speaker, text[first:], start, spoken.turn.end)

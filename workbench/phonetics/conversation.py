"""Taking what is not spoken out of a turn's text: events, pauses, and the marks of conversation analysis."""

import re
from collections.abc import Sequence
from itertools import pairwise

from workbench.formats.transcripts.vocabulary import is_one_of, mentions
from workbench.phonetics.lexicon import Lexicon

_LONGEST_EVENT = 4  # This is in words.
_LETTER = r"[^\W\d_]"
_PAUSE = r"\(\s*(?:\.+|-+|…|\d*[.,]\d+ ?s?|\d+ ?(?:s|secs?|seconds?)\.?)?\s*\)"
_GAT = re.compile(r"<<[^<>]*>[^>]|°h|h°|\(-{1,3}\)")
_JEFFERSON = re.compile(
    rf"\((?:\.|\d?\.\d)\)|[↑↓⌈⌊]|(?<!\S)\.hh|°{_LETTER}[^°]*°|(?<!\S)={_LETTER}|{_LETTER}[.,?]?=(?!\S)"
    rf"|(?<!\S)>{_LETTER}[^<>]*<|\A[^\[]*\]|\[[^\]]*\Z"
)
_SQUARE = re.compile(r"\[([^\[\]]*)\]")
_WHOLE_WORDS_IN_SQUARE = re.compile(r"(?<!\w)\[([^\[\]()]*)\](?!\w)")
_STARRED = re.compile(rf"(?<![\w*])\*({_LETTER}[^*()\[\]]{{2,40}}\w)\*(?![\w*])")
_NEAR = 2  # The other half of an overlap is looked for within so many turns.
_ROUND = re.compile(r"\(\(([^()]*)\)\)|\(([^()]*)\)")
_BREATH = re.compile(r"(?<![^\s\[=])(?:[°.·]h+|h+°|h{2,})(?![^\s\]=,.;>])")


class Doubtful(str):
    """A word or a noise that is labelled only if it is heard, since its brackets may hold a transcriber's remark."""


def spoken_words(turns: Sequence[tuple[str, str]], lexicon: Lexicon) -> list[list[str]]:
    """The words of each turn, given as a speaker and a text, in the order of time.

    The turns are taken together, since they show whether square brackets hold noises or overlapping speech.
    """
    is_gat = any(_GAT.search(text) for _, text in turns)
    has_marks = is_gat or any(_JEFFERSON.search(text) for _, text in turns)
    is_analysis = has_marks or _has_paired_brackets(turns)
    is_monologue = len({speaker for speaker, _ in turns}) < 2
    words = []
    for index, (_, written) in enumerate(turns):
        text = _STARRED.sub(_in_round_brackets, written)  # Stars hold an event, or words that were stressed.
        if is_analysis:
            if not (has_marks and (is_monologue or _is_near_others_bracket(turns, index))):
                text = _WHOLE_WORDS_IN_SQUARE.sub(_in_round_brackets, text)  # They may be an editor's.
            text = _without_analysis(text, is_gat, lexicon)
        words.append(_words(text, lexicon))
    return words


def _in_round_brackets(marked: re.Match[str]) -> str:
    return f" ({marked[1]}) "


def _is_near_others_bracket(turns: Sequence[tuple[str, str]], index: int) -> bool:
    own, _ = turns[index]
    return any(speaker != own and "[" in text for speaker, text in turns[max(0, index - _NEAR) : index + _NEAR + 1])


def _has_paired_brackets(turns: Sequence[tuple[str, str]]) -> bool:
    """Overlapping speech is bracketed in the turns of both speakers."""
    marked = [(speaker, any(not _is_event(inner) for inner in _SQUARE.findall(text))) for speaker, text in turns]
    return any(one != other and first and second for (one, first), (other, second) in pairwise(marked))


def _is_event(text: str) -> bool:
    """Whether bracketed text describes a sound or a silence, or stands in for a name that was taken out."""
    is_described = len(text.split()) <= _LONGEST_EVENT and (mentions("events", text) or mentions("pauses", text))
    return is_described or is_one_of("placeholders", text)


def _without_analysis(text: str, is_gat: bool, lexicon: Lexicon) -> str:
    """Plain text from GAT's or Jefferson's notation. Events end up between double round brackets."""
    text = _BREATH.sub(" ", re.sub(r"<<[^<>]*>", "", text))
    text = re.sub(r"[\[<]([^\[\]<>()]*)[\]>]", lambda m: f" (({m[1]})) " if _is_event(m[1]) else m[0], text)
    text = re.sub(r"[\[\]⌈⌉⌊⌋<>↑↓°]|\(h+\)|[£#*](?!\d)", "", text)
    if is_gat:  # A hyphen there is level pitch, and a glottal stop breaks a word off.
        text = re.sub(r"(?<=[\w:!])-(?![\w-])|[`´ˆˇ¯]", "", text)
        text = re.sub(r"\w+ʔ(?!\w)", lambda m: m[0] if m[0].lower() in lexicon.entries else f"{m[0][:-1]}-", text)
        text = text.replace("!", "")
    return _except_in_words(r"[=_]", " ", text, lexicon)


def _except_in_words(marks: str, replacement: str, text: str, lexicon: Lexicon) -> str:
    """Replace marks, except in words that the user's orthography spells with them."""

    def replaced(token: re.Match[str]) -> str:
        is_kept = not re.search(marks, token[0]) or any(re.search(marks, word) for word in lexicon.words(token[0]))
        return token[0] if is_kept else re.sub(marks, replacement, token[0])

    return re.sub(r"\S+", replaced, text)


def _words(text: str, lexicon: Lexicon) -> list[str]:
    text = re.sub(_PAUSE, " ", text)
    text = re.sub(rf"(?<={_LETTER})\(({_LETTER}{{1,3}})\)|\(({_LETTER}{{1,3}})\)(?={_LETTER})", _inner_letters, text)
    text = _except_in_words(rf"(?<={_LETTER}):+(?![\d/])", "", text, lexicon)
    words, reached = [], 0
    for bracket in _ROUND.finditer(text):
        words += lexicon.words(text[reached : bracket.start()]) + [
            Doubtful(word) for word in _bracketed(bracket, lexicon)
        ]
        reached = bracket.end()
    return words + lexicon.words(text[reached:])


def _inner_letters(bracket: re.Match[str]) -> str:
    letters = bracket[1] or bracket[2]
    return bracket[0] if _is_event(letters) else letters


def _bracketed(bracket: re.Match[str], lexicon: Lexicon) -> list[str]:
    """Double brackets hold an event. Single ones hold an event, a remark, or speech, perhaps with another hearing."""
    inner = (bracket[1] or bracket[2] or "").strip()
    if not inner or (_is_event(inner) and mentions("pauses", inner)):
        return []
    if bracket[1] or _is_event(inner):
        return lexicon.words(f"(({inner}))")
    return lexicon.words(re.sub(rf"(?<={_LETTER})/\S+", "", inner))

"""Sorting the turns that nobody has touched among the speakers again, after a person has placed a few."""

from contextlib import suppress

import numpy as np

from workbench.annotation.edits import EditError
from workbench.annotation.label import Source
from workbench.annotation.model import Annotation, Role
from workbench.formats.audio import AudioFile
from workbench.progress import Progress
from workbench.threads import map_all
from workbench.transcription.diarisation import voice_of
from workbench.transcription.speakers import unit
from workbench.transcription.turn_edits import moved
from workbench.transcription.turn_tiers import held_spans, turns_in, under, without_silent_speakers

_ROUNDS = 5
_CLEARLY = 0.15  # A turn of one second moves only if another voice's cosine is so much greater; a longer one, sooner.


def resorted(annotation: Annotation, audio: AudioFile, progress: Progress) -> tuple[Annotation, int]:
    """Return the annotation, and how many turns have moved.

    A speaker to whom a person has given turns is first known by those alone, and any other by all of theirs.
    """
    turns = turns_in(annotation)
    names = list(dict.fromkeys(each.speaker for each in turns))
    if len(names) < 2:
        return annotation, 0
    voices = np.array(map_all(lambda each: voice_of(audio, each.turn), turns, progress, "Sorting the turns"))
    before = owners = np.array([names.index(each.speaker) for each in turns])
    is_placed = np.array([each.turn.start_source is Source.PERSON or each.turn.checked for each in turns])
    held = np.array(held_spans(annotation, (annotation.start, annotation.end))).reshape(-1, 2)
    starts, ends = np.array([each.turn.span for each in turns]).T
    is_held = is_placed | (held[:, 0].searchsorted(ends - 0.01) > held[:, 1].searchsorted(starts + 0.01))
    counts, seconds = is_placed | ~np.isin(owners, owners[is_placed]), np.linalg.norm(voices, axis=1)
    for _ in range(_ROUNDS):
        means = unit(np.array([voices[counts & (owners == n)].sum(axis=0) for n in range(len(names))]))
        likeness = unit(voices) @ means.T
        likeness[np.arange(len(turns)), before] += _CLEARLY / seconds
        owners, counts = np.where(is_held, before, likeness.argmax(axis=1)), np.ones(len(turns), bool)
    count = 0
    for spoken, owner in zip(turns, owners.tolist(), strict=True):
        is_there = spoken.turn in under(annotation, spoken.speaker, Role.UTTERANCES, spoken.turn.span)
        if names[owner] != spoken.speaker and is_there:  # It may have been joined to one that has moved.
            with suppress(EditError):  # It overlaps that speaker's words, so it cannot be theirs.
                annotation, count = moved(annotation, spoken, names[owner]), count + 1
    return without_silent_speakers(annotation), count

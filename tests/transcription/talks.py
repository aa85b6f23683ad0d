"""Conversations of the demo's voices, and transcriptions that no model was needed for."""

import numpy as np
import soundfile

from tests.helpers import DEMO
from workbench import Annotation, Label, Role, Source, read_annotation, read_audio
from workbench.transcription.turn_tiers import Spoken, turns_in, with_transcribed

RATE = 16000
TAKES = ("rms/sentence-1", "slt/sentence-2", "rms/sentence-3", "slt/sentence-4", "rms/sentence-5", "slt/sentence-6")
MODELS = ("transcriber test, en-us", "aligner test")


def conversation(path, takes=TAKES, channels=False):
    """Write the takes in a row, and return each as a turn. With `channels`, each voice leaks into the other's."""
    voices, parts, turns, time = list(dict.fromkeys(take[:3] for take in takes)), [], [], 0.0
    for take in takes:
        samples, labels = (
            np.pad(read_audio(DEMO / f"{take}.flac").samples, 4000),
            read_annotation(DEMO / f"{take}.TextGrid"),
        )
        gains = np.where(np.arange(2) == voices.index(take[:3]), 1, 0.05) if channels else [1]
        parts.append(np.outer(samples, gains))
        words, phones = (
            [
                Label(a.start + time + 0.25, a.end + time + 0.25, a.text, Source.MODEL)
                for a in labels[name].labelled
                if a.text != "pau"
            ]
            for name in ("words", "phones")
        )
        words = [word._replace(text=word.text.lower()) for word in words]
        text = " ".join(word.text for word in words).capitalize() + "."
        turn = Label(words[0].start - 0.1, words[-1].end + 0.1, text, Source.MODEL)
        turns.append(Spoken(f"Speaker {voices.index(take[:3]) + 1}" * (len(voices) > 1), turn, words, phones))
        time += len(samples) / RATE
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.vstack(parts) + np.random.default_rng(0).normal(0, 3e-4, np.vstack(parts).shape), RATE)
    return turns


def as_transcribed(path, turns):
    duration = soundfile.info(path).duration
    return with_transcribed(Annotation((), 0.0, duration), [], (0, duration), turns, MODELS)


def said(annotation):
    return [(each.speaker, each.turn.text) for each in turns_in(annotation)]


def words_of(annotation, speaker):
    return [label.text for label in annotation.by_speaker(Role.WORDS)[speaker].labelled]

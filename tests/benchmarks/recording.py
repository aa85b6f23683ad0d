"""200 words into a virtual microphone, while training runs in the same process."""

import os
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np
import soundfile

from tests.benchmarks.measuring import elsewhere, heading, row
from tests.helpers import DEMO
from tests.virtual_audio import play_into_microphone, pulse_server, spoken_list
from workbench import Cancelled, Corpus, Progress, Sound, evaluate, new_session, read_audio, record


def train(progress):
    with suppress(Cancelled):
        while True:
            evaluate(DEMO, progress=progress)


def record_list(words):
    recordings = Corpus(words).catalogue.recordings[:200]
    sounds = [read_audio(recording.audio).resampled(16000).samples for recording in recordings]
    samples, spans = spoken_list([0.3 * sound / np.abs(sound).max() for sound in sounds], gap=0.7)
    played = np.rint(Sound(samples, 16000).resampled(48000).samples * 32768).astype(np.int16)
    with tempfile.TemporaryDirectory() as folder, pulse_server() as environment:
        os.environ.update(environment)
        session = new_session(folder, [r.read_transcript().strip() for r in recordings], speaker="a", rate=48000)
        progress, players = Progress(), []

        def speak(recorder):
            if recorder.is_ready and not players:
                players.append(play_into_microphone(played, Path(folder, "played.wav"), environment, 48000))

        threading.Thread(target=train, args=[progress]).start()
        limit = threading.Timer(spans[-1][1] + 20, progress.cancelled.set)
        limit.start()
        with suppress(Cancelled):
            record(session, show=speak, progress=progress)
        progress.cancelled.set()
        limit.cancel()
        heard = soundfile.read(session.folder / "stream-1.wav", dtype="int16")[0].tobytes()
        is_whole = played[48000 : round(48000 * spans[-1][1])].tobytes() in heard
        right = sum(
            played[slice(*(round(48000 * time) for time in spans[take.prompt]))].tobytes()
            in soundfile.read(session.corpus_file(take), dtype="int16")[0].tobytes()
            for take in session.accepted.values()
        )
        return f"{right} of {len(spans)}", "none" if is_whole else "some"


def run(inputs):
    heading("Recording", "Takes that hold their whole word", "Samples lost", "Peak MB")
    found, peak = elsewhere(record_list, str(inputs.words))
    row(*found, round(peak))

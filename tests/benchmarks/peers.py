"""Speed against other programs, in one run: python -m tests.benchmarks.peers DATA [NAME...]

DATA holds timit/, hillenbrand/ and librispeech/. Needs `uv sync --group peers`.
"""

import os
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

import workbench
from workbench import Corpus, Progress, Sound, read_audio
from workbench.learning.decoder import viterbi
from workbench.learning.graph import Network
from workbench.learning.hmm_training import Sentence, embedded_cycle, train_apart
from workbench.phonetics.transcripts import words_in


def seconds(work, repeats=1):
    def once():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def show(job, ours, peer, theirs):
    print(f"{job:<44} {ours:8.4f} s   {peer} {theirs:8.4f} s   {theirs / ours:5.1f} times", flush=True)


def analyses(data):
    import parselmouth

    sentences = [read_audio(path) for path in sorted(data.glob("timit/*/*.wav"))[::6]]
    minute = Sound(np.concatenate([sound.samples for sound in sentences]), 16000)
    for sound in (sentences[0], minute, minute.resampled(44100)):
        peer = parselmouth.Sound(sound.samples.astype(float), sound.rate)
        pairs = {"spectrogram": peer.to_spectrogram, "pitch": peer.to_pitch, "formants": peer.to_formant_burg}
        for name, theirs in pairs.items():
            ours = seconds(partial(getattr(workbench, name), sound), 3)
            show(f"{name}, {sound.duration:.0f} s at {sound.rate} Hz", ours, "Praat", seconds(theirs, 3))


def formants(data):
    import fasttrackpy

    corpus, rows = Corpus(data / "hillenbrand"), []
    workbench.measure(corpus.recordings[0].audio)
    ours = seconds(lambda: rows.extend(workbench.measure(data / "hillenbrand"))) / len(rows)
    times = [
        seconds(
            partial(
                fasttrackpy.process_audio_file, data / "hillenbrand" / row["file"], xmin=row["start"], xmax=row["end"]
            )
        )
        for row in rows[::40]
    ]
    show("formants with a chosen ceiling, each vowel", ours, "fasttrackpy", np.mean(times[1:]))


def alignment(data):
    from pocketsphinx import Decoder

    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORKBENCH_HOME"] = folder  # so that the cache is cold
        for recording in Corpus(data / "librispeech").recordings[::12]:
            for path in (recording.audio, recording.audio.with_suffix(".txt")):
                shutil.copy(path, folder)
        recordings = Corpus(Path(folder)).recordings

        def theirs():
            decoder = Decoder(lm=None, loglevel="FATAL")
            for recording in recordings:
                samples = (read_audio(recording.audio).samples * 32767).astype(np.int16).tobytes()
                words = [word.lower() for word in words_in(recording.read_transcript())]
                decoder.set_align_text(" ".join(word for word in words if decoder.lookup_word(word)))
                for wants_phones in (False, True):
                    if wants_phones and decoder.hyp():
                        decoder.set_alignment()
                    decoder.start_utt()
                    decoder.process_raw(samples, full_utt=True)
                    with suppress(RuntimeError):  # it sometimes finds no path
                        decoder.end_utt()

        length = sum(read_audio(recording.audio).duration for recording in recordings)
        show(f"aligning {length:.0f} s", seconds(lambda: workbench.align(folder)), "PocketSphinx", seconds(theirs))


def hmms(data):
    """A word of six three-state models over 13 features, said 300 times."""
    from hmmlearn.hmm import GaussianHMM

    random, sequence = np.random.default_rng(0), np.arange(6)
    means, words = random.normal(0, 2, (18, 13)), []
    for lengths in random.integers(2, 7, (300, 18)):
        features = random.normal(means.repeat(lengths, axis=0)).astype(np.float32)
        words.append(Sentence(features, sequence, np.append(0, lengths.cumsum()[2::3])))
    models = train_apart(words, 6, Progress())
    peer = GaussianHMM(18, "diag", n_iter=1, init_params="")
    peer.startprob_, peer.means_, peer.covars_ = np.eye(18)[0], models.means, models.variances
    peer.transmat_ = np.diag(models.stay) + np.roll(np.diag(1 - models.stay), 1, axis=1)
    stacked, lengths = np.vstack([word.features for word in words]), [len(word.features) for word in words]
    graph = Network.sequence(sequence).expanded(models.chain)
    ours = seconds(lambda: [viterbi(graph, models.scores(word.features)) for word in words], 3)
    show("HMM decoding", ours, "hmmlearn", seconds(lambda: peer.predict(stacked, lengths), 3))
    ours = seconds(lambda: embedded_cycle(models, words, Progress()), 3)
    show("HMM re-estimation", ours, "hmmlearn", seconds(lambda: peer.fit(stacked, lengths), 3))


if __name__ == "__main__":
    for benchmark in (analyses, formants, alignment, hmms):
        if benchmark.__name__ in sys.argv[2:] or len(sys.argv) == 2:
            benchmark(Path(sys.argv[1]))

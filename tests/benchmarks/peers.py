"""Speed against other programs, in one run."""

import random
import tempfile
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

import workbench
from tests.benchmarks.features import from_command_line
from tests.benchmarks.measuring import by_turns, heading, program, row, seconds, shown
from tests.helpers import DEMO
from workbench import Annotation, Corpus, Label, Progress, Tier, read_annotation, write_annotation
from workbench.annotation.label import Source
from workbench.annotation.signature import signed
from workbench.learning.decoder import viterbi
from workbench.learning.graph import Network
from workbench.learning.hmm_training import Sentence, embedded_cycle, train_apart
from workbench.transcription.conversion import convert_whisper
from workbench.transcription.published import DEFAULT, WHISPER_FILES, WHISPERS

FASTER_WHISPER = """
import sys, faster_whisper
model = faster_whisper.WhisperModel(sys.argv[1], compute_type=sys.argv[2])
list(model.transcribe(sys.argv[3], word_timestamps=True)[0])
"""
POCKETSPHINX = """
import contextlib, pathlib, re, sys, wave
from pocketsphinx import Decoder

decoder = Decoder(lm=None, loglevel="FATAL")
for path in pathlib.Path(sys.argv[1]).rglob("*.wav"):
    samples = wave.open(str(path)).readframes(-1)
    words = re.findall(r"[\\w']+", path.with_suffix(".txt").read_text().lower())
    decoder.set_align_text(" ".join(word for word in words if decoder.lookup_word(word)))
    for wants_phones in (False, True):
        if wants_phones and decoder.hyp():
            decoder.set_alignment()
        decoder.start_utt()
        decoder.process_raw(samples, full_utt=True)
        with contextlib.suppress(RuntimeError):  # it sometimes finds no path
            decoder.end_utt()
"""


def show(job, peer, ours, theirs):
    row(job, shown(ours), f"{peer} {shown(theirs)}", f"{theirs / ours:.1f}")


def analyses(inputs):
    import parselmouth

    for length, rate in ((3, 16000), (3, 44100), (60, 16000), (60, 44100)):
        sound = inputs.sound(length).resampled(rate)
        peer = parselmouth.Sound(sound.samples.astype(float), rate)
        pairs = {"spectrogram": peer.to_spectrogram, "pitch": peer.to_pitch, "formants": peer.to_formant_burg}
        for name, theirs in pairs.items():
            times = by_turns(partial(getattr(workbench, name), sound), theirs, 21 if length < 10 else 5)
            show(f"{name}, {length} s at {rate / 1000:g} kHz", "Praat", *times)


def labelling(chance, count, letters="ptkbdgszmnaeiouy", by_model=False, as_points=False):
    """Words, drawn from 8,000, and phones, at 14 labels a second. A person's times have up to 17 digits."""
    end, tiers, source = count / 14, [], Source.MODEL if by_model else Source.PERSON
    for name, share, kinds, lengths in (("words", 0.2, 8000, (2, 11)), ("phones", 0.8, 60, (1, 3))):
        texts = ["".join(chance.choices(letters, k=chance.randrange(*lengths))) for _ in range(kinds)]
        times = [chance.uniform(0, end) for _ in range(round(share * count) - 1)]
        spans = pairwise([0, *sorted(set(map(signed, times)) if by_model else times), end])
        labels = [Label(start, start if as_points else stop, chance.choice(texts), source) for start, stop in spans]
        tiers.append(Tier(name, labels, 0, end, as_points, "a model" if by_model else ""))
    return Annotation.of(tiers)


def textgrids(inputs):
    """Each writer makes new files, and then replaces them. We also flush to the disk and keep what is replaced."""
    import parselmouth

    ipa, draw = "ptkbdɡʃʒŋaeiouəɪʊ", partial(labelling, random.Random(inputs.seed))
    shapes = {  # Each has its labels, and the command by which Praat saves them again before they are read.
        "50,000 labels": (partial(draw, 50_000), None),
        "50,000 in IPA": (partial(draw, 50_000, ipa), None),
        "50,000 in UTF-16": (partial(draw, 50_000, ipa), "Save as text file"),
        "50,000 in the short form": (partial(draw, 50_000), "Save as short text file"),
        "50,000 points": (partial(draw, 50_000, as_points=True), None),
        "50,000 model-labelled": (partial(draw, 50_000, by_model=True), None),
        "500,000 labels": (partial(draw, 500_000), None),
        "40 labels": (partial(draw, 40), None),
    }
    for shape, (make, command) in shapes.items():
        with tempfile.TemporaryDirectory(dir=inputs.scratch) as folder:
            write_annotation(make(), path := Path(folder, "a.TextGrid"))
            if command:
                parselmouth.praat.call(parselmouth.read(str(path)), command, str(path))
            ours, theirs = partial(read_annotation, path), partial(parselmouth.read, str(path))
            show(f"reading {shape}", "Praat", *by_turns(ours, theirs, 7))
            if not command:  # We write only the long form, in UTF-8.
                for job in ("writing", "replacing"):
                    writing(f"{job} {shape}", partial(write_annotation, ours()), theirs().save, folder)


def writing(job, ours, theirs, folder):
    names = (f"{folder}/{number}.TextGrid" for number in range(14))
    show(job, "Praat", *by_turns(lambda: ours(next(names)), lambda: theirs(next(names)), 7))


def formants(inputs):
    import fasttrackpy

    folder, rows = inputs.labelled(1), []
    workbench.measure(Corpus(folder).catalogue.recordings[0].audio)
    ours = seconds(lambda: rows.extend(workbench.measure(folder))) / len(rows)
    tracked = [
        partial(fasttrackpy.process_audio_file, folder / own["file"], xmin=own["start"], xmax=own["end"])
        for own in rows
        if own["duration"] > 0.08  # it needs several frames
    ]
    show("a vowel's formants, choosing the ceiling", "fasttrackpy", ours, np.mean(list(map(seconds, tracked[:30]))[1:]))


def alignment(inputs):
    """Each as a program of its own, start-up included."""
    for minutes in (1, 7, 24):
        folder = inputs.transcribed(minutes)
        ours, theirs = (
            partial(from_command_line, "align IN --out OUT", folder),
            partial(program, "-c", POCKETSPHINX, folder),
        )
        show(f"aligning {minutes} min", "PocketSphinx", *by_turns(ours, theirs, 3 if minutes < 10 else 1))


def transcription(inputs):
    """Each as a program of its own. By default faster-whisper computes in full precision; in 8 bits it is quicker."""
    files = {name: WHISPERS[DEFAULT].fetch(name, inputs.scratch / "whisper", Progress()) for name in WHISPER_FILES}
    convert_whisper(files, model := inputs.scratch / "converted", "float16")
    for minutes in (1, 5):
        ours = from_command_line("transcribe IN --out OUT", path := inputs.bare(minutes))[0]
        for precision, peer in (("default", "faster-whisper"), ("int8", "faster-whisper in 8 bits")):
            show(f"transcribing {minutes} min", peer, ours, program("-c", FASTER_WHISPER, model, precision, path)[0])


def hmms(inputs):
    """A word of six three-state models over 13 features, said 300 times."""
    from hmmlearn.hmm import GaussianHMM

    random, sequence = np.random.default_rng(inputs.seed), np.arange(6)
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
    decoders = (
        lambda: [viterbi(graph, models.scores(word.features)) for word in words],
        lambda: peer.predict(stacked, lengths),
    )
    show("HMM decoding", "hmmlearn", *by_turns(*decoders, 5))
    trainers = lambda: embedded_cycle(models, words, Progress()), lambda: peer.fit(stacked, lengths)
    show("HMM re-estimation", "hmmlearn", *by_turns(*trainers, 5))


def by_parselmouth(folder):
    """As near as Praat comes to all the sets. It has no VOT, so it gives only each stop's spectrum."""
    import parselmouth
    from parselmouth.praat import call

    for path in sorted(Path(folder).rglob("*.wav")):
        sound, phones = parselmouth.Sound(str(path)), read_annotation(path.with_suffix(".TextGrid"))["phones"].labelled
        pitch, found = sound.to_pitch(), sound.to_formant_burg()
        pulses, harmonicity = call([sound, pitch], "To PointProcess (cc)"), sound.to_harmonicity_cc()
        for start, end, text, *_ in phones:
            times = np.linspace(start, end, 12)[1:-1]
            if text[-1].isdigit():
                [pitch.get_value_at_time(time) for time in times]
                [found.get_value_at_time(number, time) for number in (1, 2, 3) for time in times[1::3]]
                near = sound.extract_part(start - 0.05, end + 0.05)
                levels, f0 = call(near, "To Ltas", 20), np.nan_to_num(pitch.get_value_at_time(times[4]), nan=100)
                [call(levels, "Get maximum", 0.9 * n * f0, 1.1 * n * f0, "None") for n in (1, 2, 4, 6, 12, 20)]
                cepstra = call(near, "To PowerCepstrogram", 60, 0.002, 5000, 50)
                call(
                    cepstra, "Get CPPS", False, 0.01, 0.001, 60, 330, 0.05, "Parabolic", 0.001, 0, "Straight", "Robust"
                )
                call(harmonicity, "Get mean", start, end)
                call(pulses, "Get jitter (local)", start, end, 1e-4, 0.03, 1.3)
                call([sound, pulses], "Get shimmer (local)", start, end, 1e-4, 0.03, 1.3, 1.6)
            elif text not in ("M", "N", "NG", "L", "R", "W", "Y"):
                for time in times[1::3]:
                    spectrum = sound.extract_part(
                        time - 0.01, time + 0.01, parselmouth.WindowShape.HAMMING
                    ).to_spectrum()
                    spectrum.get_centre_of_gravity(), spectrum.get_skewness(), spectrum.get_kurtosis()


def measures(inputs):
    sets = ["vowels", "stops", "voice", "pitch", "fricatives"]
    workbench.measure(DEMO / "rms/sentence-1.flac", sets=sets)
    for minutes in (1, 15):
        folder = inputs.labelled(minutes)
        ours = seconds(partial(workbench.measure, folder, sets=sets, progress=Progress()))
        show(f"all the sets of measures, {minutes} min", "Praat", ours, seconds(partial(by_parselmouth, folder)))


def run(inputs):
    heading("Against other programs", "Job", "Ours", "Peer", "Times as fast")
    for benchmark in (analyses, textgrids, formants, measures, alignment, transcription, hmms):
        if inputs.wants(benchmark.__name__):
            benchmark(inputs)

"""Inputs, drawn afresh for each run so that nothing can have been tuned to them."""

import random
import re
import shutil
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import cycle, pairwise
from pathlib import Path

import av
import numpy as np
import soundfile
from scipy.signal import lfilter

import workbench
from workbench import Annotation, Corpus, Label, Progress, Sound, Tier, read_annotation, read_audio, write_annotation
from workbench.annotation.edits import mark_checked
from workbench.annotation.label import Source
from workbench.annotation.spans import shifted
from workbench.transcription.published import DEFAULT


def _filtered(samples, chance):
    """The sound through a random 5 ms filter, so that it is neither found in a cache nor counted as a copy."""
    coloured = lfilter(chance.normal(0, 1, 80) * np.exp(-np.arange(80) / 30), 1, samples)
    return 0.5 * coloured / np.abs(coloured).max()


@dataclass(frozen=True)
class Inputs:
    speech: Path
    words: Path
    scratch: Path
    seed: int
    jobs: str

    def wants(self, job):
        return re.search(self.jobs, job)

    def _drawn(self, source):
        recordings = Corpus(source).catalogue.recordings
        return random.Random(self.seed).sample(recordings, len(recordings))

    def _folder(self, name, source, seconds):
        """As 16 kHz WAV with transcripts, shared among six folders that stand for speakers."""
        folder, total = self.scratch / name, 0.0
        for number, recording in enumerate(self._drawn(source)):
            if total >= seconds:
                break
            (path := folder / f"s{number % 6}" / f"{number}.wav").parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(path, (sound := read_audio(recording.audio).resampled(16000)).samples.clip(-1, 1), 16000)
            path.with_suffix(".txt").write_text(recording.read_transcript())
            total += sound.duration
        return folder

    @cache  # noqa: B019
    def transcribed(self, minutes):
        return self._folder(f"transcribed-{minutes}", self.speech, 60 * minutes)

    @cache  # noqa: B019
    def monosyllables(self, minutes):
        return self._folder(f"words-{minutes}", self.words, 60 * minutes)

    @cache  # noqa: B019
    def labelled(self, minutes):
        """Aligned, and marked as checked so that everything will train on it."""
        folder = shutil.copytree(self.transcribed(minutes), self.scratch / f"labelled-{minutes}")
        for name, annotation in workbench.align(folder, progress=Progress()).items():
            write_annotation(mark_checked(annotation, True), (folder / name).with_suffix(".TextGrid"))
        return folder

    def sound(self, seconds):
        sounds = (read_audio(path).samples for path in sorted(self.transcribed(1).rglob("*.wav")))
        return Sound(np.concatenate(list(sounds))[: round(seconds * 16000)], 16000)

    @cache  # noqa: B019
    def many(self, count):
        """So many labelled words, a hundred to a folder."""
        words = shutil.copytree(self.monosyllables(2), self.scratch / f"aligned-words-{count}")
        workbench.align(words, out=words, progress=Progress())
        folder = self.scratch / f"many-{count}"
        for number, source in zip(range(count), cycle(sorted(words.rglob("*.wav"))), strict=False):
            (target := folder / f"s{number // 100}" / f"{number}.wav").parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(target, _filtered(read_audio(source).samples, np.random.default_rng(number)), 16000)
            for suffix in (".txt", ".TextGrid"):
                shutil.copyfile(source.with_suffix(suffix), target.with_suffix(suffix))
        (folder / "workbench.toml").write_text('speaker_by = "folder"')
        return folder

    @cache  # noqa: B019
    def long(self, hours):
        """One recording of the labelled sentences end to end, over and over, with its transcript and labels."""
        return self._joined(self.scratch / f"long-{hours}.wav", 3600 * hours, 0)

    @cache  # noqa: B019
    def bare(self, minutes):
        """One recording with no transcript, for which the default Whisper is ready."""
        workbench.download(whisper=DEFAULT)
        return shutil.copyfile(self.long(minutes / 60), self.scratch / f"bare-{minutes}.wav")

    @cache  # noqa: B019
    def sessions(self, hours):
        """Recordings like `long` of ten minutes each, in six folders that stand for speakers."""
        folder = self.scratch / f"sessions-{hours}"
        for number in range(6 * hours):
            (path := folder / f"s{number % 6}" / f"{number}.wav").parent.mkdir(parents=True, exist_ok=True)
            self._joined(path, 600, number)
        (folder / "workbench.toml").write_text('speaker_by = "folder"')
        return folder

    def _joined(self, path, seconds, seed):
        start, labels, chance = 0.0, {"words": [], "phones": []}, np.random.default_rng(seed)
        sources = chance.permutation(sorted(self.labelled(15).rglob("*.wav")))
        parts = [(read_audio(each), read_annotation(each.with_suffix(".TextGrid"))) for each in sources]
        with soundfile.SoundFile(path, "w", 16000, 1) as file:
            for sound, annotation in cycle(parts):
                if start >= seconds:
                    break
                file.write(sound.samples + chance.normal(0, 1e-4, len(sound.samples)))
                for name, own in labels.items():
                    own += shifted(annotation[name].labelled, start)
                start = file.frames / 16000
        tiers = [Tier.spanning(name, own, 0, start) for name, own in labels.items()]
        write_annotation(mark_checked(Annotation.of(tiers), True), path.with_suffix(".TextGrid"))
        path.with_suffix(".txt").write_text(" ".join(label.text for label in labels["words"]))
        return path

    @cache  # noqa: B019
    def compressed(self, seconds):
        """An M4A of 48 kHz stereo, whose packets are those of a few seconds of speech over and over."""
        path, speech = self.scratch / f"compressed-{seconds}.m4a", self.sound(10).resampled(48000).samples
        with av.open(path, "w") as file:
            stream = file.add_stream("aac", 48000, layout="stereo")
            frame = av.AudioFrame.from_ndarray(np.stack([speech, speech / 2]), "fltp", "stereo")
            frame.sample_rate = 48000
            coded = [bytes(packet) for packet in stream.encode(frame)]
            for time, data in zip(range(0, seconds * 48000, 1024), cycle(coded), strict=False):
                packet = av.Packet(data)
                packet.stream, packet.time_base = stream, Fraction(1, 48000)
                packet.pts, packet.dts, packet.duration = time, time, 1024
                file.mux(packet)
        return path

    @cache  # noqa: B019
    def dense(self, seconds, count, source=Source.PERSON):
        """At 48 kHz, with `count` labels on two tiers."""
        path, speech = self.scratch / f"dense-{seconds}-{source}.wav", self.sound(3).resampled(48000).samples
        with soundfile.SoundFile(path, "w", 48000, 1) as file:
            for _ in range(seconds // 3):
                file.write(speech)
        tiers = []
        for name, text, share in (("words", "word", 0.2), ("phones", "aa", 0.8)):
            spans = pairwise(np.linspace(0, seconds, round(share * count) + 1).tolist())
            own = Tier.spanning(name, [Label(*span, text, source) for span in spans], 0, seconds)
            tiers.append(replace(own, model="a model" if source is Source.MODEL else ""))
        write_annotation(Annotation.of(tiers), path.with_suffix(".TextGrid"))
        return path

"""From the speech on a recording's floors to turns with their words and phones, an excerpt at a time."""

import threading
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from workbench.acoustics.front_ends import RATE
from workbench.acoustics.sound import Array, Sound
from workbench.alignment.phone_model import PhoneModel, PosteriorCache
from workbench.alignment.recordings import CorpusAligner
from workbench.annotation.regions import runs
from workbench.datasets.voices import spread
from workbench.encoders import frames
from workbench.encoders.feature_cache import cached_features
from workbench.errors import FileError
from workbench.formats.audio import AudioFile
from workbench.phonetics import ipa
from workbench.progress import Progress
from workbench.transcription.attribution import by_speaker, covered, turns_of, with_unwritten
from workbench.transcription.diarisation import Floor
from workbench.transcription.embeddings import STEP
from workbench.transcription.excerpts import Excerpt, Frames
from workbench.transcription.hearing import Heard, heard_words
from workbench.transcription.spelling import prompt, respelt
from workbench.transcription.turn_tiers import Spoken
from workbench.transcription.whisper import Recognised, Whisper

_MISSED = 100  # Whisper may skip a sentence, so speech that has no words for so many frames is tried again alone.
# So many frames are music if under this share are obstruents, unless Whisper hears more than so many different words.
_TUNE, _OBSTRUENTS, _FEWEST_WORDS = 125, 0.11, 3
_SURE, _MOST_TRIED = 0.8, 3  # The language is taken from so many excerpts, or from fewer if it is so probable.
_BRIEF, _NEIGHBOURS = 200, 12  # Fewer frames than this say little of it, so it is then heard in so many files beside.


class Job(NamedTuple):
    """One excerpt, and the names of its floor's speakers."""

    floor: Floor
    speakers: Sequence[str]
    stretches: Sequence[Frames]

    @property
    def size(self) -> int:
        return sum(stop - first for first, stop in self.stretches)


@cached(LRUCache(64), key=lambda name, whisper, folder, suffix: (name, folder, suffix), lock=threading.Lock())
def _folder_language(name: str, whisper: Whisper, folder: Path, suffix: str) -> tuple[str, float] | None:
    """The language of a folder's recordings, if there are several, from the opening of each of a few."""
    sounds = []
    for path in spread(sorted(folder.glob(f"*{suffix}")), _NEIGHBOURS):
        with suppress(FileError):
            samples = (audio := AudioFile(path)).read(0, min(audio.duration, 2.0)).resampled(RATE).samples
            sounds.append(np.pad(samples / (samples.std() + 1e-9), (0, RATE // 4)))
    if len(sounds) < 3:
        return None
    odds = whisper.language_odds(whisper.encode(Sound(np.concatenate(sounds), RATE)))
    return max(odds.items(), key=lambda pair: pair[1])


class Listener:
    """Whisper at work on one recording. What it finds is kept on disk, so that a long job resumes."""

    def __init__(self, whisper: Whisper, name: str) -> None:
        self.whisper, self._name = whisper, name
        self._encoded: dict[bytes, Any] = {}  # These were heard in finding the language, and will be heard again.

    def language(self, jobs: Sequence[Job]) -> tuple[str, float]:
        """Whisper's code for the language that is spoken most, and its probability."""
        odds, tried = Counter[str](), 0
        for job in sorted(jobs, key=lambda job: -job.size)[:_MOST_TRIED]:
            sound, tried = Excerpt(job.floor, job.stretches).sound, tried + 1
            self._encoded[sound.samples.tobytes()] = encoded = self.whisper.encode(sound)
            odds.update(self.whisper.language_odds(encoded))
            if max(odds.values()) >= _SURE * tried:
                break
        ((language, total),) = odds.most_common(1)
        if total / tried < _SURE and sum(job.size for job in jobs) < _BRIEF:
            path = jobs[0].floor.audio.path
            return _folder_language(self._name, self.whisper, path.parent, path.suffix) or (language, total / tried)
        return language, total / tried

    def recognise(self, language: str, own: Sequence[str], sound: Sound) -> Recognised:
        before = prompt(language, own)

        def listen(sound: Sound) -> Array:
            encoded = self._encoded.pop(sound.samples.tobytes(), None)
            encoded = self.whisper.encode(sound) if encoded is None else encoded
            text, odds = self.whisper.recognise(encoded, sound.duration, language, before)
            return np.array([list(map(ord, text)), odds])

        key = f"{self._name}-{language}-{zlib.crc32(before.encode()):08x}"
        letters, odds = cached_features(key, sound, listen, on_disk=True)
        return Recognised("".join(map(chr, letters.astype(int))), odds)


@dataclass(frozen=True)
class Transcriber:
    """`recognise` gives the text of an excerpt. Without it, turns are found and left to be typed."""

    aligner: CorpusAligner
    recognise: Callable[[Excerpt, PosteriorCache], Recognised] | None
    retries: bool = False

    @classmethod
    def with_whisper(cls, aligner: CorpusAligner, listener: Listener, language: str, own: list[str]) -> "Transcriber":
        listen, lexicon = partial(listener.recognise, language, own), aligner.corpus.conventions.lexicon
        return cls(aligner, lambda excerpt, _: respelt(listen(excerpt.sound), own, lexicon), retries=True)

    def turns(self, job: Job, progress: Progress) -> list[Spoken]:
        progress.check()
        excerpt = Excerpt(job.floor, job.stretches)
        cache, talks = PosteriorCache(self.aligner.model, excerpt), job.floor.talks[:, excerpt.frames]
        phones = cache.between(0, frames.frame_count(excerpt)).phones[: 2 * talks.shape[1]]
        phones = (phones[::2] + phones[1::2]) / 2
        is_speech = phones[:, 0] < 0.5
        words = self._heard(excerpt, cache, progress) if is_speech.any() else []
        if self.retries and words:
            is_bare = ~covered(words, len(is_speech))
            words = sorted([*words, *self._missed(job, excerpt, is_bare, is_speech, progress)], key=_start)
        for first, stop in _tunes(excerpt, is_speech, phones @ _obstruents(self.aligner.model) > 0.5):
            inside = [each for each in words if first <= each.word.middle / STEP < stop]
            if not self.retries or len({each.word.text for each in inside}) <= _FEWEST_WORDS:
                words, is_speech[first:stop] = [each for each in words if each not in inside], False
        marked = with_unwritten(by_speaker(words, talks), talks, is_speech)
        found = (turns_of(own, name, excerpt) for own, name in zip(marked, job.speakers, strict=True))
        return sorted((turn for own in found for turn in own), key=lambda each: each.turn.start)

    def _heard(self, excerpt: Excerpt, cache: PosteriorCache, progress: Progress) -> list[Heard]:
        return heard_words(self.recognise(excerpt, cache), self.aligner, cache, progress) if self.recognise else []

    def _missed(
        self, job: Job, whole: Excerpt, is_bare: Array, is_speech: Array, progress: Progress
    ) -> Iterator[Heard]:
        """The words in the long stretches of an excerpt that have none yet."""
        is_spoken = is_speech & (job.floor.talks[:, whole.frames] > 0.5).any(axis=0)
        if gaps := [(a, b) for holds, a, b in runs(is_bare) if holds and is_spoken[a:b].sum() >= _MISSED]:
            progress.check()
            again = Excerpt(job.floor._replace(audio=whole, start=0.0), gaps)
            for each in self._heard(again, PosteriorCache(self.aligner.model, again), progress):
                yield again.restored(each)


def _obstruents(model: PhoneModel) -> Array:
    return np.array([ipa.manner(phone) in ("stop", "fricative") and phone not in "ʔh" for phone in model.phones])


def _tunes(excerpt: Excerpt, is_speech: Array, is_obstruent: Array) -> Iterator[Frames]:
    """The stretches of an excerpt that are nearly all vowels, as a tune is to a phone model."""
    for first, stop in pairwise(accumulate((stop - first for first, stop in excerpt.stretches), initial=0)):
        if (count := is_speech[first:stop].sum()) >= _TUNE and is_obstruent[first:stop].sum() < _OBSTRUENTS * count:
            yield first, stop


def _start(word: Heard) -> float:
    return word.word.start

"""The speech that the shipped models learn from, decoded once into a work folder."""

import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from workbench import read_audio
from workbench.acoustics.front_ends import RATE
from workbench.acoustics.sound import Array, Sound
from workbench.cores import parallel
from workbench.phonetics.lexicon import Lexicon

HOP = 320  # Each recording is cut to a whole number of the teacher's frames, which are so many samples long.
LONGEST = 30.0  # Whisper hears no more seconds than this.
LEVEL = 2000  # Every recording is stored with this standard deviation.
SETS = {
    "librispeech": "en-us",
    "learners": "en-us",
    "takes": "en-us",
    "vot": "en-us",
    "words-british": "en-gb",
    "languages/de": "de",
    "languages/nl": "nl",
    "languages/cmn": "cmn",
}
ASTERISK = {"en": "en-us", "es": "es-419", "fr": "fr", "it": "it", "ru": "ru"}
# For some sounds eSpeak NG writes a letter that says the wrong thing about them.
RESPELT = {
    "ru": {"ɭ": "ɫ", "ɭʲ": "lʲ", "y": "ɨ", "ʑ": "zʲ", "ʃ": "ʂ", "ʒ": "ʐ", "tʃʲ": "tɕ", "ɑ": "a", "ʌ": "ə"},
    "de": {"ɜ": "ɐ", "ɾ": "ʁ", "r": "ʁ", "ɑː": "aː", "p": "pʰ", "t": "tʰ", "k": "kʰ"},
    "nl": {"h": "ɦ", "ɣ": "χ", "x": "χ"},
    "en-gb": {"p": "pʰ", "t": "tʰ", "k": "kʰ"},
}


class Source(NamedTuple):
    group: str
    speaker: str
    language: str
    path: Path
    text: str


@dataclass
class Take:
    """One recording. Its samples are `first` up to `first + size` of the work folder's."""

    name: str
    group: str
    speaker: str
    language: str
    first: int
    size: int
    words: list[list[list[str]]]  # Each word has its pronunciations, as lists of IPA phones.

    def sound(self, samples: Array) -> Sound:
        return Sound(samples[self.first : self.first + self.size] / 32768, RATE)


def _folder_sources(data: Path) -> Iterator[Source]:
    for group, language in SETS.items():
        for path in sorted(path for path in (data / group).rglob("*") if path.suffix in (".opus", ".flac")):
            if group == "takes":
                text, speaker = path.stem.split("_")[:2]
            elif group == "vot":
                tier = path.with_suffix(".TextGrid").read_text().split('"words"')[1].split('"IntervalTier"')[0]
                text, speaker = " ".join(re.findall(r'"([A-Z\']+)"', tier)), path.parent.name
            else:
                text, speaker = path.with_suffix(".txt").read_text("utf-8"), path.parent.name
            yield Source(group, f"{group}/{speaker}", language, path, text)


def _debian_sources(share: Path) -> Iterator[Source]:
    for code, language in ASTERISK.items():
        voice = next((share / "asterisk/sounds").glob(f"{code}_*"))
        listing = gzip.decompress((share / f"doc/asterisk-core-sounds-{code}/core-sounds-{code}.txt.gz").read_bytes())
        for name, text in re.findall(r"^([\w/-]+): *(.+)$", listing.decode("utf-8", "replace"), re.MULTILINE):
            is_plain = not re.search(r"[][()<>#*\d\ufffd]", text)  # Brackets describe tones, and digits are ambiguous.
            if is_plain and (path := voice / f"{name}.g722").exists():
                yield Source(f"asterisk/{code}", f"asterisk/{code}", language, path, text)
    voice = next((share / "festival/voices/russian").iterdir())
    for name, text in re.findall(r'\( (\w+) "(.*)" \)', (voice / "etc/txt.done.data").read_text("utf-8")):
        yield Source("festvox-ru", "festvox-ru", "ru", voice / f"wav/{name}.wav", text.replace("+", ""))


def _decoded(path: Path) -> Array:
    if path.suffix == ".g722":
        with av.open(path, format="g722") as file:
            samples = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)]).astype(np.float32)
    else:
        samples = read_audio(path).resampled(RATE).samples
    samples = samples[: len(samples) // HOP * HOP]
    samples = samples - samples.mean()
    return (samples * min(LEVEL / (samples.std() + 1e-9), 32000 / (np.abs(samples).max() + 1e-9))).astype(np.int16)


_lexicon = cache(Lexicon)


def _said(source: Source) -> list[list[list[str]]]:
    lexicon, respelt = _lexicon(source.language), RESPELT.get(source.language, {})
    return [
        [[respelt.get(phone.ipa, phone.ipa) for phone in phones] for phones in lexicon.pronunciations(word)]
        for word in lexicon.words(source.text)
    ]


def gather(data: Path, share: Path, work: Path) -> None:
    """Decode the sets in `data`, and Debian's under `share`, into the work folder."""
    sources = [*_folder_sources(data), *_debian_sources(share)]
    takes, sounds, first = [], [], 0
    for source, samples in zip(sources, parallel(lambda source: _decoded(source.path), sources), strict=True):
        words = _said(source)
        is_known = all(phone.isalpha() or len(phone) > 1 for word in words for phone in word[0])
        if words and is_known and 0.3 < len(samples) / RATE < LONGEST:
            name = source.path.relative_to(data if source.group in SETS else share).as_posix()
            takes.append(Take(name, source.group, source.speaker, source.language, first, len(samples), words))
            sounds.append(samples)
            first += len(samples)
    work.mkdir(parents=True, exist_ok=True)
    np.save(work / "samples.npy", np.concatenate(sounds))
    noises = [read_audio(path).resampled(RATE).samples for path in sorted((data / "noise").glob("*.flac"))]
    np.save(work / "noise.npy", np.concatenate([noise / noise.std() for noise in noises]))
    (work / "takes.json").write_text(json.dumps([asdict(take) for take in takes]), "utf-8")


def read_takes(work: Path) -> tuple[list[Take], Array]:
    """The recordings, and all their samples end to end."""
    takes = [Take(**fields) for fields in json.loads((work / "takes.json").read_text("utf-8"))]
    return takes, np.asarray(np.load(work / "samples.npy", mmap_mode="r"))

"""Whisper, run by CTranslate2 on up to 30 s of sound at a time."""

import json
import threading
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from workbench.acoustics.front_ends import RATE
from workbench.acoustics.sound import Array, Sound
from workbench.encoders.whisper import log_mels
from workbench.errors import FileError
from workbench.phonetics.languages import language_code, language_names

_SAMPLES = 30 * RATE
# Whisper was trained on 30 s at a time. With at least these it is twice as quick, and `small` is about as right.
_FEWEST_SAMPLES, _SILENCE = 15 * RATE, 4 * RATE
_LEVEL = 0.05  # Each sound is brought to this standard deviation, so that recording level does not matter.
_RARE = 0.1  # A language that has no pronunciations is taken to be so much less likely.
_BEAM = 5
_PROMPT_TOKENS = 100
_TOKENS_A_SECOND, _MOST_TOKENS = 20, 224  # No speech needs more, so a model that repeats itself is stopped there.
_LOADING = threading.Lock()


class Recognised(NamedTuple):
    """A text, and for each of its characters, how probable it was."""

    text: str
    probabilities: Array


@cache
def _is_pronounced(code: str) -> bool:
    return language_code(code) in language_names()


class Whisper:
    def __init__(self, folder: Path, lanes: int, threads: int) -> None:
        """It works on `lanes` sounds at once, with so many `threads` for each."""
        import ctranslate2
        from tokenizers import Tokenizer

        try:
            self._model = ctranslate2.models.Whisper(
                str(folder), compute_type="int8", inter_threads=lanes, intra_threads=threads
            )
        except (RuntimeError, ValueError, MemoryError) as error:
            raise FileError(folder, f"cannot be loaded ({error}); delete it, and it will be fetched again") from error
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        numbers = json.loads((folder / "config.json").read_bytes())["lang_ids"]
        self.languages = {str(self._tokenizer.id_to_token(number)).strip("<|>") for number in numbers}

    def encode(self, sound: Sound) -> Any:
        """What the other methods take in place of a 16 kHz sound."""
        from ctranslate2 import StorageView

        samples = sound.samples[:_SAMPLES] * np.float32(_LEVEL / (sound.samples.std() + 1e-9))
        bands = log_mels(
            np.pad(
                samples, (0, min(_SAMPLES, max(_FEWEST_SAMPLES, len(samples) + _SILENCE)) // 320 * 320 - len(samples))
            ),
            self._model.n_mels,
        )
        return self._model.encode(StorageView.from_array(np.ascontiguousarray(bands.T[None])))

    def language_odds(self, encoded: Any) -> dict[str, float]:
        """Each language's probability. Whisper mistakes many for a small neighbour, as Spanish for Galician."""
        heard = {token.strip("<|>"): share for token, share in self._model.detect_language(encoded)[0]}
        odds = {code: share * (1 if _is_pronounced(code) else _RARE) for code, share in heard.items()}
        return {code: share / sum(odds.values()) for code, share in odds.items()}

    def recognise(self, encoded: Any, seconds: float, language: str, prompt: str) -> Recognised:
        """`prompt` is taken to be what was said just before, and so sets the style and the spelling."""
        end, before, *start, untimed = (
            self._tokenizer.token_to_id(f"<|{name}|>")
            for name in ("endoftext", "startofprev", "startoftranscript", language, "transcribe", "notimestamps")
        )
        context = [before, *self._tokenizer.encode(f" {prompt}", add_special_tokens=False).ids[-_PROMPT_TOKENS:]]
        opening = [*(context if prompt else ()), *start, untimed]
        most = min(_MOST_TOKENS, round(_TOKENS_A_SECOND * (seconds + 1)))
        longest = max(2 * most, most + len(opening))  # CTranslate2 gives the new text at most half of this.
        (result,) = self._model.generate(encoded, [opening], beam_size=_BEAM, max_length=longest)
        if not (tokens := [token for token in result.sequences_ids[0] if token < end]):
            return Recognised("", np.zeros(0))
        (placed,) = self._model.align(encoded, start, [tokens], max(16, min(3000, round(100 * seconds))))
        # A character may take several tokens, and is complete only with the last.
        texts = [self._tokenizer.decode(tokens[: n + 1]).replace("\ufffd", "") for n in range(len(tokens))]
        sizes = np.diff([0, *map(len, texts)])
        return Recognised(texts[-1], np.repeat(placed.text_token_probs, sizes))


_loaded = lru_cache(maxsize=1)(Whisper)


def loaded_whisper(folder: Path, lanes: int, threads: int) -> Whisper:
    """All threads share one copy."""
    with _LOADING:
        return _loaded(folder, lanes, threads)

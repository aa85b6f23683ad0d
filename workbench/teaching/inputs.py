"""What taught models hear: 10 ms frames of the encoder and the voice, and the sound's fine steps at each 1 ms."""

import numpy as np

from workbench.acoustics.front_ends import RATE, STEP
from workbench.acoustics.sound import Array, Sound
from workbench.acoustics.steps import REACH, fine_steps
from workbench.acoustics.voice_frames import PITCH, VOICED, voice_frames
from workbench.alignment.shipped import shipped_phone_model
from workbench.encoders import frames
from workbench.encoders.feature_cache import cached_features
from workbench.formats.audio import AudioFile
from workbench.phonetics import ipa

FRONT_END = "compact"
_MARGIN = 50  # The voice is analysed with so many frames on each side of a piece.
_MANNERS = (("",), ("closure",), ("stop",), ("fricative",), ("nasal",), ("vowel", "approximant", "lateral"))


def voice_piece(audio: AudioFile, number: int) -> Array:
    """The voice's frames for one of the encoder's pieces, with pitch in semitones from the piece's usual."""
    first, last = number * frames.PIECE, min((number + 1) * frames.PIECE, frames.frame_count(audio))
    lead = min(first, _MARGIN)
    sound = audio.read((first - lead) * STEP, min(audio.duration, (last + _MARGIN) * STEP))

    def analyse(sound: Sound) -> Array:
        found = voice_frames(Sound(sound.resampled(RATE).samples, RATE))
        if (is_voiced := found[:, VOICED] > 0.5).any():
            usual = np.median(found[is_voiced, PITCH])
            found = np.column_stack([found, found[:, PITCH]])  # The plain pitch stays, for words that are said alone.
            found[:, PITCH] -= usual
            return found
        return np.column_stack([found, found[:, PITCH]])

    found = cached_features("voice", sound, analyse)
    return found[(lead + np.arange(last - first)).clip(max=len(found) - 1)]


class Hearer:
    """A recording's inputs by time. It holds a few pieces, so it is best asked in order."""

    def __init__(self, audio: AudioFile) -> None:
        self.audio = audio
        self._held: dict[tuple[str, int], Array] = {}

    def _piece(self, kind: str, number: int) -> Array:
        if (kind, number) not in self._held:
            self._held = {key: own for key, own in self._held.items() if abs(key[1] - number) <= 1}
            if kind == "manners":
                self._held[kind, number] = _manners(self._piece("encoded", number))
            else:
                is_voice = kind == "voice"
                self._held[kind, number] = (
                    voice_piece(self.audio, number) if is_voice else frames.piece(FRONT_END, self.audio, number)
                )
        return self._held[kind, number]

    def at(self, kind: str, times: Array) -> Array:
        """The frames at these ordered times: "encoded", "voice" or "manners"."""
        indices = (times / STEP).astype(int).clip(0, frames.frame_count(self.audio) - 1)
        numbers, places = np.divmod(indices, frames.PIECE)
        return np.vstack(
            [self._piece(kind, int(n))[places[numbers == n]] for n in np.unique(numbers)], dtype=np.float32
        )

    def fine(self, times: Array) -> Array:
        """(times, features) for consecutive ms: how each band, and each manner of sound, changes there."""
        parts = [fine_steps(self.audio.read(times[0] - REACH, times[-1] + REACH), times)]
        grid = (np.arange(int(times[0] / STEP) - 5, int(times[-1] / STEP) + 5) + 0.5) * STEP
        heard = self.at("manners", grid)
        for shift in (-0.012, 0.0, 0.012):
            parts += [np.interp(times + shift, grid, column)[:, None] for column in heard[:, :-1].T]
        onsets = np.interp(times, grid - STEP / 2, heard[:, -1])[:, None]
        return np.hstack([*parts, onsets], dtype=np.float32)


def _manners(encoded: Array) -> Array:
    """The shipped phone model's log probability of each manner, and last its log odds that a phone begins."""
    model = shipped_phone_model()
    heard = model.posteriors_of(encoded)
    manners = ["closure" if ipa.UNRELEASED in phone else ipa.manner(phone) for phone in model.phones]
    groups = np.array([[manner in group for group in _MANNERS] for manner in manners], np.float32)
    return np.column_stack([np.log(heard.phones @ groups + 0.02), heard.onsets])

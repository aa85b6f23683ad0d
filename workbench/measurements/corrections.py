"""What the user decided about particular tokens: corrected formant tracks, and exclusions."""

from dataclasses import asdict, dataclass

from workbench.corpus.corpus import Corpus
from workbench.corpus.correction_files import CorrectionFiles
from workbench.vowels.tokens import Token

VERSION = 2  # Version 1 had no tiers.
FILE_NAME = "formant-corrections.json"


@dataclass(frozen=True)
class Correction:
    start: float
    end: float
    excluded: bool = False
    track: list[list[float]] | None = None  # F1 to F4 in Hz, at equal steps from `start` to `end`
    tier: str = ""  # A phone's is blank.

    @property
    def span(self) -> tuple[float, float]:
        return self.start, self.end


class Corrections:
    """A correction stays with the token that holds its middle, so it survives adjusting the boundaries."""

    def __init__(self, corpus: Corpus) -> None:
        self._files = CorrectionFiles(corpus.catalogue, FILE_NAME, VERSION, Correction, asdict)

    def get(self, token: Token) -> Correction | None:
        """One that was made for the very same span holds too, under another tier or a speaker's former name."""
        utterance, (start, end) = token.utterance, token.span
        for speaker, own in self._files.get(utterance.recording).items():
            is_own = speaker == utterance.tier_speaker
            is_former = not is_own and all(tier.speaker != speaker for tier in utterance.annotation.tiers)
            for each in own if is_own or is_former else ():
                is_inside = start <= (each.start + each.end) / 2 < end and each.tier == token.tier
                if each.span == token.span or (is_inside and is_own):
                    return each
        return None

    def set(self, token: Token, correction: Correction | None) -> None:
        """Saved at once, on top of whatever the file holds by now."""
        self._files.forget()
        old, utterance = self.get(token), token.utterance
        kept = {name: [c for c in own if c is not old] for name, own in self._files.get(utterance.recording).items()}
        kept.setdefault(utterance.tier_speaker, []).extend([correction] if correction else [])
        self._files.put(utterance.recording, kept)

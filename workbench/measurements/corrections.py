"""What the user decided about particular tokens: corrected formant tracks, and exclusions."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass

from workbench.corpus.corpus import Corpus
from workbench.formats.versioned import reading_json
from workbench.storage import place_to_read, place_to_write, write_atomically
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
        self._corpus, self._path = corpus, corpus.catalogue.home / FILE_NAME
        self._load()

    def _load(self) -> None:
        self._by_file: dict[str, list[Correction]] = defaultdict(list)
        if (path := place_to_read(self._path)).exists():
            with reading_json(path, VERSION) as content:
                self._by_file.update({file: [Correction(**c) for c in own] for file, own in content["files"].items()})

    def get(self, token: Token) -> Correction | None:
        own = self._by_file.get(token.utterance.key(self._corpus.catalogue), ())
        start, end = token.span
        fitting = (c for c in own if start <= (c.start + c.end) / 2 < end or c.span == token.span)
        return next((c for c in fitting if c.tier == token.tier), None)

    def set(self, token: Token, correction: Correction | None) -> None:
        """Saved at once, on top of whatever the file holds by now."""
        self._load()
        old, own = self.get(token), self._by_file[token.utterance.key(self._corpus.catalogue)]
        own[:] = [each for each in (*own, correction) if each and each is not old]
        files = {file: list(map(asdict, each)) for file, each in self._by_file.items() if each}
        write_atomically(place_to_write(self._path), json.dumps({"version": VERSION, "files": files}))

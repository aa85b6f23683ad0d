"""A corpus's tokens, measured, with the user's corrections applied; and the tidy table of them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from workbench.corpus.batch import Batch
from workbench.corpus.corpus import Corpus
from workbench.corpus.pitch_corrections import PitchCorrections
from workbench.formats.tables import Cell, Row
from workbench.measurements.corrections import Corrections
from workbench.measurements.description import Describer, is_overlapped
from workbench.measurements.engine import Memory, Order, measure_jobs
from workbench.measurements.formant_tracks import stretched
from workbench.measurements.measure_set import Measured, MeasureSet, Options, Site, Undefined, Values
from workbench.measurements.registry import OWN_COLUMNS
from workbench.measurements.sets.vowels import SCALES
from workbench.measurements.vowel_classes import VowelClasses
from workbench.phonetics import ipa
from workbench.progress import Progress
from workbench.vowels.tokens import Token, without_marks
from workbench.vowels.tracker import POINTS

_POOL = 500  # At most so many of a speaker's vowels are judged together.


def _pools(tokens: Sequence[Token]) -> Iterator[list[int]]:
    """The tokens' numbers by speaker, in parts with about as many vowels each. Other tokens go with those near them."""
    by_speaker = defaultdict(list)
    for number, token in enumerate(tokens):
        by_speaker[token.utterance.speaker, bool(token.utterance.copy_of)].append(number)
    for own in by_speaker.values():
        places = [place for place, number in enumerate(own) if tokens[number].segment.is_vowel] or range(len(own))
        firsts = [0, *places[:: math.ceil(len(places) / math.ceil(len(places) / _POOL))][1:]]
        yield from (own[first:stop] for first, stop in zip(firsts, [*firsts[1:], len(own)], strict=True))


def cells_of(values: Values) -> dict[str, Cell]:
    """Values as a row's cells. Those that are undefined are NaN, and the cell `undefined` says why."""
    cells, reasons = dict[str, Cell](), defaultdict(list)
    for name, value in values.items():
        if isinstance(value, Undefined) and name[0] != "_":
            cells[name] = math.nan
            reasons[value.reason].append(name)
        elif name[0] != "_":
            cells[name] = value
    listed = (f"{', '.join(names[:3])}{'…' * (len(names) > 3)}: {reason}" for reason, names in reasons.items())
    return cells | {"undefined": "; ".join(listed)}


@dataclass(eq=False)
class Survey:
    corpus: Corpus
    sets: Sequence[MeasureSet]
    options: Options
    corrections: Corrections
    measured: list[Measured] = field(default_factory=list)
    tier: str = ""  # The tokens are this tier's labels, or failing a name, phones.

    def measure(
        self, batch: Batch, chosen: Sequence[tuple[Token, Site]], progress: Progress, memory: Memory | None = None
    ) -> None:
        corpus, tokens, pitch = self.corpus, [token for token, _ in chosen], PitchCorrections(self.corpus.catalogue)
        edits, classes = cache(pitch.of), VowelClasses(corpus)
        needs_corrected = any(each.name == "voice" for each in self.sets)

        def order(token: Token, site: Site) -> Order:
            audio, correction = token.utterance.audio, self.corrections.get(token) if needs_corrected else None
            if correction and correction.track:
                site = site._replace(corrected=stretched(correction.track, correction.span, token.span).tolist())
            near = (
                e
                for e in edits(token.utterance.recording, audio.channel)
                if abs(e.start - site.start) < e.end - e.start + 60
            )
            return Order(audio, tuple(near), site)

        pools = list(_pools(tokens))
        jobs = [[order(*chosen[number]) for number in pool] for pool in pools]
        results = measure_jobs(batch, self.sets, self.options, jobs, progress, memory)
        found = {pool[place]: values for pool, own in zip(pools, results, strict=True) for place, values in own.items()}
        metadata = corpus.catalogue.speakers.metadata_of(dict.fromkeys(t.utterance.speaker for t in tokens), progress)
        describer = cache(lambda utterance: Describer(corpus, utterance, classes, metadata.get(utterance.speaker, {})))
        self.measured = [
            Measured(token, site.sets, found[number], description=describer(token.utterance).describe(token))
            for number, (token, site) in enumerate(chosen)
            if number in found
        ]
        self.review()

    def review(self, speaker: str | None = None) -> None:
        """Apply the user's corrections, flag what deserves a look, and work out what depends on a speaker's tokens."""
        groups = defaultdict(list)
        for each in (each for each in self.measured if speaker in (None, each.token.utterance.speaker)):
            utterance, correction = each.token.utterance, self.corrections.get(each.token)
            each.values, each.excluded = dict(each.found), bool(correction and correction.excluded)
            each.corrected = bool(correction and correction.track and "_track" in each.found)
            if correction and correction.track and each.corrected:
                each.values["_formants"] = stretched(correction.track, correction.span, each.token.span)
            elif "_track" in each.found:
                each.values["_formants"] = each.found["_track"].frequencies
            flags = {
                "overlap": is_overlapped(each.token),
                "copy": utterance.copy_of,
                "speaker": utterance.speaker_doubt,
            }
            flags["found"] = not utterance.segments and each.token.segment.is_vowel
            each.doubts = [*each.found.get("_doubts", ()), *(name for name, holds in flags.items() if holds)]
            for name in each.sets:
                groups[name, utterance.speaker].append(each)
        finishers = {each.name: each.finish for each in self.sets}
        for (name, _), group in groups.items():
            finishers[name](group)

    def row(self, each: Measured) -> dict[str, Cell]:
        token = each.token
        label = without_marks(self.corpus, ipa.LENGTHS, token.category) if token.segment.is_vowel else token.category
        row: dict[str, Cell] = {"file": token.utterance.recording.name, "start": token.span[0], "end": token.span[1]}
        row["label"] = label
        flags: dict[str, Cell] = {
            "doubtful": " ".join(each.doubts),
            "corrected": int(each.is_edited),
            "excluded": int(each.excluded),
        }
        values, taken = dict(each.values), {*row, *flags, *each.description, "undefined"}
        for own in (each.values[key] for key in each.values if key.startswith(OWN_COLUMNS)):
            values |= {f"{name}_" if name in values or name in taken else name: cell for name, cell in own.items()}
        for part in (cells_of(values), flags, each.description):
            row |= {f"{name}_" if name in row else name: cell for name, cell in part.items()}
        return row

    def rows(self, tracks: bool = False) -> list[Row]:
        """A row for each token; or with `tracks`, for each 5% of each vowel."""
        if not tracks:
            return [self.row(each) for each in self.measured]
        return [row for each in self.measured if "_scales" in each.values for row in self._track_rows(each)]

    def _track_rows(self, vowel: Measured) -> Iterator[Row]:
        whole, (start, end) = self.row(vowel), vowel.token.span
        head = {name: whole.pop(name) for name in ("file", "start", "end", "label")}
        for name in [f"F{n}_{percent}{suffix}" for n in (1, 2, 3) for percent in (20, 50, 80) for suffix in SCALES]:
            del whole[name]
        scales = vowel.values["_scales"].astype(float)
        for number, percent in enumerate(POINTS.tolist()):
            own: dict[str, Cell] = {"point": percent, "time": start + (end - start) * percent / 100}
            for suffix, track in zip(SCALES, scales, strict=True):
                own |= {f"F{n + 1}{suffix}": round(f, 4 if suffix else 1) for n, f in enumerate(track[number].tolist())}
            own["f0_track"] = round(float(vowel.found["_f0_track"][number]), 2)
            yield head | own | {f"{name}_" if name in own else name: cell for name, cell in whole.items()}

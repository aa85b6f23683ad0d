"""A corpus's vowels, measured: formant tracks and pitch for each, and the tidy table."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from workbench.acoustics.sound import Array
from workbench.annotation.label import Label, Source
from workbench.corpus.batch import Batch
from workbench.corpus.corpus import Corpus
from workbench.datasets.utterances import read_utterances
from workbench.errors import FileError
from workbench.formats.audio import AudioFile
from workbench.formats.tables import Cell, Row
from workbench.phonetics import ipa
from workbench.phonetics.phone_sets import PAUSES
from workbench.progress import Progress
from workbench.threads import map_readable
from workbench.vowels.corrections import Corrections
from workbench.vowels.f0 import vowel_f0
from workbench.vowels.normalisation import lobanov, nearey
from workbench.vowels.tokens import Token, vowel_tokens, without_marks
from workbench.vowels.tracker import POINTS, Candidates, Track, candidates, point, pooled

_POOL = 500  # at most so many of a speaker's vowels are judged together
_SECONDS_A_VOWEL = 0.6  # tracking a vowel is about as much work as aligning this much audio
_SHORTEST = 0.03  # seconds; a shorter vowel is mostly its neighbours
_OUTLYING = 4.0  # robust standard deviations from the speaker's other tokens of the vowel


@dataclass(eq=False)
class Measured:
    token: Token
    f0: float
    track: Track  # as found
    frequencies: Array  # as corrected
    doubts: list[str] = field(default_factory=list)
    corrected: bool = False
    excluded: bool = False

    @property
    def describes_its_speaker(self) -> bool:
        """Whether it counts towards its speaker's means: it is not excluded, nor a copy, and its speaker is known."""
        return not (self.excluded or self.token.utterance.copy_of or self.token.utterance.speaker_doubt)

    @property
    def title(self) -> str:
        utterance, segment = self.token.utterance, self.token.segment
        word = utterance.words.text_at(segment.middle) if utterance.words else ""
        where = f" in “{word}”" if word else ""
        doubts = f" ({', '.join(self.doubts)})" if self.doubts else ""
        return f"{self.token.category}{where}, {utterance.name}{doubts}"


def vowel_candidates(audio: AudioFile, start: float, end: float) -> tuple[float, Candidates]:
    """A vowel's median pitch, and its candidate tracks."""
    sound = audio.read(start - 0.04, end + 0.04).centred()
    f0 = vowel_f0(sound, start, end)
    return f0, candidates(sound, start, end, f0)


def _labelled_by(label: Label) -> str:
    """A label is by "both" if a person has changed only a part of what a model made, and has not checked it."""
    return "person" if label.trusted else "both" if Source.PERSON in label.sources else "model"


def _is_overlapped(token: Token) -> bool:
    """Whether another speaker talks during it on the same channel."""
    return any(
        label.text.strip() and not _is_pause(label.text)
        for tier in token.utterance.other_speech
        for label in tier.between(*token.span)
    )


def _is_pause(text: str) -> bool:
    return text.strip().lower() in PAUSES


def _pools(tokens: list[Token]) -> Iterator[list[Token]]:
    by_speaker = defaultdict(list)
    for token in tokens:
        by_speaker[token.utterance.speaker, bool(token.utterance.copy_of)].append(token)
    for own in by_speaker.values():
        size = math.ceil(len(own) / math.ceil(len(own) / _POOL))
        yield from (own[first : first + size] for first in range(0, len(own), size))


def _track_pool(vowels: list[tuple[AudioFile, float, float]], progress: Progress) -> dict[int, tuple[float, Track]]:
    """Each vowel's pitch and track, by its place in the list."""
    found = dict(
        map_readable(lambda n: (n, vowel_candidates(*vowels[n])), range(len(vowels)), progress, "Tracking formants")
    )
    judged = pooled([own for _, own in found.values()])
    return {n: (f0, own.consensus()) for (n, (f0, _)), own in zip(found.items(), judged, strict=True)}


@dataclass(eq=False)
class Survey:
    corpus: Corpus
    vowels: list[Measured]
    corrections: Corrections
    metadata: dict[str, dict[str, str]] = field(default_factory=dict)  # columns by speaker

    @classmethod
    def of(cls, batch: Batch, progress: Progress) -> "Survey":
        corpus, corrections = batch.corpus, Corrections(batch.corpus)
        if not (tokens := vowel_tokens(corpus, read_utterances(corpus, progress.part(0, 0.1)))):
            cause = "no labelled vowels were found; align it first, or check the phone tier and set in its settings"
            raise FileError(corpus.catalogue.path, cause)
        pools = list(_pools(tokens))
        spans = [[(token.utterance.audio, *token.span) for token in pool] for pool in pools]
        seconds, rest = len(tokens) * _SECONDS_A_VOWEL, progress.part(0.1, 1)
        tracked = batch.each(_track_pool, spans, lambda own: own[0][0].path, seconds, rest, "Tracking formants")
        found = {
            pools[number][n]: Measured(pools[number][n], f0, track, track.frequencies)
            for number, own in tracked.items()
            for n, (f0, track) in own.items()
        }
        survey = cls(corpus, [found[token] for token in tokens if token in found], corrections)
        speakers = dict.fromkeys(token.utterance.speaker for token in tokens)
        survey.metadata = corpus.catalogue.speakers.metadata_of(speakers, progress)
        survey.review()
        return survey

    def review(self) -> None:
        """Apply the user's corrections, and flag what deserves a look."""
        groups = defaultdict(list)
        for vowel in self.vowels:
            (start, end), correction = vowel.token.span, self.corrections.get(vowel.token)
            vowel.frequencies, vowel.excluded = vowel.track.frequencies, bool(correction and correction.excluded)
            vowel.corrected = bool(correction and correction.track)
            if correction and correction.track:
                times = np.linspace(correction.start, correction.end, len(correction.track))
                wanted = start + (end - start) * POINTS / 100
                vowel.frequencies = np.array([np.interp(wanted, times, f) for f in np.transpose(correction.track)]).T
            faults = {
                "unstable": vowel.track.is_doubtful,
                "short": end - start < _SHORTEST,
                "unvoiced": np.isnan(vowel.f0),
            }
            vowel.doubts = [] if vowel.corrected else [name for name, holds in faults.items() if holds]
            vowel.doubts += ["overlap"] if _is_overlapped(vowel.token) else []
            vowel.doubts += ["copy"] if vowel.token.utterance.copy_of else []
            vowel.doubts += ["speaker"] if vowel.token.utterance.speaker_doubt else []
            if vowel.describes_its_speaker and np.isfinite(vowel.frequencies).all():
                groups[vowel.token.utterance.speaker, vowel.token.category].append(vowel)
        for group in (group for group in groups.values() if len(group) >= 5):
            logs = np.log([vowel.frequencies[point(50), :2] for vowel in group])
            away = np.abs(logs - np.median(logs, axis=0))
            for vowel, distance in zip(group, away / np.maximum(1.48 * np.median(away, axis=0), 0.06), strict=True):
                vowel.doubts += ["outlier"] if distance.max() > _OUTLYING and not vowel.corrected else []

    def normalised(self, method: str) -> Array:
        """(vowels, POINTS, 3) by "lobanov" or "nearey", from each speaker's midpoints that count. NaN where none do."""
        values = np.array([vowel.frequencies[:, :3] for vowel in self.vowels], float).reshape(-1, len(POINTS), 3)
        speakers = defaultdict(list)
        for number, vowel in enumerate(self.vowels):
            speakers[vowel.token.utterance.speaker].append(number)
        kept = np.array([vowel.describes_its_speaker for vowel in self.vowels], bool)
        kept &= np.isfinite(values).all(axis=(1, 2))
        for own in map(np.array, speakers.values()):
            values[own] = {"lobanov": lobanov, "nearey": nearey}[method](values[own], values[own[kept[own]], point(50)])
        return values

    def rows(self, tracks: bool = False) -> list[Row]:
        """A row for each vowel; or with `tracks`, for each 5% of each vowel."""
        scales = {"": np.array([vowel.frequencies[:, :3] for vowel in self.vowels], float).round(1)}
        scales |= {f"_{method}": self.normalised(method).round(4) for method in ("lobanov", "nearey")}
        categories = {vowel.token.category for vowel in self.vowels}
        labels = {category: without_marks(self.corpus, ipa.LENGTHS, category) for category in categories}
        rows: list[Row] = []
        for number, vowel in enumerate(self.vowels):
            (start, end), token = vowel.token.span, vowel.token
            head: dict[str, Cell] = {"file": token.utterance.recording.name, "start": start, "end": end}
            head["label"] = labels[token.category]
            tail = self._description(vowel)
            values = {suffix: scale[number].tolist() for suffix, scale in scales.items()}
            for percents in [[p] for p in POINTS.tolist()] if tracks else [[20, 50, 80]]:
                where = {"point": percents[0], "time": start + (end - start) * percents[0] / 100} if tracks else {}
                measures = {
                    f"F{n + 1}{'' if tracks else f'_{percent}'}{suffix}": own[point(percent)][n]
                    for suffix, own in values.items()
                    for percent in percents
                    for n in range(3)
                }
                own_columns = head | where | measures
                rows.append(own_columns | {f"{name}_" if name in own_columns else name: c for name, c in tail.items()})
        return rows

    def _description(self, vowel: Measured) -> dict[str, Cell]:
        utterance, segment = vowel.token.utterance, vowel.token.segment
        assert utterance.phones
        shown = self.corpus.conventions.shown
        labels, index = utterance.phones.labels, utterance.phones.index_at(segment.middle)
        cells: dict[str, Cell] = {
            "duration": segment.end - segment.start,
            "f0": round(vowel.f0, 1),
            "speaker": utterance.speaker,
            "word": shown(utterance.words.text_at(segment.middle)) if utterance.words else "",
            "stress": segment.stress,
            "tone": ipa.tone(segment.ipa),
            "length": ipa.length(segment.ipa),
            "previous": shown(labels[index - 1].text) if index else "",
            "next": shown(labels[index + 1].text) if index + 1 < len(labels) else "",
            "labelled_by": _labelled_by(labels[index]),
            "ceiling": round(vowel.track.ceiling, 0),
            "doubtful": " ".join(vowel.doubts),
            "corrected": int(vowel.corrected),
            "excluded": int(vowel.excluded),
            "copy_of": utterance.copy_of,
        }
        metadata = self.metadata.get(utterance.speaker, {})
        cells |= {f"speaker_{column}" if column in cells else column: cell for column, cell in metadata.items()}
        for name, tier in utterance.other_tiers.items():
            marks = (
                " ".join(label.text for label in tier.between(segment.start, segment.end)) if tier.is_points else None
            )
            cells[f"tier_{name}"] = shown(tier.text_at(segment.middle) if marks is None else marks)
        return cells

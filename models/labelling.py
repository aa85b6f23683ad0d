"""Phone times for the training speech, which has only text. They are model-labelled."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from conventions import Units, shifted, with_midpoints, with_pause_edges
from training_speech import Take, read_takes

from workbench.acoustics.sound import Sound
from workbench.alignment.aligner import Aligner
from workbench.alignment.phone_model import PhoneModel, PosteriorCache
from workbench.alignment.piece import Piece
from workbench.alignment.transcript_network import Word
from workbench.learning.decoder import NoPath
from workbench.phonetics import ipa
from workbench.phonetics.phone_sets import Phone
from workbench.progress import Progress
from workbench.workers import outcomes

UNKNOWN = "?"  # No phone is learnt from a stretch with this label.
_TOLERANCE = 3.5
_LEAST_CONFIDENCE = 0.12  # A word whose phones are less probable than this was probably not said as written.


@dataclass(frozen=True)
class HeldAudio:
    """A sound that stands in for an audio file."""

    sound: Sound

    @property
    def duration(self) -> float:
        return self.sound.duration

    def read(self, start: float = 0.0, end: float | None = None) -> Sound:
        return self.sound.part(start, min(self.duration, end or self.duration))


def _is_aspiration(piece: Piece) -> bool:
    """Whether a piece is the end of a plain stop's release, with which it is labelled as one."""
    phone = piece.node.phone
    return (
        piece.node.unit == "h" and phone is not None and len(ipa.parts(phone.ipa)) == 1 and ipa.has_closure(phone.ipa)
    )


def _unit(piece: Piece, take: Take) -> str:
    unit, phone = piece.node.unit, piece.node.phone
    if unit == "ɾ" and phone and ipa.has_closure(phone.ipa) and take.language != "en-us":
        return ipa.closure_of(phone.ipa)
    return ipa.without(ipa.LENGTHS, unit) if ipa.parts(unit) or not unit else UNKNOWN


def label(model: PhoneModel, take: Take, sound: Sound) -> Units:
    words = [Word("", [tuple(Phone(phone, phone) for phone in phones) for phones in word]) for word in take.words]
    try:
        alignment = Aligner(PosteriorCache(model, HeldAudio(sound)), _TOLERANCE).align(words, Progress())
    except NoPath:
        return [(0.0, UNKNOWN)]
    doubts = [word for word in alignment.word_fits() if word.confidence < _LEAST_CONFIDENCE] + alignment.mismatches
    units = [(piece.start, _unit(piece, take)) for piece in alignment.pieces if not _is_aspiration(piece)]
    units = shifted(with_pause_edges(sound, with_midpoints(sound, units)), sound.duration)
    ends = [*(start for start, _ in units[1:]), sound.duration]
    return [
        (round(start, 4), UNKNOWN if any(doubt.start < (start + end) / 2 < doubt.end for doubt in doubts) else unit)
        for (start, unit), end in zip(units, ends, strict=True)
    ]


def make_labels(work: Path, model: PhoneModel, progress: Progress) -> None:
    """Write every recording's units to the work folder."""
    takes, samples = read_takes(work)
    model = replace(
        model, tuning=replace(model.tuning, lead_in=0.0, duration=1.8)
    )  # The network is to learn only what it can hear.

    def label_some(some: list[Take], progress: Progress) -> list[Units]:
        own = read_takes(work)[1]
        return [label(model, take, take.sound(own)) for take in some]

    parts = [takes[first : first + 200] for first in range(0, len(takes), 200)]
    found = dict(outcomes(label_some, parts, len(samples) / 16000, progress, "Labelling", None))
    labels = [units for number in range(len(parts)) for units in found[number].result]
    (work / "labels.json").write_text(json.dumps(labels), "utf-8")


def read_labels(work: Path) -> list[Units]:
    return [[(start, unit) for start, unit in units] for units in json.loads((work / "labels.json").read_text("utf-8"))]

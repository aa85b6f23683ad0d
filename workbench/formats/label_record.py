"""The file beside a recording's labels that records who made them, what has been checked, and where they came from."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypedDict

import msgspec

from workbench.annotation.copies import Copied
from workbench.annotation.label import Source
from workbench.annotation.model import Tier
from workbench.errors import FileError
from workbench.formats.audio import AudioFile
from workbench.formats.tier_json import tier_from_json, tier_to_json
from workbench.formats.versioned import blaming_damage, check_version, to_json
from workbench.storage import as_spelt_on_disk, opened, read_bytes, returnable_memory

VERSION = 2
SUFFIX = ".workbench.json"
_DAMAGED = "damaged, so the labels' sources are unknown"


@dataclass(frozen=True)
class Origin:
    """Another label file, of whose tiers this one holds copies."""

    stamp: list[int]  # These are its time of change and its size, when it was last read.
    tiers: dict[str, Copied]


@dataclass(frozen=True)
class LabelRecord:
    checked: bool = False
    audio: tuple[str, ...] = ()  # Labels in an output folder name their recording, by a relative and an absolute path.
    origins: dict[str, Origin] = field(default_factory=dict)  # The keys are extensions, or "corpus".
    tiers: tuple[Tier, ...] = ()
    audio_seconds: float = 0.0  # This tells the recording named in `audio` from another of the same name.
    participants: dict[str, str] = field(default_factory=dict)  # ELAN has these for tiers, and a TextGrid has not.
    parents: dict[str, str] = field(default_factory=dict)  # The same goes for the tier that each depends on.


class _Heading(msgspec.Struct):
    version: int
    checked: bool = False
    audio: tuple[str, ...] = ()
    origins: dict[str, Origin] = {}
    audio_seconds: float = 0.0
    participants: dict[str, str] = {}
    parents: dict[str, str] = {}
    tiers: msgspec.Raw = msgspec.Raw(b"[]")


class _PackedLabels(TypedDict):
    texts: list[str]
    rows: bytes


class _PackedTier(TypedDict):
    name: str
    start: float
    end: float
    is_points: bool
    model: str
    is_guess: bool
    finished: list[tuple[float, float]]
    labels: _PackedLabels


def path_for(labels: Path) -> Path:
    return as_spelt_on_disk(labels.with_suffix(SUFFIX))


def is_checked(labels: Path) -> bool:
    """Whether a recording is marked as checked. Only the record's opening is read, since a scan asks this of all."""
    with suppress(OSError), path_for(labels).open("rb") as file:
        return bool(re.match(rb'[^[]*"checked":\s*true', file.read(100)))
    return False


def linked_audio(record: Path) -> Path | None:
    """The recording whose labels these are, if the record is in an output folder. It must be as long as it was."""
    with blaming_damage(record, _DAMAGED):
        heading = msgspec.json.decode(read_bytes(record), type=_Heading)
    if not heading.audio:
        return None
    found = [path for name in heading.audio if (path := as_spelt_on_disk(record.parent / name)).is_file()]
    if not found:
        raise FileError(record, f"its recording is no longer at {heading.audio[-1]}; put the two side by side")
    if audio := next((path for path in found if lasts(path, heading.audio_seconds)), None):
        return audio.parent.resolve() / audio.name
    raise FileError(record, f"{found[-1].resolve()} is not the recording that was labelled, as its length has changed")


def lasts(audio: Path, seconds: float) -> bool:
    """Whether a recording has the length on record, if there is one."""
    return not seconds or abs(AudioFile(audio).duration - seconds) < 0.001


def read_record(path: Path) -> LabelRecord | None:
    if not path.exists():
        return None
    with opened(path) as file:
        data = returnable_memory(os.fstat(file.fileno()).st_size)
        size = file.readinto(data)
    return parse_record(data[:size], path)


def parse_record(data: bytes | memoryview | str, path: Path) -> LabelRecord:
    with blaming_damage(path, _DAMAGED):
        heading = msgspec.json.decode(data, type=_Heading)
        check_version(path, heading.version, VERSION)
        if heading.version == 1:
            listed = msgspec.json.decode(heading.tiers, type=dict[str, list[list[Any]]])
            tiers = [_version_1_tier(name, rows, heading.checked) for name, rows in listed.items() if rows]
        else:
            tiers = [tier_from_json(dict(item)) for item in msgspec.json.decode(heading.tiers, type=list[_PackedTier])]
    return LabelRecord(
        heading.checked,
        heading.audio,
        heading.origins,
        tuple(tiers),
        heading.audio_seconds,
        heading.participants,
        heading.parents,
    )


def _version_1_tier(name: str, rows: list[list[Any]], checked: bool) -> Tier:
    """Version 1 lists only the labels that are not a person's, and marks each one of a checked recording."""
    latest = {row[0]: row for row in rows}  # A save that was interrupted lists the old labels before the new.
    rows = [latest[start] for start in sorted(latest)]
    is_points = all(start == end for start, end, *_ in rows)
    tier = tier_from_json({"name": name, "labels": rows, "start": 0.0, "end": rows[-1][1], "is_points": is_points})
    return finished_if_all_checked(tier) if checked else tier


def finished_if_all_checked(tier: Tier) -> Tier:
    """Turn version 1's marks on every label into a finished region, so that the check can be taken back."""
    if not (tier.labels.rows["accepted"] | tier.labels.is_from(Source.PERSON)).all():
        return tier
    return replace(tier, labels=tier.labels.with_columns(accepted=False), finished=((tier.start, tier.end),))


def render_record(record: LabelRecord) -> bytes:
    heading = {"version": VERSION, "checked": record.checked, "audio": record.audio, "origins": record.origins}
    return to_json(
        heading
        | {
            "audio_seconds": record.audio_seconds,
            "participants": record.participants,
            "parents": record.parents,
            "tiers": [tier_to_json(tier) for tier in record.tiers],
        }
    )

"""Settling who speaks each part of each recording, and which parts are copies of others."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.acoustics.sound import Array
from workbench.corpus.catalogue import Catalogue
from workbench.corpus.recordings import Recording
from workbench.corpus.speaker_join import folded, join, join_notes, listed
from workbench.corpus.speaker_names import grouped, is_a_role, looks_like_a_copy
from workbench.corpus.speakers import describe_guess
from workbench.datasets.duplicates import find_copies
from workbench.datasets.speaker_check import SpeakerCheck, tier_speakers
from workbench.datasets.voices import CLIP, Speech
from workbench.formats.audio import AudioFile
from workbench.formats.media_names import LOSSY_SUFFIXES, ORIGINAL_SUFFIXES
from workbench.progress import Progress

_LOSSY = (*LOSSY_SUFFIXES, *ORIGINAL_SUFFIXES)
_COPIES_NAMED = 20


@dataclass(frozen=True, eq=False)
class Part:
    """One speaker's share of a recording."""

    recording: Recording
    audio: AudioFile
    speaker: str  # as the settings, the path or the tiers give it
    tier_speaker: str  # the name on its tiers, if any
    has_company: bool  # whether the recording's tiers name other speakers too
    spans: Array  # (labels, 2) seconds of its speech, in order
    trusted: int  # how many of those labels people made or checked


class Settled(NamedTuple):
    speaker: str
    speaker_doubt: str = ""
    copy_of: str = ""


def settle(catalogue: Catalogue, parts: Sequence[Part], progress: Progress) -> list[Settled]:
    """Return what is settled of each part. Guesses, doubts and copies are named in notes."""
    originals = _originals(parts, progress.part(0, 0.7))
    if originals:
        pairs = dict.fromkeys(f"{a.recording.name} (of {b.recording.name})" for a, b in originals.items())
        more = f" and {len(pairs) - _COPIES_NAMED:,} more" if len(pairs) > _COPIES_NAMED else ""
        progress.note(f"Copies of the same audio count once: {', '.join(list(pairs)[:_COPIES_NAMED])}{more}.")
    if catalogue.speakers.is_guessed:
        found = _guessed(catalogue, [part for part in parts if part not in originals], progress.part(0.7, 1))
        found |= {copy: found[original] for copy, original in originals.items()}
    else:
        found = {part: Settled(part.speaker) for part in parts}
    progress.note(*catalogue.speakers.table_notes())
    if channels := catalogue.settings.speaker_channels:
        joined = join(dict.fromkeys(_channel_name(part, channels) for part in parts), channels)
        progress.note(*join_notes(joined, "speaker_channels"))
    return [
        found[part]._replace(copy_of=originals[part].recording.name) if part in originals else found[part]
        for part in parts
    ]


def _channel_name(part: Part, channels: Collection[str]) -> str:
    return part.tier_speaker if folded(part.tier_speaker) in map(folded, channels) else part.speaker


def _originals(parts: Sequence[Part], progress: Progress) -> dict[Part, Part]:
    """Return the part that each copy repeats. The one with most of people's labels is taken for the original."""

    def preference(part: Part) -> tuple[int, bool, bool, bool, int]:
        name, is_lossy = part.recording.name, part.recording.audio.suffix.lower() in _LOSSY
        return -part.trusted, not len(part.spans), looks_like_a_copy(name), is_lossy, name.count("/")

    ordered = sorted(parts, key=preference)
    copies = find_copies(list(dict.fromkeys(part.recording.audio for part in ordered)), progress)
    kept: dict[Path, list[Part]] = defaultdict(list)
    originals = {}
    for part in ordered:
        earlier = kept[copies.get(part.recording.audio, part.recording.audio)]
        if repeated := [each for each in earlier if _repeats(part, each)]:
            originals[part] = max(repeated, key=lambda each: folded(each.tier_speaker) == folded(part.tier_speaker))
        else:
            earlier.append(part)
    return {part: originals[part] for part in parts if part in originals}


def _repeats(part: Part, other: Part) -> bool:
    """Whether two parts of one audio are the same speech. A conversation may be copied once for each of its people."""
    channels = {part.audio.channel, other.audio.channel} - {0}
    if part.recording == other.recording or len(channels) > 1:
        return False
    if not len(part.spans) or not len(other.spans):
        return True
    return max(_share_inside(part.spans, other.spans), _share_inside(other.spans, part.spans)) >= 0.5


def _share_inside(spans: Array, others: Array) -> float:
    middles = spans.mean(axis=1)
    before = np.searchsorted(others[:, 0], middles, "right") - 1
    return float(np.mean((before >= 0) & (middles < others[before, 1])))


def _speech(part: Part) -> Speech:
    """A short recording is heard whole, as a bare vowel says more of itself than of its speaker."""
    is_whole = part.audio.duration <= CLIP and not part.has_company
    return Speech(part.audio) if is_whole else Speech(part.audio, part.spans)


def _guessed(catalogue: Catalogue, parts: Sequence[Part], progress: Progress) -> dict[Part, Settled]:
    speakers = catalogue.speakers
    names = {part: catalogue.name_from_home(part.recording) for part in parts}
    on_tiers = _named_by_tiers(catalogue, names)
    found, sources = {}, []
    if by_path := [part for part in parts if part not in on_tiers]:
        speech = {names[part]: _speech(part) for part in by_path if not part.has_company}
        readings = speakers.readings([names[part] for part in by_path])
        verdict = SpeakerCheck(speech, readings, progress.part(0, 0.5)).verdict()
        for part in by_path:
            who = verdict.reading.of(names[part])
            found[part] = Settled(who or speakers.unnamed, verdict.doubts.get(who, ""))
        sources.append(verdict.reading.description)
    if on_tiers:
        heard = {(names[p], p.tier_speaker): _speech(p) for p in on_tiers if len(p.spans)}
        people = tier_speakers(heard, progress.part(0.5, 1))
        found |= {part: Settled(people.get((names[part], part.tier_speaker), part.tier_speaker)) for part in on_tiers}
        sources.append("their tiers")
    if sure := {each.speaker for each in found.values() if not each.speaker_doubt}:
        progress.note(f"{describe_guess(sources, sure)} If that is wrong, set speaker_by in the corpus settings.")
    doubted = {each.speaker: each.speaker_doubt for each in found.values() if each.speaker_doubt}
    for cause, own in grouped(list(doubted), doubted.__getitem__).items():
        advice = "Nothing of theirs is normalised by speaker until speaker_by is set in the corpus settings."
        progress.note(f"It is not clear who speaks in {listed(own)}: {cause}. {advice}")
    return found


def _named_by_tiers(catalogue: Catalogue, names: dict[Part, str]) -> dict[Part, None]:
    """Return the parts whose tiers tell the speaker. A lone speaker's tiers do so only where the paths tell nothing."""
    lone = [part for part in names if part.tier_speaker and not part.has_company]
    tier_names = {folded(part.tier_speaker) for part in lone}
    is_telling = len(tier_names) > 1 or any(map(is_a_role, tier_names))
    if is_telling:
        reading = catalogue.speakers.readings([names[part] for part in lone]).likeliest()
        is_telling = len({reading.of(names[part]) for part in lone}) == 1
    return {part: None for part in names if part.tier_speaker and (part.has_company or is_telling)}

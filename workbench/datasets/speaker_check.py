"""Checking a guess at the speakers against the voices, and finding a better one where it fails.

The thresholds are in the distances of `voices`. They were chosen on the sets named in docs/speakers.md.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from workbench.acoustics.sound import Array
from workbench.corpus.speaker_join import folded, listed
from workbench.corpus.speaker_names import (
    BY_FILE,
    BY_FOLDER,
    Reading,
    Readings,
    folder_of,
    grouped,
    is_a_group,
    is_a_role,
    names_its_folder,
)
from workbench.datasets.voices import CLIP, Speech, Voiceprint, distances, inner_distances, sample, spread, widest_gap
from workbench.progress import Progress

_CLIPS, _FEW_CLIPS = 24, 6  # for a verdict on one speaker, and for a first look or a comparison
_GROUPS = 16  # speakers who are sampled to judge a whole reading
_MIXED_MEDIAN, _MIXED_GAP = 2.3, 3.3  # Above either, recordings that no name unites are several people's.
_ODD_CLIP = 5.0  # Among very few clips a gap may be one odd clip's, so it must be this wide.
_PLAINLY_MIXED_GAP = 9.0  # Above this, so are those that a name does unite, though they may be from different days.
_DIFFERENT, _SAME = 1.9, 1.1  # Between these, the distance of two voices decides nothing by itself.
_CLOSER = 1.4  # how many times further apart different people's clips are, at the least, than one person's
_NAMESAKES = 4.0  # Tiers that bear one personal name are different people's only beyond this.
_SENTENCE = 80  # voiced frames, which few single words have
_LONG = 20.0  # seconds of speech, from which one recording gives a steady measure of a voice


@dataclass
class Verdict:
    reading: Reading
    doubts: dict[str, str] = field(default_factory=dict)  # the cause, by the speaker as the reading gives it


def _median(parts: Iterable[Array]) -> float:
    """Return the median of all the distances, or NaN, which passes no threshold, if there are none."""
    values = np.concatenate([np.zeros(0), *(part.ravel() for part in parts)])
    return float(np.median(values)) if len(values) else np.nan


def _sounds_mixed(prints: Sequence[Voiceprint]) -> bool:
    if len(prints) < 2:
        return False
    gap = _MIXED_GAP if len(prints) >= _FEW_CLIPS else _ODD_CLIP
    return _median([inner_distances(prints)]) > _MIXED_MEDIAN or widest_gap(prints) > gap


def _sound_alike(one: Sequence[Voiceprint], other: Sequence[Voiceprint]) -> bool:
    """Whether two sets of clips are hardly further from each other than each is from itself."""
    between, within = _median([distances(one, other)]), _median(map(inner_distances, (one, other)))
    return between < _SAME if np.isnan(within) else between < min(_DIFFERENT, 1.2 * within + 0.1)


class SpeakerCheck:
    """`speech` holds the recordings by their paths, and `readings` is of those paths."""

    def __init__(self, speech: Mapping[str, Speech], readings: Readings, progress: Progress) -> None:
        self._speech, self._names, self._readings, self._progress = speech, list(speech), readings, progress

    def verdict(self) -> Verdict:
        reading = self._readings.likeliest()
        if len(self._names) < 2:
            return Verdict(reading)
        if reading.is_tentative and not reading.is_listed and not self._separates(reading):
            reading = self._readings.by_folders
        if not reading.is_tentative and not reading.is_listed:
            reading = next((each for each in self._readings.coarser() if self._unites(each, reading)), reading)
        groups = grouped(self._names, reading.of)
        is_mixed = self._is_mostly_mixed(reading)
        if is_mixed or (len(groups) == 1 and not self._is_confirmed(self._names)):
            if better := self._better_reading(is_mixed):
                reading, groups = better, grouped(self._names, better.of)
            elif is_mixed:
                cause = "the recordings hold several voices, and their folders and names do not tell whose"
                return Verdict(reading, dict.fromkeys(groups, cause))
        return Verdict(reading, self._twins(groups) | self._plainly_mixed(groups))

    def _prints(self, names: Sequence[str], most: int) -> list[Voiceprint]:
        self._progress.check()
        return sample([self._speech[name] for name in names], most)

    def _across_recordings(self, names: Sequence[str], most: int) -> list[Voiceprint]:
        """Return no voiceprints for a lone recording, which has no other to differ from."""
        return self._prints(names, most) if len(names) > 1 else []

    def _within_and_between(self, reading: Reading) -> tuple[float, float]:
        """Return the median distance between one speaker's recordings, and between different speakers'."""
        groups = list(grouped(self._names, reading.of).values())
        chosen = spread([names for names in groups if len(names) > 1], _GROUPS)
        chosen += spread([names for names in groups if len(names) == 1], _GROUPS)[: _GROUPS - len(chosen)]
        clips = max(_FEW_CLIPS, _CLIPS // len(chosen))
        within = _median(inner_distances(self._prints(names, min(clips, len(names)))) for names in chosen)
        prints = [self._prints(names, clips) for names in chosen]
        return within, _median(distances(*pair) for pair in combinations(prints, 2))

    def _separates(self, reading: Reading) -> bool:
        """Whether the speakers of a reading sound like different people."""
        within, between = self._within_and_between(reading)
        if not np.isnan(within):
            return between > max(_SAME, _CLOSER * within)
        prints = self._prints(self._names, _CLIPS)
        return between > _DIFFERENT if all(each.frames >= _SENTENCE for each in prints) else _sounds_mixed(prints)

    def _unites(self, coarser: Reading, finer: Reading) -> bool:
        """Whether the speakers that `coarser` would join mostly sound alike, or far more so than the others do."""
        pairs = []
        for names in grouped(self._names, coarser.of).values():
            if len(parts := list(grouped(names, finer.of).values())) > 1:
                pairs.append((parts[0], parts[-1]))
        prints = [[self._prints(names, _FEW_CLIPS) for names in pair] for pair in spread(pairs, _GROUPS)]
        if 2 * sum(_sound_alike(*pair) for pair in prints) > len(prints):
            return True
        joined = _median(distances(*pair) for pair in prints)
        return joined < _DIFFERENT and 3 * joined < self._within_and_between(coarser)[1]

    @staticmethod
    def _is_confirmed(names: Sequence[str]) -> bool:
        """Whether all the file names open with their folder's name, as in LibriSpeech."""
        return all(names_its_folder(name) for name in names)

    def _is_mostly_mixed(self, reading: Reading) -> bool:
        """Whether most of a reading's speakers are several people. A named one is judged on one folder's recordings."""
        groups = [(who, names) for who, names in grouped(self._names, reading.of).items() if len(names) > 1]
        verdicts = []
        for who, names in spread(groups, _GROUPS):
            own = max(grouped(names, folder_of).values(), key=len) if who else names
            most = _CLIPS if len(groups) < _GROUPS else _CLIPS // 2
            verdicts.append(not self._is_confirmed(own) and _sounds_mixed(self._across_recordings(own, most)))
        return 2 * sum(verdicts) > len(verdicts)

    def _better_reading(self, is_mixed: bool) -> Reading | None:
        """Return the first reading whose speakers are single voices, unless a later one's are much more so."""
        best, least = None, np.inf
        for reading in [BY_FOLDER, *self._readings.by_file_names()] if is_mixed else self._readings.by_file_names():
            sizes = [len(names) for names in grouped(self._names, reading.of).values()]
            if len(sizes) < 2 or 2 * sizes.count(1) > len(self._names):
                continue
            within, between = self._within_and_between(reading)
            is_clear = between > max(_CLOSER * within, 1.5)
            if is_clear and within < 0.7 * least and not self._is_mostly_mixed(reading):
                best, least = reading, within
                if within < _SAME:
                    break
        return best or (BY_FILE if is_mixed and self._are_all_different() else None)

    def _are_all_different(self) -> bool:
        """Whether each recording is long, and of a voice that no other has."""
        if any(speech.seconds < _LONG for speech in self._speech.values()):
            return False
        prints = [self._prints([name], _FEW_CLIPS) for name in spread(self._names, 4 * _GROUPS)]
        pairs = combinations(range(len(prints)), 2)
        alike = {number for a, b in pairs if _sound_alike(prints[a], prints[b]) for number in (a, b)}
        return 4 * len(alike) < len(prints)

    def _plainly_mixed(self, groups: Mapping[str, list[str]]) -> dict[str, str]:
        doubts = {}
        for number, (who, names) in enumerate(groups.items()):
            self._progress.report(number / len(groups), "Checking the voices")
            if self._is_confirmed(names):
                continue
            if _sounds_mixed(self._across_recordings(names, _FEW_CLIPS if len(groups) > _GROUPS else _CLIPS)):
                prints = self._across_recordings(names, _CLIPS)
                if is_a_group(who) or (len(prints) > 1 and widest_gap(prints) > _PLAINLY_MIXED_GAP):
                    doubts[who] = "the recordings under this name hold different voices"
            is_plural = is_a_group(who) and who.lower().endswith(("s", "men", "children"))
            if is_plural and len(names) > 1 and len(groups) > 1:
                doubts[who] = "the folder is named after several people"
        return doubts

    def _twins(self, groups: Mapping[str, list[str]]) -> dict[str, str]:
        """Find speakers who sound like one person. Words are too short to tell, and crowds hold chance likenesses."""
        if not 1 < len(groups) <= _GROUPS:
            return {}
        prints = {
            who: [p for p in self._prints(names, 2 * _FEW_CLIPS) if p.frames >= _SENTENCE]
            for who, names in groups.items()
        }
        doubts: dict[str, str] = {}
        for pair in combinations([who for who in groups if len(prints[who]) >= 3], 2):
            own = [prints[who] for who in pair]
            if _median([distances(*own)]) < min(_SAME, 1.15 * _median(map(inner_distances, own))):
                doubts |= dict.fromkeys(pair, f"{listed(pair)} sound like one person")
        return doubts


def tier_speakers(speech: Mapping[tuple[str, str], Speech], progress: Progress) -> dict[tuple[str, str], str]:
    """Name the speaker of each (recording's path, tier's speaker).

    Tiers of one name are one person, and keep that name, as far as their voices allow; a role such as "Participant"
    needs them to sound alike. Otherwise each person is named after their first recording, as "int1/Participant".
    """
    by_name = defaultdict(list)
    for recording, name in speech:
        by_name[folded(name)].append((recording, name))
    speakers: dict[tuple[str, str], str] = {}
    for number, keys in enumerate(by_name.values()):
        people = _people([speech[key] for key in keys], is_a_role(keys[0][1]), progress.share(number, len(by_name)))
        for person in people:
            recording, name = keys[person[0]]
            speaker = name if len(people) == 1 else f"{BY_FILE.of(recording)}/{name}"
            speakers |= {keys[place]: speaker for place in person}
    return speakers


def _people(speech: Sequence[Speech], is_role: bool, progress: Progress) -> list[list[int]]:
    """Return the places in `speech` of each person's. Many short recordings are first judged together."""
    are_short = len(speech) >= _FEW_CLIPS and all(each.seconds < CLIP for each in speech)
    if are_short and not _sounds_mixed(sample(speech, _CLIPS)):
        return [list(range(len(speech)))]
    people: list[list[int]] = []
    for place, own in enumerate(speech):
        progress.report(place / len(speech), "Checking the voices")
        recent = people[-2 * _GROUPS :]
        match = _same_person(own, [[speech[each] for each in person[:_FEW_CLIPS]] for person in recent], is_role)
        if match is None:
            people.append([place])
        else:
            recent[match].append(place)
    return people


def _same_person(speech: Speech, people: Sequence[Sequence[Speech]], is_role: bool) -> int | None:
    """Return the place of the person whose speech this is, if it is any of theirs."""
    if not people:
        return None
    own, theirs = speech.voiceprints(2 * _FEW_CLIPS), [sample(person, 2 * _FEW_CLIPS) for person in people]
    apart = np.nan_to_num([_median([distances(own, other)]) for other in theirs], nan=_NAMESAKES - 1)
    nearest = int(apart.argmin())
    if not is_role:
        return nearest if apart[nearest] < _NAMESAKES else None
    if speech.seconds < _LONG:
        return nearest if apart[nearest] < _DIFFERENT else None
    return nearest if _sound_alike(own, theirs[nearest]) else None

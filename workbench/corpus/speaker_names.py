"""The ways in which recordings' paths might name their speakers, with the likeliest first. No audio is read."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from workbench.corpus.speaker_join import folded, join

_COPY = r"back[ _-]?ups?|bak|copy|copies|kopie|copie|copia|old|archive|duplicates?|converted|resampled"
# Words for an occasion, a task or a kind of file, which name nobody.
_OCCASION = (
    rf"{_COPY}|days?|sessions?|sess?|visit|week|month|year|time|wave|phase|takes?|block|lists?|run|part|trial|round|rep"
    r"|repetition|chapter|task|set|batch|condition|(?:pre|post|re)[ _-]?test|pre|post|before|after|baseline|follow-?up"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|morning|afternoon|evening|tag|jour|d[ií]a|sitzung|sesi[oó]n"
    r"|train|training|test|testing|dev|valid|validation|eval|wavs?|flac|mp3|opus|audio|sounds?|recordings|data|raw"
    r"|clean|new|originals?|words?|wordlists?|sentences?|vowels?|passages?|read|reading|spontaneous|stimuli"
    r"|fast|slow|loud|quiet|normal|clear|casual"
)
_DATE = r"(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d|[0-3]?\d[-_.][0-3]?\d[-_.](?:19|20)\d\d"
_OCCASIONS = re.compile(
    rf"(?:^|[ _.(-]+)(?:(?:{_OCCASION})(?:[ _-]?\d+|[ _-][a-z])?|{_DATE}|(?<=\()\d+)\)?(?=$|[ _.(-])", re.IGNORECASE
)
_COPIES = re.compile(rf"(?<![a-z])(?:{_COPY})(?![a-z])|\(\d+\)", re.IGNORECASE)
_GROUP = re.compile(
    r"(?:wom[ae]n|m[ae]n|(?:fe)?males?|[fm]|boys?|girls?|child(?:ren)?|kids|adults?|young(?:er)?|older|controls?"
    r"|patients?|(?:non-?)?natives?|learners?|l[12]|speakers|participants|subjects|(?:dr|group|site)[ _-]?\d*)",
    re.IGNORECASE,
)
_PERSON = r"speaker|spkr?|sp|subject|subj?|participant|talker|informant|vp|pp"
_CODE = re.compile(rf"(?:{_PERSON}|[spfmwbg])[ _-]?\d+", re.IGNORECASE)
_ROLE = re.compile(
    r"(?:participant|participante|speaker|spkr?|sp|subject|talker|informant|informante|interviewee|respondent|guest"
    r"|consultant|patient|client|child|mother|father|parent|student|learner|caller|man|woman|male|female|left|right"
    r"|channel|ch|par|chi|mot|fat|sprecher(?:in)?|teilnehmer(?:in)?|locuteur|locutrice|hablante|entrevistad[oa])"
    r"[ _-]?(?:\d*|[a-z])|[a-z]|[sp]?\d",
    re.IGNORECASE,
)
_ITEM = re.compile(r"h[aeiouwy]+r?'?e?de?|who'?d|item|utt|utterance|rec|recording|file|track|clip|token|sent", re.I)
_FIELD = re.compile(rf"(?:(?:{_PERSON})[ _-](?=\d))?[^ _.-]+", re.IGNORECASE)
_MOST_FIELDS = 5
_ASKED = 8  # values of a field whose recordings' words are looked up


@dataclass(frozen=True)
class Reading:
    """One way to tell a recording's speaker from its path."""

    description: str  # completes "Speakers are taken from ..."
    of: Callable[[str], str]  # gives "" where the path names nobody
    is_tentative: bool = False  # whether the same names would be natural for one person's recordings
    is_listed: bool = False  # whether the table of speakers bears it out


def names_its_folder(name: str) -> bool:
    """Whether a file's name opens with the name of its speaker's folder."""
    folder = _inner_folder(name)
    return bool(folder) and not _GROUP.fullmatch(folder) and _fields(0, 1, name) == folder


def looks_like_a_copy(name: str) -> bool:
    return bool(_COPIES.search(name))


def is_a_group(speaker: str) -> bool:
    """Whether a folder is named after a kind of people, as "women" or "dr1" is."""
    return bool(_GROUP.fullmatch(speaker.rpartition("/")[2]))


def is_a_role(tier_speaker: str) -> bool:
    """Whether a tier's speaker is a word or code that different recordings would give to different people."""
    return bool(_ROLE.fullmatch(tier_speaker.strip()))


def folder_of(name: str) -> str:
    return name.rpartition("/")[0]


def stem_of(name: str) -> str:
    file = name.rpartition("/")[2]
    return file.rpartition(".")[0] or file


@lru_cache(maxsize=4096)
def without_occasions(folder: str) -> str:
    """Return a folder's path without what names a day, task or copy, and without a chapter's number at its end."""
    parts = [kept for part in folder.split("/") if (kept := _without_occasion(part))]
    if len(parts) > 1 and parts[-1].isdigit() and (parts[-2].isdigit() or _CODE.fullmatch(parts[-2])):
        parts.pop()
    return "/".join(parts)


def _without_occasion(part: str) -> str:
    kept = _OCCASIONS.sub("", part)
    if kept == part or _GROUP.fullmatch(kept.strip(" _.-")):  # "old_men" and "F_old" are groups of people
        return part
    return kept.strip(" _.-")


def _person_folder(name: str) -> str:
    return without_occasions(folder_of(name))


def _person_or_folder(name: str) -> str:
    return _person_folder(name) or folder_of(name)


def _outer_folder(name: str) -> str:
    return folder_of(_person_folder(name))


def _inner_folder(name: str) -> str:
    return _person_folder(name).rpartition("/")[2]


def _fields(first: int, last: int, name: str) -> str:
    return "_".join(_FIELD.findall(stem_of(name))[first:last])


def _opening(pattern: str, name: str) -> str:
    return match[0] if (match := re.match(pattern, stem_of(name))) else ""


def _in_folder(part: Callable[[str], str], name: str) -> str:
    return "/".join(filter(None, (_person_folder(name), part(name))))


def _nobody(name: str) -> str:
    return ""


def _file(name: str) -> str:
    return "/".join(filter(None, (folder_of(name), stem_of(name))))


BY_FOLDER = Reading("their folders", folder_of)
BY_FILE = Reading("the recordings, one in each", _file)
_NOBODY = Reading("their folders", _nobody)
_NAME_PARTS: list[tuple[str, Callable[[str], str]]] = [
    *((f"part {n + 1} of the file names", partial(_fields, n, n + 1)) for n in range(_MOST_FIELDS)),
    ("the start of the file names", partial(_opening, r"[^\W\d_]+\d+(?=[^\W\d_])")),
    ("the letters that open the file names", partial(_opening, r"[^\W\d_]+(?=\d)")),
    ("the first two parts of the file names", partial(_fields, 0, 2)),
]


def grouped(names: Sequence[str], of: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[of(name)].append(name)
    return dict(groups)


class Readings:
    """How the paths `names` can be read. `said` gives a recording's words, and `known` holds any listed speakers."""

    def __init__(self, names: Sequence[str], said: Callable[[str], str], known: Collection[str] = ()) -> None:
        self._names, self._said, self._known = names, lru_cache(maxsize=None)(said), known
        folders = {folder_of(name) for name in names}
        people = {without_occasions(folder) for folder in folders}
        if not any(people) or (len(people) > 1 and self._are_prompts(grouped(names, _inner_folder))):
            self.by_folders = _NOBODY
        elif len(people) == len(folders) and not any("/" in folder for folder in folders):
            self.by_folders = BY_FOLDER
        else:
            self.by_folders = Reading("their folders", _person_or_folder)
        self._folders = list(grouped(names, self.by_folders.of))

    def likeliest(self) -> Reading:
        """Return the folders' reading, unless the folders name no one person and the file names seem to."""
        if self._known:
            for reading in [self.by_folders, *self.coarser(), *self.by_file_names(), BY_FILE]:
                speakers = grouped(self._names, reading.of)
                matched = join(speakers, self._known).keys
                if len(matched) > max(1, len(speakers) / 2):
                    return replace(reading, is_listed=True)
        if len(self._folders) > 1 and not all(map(is_a_group, self._folders)):
            return self.by_folders
        parts = [(description, part, grouped(self._names, part)) for description, part in _NAME_PARTS[:-2]]
        coded = [each for each in parts if all(map(_CODE.fullmatch, each[2]))]
        named = [each for each in parts[:1] if all(v[:1].isalpha() and not _GROUP.fullmatch(v) for v in each[2])]
        for description, part, groups in coded + named:
            rests = {stem_of(name).replace(value, "", 1) for value, own in groups.items() for name in own}
            is_repeated = 2 * min(len(groups), len(rests)) <= len(self._names)
            if is_repeated and self._could_be_people(groups):
                return Reading(description, self._below_folders(part), is_tentative=True)
        return self.by_folders

    def _below_folders(self, part: Callable[[str], str]) -> Callable[[str], str]:
        return partial(_in_folder, part) if len(self._folders) > 1 else part

    def by_file_names(self) -> list[Reading]:
        """Return every reading of the file names that could be of people, across the folders and then within each."""
        parts = [each for each in _NAME_PARTS if self._could_be_people(grouped(self._names, each[1]))]
        readings = [Reading(description, part) for description, part in parts]
        if len(self._folders) > 1:
            readings += [Reading(f"their folders and {text}", self._below_folders(part)) for text, part in parts]
        return readings

    def coarser(self) -> list[Reading]:
        """Return the readings in which several folders are one person's, where their names allow it."""
        inner = {folder.rpartition("/")[2] for folder in self._folders}
        outer = {folder_of(folder).rpartition("/")[2] for folder in self._folders}
        readings = []
        if not any(map(_GROUP.fullmatch, outer)):
            if len(inner) < len(self._folders):
                readings.append(Reading("their innermost folders", _inner_folder))
            if "" not in outer and len(outer) < len(self._folders) and not any(map(_CODE.fullmatch, inner)):
                readings.append(Reading("their outer folders", _outer_folder))
        return readings

    def _could_be_people(self, groups: dict[str, list[str]]) -> bool:
        if "" in groups or len(groups) < 2 or (len(groups) == len(self._names) and self._are_whole_names(groups)):
            return False
        nobody = sum(not _without_occasion(value) for value in groups)
        return 2 * nobody < len(groups) and not self._are_prompts(groups)

    @staticmethod
    def _are_whole_names(groups: dict[str, list[str]]) -> bool:
        return all(value == stem_of(own[0]) for value, own in groups.items())

    def _are_prompts(self, groups: dict[str, list[str]]) -> bool:
        """Whether the groups are named after what is said, or each repeats a text of its own."""
        if 2 * sum(bool(_ITEM.fullmatch(value)) for value in groups) > len(groups):
            return True
        asked = list(groups.items())[:: max(1, len(groups) // _ASKED)]
        texts = {value: [folded(self._said(name)) for name in dict.fromkeys((own[0], own[-1]))] for value, own in asked}
        if not any(text for own in texts.values() for text in own):
            return False
        spoken = [v for v, own in texts.items() if all(folded(v) in re.findall(r"[\w']+", text)[:12] for text in own)]
        repeated = {own[0] for own in texts.values() if len(own) == 2 and own[0] and own[0] == own[1]}
        return 2 * len(spoken) > len(texts) or (len(repeated) > 2 and 2 * len(repeated) > len(texts))

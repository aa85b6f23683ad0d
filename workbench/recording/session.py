"""A session on disk: its script, its log, every take ever made, and the accepted ones in the corpus.

CORPUS/SPEAKER/NAME.wav, .txt, .TextGrid      accepted takes
CORPUS/recording-sessions/SPEAKER-DATE/       session.toml, log.jsonl, stream-N.wav, takes/
"""

import shutil
import threading
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from workbench.annotation.label import Label, Source
from workbench.annotation.model import Annotation
from workbench.annotation.results import model_tier
from workbench.corpus.label_store import write_annotation
from workbench.corpus.roles import END_POINTER, SPEECH
from workbench.corpus.scanning import SESSIONS
from workbench.errors import FileError, blaming
from workbench.formats import label_record
from workbench.formats.audio import AudioFile
from workbench.formats.json_lines import append_record, read_records
from workbench.recording.prompts import Prompt
from workbench.recording.setup import Setup
from workbench.recording.slips import Renaming, find_slips
from workbench.recording.take import MISMATCH, Take
from workbench.storage import numbered, safe_name, write_atomically

_FILE, _LOG = "session.toml", "log.jsonl"


def sessions_in(corpus: Path) -> list[Path]:
    return sorted(
        (path.parent for path in corpus.glob(f"{SESSIONS}/*/{_FILE}")), key=lambda path: -path.stat().st_mtime
    )


def speaker_folder(corpus: Path, speaker: str) -> Path:
    """On a system that ignores case, "al" would be "Al"; so the existing folder is used on every system."""
    name = safe_name(speaker)
    return next((path for path in corpus.glob("*") if path.name.casefold() == name.casefold()), corpus / name)


def names_in_use(corpus: Path, speaker: str) -> set[str]:
    """Of the speaker's files, and of those that their unfinished sessions have yet to record."""
    folder, setups = speaker_folder(corpus, speaker), (Setup.read(path / _FILE) for path in sessions_in(corpus))
    promised = {p.name for setup in setups if speaker_folder(corpus, setup.speaker) == folder for p in setup.script}
    return promised | {path.name.partition(".")[0] for path in folder.glob("*")}


class Session:
    """Open in one program at a time, until `close`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.corpus, self.setup = folder, folder.parent.parent, Setup.read(folder / _FILE)
        self.takes: dict[int, Take] = {}
        self.position = 0
        self._owed: list[int] = []  # prompts that renaming left without a take, which come again at the end
        self.lock = threading.RLock()  # held while a take's files in the corpus change
        self._begun: dict[str, Any] | None = None
        self._owner = FileLock(folder / "in-use.lock", blocking=False, thread_local=False)
        try:
            self._owner.acquire()
        except Timeout as error:
            raise FileError(folder, "is being recorded by another program") from error
        for record in read_records(folder / _LOG)[1:] if (folder / _LOG).exists() else ():
            self._apply(record)
        if self._begun:  # the program died between a manual start and its stop
            stream = AudioFile(folder / self._begun["stream"])
            self.add_take(
                stream, self._begun["at"], stream.duration, "" if self.setup.mode == "continuous" else "interrupted"
            )

    @classmethod
    def create(cls, corpus: Path, setup: Setup) -> "Session":
        stem = f"{safe_name(setup.speaker)}-{datetime.now():%Y-%m-%d-%H%M}"
        folder = next(path for name in numbered(stem, "-") if not (path := corpus / SESSIONS / name).exists())
        setup.write(folder / _FILE)
        return cls(folder)

    def close(self) -> None:
        self._owner.release()

    def discard_if_empty(self) -> None:
        """For a session that never started."""
        if not any(self.folder.glob("*.wav")):
            shutil.rmtree(self.folder, ignore_errors=True)

    def _apply(self, record: dict[str, Any]) -> None:
        if "take" in record:
            take = Take.from_json(record["take"])
            self._begun = self._begun if take.number in self.takes else None
            self.takes[take.number] = take
        self.position, self._begun = record.get("position", self.position), record.get("begun", self._begun)
        self._owed = record.get("owed", self._owed)

    def _log(self, **record: Any) -> None:
        with self.lock:
            append_record(self.folder / _LOG, record)
            self._apply(record)

    @property
    def prompt(self) -> Prompt | None:
        return self.setup.script[self.position] if self.position < len(self.setup.script) else None

    @property
    def accepted(self) -> dict[str, Take]:
        """By name, the last take that was not rejected."""
        return {take.name: take for take in list(self.takes.values()) if not take.rejected}

    def new_stream(self) -> Path:
        return next(path for n in count(1) if not (path := self.folder / f"stream-{n}.wav").exists())

    def own_file(self, take: Take) -> Path:
        return self.folder / "takes" / f"{take.number:04}-{take.name}.wav"

    def corpus_file(self, take: Take) -> Path:
        return speaker_folder(self.corpus, self.setup.speaker) / f"{take.name}.wav"

    def go_to(self, position: int) -> None:
        self._log(position=min(max(0, position), len(self.setup.script)))

    def begin(self, stream: Path, at: float) -> None:
        self._log(begun={"stream": stream.name, "at": at})

    def add_take(
        self, stream: AudioFile, start: float, end: float, rejected: str = "", flags: tuple[str, ...] = ()
    ) -> Take:
        """Keep a span of the stream, with its rolls.

        Unless `rejected` it joins the corpus, and the next prompt is due.
        """
        with self.lock:
            return self._add_take(stream, start, end, rejected, flags)

    def _add_take(self, stream: AudioFile, start: float, end: float, rejected: str, flags: tuple[str, ...]) -> Take:
        first, prompt = max(0.0, start - self.setup.pre_roll), self.prompt
        names = numbered(f"recording-{datetime.now():%Y-%m-%d-%H%M%S}", "-")
        name = prompt.name if prompt else next(name for name in names if name not in self.accepted)
        position = self.position if prompt else None
        take = self._numbered(
            Take(0, position, name, start - first, min(end, stream.duration) - first, rejected, flags)
        )
        stream.export(first, end + self.setup.post_roll, self.own_file(take))
        if rejected:
            self._log(take=asdict(take))
        else:
            self._accept(take, self.position)
        return take

    def _numbered(self, take: Take) -> Take:
        take = replace(take, number=max(self.takes, default=0) + 1)
        while self.own_file(take).exists():  # written just before a crash, and never logged
            take = replace(take, number=take.number + 1)
        return take

    def _accept(self, take: Take, position: int) -> None:
        """Put a take in the corpus in place of any namesake, and go on to the prompt that is due after `position`."""
        if earlier := self.accepted.get(take.name):
            self.reject(earlier, "retaken")
        self._place(take)
        self._log(take=asdict(take), position=self._due_after(position, take.name))

    def _due_after(self, position: int, *also_done: str) -> int:
        script, done = self.setup.script, {*self.accepted, *also_done}
        due = [*range(position + 1, len(script)), *self._owed]
        return next((prompt for prompt in due if script[prompt].name not in done), len(script))

    @property
    def slips(self) -> list[Renaming]:
        """The accepted takes that say another prompt than their own. It never waits for the lock."""
        return find_slips(sorted(self.accepted.values(), key=lambda take: take.number), len(self.setup.script))

    def rename_slipped(self) -> list[Take]:
        """File each slipped take under the prompt that it says, and return those new takes.

        Where two say one prompt, the better fit is kept. All the old files stay in the session's folder.
        """
        with self.lock:
            if not (renamings := self.slips):
                return []
            latest, script, renamed = max(take.number for take in self.accepted.values()), self.setup.script, []
            self._log(owed=sorted({*self._owed, *_prompts_between(renamings)}))
            for each in renamings:
                self.reject(each.take, f"says “{script[each.prompt].target}”")
            position = renamings[-1].prompt if renamings[-1].take.number == latest else self.position - 1
            for each in renamings:
                rival = self.accepted.get(name := script[each.prompt].name)
                if rival and rival.misfits and rival.misfit(each.prompt) < each.take.misfit(each.prompt):
                    continue
                flags = tuple(flag for flag in each.take.flags if flag != MISMATCH)
                take = self._numbered(replace(each.take, prompt=each.prompt, name=name, flags=flags))
                with blaming(self.own_file(take)):
                    shutil.copyfile(self.own_file(each.take), self.own_file(take))
                self._accept(take, position)
                renamed.append(take)
            self.go_to(self._due_after(position))
            return renamed

    def _place(self, take: Take) -> None:
        """The audio comes last, so the corpus never holds a recording without its text."""
        target, own = self.corpus_file(take), self.own_file(take)
        if take.prompt is not None:
            text, duration = self.setup.script[take.prompt].text, AudioFile(own).duration
            write_atomically(target.with_suffix(".txt"), text + "\n")
            speech = model_tier(
                SPEECH, [Label(take.start, min(take.end, duration), text, Source.MODEL)], duration, END_POINTER
            )
            write_annotation(Annotation.of([speech]), target.with_suffix(".TextGrid"))
        with blaming(target):
            target.parent.mkdir(exist_ok=True)
            shutil.copyfile(own, partial := target.with_name(f".{target.name}.part"))
            partial.replace(target)

    def reject(self, take: Take, reason: str) -> None:
        """Take it out of the corpus. Its audio, and any labels, stay in the session's folder."""
        with self.lock, blaming(target := self.corpus_file(take)):
            if self.accepted.get(take.name, take).number == take.number and not self.takes[take.number].rejected:
                for path in (
                    target,
                    target.with_suffix(".txt"),
                    target.with_suffix(".TextGrid"),
                    label_record.path_for(target),
                ):
                    if path.exists():
                        shutil.move(path, self.own_file(take).with_name(f"{take.number:04}-{path.name}"))
                self._log(take=asdict(replace(self.takes[take.number], rejected=reason)))

    def amend(self, number: int, **changes: Any) -> None:
        with self.lock:
            self._log(take=asdict(replace(self.takes[number], **changes)))


def _prompts_between(renamings: Sequence[Renaming]) -> set[int]:
    """The prompts that the takes leave, those that they go to, and any that lie between the two."""
    ends = (sorted([each.take.prompt or 0, each.prompt]) for each in renamings)
    return {prompt for low, high in ends for prompt in range(low, high + 1)}

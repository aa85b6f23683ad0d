"""The models that are kept with a corpus, and which of them does each job."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from workbench.errors import FileError, UsageError, blaming
from workbench.formats.model_file import read_model_file
from workbench.formats.versioned import reading_json, to_json
from workbench.storage import numbered, place_to_read, place_to_write, read_bytes, safe_name, write_atomically

FOLDER = "workbench-models"
VERSION = 1
JOBS = ("aligner", "tiers", "vowels")  # A shipped model does each of these, unless another is chosen.
TAUGHT = "tier "  # A taught model's job is this and its tier's name.
_IN_USE, _EARLIER_ALIGNER = "in-use.json", "learnt-aligner.model"


class Card(msgspec.Struct, frozen=True):
    """What is known of a model. Its score is that of its recipe, held out, in the evaluation that made it."""

    job: str
    recipe: str = ""
    made: str = ""
    trained_on: str = ""
    score: str = ""
    is_automatic: bool = False  # It was kept unasked, so the next of its job may take its place unless it is in use.
    version: int = VERSION


@dataclass(frozen=True)
class Kept:
    path: Path
    card: Card

    @property
    def name(self) -> str:
        return self.path.stem


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def counted_recordings(count: int) -> str:
    return f"{count:,} recording{'s' * (count != 1)}"


def _stored_card(path: Path) -> Card | None:
    with suppress(FileError), reading_json(path.with_suffix(".json"), VERSION) as fields:
        return msgspec.convert(fields, Card)
    return None


def _card_for(path: Path) -> Card:
    """The card beside a model, or failing that what the model's own file says."""
    if card := _stored_card(path):
        return card
    kind, state, _ = read_model_file(path)
    if kind not in (*JOBS, "taught"):
        raise FileError(path, "holds no model that can be chosen for a job")
    recipe = state.get("recipe") or state.get("system", {}).get("recipe") or state.get("front_end", "")
    count = len(state.get("training_audio") or ())
    job = TAUGHT + state["task"]["tier"] if kind == "taught" else kind
    return Card(job, recipe, trained_on=counted_recordings(count) if count else "")


@dataclass(frozen=True)
class Shelf:
    """`home` is the folder of the corpus's settings. If that cannot be written, the shelf is in the user's folder."""

    home: Path

    @property
    def folder(self) -> Path:
        return place_to_write(self.home / FOLDER)

    @property
    def run_folders(self) -> list[Path]:
        """Where results are kept. The last is where new ones go."""
        return list(dict.fromkeys(folder / "runs" for folder in (self.home / FOLDER, self.folder)))

    def _paths(self) -> list[Path]:
        folders = dict.fromkeys((self.home / FOLDER, self.folder))
        earlier = filter(Path.is_file, [place_to_read(self.home / _EARLIER_ALIGNER)])
        return [*earlier, *(path for folder in folders for path in sorted(folder.glob("*.model")))]

    def models(self) -> list[Kept]:
        """Those that can be read."""
        found = []
        for path in self._paths():
            with suppress(FileError):
                found.append(Kept(path, _card_for(path)))
        return found

    def _choices(self) -> dict[str, str]:
        """The name of the model for each job, where one is chosen. Release 0.2 chose its learnt aligner by its name."""
        choices = {"aligner": Path(_EARLIER_ALIGNER).stem}
        for path in filter(Path.is_file, dict.fromkeys((self.home / FOLDER / _IN_USE, self.folder / _IN_USE))):
            with reading_json(path, VERSION) as content:
                choices |= dict(content["jobs"])
        return choices

    def in_use(self, job: str) -> Path | None:
        """The model that does a job in place of the shipped one. One that is chosen but gone is an error."""
        name = self._choices().get(job)
        path = next((path for path in self._paths() if path.stem == name), None)
        if name and not path and name != Path(_EARLIER_ALIGNER).stem:
            cause = (
                f"is the corpus's model for {job}, but is missing; restore it, or choose another in the Models panel"
            )
            raise FileError(self.folder / f"{name}.model", cause)
        return path

    def chosen_name(self, job: str) -> str:
        name = self._choices().get(job, "")
        return name if name != Path(_EARLIER_ALIGNER).stem or self.in_use(job) else ""

    def use(self, job: str, name: str) -> None:
        """Choose a model for a job, or with no name, the shipped one."""
        content: dict[str, Any] = {"version": VERSION, "jobs": self._choices() | {job: name}}
        write_atomically(self.folder / _IN_USE, to_json(content))

    def free_path(self, name: str) -> Path:
        taken = {path.stem.casefold() for path in self._paths()} | {Path(_IN_USE).stem, "shipped"}
        return self.folder / f"{next(n for n in numbered(safe_name(name), '-') if n.casefold() not in taken)}.model"

    def register(self, path: Path, card: Card) -> Kept:
        """Give a model that has been written its card. An automatic one replaces the last of its job, if unused."""
        for other in self.models() if card.is_automatic else ():
            is_spare = other.card.is_automatic and other.card.job == card.job and other.path != path
            if is_spare and other.name != self.chosen_name(card.job):
                self.delete(other)
        write_atomically(path.with_suffix(".json"), to_json(card))
        return Kept(path, card)

    def take(self, source: Path, name: str = "") -> Kept:
        """Copy a model onto the shelf."""
        card = msgspec.structs.replace(_card_for(source), is_automatic=False)
        write_atomically(path := self.free_path(name or source.stem), read_bytes(source))
        return self.register(path, card)

    @staticmethod
    def export(kept: Kept, path: Path) -> None:
        """Copy a model, and its card unless some other file has that name."""
        write_atomically(path, read_bytes(kept.path))
        if not (card := path.with_suffix(".json")).exists() or _stored_card(path):
            write_atomically(card, to_json(kept.card))

    def rename(self, kept: Kept, name: str) -> Kept:
        """A model that has been given a name is never replaced unasked."""
        if not name.strip():
            raise UsageError("Type a name.")
        is_used, renamed = self.chosen_name(kept.card.job) == kept.name, self.take(kept.path, name)
        if is_used:
            self.use(kept.card.job, renamed.name)
        self.delete(kept)
        return renamed

    def delete(self, kept: Kept) -> None:
        is_used = self.chosen_name(kept.card.job) == kept.name
        with blaming(kept.path):
            kept.path.unlink()
            kept.path.with_suffix(".json").unlink(missing_ok=True)
        if is_used:
            self.use(kept.card.job, "")

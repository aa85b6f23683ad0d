"""Prompt lists, and the order and file names that a session gives them."""

import random
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from pydantic import BaseModel

from workbench.errors import FileError, UsageError
from workbench.formats.tables import read_table
from workbench.storage import numbered, read_text, safe_name

_MARKED = re.compile(r"\*([^*]+)\*")
_HEADINGS = ("word", "prompt", "text")


class Prompt(BaseModel, frozen=True, extra="forbid"):
    """The speaker says `before`, `target`, `after`.

    Given a gloss or a picture, they see that in place of the target.
    """

    target: str
    before: str = ""
    after: str = ""
    gloss: str = ""
    picture: str = ""
    name: str = ""  # the stem of its file

    @property
    def text(self) -> str:
        return self.before + self.target + self.after

    @classmethod
    def parse(cls, text: str, **rest: str) -> "Prompt":
        """A phrase may mark its target between asterisks."""
        if marked := _MARKED.search(text):
            return cls(target=marked[1], before=text[: marked.start()], after=text[marked.end() :], **rest)
        return cls(target=text, **rest)


def read_prompts(path: Path) -> list[Prompt]:
    """One prompt a line; or a table with a column word, prompt or text, and optionally gloss and picture."""
    text = read_text(path)
    is_table = path.suffix.lower() in (".csv", ".tsv")
    top = {cell.strip(' "').lower() for line in text.splitlines()[:10] for cell in re.split("[,;\t]", line)}
    if key := next((heading for heading in _HEADINGS if heading in top and (is_table or "\t" in text)), None):
        rows = read_table(path, key, lower_case=True)
        prompts = [
            Prompt.parse(r[key], gloss=r.get("gloss", ""), picture=_picture(path, r.get("picture", "")))
            for r in rows
            if r[key]
        ]
    else:
        lines = [_only_cell(path, line.strip()) if is_table else line.strip() for line in text.splitlines()]
        prompts = [Prompt.parse(line) for line in lines if line]
    if not prompts:
        raise FileError(path, "holds no prompts")
    return prompts


def _only_cell(path: Path, line: str) -> str:
    if quoted := re.fullmatch(r'"((?:[^"]|"")*)"[,;\t]*', line):
        return quoted[1].replace('""', '"').strip()
    if re.search(r"[,;\t]\S", line := line.rstrip(",;\t")):
        raise FileError(path, f"has several columns (“{line}”), so the one with the prompts must be headed “word”")
    return line


def _picture(table: Path, name: str) -> str:
    picture = (table.parent / name.replace("\\", "/")).absolute()
    if name and not picture.is_file():
        raise FileError(table, f"the picture “{name}” is not there")
    return str(picture) if name else ""


def scripted(
    prompts: Sequence[Prompt], carrier: str, repetitions: int, seed: int | None, taken: Collection[str] = ()
) -> list[Prompt]:
    """Each repetition is a block, shuffled if there is a `seed`. No file name is another's, or `taken`, in any case."""
    before, slot, after = carrier.partition("{}")
    if carrier and not slot:
        raise UsageError("A carrier phrase needs {} where the word goes, as in “Say {} again”.")
    framed = [p if p.before or p.after else p.model_copy(update={"before": before, "after": after}) for p in prompts]
    chance, used, script = random.Random(seed), {name.casefold() for name in taken}, []
    for _ in range(repetitions):
        for prompt in framed if seed is None else chance.sample(framed, len(framed)):
            name = next(name for name in numbered(safe_name(prompt.target), "_") if name.casefold() not in used)
            used.add(name.casefold())
            script.append(prompt.model_copy(update={"name": name}))
    return script

"""Evaluations that are kept with their corpus, to be shown again and compared."""

import hashlib
from contextlib import suppress
from datetime import datetime

import msgspec
import numpy as np

from workbench.annotation.finished import finished_stretches
from workbench.annotation.label import Label, Source
from workbench.annotation.model import Tier
from workbench.annotation.results import model_tier
from workbench.corpus.corpus import Corpus, map_recordings
from workbench.corpus.recordings import Recording
from workbench.corpus.shelf import Shelf
from workbench.errors import FileError
from workbench.evaluation.scores import Confusion
from workbench.evaluation.table import Table
from workbench.formats.versioned import reading_json, to_json
from workbench.progress import Progress
from workbench.storage import numbered, write_atomically
from workbench.teaching.lessons import same_name

VERSION = 1
MOST_RUNS, MOST_LABELS = 30, 300_000  # Older runs are deleted, and a run keeps at most so many recognised labels.


class Score(msgspec.Struct, array_like=True):
    measure: str
    system: str
    value: float | None
    low: float | None
    high: float | None


class Matrix(msgspec.Struct):
    labels: list[str]
    counts: list[list[float]]
    answers: list[str] | None

    @classmethod
    def of(cls, confusion: Confusion) -> "Matrix":
        return cls(confusion.labels, confusion.counts.tolist(), confusion.answers)

    def confusion(self) -> Confusion:
        return Confusion(
            self.labels, np.array(self.counts).reshape(len(self.labels), len(self.answers or self.labels)), self.answers
        )


class Found(msgspec.Struct):
    """A recognised tier."""

    name: str
    system: str
    end: float
    is_points: bool
    labels: list[tuple[float, float, str]]

    @classmethod
    def of(cls, tier: Tier, system: str) -> "Found":
        labels = tier.labels if tier.is_points else tier.labelled
        return cls(tier.name, system, tier.end, tier.is_points, [(a.start, a.end, a.text) for a in labels])

    def tier(self) -> Tier:
        labels = [Label(*label, Source.MODEL) for label in self.labels]
        if self.is_points:
            return Tier(self.name, labels, 0.0, self.end, is_points=True, model=self.system)
        return model_tier(self.name, labels, self.end, self.system)


class Token(msgspec.Struct, array_like=True):
    """A label that a cell of a taught tier's confusions counts."""

    recording: str
    tier: str
    start: float
    end: float
    wanted: str
    found: str


class Run(msgspec.Struct):
    title: str
    made: str
    part: str  # This is the folder that was open, below the corpus's home.
    digest: str  # This is of the labels that were used.
    tier: str  # This names a taught tier, if the run was of one.
    scores: list[Score]
    tables: list[Table]
    details: list[Table]
    confusions: dict[str, Matrix]
    notes: list[str]
    found: dict[str, list[Found]]  # These are by the recording's name from the corpus's home.
    tokens: list[Token] = []
    curve: list[
        tuple[int, float | None, float | None, float | None]
    ] = []  # Each has examples, a score and its interval.
    version: int = VERSION

    @property
    def name(self) -> str:
        return f"{datetime.fromisoformat(self.made):%Y-%m-%d %H:%M:%S} {self.title}"


def labels_digest(corpus: Corpus, progress: Progress, taught: str = "") -> str:
    """It changes with any label, check, setting or recording's name, but not with where the corpus lies.

    Of a `taught` tier only the finished stretches count, so that adding its proposals changes nothing.
    """

    def one(recording: Recording) -> bytes:
        annotation = corpus.labels.read_fitted(recording)
        digest = hashlib.sha256(repr((recording.name, annotation.checked, recording.read_transcript())).encode())
        for tier in (tier for tier in annotation.tiers if tier.boundaries or not tier.is_blank):
            labels = tier.labels
            if same_name(tier.bare_name, taught):
                examples = [label[:3] for label in labels.where(~tier.is_untouched) if label.text or tier.is_points]
                finished = np.round(finished_stretches(tier, annotation), 6)
                digest.update(repr((finished.tolist(), examples)).encode() if len(finished) else b"")
                continue
            digest.update(repr((tier.name, [labels.texts[code] for code in labels.codes.tolist()])).encode())
            digest.update(np.round([labels.starts, tier.is_untouched, labels.is_checked], 6).tobytes())
        return digest.digest()

    parts = map_recordings(one, corpus.catalogue, progress.silent(), "")
    return hashlib.sha256(b"".join([corpus.catalogue.settings.model_dump_json().encode(), *parts])).hexdigest()[:24]


def save_run(shelf: Shelf, run: Run) -> None:
    folder, stem = shelf.run_folders[-1], f"{datetime.fromisoformat(run.made):%Y%m%d-%H%M%S}"
    paths = (folder / f"{name}.json" for name in numbered(stem, "_"))
    write_atomically(next(path for path in paths if not path.exists()), to_json(run))
    for old in sorted(folder.glob("*.json"))[:-MOST_RUNS]:
        with suppress(OSError):
            old.unlink()


def part_of(corpus: Corpus) -> str:
    """Which part of the corpus is open, so that one folder's results are not shown for another's."""
    catalogue = corpus.catalogue
    return catalogue.prefix + ("" if catalogue.path.is_dir() else catalogue.path.name)


def saved_runs(corpus: Corpus, progress: Progress) -> list[Run]:
    """Those of the part that is open, the newest first. One that cannot be read is named in a note."""
    folders, runs = Shelf(corpus.catalogue.home).run_folders, []
    for path in sorted(
        (path for folder in folders for path in folder.glob("*.json")), key=lambda p: p.name, reverse=True
    ):
        try:
            with reading_json(path, VERSION) as content:
                runs.append(msgspec.convert(content, Run))
        except FileError as error:
            progress.note(str(error))
    return [run for run in runs if run.part == part_of(corpus)]


def comparison(one: Run, other: Run) -> Table:
    """Two runs side by side. A difference is called clear only where their intervals do not overlap."""

    def cell(score: Score | None) -> str:
        if not score or score.value is None:
            return "–"
        return f"{score.value:.1f}" + (f" ({score.low:.1f}–{score.high:.1f})" if score.low is not None else "")

    def verdict(a: Score | None, b: Score | None) -> str:
        if not (a and b) or a.value is None or b.value is None:
            return ""
        if a.low is None or a.high is None or b.low is None or b.high is None:
            return f"{b.value - a.value:+.1f}"
        return f"{b.value - a.value:+.1f}, {'clear' if b.low > a.high or a.low > b.high else 'may be chance'}"

    first, second = ({(score.measure, score.system): score for score in run.scores} for run in (one, other))
    rows = [
        [*key, cell(first.get(key)), cell(second.get(key)), verdict(first.get(key), second.get(key))]
        for key in first | second
    ]
    caption = "Each is a per cent with its 95% interval."
    if one.digest != other.digest:
        caption += " The labels changed between the runs, so they were not scored on quite the same material."
    return Table("Runs compared", ["measure", "system", one.name, other.name, "change"], rows, caption)

"""Work on a whole corpus that uses every core, survives a bad file, and resumes after an interruption."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar

from workbench import __version__
from workbench.corpus.catalogue import Catalogue
from workbench.corpus.checkpoint import Checkpoint, fingerprint
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.corpus.speakers import METADATA
from workbench.errors import FileError
from workbench.formats import label_record
from workbench.formats.audio import AudioFile
from workbench.progress import Progress
from workbench.storage import stand_in
from workbench.workers import Outcome, outcomes

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class Batch:
    """What has been done is remembered until the `with` block ends without an error.

    `options` holds whatever the results depend on, besides the corpus's files and settings.
    """

    corpus: Corpus
    options: Sequence[object] = ()
    scheduler: str | None = None
    _checkpoints: list[Checkpoint] = field(default_factory=list)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *details: object) -> None:
        for checkpoint in self._checkpoints:
            checkpoint.close(keep=error is not None)

    def each_recording(
        self,
        work: Callable[[Recording, Progress], Result],
        progress: Progress,
        message: str,
        write: Callable[[Recording, Result], object] = lambda recording, result: None,
        out: Path | None = None,
        effort: float = 1.0,
    ) -> dict[Recording, Result]:
        """`write` runs on this computer. A recording is done again if its labels, or its TextGrid in `out`, change.

        `effort` is the work for a second of audio, where aligning it is 1.
        """

        def depends_on(recording: Recording) -> object:
            grids = [recording.textgrid, stand_in(recording.textgrid), *([recording.output(out)] if out else [])]
            files = {
                recording.audio,
                *recording.beside,
                *recording.documents,
                *recording.masters,
                *grids,
                *map(label_record.path_for, grids),
            }
            return sorted(files), self.corpus.labels.unsaved.get(recording.place)

        recordings = self.corpus.catalogue.recordings
        if self.scheduler and any((private := stand_in(self.corpus.catalogue.root)).rglob("*.TextGrid")):
            raise FileError(private, "holds edits that Dask workers cannot see; copy them into a writable corpus first")
        self.corpus.catalogue.report_scan(progress)
        seconds = effort * _estimated_seconds(recordings)
        found = self.each(work, recordings, lambda each: each.audio, seconds, progress, message, write, depends_on)
        return {recordings[number]: result for number, result in found.items()}

    def each(
        self,
        work: Callable[[Item, Progress], Result],
        items: Sequence[Item],
        path_of: Callable[[Item], Path],
        seconds: float,
        progress: Progress,
        message: str,
        write: Callable[[Item, Result], object] = lambda item, result: None,
        depends_on: Callable[[Item], object] = lambda item: item,
    ) -> dict[int, Result]:
        """Results by their item's number, in order. Failures join `progress.problems`. See `outcomes` too."""
        _ = (
            self.corpus.conventions.phone_set
        )  # A fault in the settings ends the work once, and no worker guesses again.
        name = fingerprint(__version__, message, _interpretation(self.corpus.catalogue), self.options)
        self._checkpoints.append(checkpoint := Checkpoint(name))
        done: dict[int, Outcome] = {}
        for number, item in enumerate(items) if checkpoint.is_resumed else ():
            progress.report(0, "Looking for what is done already")
            if outcome := checkpoint.get(fingerprint(depends_on(item))):
                done[number] = outcome
        if done:
            progress.note(f"Resumed: {len(done):,} of {len(items):,} were done before the interruption.")
        left, share = [number for number in range(len(items)) if number not in done], len(done) / max(1, len(items))
        # Taken first, so that a result is never remembered under a file that changed while it was being read.
        keys = {number: fingerprint(depends_on(items[number])) for number in left}
        coming: Any = outcomes(
            work, [items[n] for n in left], seconds * (1 - share), progress.part(share, 1), message, self.scheduler
        )
        with closing(coming):
            for place, outcome in coming:
                item = items[number := left[place]]
                try:
                    if not outcome.failure:
                        is_current = keys[number] == fingerprint(depends_on(item))
                        write(item, outcome.result)
                        if is_current:
                            checkpoint.put(fingerprint(depends_on(item)), outcome)
                except FileError as error:
                    outcome = Outcome(failure=error)
                done[number] = outcome
        for number, (_, failure, problems, notes) in sorted(done.items()):
            progress.note(*notes)
            progress.complain(problems)
            if failure:
                progress.complain(
                    [failure if isinstance(failure, FileError) else FileError(path_of(items[number]), str(failure))]
                )
        return {number: outcome.result for number, outcome in sorted(done.items()) if not outcome.failure}


def _interpretation(catalogue: Catalogue) -> list[object]:
    """What decides how a corpus's files are read: its settings, and the files that they name."""
    names = [value for value in catalogue.settings.model_dump().values() if value and isinstance(value, str)]
    return [str(catalogue.path), catalogue.settings, [catalogue.home / name for name in (*names, METADATA)]]


def _estimated_seconds(recordings: Sequence[Recording]) -> float:
    sample, seconds = recordings[:: 1 + len(recordings) // 30], 0.0
    for recording in sample:
        with suppress(FileError):
            seconds += AudioFile(recording.audio).duration
    return seconds * len(recordings) / len(sample)

"""Where a command's results for a recording go: into its own labels, or into a folder that mirrors the corpus.

Labels in an output folder name their recording, so the folder can be opened, corrected and measured as a corpus.
"""

import filecmp
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.annotation.copies import refreshed
from workbench.annotation.model import Annotation, Role, Tier
from workbench.annotation.results import MISMATCHES, holds_work, set_aside, with_results
from workbench.corpus.label_files import Stored
from workbench.corpus.label_store import LabelStore
from workbench.corpus.recordings import Recording
from workbench.corpus.scanning import recording_at
from workbench.errors import FileError
from workbench.formats.audio import AudioFile
from workbench.formats.label_record import LabelRecord, Origin, lasts, path_for
from workbench.formats.media_names import audio_beside

_CORPUS = "corpus"


def copies_for_alignment(annotation: Annotation) -> list[Tier]:
    """A recording's tiers as they go beside a fresh alignment: words and phones that hold work become "(original)"."""
    is_aligned = [tier.role in (Role.WORDS, Role.PHONES) or tier.name == MISMATCHES for tier in annotation.tiers]
    return [
        set_aside(tier) if aligned else tier
        for tier, aligned in zip(annotation.tiers, is_aligned, strict=True)
        if not aligned or (holds_work(tier) and not tier.is_points)
    ]


@dataclass(frozen=True)
class Destination:
    """With `copies`, an output folder also gets the recording's own tiers. With `links`, it can be opened by itself."""

    labels: LabelStore
    folder: Path
    copies: bool = False
    links: bool = True

    def is_in_place(self, recording: Recording) -> bool:
        return recording.output(self.folder).parent.resolve() == recording.place.parent.resolve()

    def read(self, recording: Recording) -> Annotation:
        """The labels that results for a recording would be merged into, as things are now."""
        if self.is_in_place(recording):
            return self.labels.read_fitted(recording)
        target = self._target(recording)
        annotation = self._prepared(self.labels.load(target), recording, target)[0].annotation
        return self.labels.fitted(annotation, AudioFile(recording.audio).duration)

    def write(self, recording: Recording, results: Sequence[Tier], reason: str) -> list[str]:
        """Merge results into the labels there, and return what the user should be told."""
        return self.change(recording, lambda annotation: with_results(annotation, results), reason)

    def change(self, recording: Recording, merge: Callable[[Annotation], Annotation], reason: str) -> list[str]:
        """Apply `merge`, which must spare people's work, to the labels there. Return what the user should be told."""
        if self.is_in_place(recording):
            self.labels.update(recording, lambda stored: replace(stored, annotation=merge(stored.annotation)), reason)
            return []
        target, clashes = self._target(recording), list[str]()

        def change(stored: Stored) -> Stored:
            stored, clashes[:] = self._prepared(stored, recording, target)
            annotation = self.labels.fitted(stored.annotation, AudioFile(recording.audio).duration)
            return replace(stored, annotation=merge(annotation))

        self.labels.update(target, change, reason)
        return [
            f"{target.textgrid}: “{name}” has been edited both here and in the corpus, whose version is now beside it."
            for name in clashes
        ]

    def _target(self, recording: Recording) -> Recording:
        path = recording.output(self.folder).absolute()
        if not (audio := audio_beside(path)):
            return Recording(recording.audio, recording.audio.name, output_folder=path.parent)
        if not _is_same_recording(audio, recording.audio):
            raise FileError(path, f"would label {audio.name}, which is another recording; choose another folder")
        return recording_at(audio)

    def _prepared(self, stored: Stored, recording: Recording, target: Recording) -> tuple[Stored, list[str]]:
        """What is there, with its link and its copies brought up to date, and the copies that could not be."""
        if not target.output_folder:  # The folder is a corpus of its own.
            return stored, []
        annotation, record, clashes = stored.annotation, stored.record, list[str]()
        places = (target.output_folder / name for name in record.audio)
        earlier = next((path for path in places if path.is_file() and lasts(path, record.audio_seconds)), None)
        if not lasts(recording.audio, record.audio_seconds) or (
            earlier and not _is_same_recording(earlier, recording.audio)
        ):
            if any(map(holds_work, annotation.tiers)):
                raise FileError(
                    target.textgrid,
                    f"holds labels of {earlier.resolve() if earlier else 'another recording'}; choose another folder",
                )
            annotation, record = Annotation.of([]), LabelRecord()
        if self.copies or _CORPUS in record.origins:
            known = record.origins[_CORPUS].tiers if _CORPUS in record.origins else {}
            originals = copies_for_alignment(self.labels.read_fitted(recording))
            annotation, baseline, clashes = refreshed(annotation, originals, known, _CORPUS)
            record = replace(record, origins=record.origins | {_CORPUS: Origin([], baseline)})
        if self.links:
            record = replace(
                record,
                audio=_links(recording.audio, path_for(target.textgrid)),
                audio_seconds=AudioFile(recording.audio).duration,
            )
        return Stored(annotation, record), clashes


def _links(audio: Path, record: Path) -> tuple[str, ...]:
    """The relative path holds when both folders move together, and the absolute one when the output moves alone."""
    absolute = str(audio.parent.resolve() / audio.name)
    with suppress(ValueError):  # On Windows there is no relative path to another drive.
        return Path(os.path.relpath(absolute, record.parent.resolve())).as_posix(), absolute
    return (absolute,)


def _is_same_recording(first: Path, second: Path) -> bool:
    """A copy in another format is known by its length."""
    if first.samefile(second) or filecmp.cmp(first, second, shallow=False):
        return True
    return abs(AudioFile(first).duration - AudioFile(second).duration) < 0.001 and first.suffix != second.suffix

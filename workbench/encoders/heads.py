"""Training a light head on an encoder's frames."""

from bisect import bisect
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from workbench.acoustics.sound import Array
from workbench.annotation.label import Label
from workbench.annotation.model import start_of
from workbench.encoders import frames
from workbench.encoders.registry import ENCODERS
from workbench.errors import WorkbenchError
from workbench.formats.audio import AudioFile
from workbench.learning.perceptron import Perceptron
from workbench.learning.schedule import Schedule
from workbench.progress import Progress
from workbench.threads import map_readable


class HasAudio(Protocol):
    @property
    def audio(self) -> AudioFile: ...
    def has_labels_between(self, start: float, end: float) -> bool: ...


Example = TypeVar("Example", bound=HasAudio)


class Grid(NamedTuple):
    """Where a run of frames lies in its recording."""

    size: int
    start: float
    step: float

    def around(self, labels: Sequence[Label]) -> Sequence[Label]:
        """Those on the grid, and their neighbours."""
        first, last = (bisect(labels, self.start + n * self.step, key=start_of) for n in (0, self.size))
        return labels[max(0, first - 3) : last + 2]

    def classes(self, labels: Sequence[Label], numbers: dict[str, int]) -> Array:
        return frames.frame_classes(self.around(labels), numbers, self.size, self.start, self.step)


def train_head(
    front_end: str,
    examples: Sequence[Example],
    answers_for: Callable[[Example, Grid], Array],
    sizes: Sequence[int],
    progress: Progress,
    start: Perceptron | None = None,
    schedule: Schedule | None = None,
) -> tuple[Perceptron, Array]:
    """The head, and the answers that it was trained on. The schedule is by default the encoder's own."""
    inputs, answers = labelled_frames(front_end, examples, answers_for, len(sizes), progress.part(0, 0.4))
    schedule = schedule or ENCODERS[front_end].head.schedule
    return Perceptron.train(inputs, answers, sizes, schedule, progress.part(0.4, 1), start), answers


def labelled_frames(
    front_end: str,
    examples: Sequence[Example],
    answers_for: Callable[[Example, Grid], Array],
    questions: int,
    progress: Progress,
    is_hurried: bool = False,
) -> tuple[Array, Array]:
    """The frames that have a known answer, and those answers. Unless it `is_hurried`, a little is made into more."""
    encoder = ENCODERS[front_end]
    encoder.fetch(progress.part(0, 0.05))
    recipe, step = encoder.head, encoder.frame_step
    parts = [(example, number) for example in examples for number in frames.piece_numbers(example.audio)]
    seconds = frames.PIECE * step
    parts = [(own, n) for own, n in parts if own.has_labels_between(n * seconds, (n + 1) * seconds)]
    lengths = [
        min(frames.PIECE, frames.frame_count(example.audio) - number * frames.PIECE) for example, number in parts
    ]
    # A large corpus is varied enough as it is.
    speeds = recipe.speeds if sum(lengths) * len(recipe.speeds) <= recipe.most_frames and not is_hurried else (1.0,)

    def add_rows(job: tuple[Example, int, float, int]) -> None:
        example, number, speed, first = job
        own = frames.piece(front_end, example.audio, number, speed)
        inputs[first : first + len(own)] = own
        answers[first : first + len(own)] = answers_for(
            example, Grid(len(own), number * frames.PIECE * step, step * speed)
        )

    chosen = frames.sampled(list(zip(parts, lengths, strict=True)), lengths, recipe.most_frames)
    firsts = np.cumsum([0, *(round(length / speed) for _, length in chosen for speed in speeds)]).tolist()
    jobs = [(*part, speed) for part, _ in chosen for speed in speeds]
    # Filled in place, since joining the pieces afterwards would need the memory twice.
    inputs, answers = np.empty((firsts[-1], frames.width(front_end)), np.float16), np.full((firsts[-1], questions), -1)
    map_readable(
        add_rows,
        [(*job, first) for job, first in zip(jobs, firsts, strict=False)],
        progress.part(0.05, 1),
        "Encoding",
    )
    if not len(known := np.flatnonzero((answers >= 0).any(axis=1))):
        raise WorkbenchError("There is no labelled speech to train on.")
    for first in range(0, len(known), 10_000):
        rows = known[first : first + 10_000]
        inputs[first : first + len(rows)] = inputs[rows]
    return inputs[: len(known)], answers[known]

"""Writing what models found, without harming what people made."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from workbench.annotation.model import Tier
from workbench.corpus.corpus import Corpus
from workbench.corpus.output_folder import Destination
from workbench.corpus.recordings import Recording
from workbench.datasets.utterances import Utterance
from workbench.errors import FileError, blaming
from workbench.progress import Progress
from workbench.storage import is_writable
from workbench.threads import map_readable
from workbench.vowels.network import Ranking


def ranked_text(ranking: Ranking, count: int = 3) -> str:
    return ", ".join(f"{label or 'sil'} {probability:.2f}" for label, probability in ranking[:count])


def check_writable(path: Path) -> None:
    """Refuse a path at which no file could be written, so that no long work is done in vain."""
    with blaming(path):
        folder = next(filter(Path.exists, path.absolute().parents))
        if not folder.is_dir():
            raise FileError(folder, "is a file, but a folder is needed there")
        if path.is_dir():
            raise FileError(path, "is a folder, but the name of a file is needed")
        if read_only := next((each for each in (folder, path) if not is_writable(each)), None):
            raise FileError(read_only, "is read-only")


def write_results(
    corpus: Corpus,
    utterances: Iterable[Utterance],
    results: Callable[[Utterance], Sequence[Tier]],
    folder: Path,
    progress: Progress,
    reason: str,
) -> None:
    """Merge each utterance's `results` into its recording's labels in `folder`, which may be the corpus itself."""
    by_recording: dict[Recording, list[Utterance]] = defaultdict(list)
    for utterance in utterances:
        by_recording[utterance.recording].append(utterance)
    destination = Destination(corpus.labels, folder)

    def write(recording: Recording) -> None:
        if tiers := [tier.for_speaker(each.tier_speaker) for each in by_recording[recording] for tier in results(each)]:
            progress.note(*destination.write(recording, tiers, reason))

    map_readable(write, by_recording, progress, "Writing")

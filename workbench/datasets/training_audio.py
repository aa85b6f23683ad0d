"""Recording what audio a model was trained on, so that it is never scored on any of it."""

from collections.abc import Sequence
from pathlib import Path

from workbench.datasets.identity import Identity, among, identities
from workbench.datasets.utterances import Utterance
from workbench.errors import WorkbenchError
from workbench.progress import Progress


def _identities(utterances: Sequence[Utterance], progress: Progress) -> dict[Path, Identity]:
    return identities(list(dict.fromkeys(utterance.recording.audio for utterance in utterances)), progress)


def training_audio(utterances: Sequence[Utterance], progress: Progress) -> list[str]:
    """The identity of each of their recordings, as a model's file holds it."""
    return [str(identity) for identity in _identities(utterances, progress).values()]


def unheard(utterances: Sequence[Utterance], heard: Sequence[str], progress: Progress) -> list[Utterance]:
    """Those whose audio, under any name or format, is not among what `training_audio` returned."""
    try:
        known = [Identity.parse(text) for text in heard]
    except ValueError as error:
        raise WorkbenchError("The model's list of its training audio is damaged.") from error
    own = _identities(utterances, progress)
    new = {path for path, is_known in zip(own, among(list(own.values()), known), strict=True) if not is_known}
    return [utterance for utterance in utterances if utterance.recording.audio in new]

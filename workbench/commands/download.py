"""Fetch the large encoder, or a transcriber."""

from pathlib import Path

from workbench.encoders.large_weights import WHISPER, take_large
from workbench.errors import UsageError
from workbench.progress import Progress
from workbench.transcription import published


def download(*, source: str | Path | None = None, whisper: str | None = None, progress: Progress | None = None) -> Path:
    """From Hugging Face, or from a folder `source` that holds a copy. Returns where its weights are.

    `whisper` names a model for `transcribe`, which is then fetched in place of the large encoder.
    """
    if whisper and source:
        raise UsageError("To transcribe with a Whisper from a folder, give that folder as the model.")
    if whisper:
        published.prepare(whisper, progress or Progress())
        return published.segmenter_file().parent
    return take_large(Path(source)) if source else WHISPER.download(progress or Progress())

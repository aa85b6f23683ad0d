"""Fetch the large encoder."""

from pathlib import Path

from workbench.encoders.large_weights import WHISPER, take_large
from workbench.progress import Progress


def download(*, source: str | Path | None = None, progress: Progress | None = None) -> Path:
    """From Hugging Face, or from a folder `source` that holds a copy. Returns where its weights are."""
    return take_large(Path(source)) if source else WHISPER.download(progress or Progress())

"""Fetch the large encoder."""

from pathlib import Path

from workbench.encoders.large_weights import download_large, take_large
from workbench.progress import Progress


def download(*, source: str | Path | None = None, progress: Progress | None = None) -> Path:
    """From Hugging Face, or from a folder `source` that holds a copy. Returns where its weights are."""
    return take_large(Path(source)) if source else download_large(progress or Progress())

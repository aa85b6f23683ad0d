"""Where the large encoder's weights come from."""

from pathlib import Path
from typing import Any

from workbench.errors import FileError, WorkbenchError
from workbench.progress import Progress
from workbench.storage import user_folder, write_atomically

LARGE_NAME, LARGE_FILE, LARGE_MEGABYTES = "facebook/wav2vec2-base-960h", "model.safetensors", 378
LARGE_LAYERS = (3, 5, 8)


def _own_copy() -> Path:
    return user_folder() / "encoders" / "wav2vec2-base-960h.safetensors"


def large_weights() -> Path | None:
    """Taken from a folder earlier, or in Hugging Face's cache."""
    from huggingface_hub import try_to_load_from_cache

    found = _own_copy() if _own_copy().exists() else try_to_load_from_cache(LARGE_NAME, LARGE_FILE)
    return Path(found) if isinstance(found, str | Path) else None


def download_large(progress: Progress) -> Path:
    """Unless it is here already. Nothing but the request for the file leaves the computer."""
    import huggingface_hub
    from huggingface_hub.utils.tqdm import tqdm

    class Listening(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]
            self.bytes = options.get("initial", 0)

        def update(self, n: float | None = 1) -> None:
            self.bytes += n or 0
            progress.report(min(1, self.bytes / 1e6 / LARGE_MEGABYTES), message)

    if found := large_weights():
        return found
    message = f"Downloading {LARGE_NAME} ({LARGE_MEGABYTES} MB)"
    progress.report(0, message)
    try:
        return Path(huggingface_hub.hf_hub_download(LARGE_NAME, LARGE_FILE, tqdm_class=Listening))
    except (OSError, huggingface_hub.errors.HfHubHTTPError) as error:
        progress.check()
        advice = (
            "Connect to the internet, or take it from a folder: workbench download --from DIR. The other "
            "recipes work without it."
        )
        raise WorkbenchError(f"The large encoder, {LARGE_NAME}, could not be downloaded. {advice}") from error


def take_large(folder: Path) -> Path:
    """Keep the layers that are needed from a copy of the model."""
    from workbench.encoders.large import needed_weights

    source = folder / LARGE_FILE if folder.is_dir() else folder
    if not source.is_file():
        raise FileError(folder, f"holds no {LARGE_FILE}")
    import safetensors.numpy

    write_atomically(_own_copy(), safetensors.numpy.save(needed_weights(source, max(LARGE_LAYERS))))
    return _own_copy()

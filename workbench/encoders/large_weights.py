"""Where the large encoder's weights come from, and which weights they are."""

import hashlib
import re
import threading
from contextlib import suppress
from pathlib import Path

import safetensors
import safetensors.numpy
from filelock import FileLock, Timeout

from workbench.acoustics.sound import Array
from workbench.encoders.downloading import DownloadError, continue_download
from workbench.encoders.weights_hash import weights_hash
from workbench.errors import FileError, WorkbenchError, blaming
from workbench.progress import Progress
from workbench.storage import cache_folder, stamp, user_folder, write_atomically

LARGE_NAME, LARGE_FILE, LARGE_MEGABYTES = "facebook/wav2vec2-base-960h", "model.safetensors", 378
LARGE_REVISION = "22aad52d435eb6dbaf354bdad9b0da84ce7d6156"
LARGE_LAYERS = (3, 5, 8)
PUBLISHED_HASH = "08e636884812dd0e"  # of the layers that are needed from the download
_HASHING = threading.Lock()
_HASHES: dict[str, str] = {}  # by their file's stamp


def _own_copy() -> Path:
    return user_folder() / "encoders" / "wav2vec2-base-960h.safetensors"


def large_weights() -> Path | None:
    """Downloaded or taken from a folder earlier, or in Hugging Face's cache."""
    from huggingface_hub import try_to_load_from_cache

    if _own_copy().exists():
        return _own_copy()
    cached = (try_to_load_from_cache(LARGE_NAME, LARGE_FILE, revision=each) for each in (LARGE_REVISION, "main"))
    return next((Path(path) for path in cached if isinstance(path, str)), None)


def needed_weights(path: Path, depth: int) -> dict[str, Array]:
    """Read the weights of the first `depth` layers."""

    def is_needed(name: str) -> bool:
        parts = name.split(".")
        return parts[0] == "wav2vec2" and (parts[1:3] != ["encoder", "layers"] or int(parts[3]) < depth)

    try:
        with safetensors.safe_open(path, "numpy") as file:
            file.get_tensor(f"wav2vec2.encoder.layers.{depth - 1}.final_layer_norm.bias").reshape(768)
            return {name: file.get_tensor(name) for name in filter(is_needed, file.keys())}
    except (safetensors.SafetensorError, ValueError, OSError) as error:
        raise FileError(path, "not the weights of facebook/wav2vec2-base-960h") from error


def large_hash() -> str:
    """The hash of the weights that are here, or else of those that a download would bring.

    Only the layers that are used count, so a download and a copy taken from a folder agree. Hashing takes most of a
    second, so the answer is remembered until the file changes.
    """
    if (path := large_weights()) is None:
        return PUBLISHED_HASH
    key = hashlib.sha256(repr(stamp([path])).encode()).hexdigest()
    with _HASHING:
        if key not in _HASHES:
            _HASHES[key] = _remembered_hash(path, cache_folder() / f"weights-{key}.txt")
        return _HASHES[key]


def _remembered_hash(weights: Path, note: Path) -> str:
    with suppress(OSError, ValueError):
        if re.fullmatch("[0-9a-f]{16}", found := note.read_text("ascii")):
            return found
    found = weights_hash(needed_weights(weights, max(LARGE_LAYERS)))
    with suppress(FileError):
        write_atomically(note, found)
    return found


def download_large(progress: Progress) -> Path:
    """Unless it is here already. Nothing but the request for the file leaves the computer."""
    if found := large_weights():
        return found
    part = _own_copy().with_suffix(".part")
    try:
        with blaming(part):
            part.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(part.with_suffix(".lock"), blocking=False):
            continue_download(LARGE_NAME, LARGE_REVISION, LARGE_FILE, part, progress)
            _keep_if_published(part)
    except Timeout as error:
        raise WorkbenchError("The large encoder is already being downloaded. Wait for that to end.") from error
    except DownloadError as error:
        raise WorkbenchError(
            f"The large encoder, {LARGE_NAME}, could not be downloaded ({error}). Try again to go on where it "
            "stopped, or take it from a folder: workbench download --from DIR. The other recipes work without it."
        ) from error
    return _own_copy()


def _keep_if_published(download: Path) -> None:
    """Keep the layers that are needed. A model may have been loaded already, on the promise of just these weights."""
    weights = {}
    with suppress(FileError):
        weights = needed_weights(download, max(LARGE_LAYERS))
    is_published = bool(weights) and weights_hash(weights) == PUBLISHED_HASH
    if is_published:
        write_atomically(_own_copy(), safetensors.numpy.save(weights))
    download.unlink()
    if not is_published:
        raise DownloadError("what arrived was damaged, and has been deleted")


def take_large(folder: Path) -> Path:
    """Keep the layers that are needed from a copy of the model."""
    source = folder / LARGE_FILE if folder.is_dir() else folder
    if not source.is_file():
        raise FileError(folder, f"holds no {LARGE_FILE}")
    write_atomically(_own_copy(), safetensors.numpy.save(needed_weights(source, max(LARGE_LAYERS))))
    return _own_copy()

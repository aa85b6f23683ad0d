"""Where the large encoders' weights come from, and which weights they are."""

import hashlib
import re
import threading
from contextlib import suppress
from dataclasses import dataclass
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

FILE_NAME = "model.safetensors"
_HASHING = threading.Lock()
_HASHES: dict[str, str] = {}  # by their file's stamp


@dataclass(frozen=True)
class Published:
    """A model on Hugging Face, of which only the encoder's lower layers are used."""

    name: str
    revision: str
    megabytes: int
    prefix: str  # The names of the weights that are used start with this.
    layers: tuple[int, ...]  # The frames are the outputs of these.
    width: int
    published_hash: str  # This is of the weights that are used.

    @property
    def _own_copy(self) -> Path:
        return user_folder() / "encoders" / f"{self.name.partition('/')[2]}.safetensors"

    def path(self) -> Path | None:
        """Downloaded or taken from a folder earlier, or in Hugging Face's cache."""
        from huggingface_hub import try_to_load_from_cache

        if self._own_copy.exists():
            return self._own_copy
        cached = (try_to_load_from_cache(self.name, FILE_NAME, revision=each) for each in (self.revision, "main"))
        return next((Path(path) for path in cached if isinstance(path, str)), None)

    def needed_weights(self, path: Path) -> dict[str, Array]:
        """Read the weights up to the last of the layers."""

        def depth(name: str) -> int:
            layer = re.search(r"encoder\.layers\.(\d+)\.", name)
            return int(layer[1]) + 1 if layer else 0

        try:
            with safetensors.safe_open(path, "numpy") as file:
                names = [n for n in file.keys() if n.startswith(self.prefix) and depth(n) <= self.layers[-1]]  # noqa: SIM118
                (last,) = (n for n in names if depth(n) == self.layers[-1] and n.endswith("final_layer_norm.bias"))
                file.get_tensor(last).reshape(self.width)
                return {name: file.get_tensor(name) for name in names}
        except (safetensors.SafetensorError, ValueError, OSError) as error:
            raise FileError(path, f"not the weights of {self.name}") from error

    def weights_hash(self) -> str:
        """The hash of the weights that are here, or else of those that a download would bring.

        Only the layers that are used count, so a download and a copy taken from a folder agree. Hashing takes most of
        a second, so the answer is remembered until the file changes.
        """
        if (path := self.path()) is None:
            return self.published_hash
        key = hashlib.sha256(repr(stamp([path])).encode()).hexdigest()
        with _HASHING:
            if key not in _HASHES:
                _HASHES[key] = self._remembered_hash(path, cache_folder() / f"weights-{key}.txt")
            return _HASHES[key]

    def _remembered_hash(self, weights: Path, note: Path) -> str:
        with suppress(OSError, ValueError):
            if re.fullmatch("[0-9a-f]{16}", found := note.read_text("ascii")):
                return found
        found = weights_hash(self.needed_weights(weights))
        with suppress(FileError):
            write_atomically(note, found)
        return found

    def download(self, progress: Progress) -> Path:
        """Unless it is here already. Nothing but the request for the file leaves the computer."""
        if found := self.path():
            return found
        part = self._own_copy.with_suffix(".part")
        try:
            with blaming(part):
                part.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(part.with_suffix(".lock"), blocking=False):
                continue_download(self.name, self.revision, FILE_NAME, part, progress)
                self._keep_if_published(part)
        except Timeout as error:
            raise WorkbenchError("The large encoder is already being downloaded. Wait for that to end.") from error
        except DownloadError as error:
            raise WorkbenchError(
                f"The large encoder, {self.name}, could not be downloaded ({error}). Try again to go on where it "
                "stopped, or take it from a folder: workbench download --from DIR. The other recipes work without it."
            ) from error
        return self._own_copy

    def _keep_if_published(self, download: Path) -> None:
        """Keep the layers that are needed. A model may have been loaded already, on the promise of these weights."""
        weights = {}
        with suppress(FileError):
            weights = self.needed_weights(download)
        is_published = bool(weights) and weights_hash(weights) == self.published_hash
        if is_published:
            self.keep(weights)
        download.unlink()
        if not is_published:
            raise DownloadError("what arrived was damaged, and has been deleted")

    def keep(self, weights: dict[str, Array]) -> Path:
        write_atomically(self._own_copy, safetensors.numpy.save(weights))
        return self._own_copy


WHISPER = Published(
    "openai/whisper-small",
    "973afd24965f72e36ca33b3055d56a652f456b4d",
    967,
    "model.encoder.",
    (4, 7, 10),
    768,
    "eda6727b5014d1ff",
)
WAV2VEC2 = Published(
    "facebook/wav2vec2-base-960h",
    "22aad52d435eb6dbaf354bdad9b0da84ce7d6156",
    378,
    "wav2vec2.",
    (3, 5, 8),
    768,
    "08e636884812dd0e",
)


def take_large(folder: Path) -> Path:
    """Keep the layers that are needed from a copy of Whisper, or of the wav2vec 2.0 that earlier models use."""
    source = folder / FILE_NAME if folder.is_dir() else folder
    if not source.is_file():
        raise FileError(folder, f"holds no {FILE_NAME}")
    try:
        published, weights = WAV2VEC2, WAV2VEC2.needed_weights(source)
    except FileError:
        published, weights = WHISPER, WHISPER.needed_weights(source)
    return published.keep(weights)

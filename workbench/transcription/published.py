"""The published models that transcribing uses, and fetching them when the user asks."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from workbench.encoders.downloading import DownloadError, continue_download
from workbench.errors import FileError, UsageError, WorkbenchError, blaming
from workbench.progress import Progress
from workbench.storage import read_bytes, safe_name, stamp, user_folder, write_atomically

WEIGHTS, SEGMENTER_FILE = "model.safetensors", "segmentation.onnx"
WHISPER_FILES = ("config.json", "generation_config.json", "tokenizer.json", WEIGHTS)
DEFAULT, PHONES, NO_WORDS = "small", "phones", "none"  # The last two are our own phone model, and turns alone.


@dataclass(frozen=True)
class Published:
    repository: str
    revision: str
    megabytes: int
    sha256: str  # This is of its weights.
    advice: str = ""

    def fetch(self, name: str, folder: Path, progress: Progress) -> Path:
        """One of its files, from Hugging Face's cache if it is there. Nothing but the request leaves the computer."""
        from huggingface_hub import try_to_load_from_cache

        if isinstance(cached := try_to_load_from_cache(self.repository, name, revision=self.revision), str):
            return Path(cached)
        with blaming(folder):
            folder.mkdir(parents=True, exist_ok=True)
        part = folder / Path(name).name
        if name.endswith(".json"):  # These are small, and have no digest to show that a part is sound.
            part.unlink(missing_ok=True)
        try:
            continue_download(self.repository, self.revision, name, part, progress)
            if not name.endswith(".json") and _sha256(part) != self.sha256:
                part.unlink()
                raise DownloadError("what arrived was damaged, and has been deleted")
        except DownloadError as error:
            raise WorkbenchError(
                f"{self.repository} could not be downloaded ({error}). Try again to go on where it stopped, "
                "or give a folder that holds the model."
            ) from error
        return part


WHISPERS = {
    "tiny": Published(
        "openai/whisper-tiny",
        "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        151,
        "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
        "the quickest, for clear English",
    ),
    "base": Published(
        "openai/whisper-base",
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        290,
        "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
        "quick, and weak outside English",
    ),
    "small": Published(
        "openai/whisper-small",
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        967,
        "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
        "suits a laptop",
    ),
    "turbo": Published(
        "openai/whisper-large-v3-turbo",
        "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
        1618,
        "542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1",
        "the best outside English, and slow",
    ),
}
SEGMENTER = Published(
    "onnx-community/pyannote-segmentation-3.0",
    "733a93b6473d019a773298e08cefa686894b1854",
    6,
    "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
)


def _sha256(path: Path) -> str:
    with blaming(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _home() -> Path:
    return user_folder() / "transcribers"


def whisper_folder(model: str) -> Path:
    """Where a size of Whisper, or one from the folder `model`, is kept once it has been converted."""
    if model in WHISPERS:
        return _home() / f"whisper-{model}"
    if not (source := Path(model)).is_dir():
        raise UsageError(f"“{model}” is not a folder, nor one of {', '.join([*WHISPERS, PHONES, NO_WORDS])}.")
    if missing := [name for name in WHISPER_FILES if not (source / name).is_file()]:
        raise FileError(source, f"is not a copy of Whisper, as it lacks {', '.join(missing)}")
    key = hashlib.sha256(repr(stamp([source.resolve() / WEIGHTS])).encode()).hexdigest()
    return _home() / f"{safe_name(source.resolve().name)}-{key[:8]}"


def megabytes_to_fetch(model: str) -> int:
    """How much has yet to be downloaded before `model` can be used."""
    needs_whisper = model in WHISPERS and not whisper_folder(model).exists()
    whisper = WHISPERS[model].megabytes if needs_whisper else 0
    return whisper + SEGMENTER.megabytes * (not segmenter_file().exists())


def segmenter_file() -> Path:
    return _home() / SEGMENTER_FILE


def prepare(model: str, progress: Progress) -> None:
    """Download and convert whatever `model` still lacks."""
    target = None if model in (PHONES, NO_WORDS) else whisper_folder(model)
    if segmenter_file().exists() and (not target or target.exists()):
        return
    with _alone(progress):
        if not segmenter_file().exists():
            own, parts = Path(model) / SEGMENTER_FILE, _home() / "segmenter.part"
            source = own if own.is_file() else SEGMENTER.fetch("onnx/model.onnx", parts, progress.part(0, 0.02))
            if _sha256(source) != SEGMENTER.sha256:
                raise FileError(source, f"is not the model of {SEGMENTER.repository}")
            write_atomically(segmenter_file(), read_bytes(source))
            shutil.rmtree(parts, ignore_errors=True)
        if target and not target.exists():
            from workbench.transcription.conversion import convert_whisper

            parts, files = target.with_name(f"{target.name}.part"), {name: Path(model) / name for name in WHISPER_FILES}
            if published := WHISPERS.get(model):
                files = {name: published.fetch(name, parts, progress.part(0.02, 0.95)) for name in files}
            progress.report(0.95, "Converting Whisper")
            convert_whisper(files, parts / "converted")
            (parts / "converted").rename(target)
            shutil.rmtree(parts, ignore_errors=True)


@contextmanager
def _alone(progress: Progress) -> Iterator[None]:
    """Wait for any other thread or program that is fetching models."""
    with blaming(_home()):
        _home().mkdir(parents=True, exist_ok=True)
    lock = FileLock(_home() / "fetching.lock", timeout=0.2)
    while not lock.is_locked:
        with suppress(Timeout):
            lock.acquire()
        progress.check()
    try:
        yield
    finally:
        lock.release()

"""The two pretrained encoders as front ends, and where their weights come from."""

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from workbench.acoustics import front_ends
from workbench.acoustics.sound import Array, Sound
from workbench.errors import FileError, WorkbenchError
from workbench.formats.model_file import read_model
from workbench.learning.compact_encoder import FINE_BANDS, CompactEncoder, filterbanks
from workbench.progress import Progress
from workbench.storage import MODELS, user_folder, write_atomically

LARGE_NAME, LARGE_FILE, LARGE_MEGABYTES = "facebook/wav2vec2-base-960h", "model.safetensors", 378
LARGE_LAYERS = (3, 5, 8)
_MARGIN = 20  # frames
_LOADING = threading.Lock()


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
    from workbench.learning.large_encoder import needed_weights

    source = folder / LARGE_FILE if folder.is_dir() else folder
    if not source.is_file():
        raise FileError(folder, f"holds no {LARGE_FILE}")
    import safetensors.numpy

    write_atomically(_own_copy(), safetensors.numpy.save(needed_weights(source, max(LARGE_LAYERS))))
    return _own_copy()


@cache
def _compact() -> Callable[[Sound], Array]:
    encoder = CompactEncoder(read_model(MODELS / "compact-encoder.model")[1])

    def encode(sound: Sound) -> Array:
        # Without silence round it, a tightly trimmed word is heard as cut from the middle of a longer one.
        margin = _MARGIN * front_ends.STEP
        bands = filterbanks(sound.part(sound.start - margin, sound.end + margin))
        # An encoder's frames are coarse in time; short windows on either side give heads the exact moment.
        detail = front_ends.stacked(bands[:, -FINE_BANDS:], (-1, 0, 1))
        return np.hstack([encoder(bands), detail])[_MARGIN:-_MARGIN]

    return encode


@cache
def _large() -> Callable[[Sound], Array]:
    from workbench.learning.large_encoder import FRAME_CENTRE, FRAME_STEP, Wav2Vec2

    encoder, compact = Wav2Vec2(download_large(Progress()), LARGE_LAYERS), _compact()

    def encode(sound: Sound) -> Array:
        """The compact encoder's frames come too, since they are sharper in time."""
        fine, states = compact(sound), np.hstack(encoder(sound))
        places = (((np.arange(len(fine)) + 0.5) * front_ends.STEP - FRAME_CENTRE) / FRAME_STEP).clip(0, len(states) - 1)
        before, share = states[places.astype(int)], (places % 1).astype(np.float32)[:, None]
        between = before + share * (states[np.ceil(places).astype(int)] - before)
        return np.hstack([between, fine])

    return encode


def _cepstra(sound: Sound) -> Array:
    """For recipes without an encoder: cepstra over a fifth of a second."""
    bands = front_ends.log_bands(sound, front_ends.mel_filters(40), 0.025)
    cepstra = np.hstack([front_ends.cepstra(bands - bands.mean(axis=0), 15), bands.mean(axis=1, keepdims=True)])
    return front_ends.stacked(cepstra, (-10, -7, -5, -3, -2, -1, 0, 1, 2, 3, 5, 7, 10))


def encoder(name: str) -> Callable[[Sound], Array]:
    """ "compact", "large" or "cepstra": from a 16 kHz sound to its 10 ms frames."""
    with _LOADING:
        return _cepstra if name == "cepstra" else {"compact": _compact, "large": _large}[name]()

"""Fetching a file from Hugging Face so that a later run can resume it, which its own `hf_hub_download` cannot."""

from collections.abc import Generator
from contextlib import closing
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

from workbench.errors import WorkbenchError, blaming
from workbench.progress import Progress


class DownloadError(WorkbenchError):
    """The network or the server has failed. The message is one line."""


class _Chunk(NamedTuple):
    offset: int
    data: bytes
    file_size: int


def continue_download(repository: str, revision: str, name: str, part: Path, progress: Progress) -> None:
    """Add to `part` whatever it still lacks of a file. It keeps what has arrived, whatever happens."""
    from huggingface_hub import hf_hub_url

    url, message = hf_hub_url(repository, name, revision=revision), f"Downloading {repository}"
    progress.report(0, message)
    with blaming(part), part.open("ab") as file, closing(_chunks(url, file.tell())) as chunks:
        for chunk in chunks:
            if chunk.offset != file.tell():
                file.seek(file.truncate(chunk.offset))
            file.write(chunk.data)
            progress.report(file.tell() / chunk.file_size, f"{message} ({chunk.file_size / 1e6:.0f} MB)")


def _chunks(url: str, offset: int) -> Generator[_Chunk, None, None]:
    """The file from `offset` on, or from its start if the server cannot resume."""
    from huggingface_hub import constants, get_session

    headers = {"Range": f"bytes={offset}-", "Accept-Encoding": "identity"}
    try:
        with get_session().stream(
            "GET", url, headers=headers, follow_redirects=True, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT
        ) as response:
            if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:  # Nothing is left to fetch.
                return
            if not response.is_success:
                raise DownloadError(f"the server answered {response.status_code}")
            if response.status_code != HTTPStatus.PARTIAL_CONTENT:
                offset = 0
            size = offset + int(response.headers.get("Content-Length", 0))
            for data in response.iter_bytes():
                yield _Chunk(offset, data, max(size, offset + len(data)))
                offset += len(data)
    except DownloadError:
        raise
    except Exception as error:  # Releases of huggingface_hub use different HTTP libraries, with no error in common.
        raise DownloadError("there is no connection, or it broke") from error

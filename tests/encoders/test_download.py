"""Downloading the large encoder, from a small server of the test's own."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import safetensors.numpy

from tests.helpers import run
from workbench.encoders.large_weights import WHISPER
from workbench.encoders.weights_hash import weights_hash

WEIGHTS = {f"model.encoder.layers.{WHISPER.layers[-1] - 1}.final_layer_norm.bias": np.arange(768, dtype=np.float32)}
FILE = safetensors.numpy.save(WEIGHTS)


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        server, offset = self.server, int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
        server.requests.append((self.path, offset))
        body = server.file[offset:] if server.status == 206 else server.file
        self.send_response(server.status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: server.breaks_after])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.file, server.status, server.breaks_after = [], FILE, 206, None
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(
            "huggingface_hub.hf_hub_url", lambda repository, name, revision: f"{address}/{revision}/{name}"
        )
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setitem(vars(WHISPER), "published_hash", weights_hash(WEIGHTS))
        (thread := threading.Thread(target=server.serve_forever, args=[0.01])).start()
        yield server
        server.shutdown()
        thread.join()


@pytest.mark.parametrize("status", [206, 200])
def test_a_broken_download_fails_in_one_line_and_goes_on_from_there_at_the_same_revision(hub, capsys, status):
    hub.breaks_after = 1000
    assert run("download") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert ("could not be downloaded" in line, WHISPER.path()) == (True, None)
    hub.breaks_after, hub.status = None, status
    assert run("download") == 0
    path = f"/{WHISPER.revision}/model.safetensors"
    assert hub.requests == [(path, 0), (path, 1000)]
    assert WHISPER.weights_hash() == weights_hash(WEIGHTS)


@pytest.mark.parametrize(
    ("status", "file", "cause"),
    [(503, b"busy", "answered 503"), (200, b"<html>Log in", "damaged"), (206, FILE[:-4] + bytes(4), "damaged")],
    ids=["a refusal", "a login page", "other weights"],
)
def test_a_wrong_answer_is_not_kept(hub, capsys, status, file, cause):
    hub.status, hub.file = status, file
    assert run("download") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert (cause in line, WHISPER.path()) == (True, None)
    hub.status, hub.file = 206, FILE
    assert run("download") == 0

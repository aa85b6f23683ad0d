"""What Windows does differently, simulated."""

import errno
import os
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from tests.helpers import tier, write_noise
from tests.recording.fake_device import FakeDevice
from workbench import Annotation, Corpus, write_annotation
from workbench.recording.microphone import Microphone, input_devices
from workbench.recording.setup import Setup
from workbench.storage import is_writable


@pytest.fixture
def marked_folder(tmp_path, monkeypatch):
    """A folder that takes files although its mode says otherwise, as Documents and Desktop do."""
    (folder := tmp_path / "Documents").mkdir()
    real_stat = Path.stat

    def stat(path, **options):
        status = real_stat(path, **options)
        return os.stat_result((status.st_mode & ~0o222, *status[1:])) if path == folder else status

    monkeypatch.setattr(Path, "stat", stat)
    monkeypatch.setattr("workbench.storage.sys", SimpleNamespace(platform="win32"))
    return folder


def test_labels_stay_beside_the_audio_in_a_folder_that_is_only_marked_read_only(marked_folder):
    write_noise(marked_folder / "a.wav")
    assert Corpus(marked_folder).catalogue.recordings[0].save_path == marked_folder / "a.TextGrid"
    assert [path.name for path in marked_folder.iterdir()] == ["a.wav"]


@pytest.mark.parametrize(("fault", "expected"), [(errno.EACCES, False), (errno.EROFS, False), (errno.ENOSPC, True)])
def test_a_folder_is_read_only_if_it_refuses_a_file_and_is_asked_once(tmp_path, monkeypatch, fault, expected):
    tried = []

    def refuse(path, **options):
        tried.append(path.parent)
        raise OSError(fault, os.strerror(fault))

    monkeypatch.setattr(Path, "touch", refuse)
    assert {is_writable(tmp_path / f"{number}.TextGrid") for number in range(50)} == {expected}
    assert tried == [tmp_path]


def test_output_that_is_redirected_under_a_code_page_keeps_every_symbol(tmp_path):
    labels = Annotation.of([tier("ʃ", [0, 0.5, 1], "a|b")])
    for labeller in ("one", "two"):
        write_annotation(labels, write_noise(tmp_path / labeller / "a.wav").with_suffix(".TextGrid"))
    command = [sys.executable, "-m", "workbench", "agree", tmp_path / "one", tmp_path / "two"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert {"ʃ", "≤"} <= set(output.decode())


class WindowsDevice(FakeDevice):
    """A four-channel interface as each host lists it. WASAPI offers a packet at a time, and only of all channels."""

    HOSTS = ("MME", "Windows DirectSound", "Windows WASAPI", "Windows WDM-KS")

    def query_hostapis(self):
        return [{"name": name, "default_input_device": index} for index, name in enumerate(self.HOSTS)]

    def query_devices(self):
        common = {"max_input_channels": 4, "default_samplerate": 16000}
        names = ["Line (Studio Inter", *["Line (Studio Interface)"] * 3]
        return [{"index": index, "hostapi": index, "name": name} | common for index, name in enumerate(names)]

    def InputStream(self, rate, block, device, channels, dtype, latency):
        self.opened = self.HOSTS[device], channels
        return self

    read_available = 160

    def read(self, count):
        return np.tile(np.float32([1, 2, 3, 4]), (count, 1)), False


@pytest.mark.parametrize("name", ["", "studio", "Line (Studio Inter (MME)", "Line (Studio Interface) (Windows WDM-KS)"])
def test_recording_goes_through_wasapi_whatever_host_a_session_names(monkeypatch, name):
    monkeypatch.setitem(sys.modules, "sounddevice", windows := WindowsDevice())
    assert [device.name for device in input_devices()] == ["Line (Studio Interface) (Windows WASAPI)"]
    with Microphone(Setup(speaker="al", device=name, channel=2)) as microphone:
        samples, _ = microphone.read(threading.Event())
    assert (windows.opened, samples.tolist()) == (("Windows WASAPI", 4), [2] * 480)

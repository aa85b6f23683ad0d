"""No library keeps an identifier, or queues a report, in any process that does our work."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.helpers import DEMO

ALIGN = """
import workbench, workbench.workers as workers
from huggingface_hub import constants

assert constants.HF_HUB_DISABLE_TELEMETRY
workers._process_count = lambda items, seconds: {processes}
assert len(workbench.align("corpus")) == 2
"""


@pytest.mark.parametrize("processes", [1, 2])
def test_aligning_leaves_an_empty_home_empty(tmp_path, processes):
    (home := tmp_path / "home").mkdir()
    (tmp_path / "corpus").mkdir()
    for word in ("coat", "dog"):
        shutil.copyfile(DEMO / f"rms/word-{word}.flac", tmp_path / f"corpus/{word}.flac")
        (tmp_path / f"corpus/{word}.txt").write_text(word)
    # Little is inherited: this process has set the switches already, and ONNX Runtime is silent wherever it sees CI.
    environment = {name: os.environ[name] for name in ("PATH", "WORKBENCH_HOME")} | {"HOME": str(home)}
    script = ALIGN.format(processes=processes)
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True, timeout=300)
    assert list(home.rglob("*")) == []

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from workbench.storage import RESOURCES

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test sees, or touches, the user's own folder."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("WORKBENCH_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("WORKBENCH_DATA"):
        pytest.skip("WORKBENCH_DATA does not name a folder of real speech")
    return Path(os.environ["WORKBENCH_DATA"]).resolve()


@pytest.fixture
def small(tmp_path):
    """A copy of three demo voices' first four sentences, as if people had labelled them."""
    for voice in ("awb", "rms", "slt"):
        (tmp_path / "small" / voice).mkdir(parents=True)
        for path in (RESOURCES / "demo" / voice).glob("sentence-[1-4].*"):
            shutil.copyfile(path, tmp_path / "small" / voice / path.name)
    return tmp_path / "small"


@pytest.fixture(scope="module")
def cluster():
    from distributed import LocalCluster

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options, scheduler_kwargs={"allowed_failures": 1}, silence_logs=50) as running:
        yield running


@pytest.fixture(scope="session")
def fetched(tmp_path_factory):
    """The folder of the smallest Whisper and the segmenter, which are downloaded once."""
    from workbench import WorkbenchError, download

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORKBENCH_HOME", str(tmp_path_factory.mktemp("fetched")))
        try:
            return download(whisper="tiny")
        except WorkbenchError as error:
            if "could not be downloaded" not in str(error):
                raise
            pytest.skip(str(error))


@pytest.fixture
def whisper(fetched, home):
    from workbench.encoders import feature_cache

    feature_cache._MEMORY.clear()  # It holds what Whisper heard in other tests.
    (home / fetched.name).symlink_to(fetched)
    return "tiny"

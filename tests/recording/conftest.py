from tests.recording.fake_device import device  # noqa: F401

"""A speech workbench for phoneticians. Each name loads on first use, and none loads Qt."""

from importlib import import_module
from typing import Any

from workbench.privacy import turn_off_telemetry

__version__ = "0.2.0"

turn_off_telemetry()  # here, since every process that does our work imports this before any such library

_NAMES = {
    "acoustics.formants": "formants",
    "acoustics.intensity": "intensity",
    "acoustics.pitch": "pitch",
    "acoustics.sound": "Sound",
    "acoustics.spectrogram": "spectrogram",
    "annotation.model": "Annotation Label Tier",
    "commands.agree": "agree",
    "commands.align": "align",
    "commands.annotate": "annotate",
    "commands.classify": "classify",
    "commands.convert": "convert",
    "commands.design": "design",
    "commands.download": "download",
    "commands.endpoint": "endpoint",
    "commands.evaluate": "evaluate",
    "commands.learn": "learn",
    "commands.measure": "measure",
    "commands.demo": "demo",
    "commands.models": "load_model",
    "commands.train": "train",
    "commands.recognise": "recognise",
    "commands.record": "new_session record",
    "commands.search": "search",
    "corpus.corpus": "Corpus",
    "errors": "WorkbenchError",
    "formats.audio": "read_audio",
    "formats.labels": "read_annotation write_annotation",
    "progress": "Cancelled Progress",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    return getattr(import_module(f"workbench.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

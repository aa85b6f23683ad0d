"""Every set of measures by name, and sets that are made from a user's own functions."""

import importlib.util
import math
from collections.abc import Callable, Mapping
from numbers import Real
from pathlib import Path

from workbench.acoustics.sound import Sound
from workbench.errors import FileError, UsageError
from workbench.measurements.measure_set import MeasureSet, Subject, Undefined, Values
from workbench.measurements.sets.pitch import PITCH
from workbench.measurements.sets.spectra import FRICATIVES, SPECTRUM
from workbench.measurements.sets.stops import STOPS
from workbench.measurements.sets.voice import VOICE
from workbench.measurements.sets.vowels import VOWELS

SETS = {each.name: each for each in (VOWELS, STOPS, VOICE, PITCH, FRICATIVES, SPECTRUM)}
OWN_COLUMNS = "_own "  # A user's columns are kept apart under this and their set's name, so that they replace no other.
# A user's measure takes a sound and a span in seconds, and gives a number, or several by name. None is no value.
OwnMeasure = Callable[[Sound, float, float], float | Mapping[str, float | str | None] | None]


def measure_set(wanted: str | OwnMeasure) -> MeasureSet:
    """A built-in set by its name; or a function, given as itself or as "FILE.py:NAME"."""
    if callable(wanted):
        return _own_set(wanted, getattr(wanted, "__name__", "measure").strip("<>"))
    file, _, name = wanted.rpartition(":")
    if file.lower().endswith(".py"):
        return _own_set(_function_in(Path(file), name), name)
    if wanted.strip().lower() not in SETS:
        raise UsageError(f"There is no set “{wanted}”. Choose from {', '.join(SETS)}, or give FILE.py:FUNCTION.")
    return SETS[wanted.strip().lower()]


def _function_in(path: Path, name: str) -> OwnMeasure:
    specification = importlib.util.spec_from_file_location(path.stem, path)
    assert specification
    assert specification.loader
    try:
        specification.loader.exec_module(module := importlib.util.module_from_spec(specification))
    except Exception as error:
        raise FileError(path, f"could not be run ({type(error).__name__}: {error})") from error
    if not callable(function := getattr(module, name, None)):
        raise FileError(path, f"has no function “{name}”")
    return function


def _own_set(function: OwnMeasure, name: str) -> MeasureSet:
    def measure(subject: Subject) -> Values:
        (start, end), sound = (
            subject.site[:2],
            subject.signal.sound.part(subject.site.start - 0.25, subject.site.end + 0.25),
        )
        try:
            found = function(Sound(sound.samples.copy(), sound.rate, sound.start), start, end)
        except Exception as error:
            return {OWN_COLUMNS + name: {name: Undefined(f"{type(error).__name__}: {error}")}}
        named = found if isinstance(found, Mapping) else {name: found}
        return {OWN_COLUMNS + name: {str(column).lstrip("_"): _cell(value, name) for column, value in named.items()}}

    return MeasureSet(name, bool, measure, f"“{name}” was computed by a function of the user's own.", 0.0)


def _cell(value: object, name: str) -> float | str | Undefined:
    if isinstance(value, str):
        return value
    if value is not None and not isinstance(value, Real):
        return Undefined(f"“{name}” gave a {type(value).__name__}, and not a number")
    return float(value) if value is not None and math.isfinite(value) else Undefined(f"“{name}” gave no value")

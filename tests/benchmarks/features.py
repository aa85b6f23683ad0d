"""Each command from Python, the command line and the window, on a small input and a large one."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import workbench
from tests.benchmarks import window
from tests.benchmarks.inputs import Inputs
from tests.benchmarks.measuring import elsewhere, heading, program, row, seconds, shown
from tests.helpers import DEMO


class Feature(NamedTuple):
    input: Callable[[Inputs, int], Path]
    arguments: str  # of the command, whose options are the function's keywords; IN and OUT stand for paths
    in_window: str
    minutes: tuple[int, int] = (1, 15)


def _one_file(inputs, minutes):
    return inputs.long(minutes / 60)


FEATURES = {
    "align": Feature(Inputs.transcribed, "align IN --out OUT", "align_all"),
    "align one file": Feature(_one_file, "align IN --out OUT", "align_here"),
    "transcribe": Feature(Inputs.bare, "transcribe IN --out OUT", "transcribe", (1, 5)),
    "recognise": Feature(Inputs.transcribed, "recognise IN --out OUT", "recognise_all"),
    "classify": Feature(Inputs.labelled, "classify IN --out OUT", "classify_all"),
    "measure": Feature(Inputs.labelled, "measure IN --out OUT", "measure"),
    "track": Feature(Inputs.labelled, "track IN --out OUT", "export_tracks"),
    "search": Feature(Inputs.labelled, "search IN S|Z --out OUT", "find"),
    "endpoint": Feature(_one_file, "endpoint IN --out OUT", "find_words"),
    "agree": Feature(Inputs.labelled, "agree IN IN", "agree_labellers"),
    "convert": Feature(_one_file, "convert IN.TextGrid OUT.eaf", "export_labels"),
    "train": Feature(Inputs.labelled, "train tiers IN --out OUT", "train"),
    "learn": Feature(Inputs.labelled, "learn IN --out OUT", "learn"),
    "evaluate": Feature(Inputs.labelled, "evaluate IN --out OUT", "evaluate"),
    "annotate": Feature(Inputs.monosyllables, "annotate IN --out OUT", "", (1, 5)),
    "design": Feature(Inputs.transcribed, "design --out OUT", "design", (1,)),
}


def filled(arguments, source, out):
    paths = {"IN": source, "IN.TextGrid": Path(source).with_suffix(".TextGrid"), "OUT": out, "OUT.eaf": f"{out}.eaf"}
    return [str(paths.get(word, word)) for word in arguments.split()]


def _call(arguments, source):
    with tempfile.TemporaryDirectory() as folder:
        name, *words = filled(arguments, source, f"{folder}/out")
        options = {"out": words.pop()} if "--out" in words else {}
        options |= {} if name in ("convert", "design") else {"progress": workbench.Progress()}
        return seconds(lambda: getattr(workbench, name)(*(word for word in words if word != "--out"), **options))


def from_python(arguments, source):
    """In a session that has the models loaded already, as a notebook would."""
    for name in ("align", "classify", "recognise", "measure"):
        getattr(workbench, name)(DEMO / "rms/sentence-1.flac")
    getattr(workbench, arguments.split()[0])
    return _call(arguments, source)


def from_command_line(arguments, source):
    with tempfile.TemporaryDirectory() as folder:
        return program("-m", "workbench", *filled(arguments, source, f"{folder}/out"))[:2]


def run(inputs):
    workbench.evaluate(DEMO, recipes=["compact", "mlp", "pairwise"], features="cepstral")  # compiles every kernel
    heading("Commands", "Job", "Minutes", "Python", "Command line", "Window", "Longest stall", "Peak MB")
    program("-m", "workbench", "--help")
    row("`--help`", "", "", shown(min(program("-m", "workbench", "--help")[0] for _ in range(3))), "", "", "")
    for job, feature in FEATURES.items():
        for minutes in feature.minutes if inputs.wants(job) else ():
            source = feature.input(inputs, minutes)
            python = elsewhere(from_python, feature.arguments, str(source))
            command = from_command_line(feature.arguments, source)
            times, peaks = [shown(python[0]), shown(command[0]), "", ""], [python[1], command[1]]
            if feature.in_window:
                with tempfile.TemporaryDirectory() as folder:  # since the window writes to the corpus itself
                    copy = shutil.copytree(source, f"{folder}/in") if source.is_dir() else source
                    found, peak = elsewhere(window.command, feature.in_window, str(copy), f"{folder}/out")
                times[2:], peaks = map(shown, found), [*peaks, peak]
            row(job, minutes if len(feature.minutes) > 1 else "", *times, ", ".join(f"{peak:.0f}" for peak in peaks))

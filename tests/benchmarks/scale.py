"""Commands at ten times the input."""

import workbench
from tests.benchmarks.features import from_command_line
from tests.benchmarks.inputs import Inputs
from tests.benchmarks.measuring import heading, row, shown

COMMANDS = (
    "align",
    "recognise",
    "measure",
    "measure --set vowels --set stops --set voice --set pitch --set fricatives",
    "classify",
    "endpoint",
    "train tiers",
    "train vowels",
    "train aligner",
    "evaluate",
)
SIZES = {"hours": (Inputs.long, 1, 10), "files": (Inputs.many, 2000, 20_000)}


def transcribing(inputs):
    """The smallest Whisper keeps this short. A larger one adds the same memory at any length."""
    workbench.download(whisper="tiny")
    found = [from_command_line("transcribe IN --model tiny --out OUT", inputs.long(hours)) for hours in (1, 10)]
    heading("Transcribing, with `tiny`", "1 hour", "10 hours")
    row(*(f"{shown(taken)}, {peak:.0f} MB" for taken, peak in found))


def run(inputs):
    if inputs.wants("transcribe hours"):
        transcribing(inputs)
    for unit, (make, *sizes) in SIZES.items():
        heading(f"Scale in {unit}", "Command", *(f"{size:,}" for size in sizes), "Times as long")
        for command in (command for command in COMMANDS if inputs.wants(f"{command} {unit}")):
            # One recording cannot be cross-validated, so `evaluate` gets its hours in several.
            source = Inputs.sessions if (command, unit) == ("evaluate", "hours") else make
            found = [from_command_line(f"{command} IN --out OUT", source(inputs, size)) for size in sizes]
            row(
                command,
                *(f"{shown(taken)}, {peak:.0f} MB" for taken, peak in found),
                f"{found[1][0] / found[0][0]:.1f}",
            )

"""Praat's PitchTier files: its text and binary forms are read, and the long text form is written."""

from pathlib import Path

import numpy as np

from workbench.acoustics.pitch import Pitch
from workbench.annotation.label import Span
from workbench.errors import ContentError, blaming
from workbench.formats.fields import check_count
from workbench.formats.praat_values import BINARY, BinaryReader, Reader, TextReader
from workbench.outputs import write_output
from workbench.storage import decode, read_bytes


def read_pitch_tier(path: Path) -> tuple[Span, Pitch]:
    """The span that it covers, and its points in order."""
    data = read_bytes(path)
    with blaming(path):
        reader: Reader = BinaryReader(data) if data.startswith(BINARY) else TextReader(text := decode(data))
        if not data.startswith(BINARY) and not ("ooTextFile" in text[:200] and reader.string()):
            raise ContentError("not a PitchTier: Praat's header is missing")
        if (kind := reader.class_name()) != "PitchTier":
            raise ContentError(f"a Praat {kind}, not a PitchTier")
        span, count = (reader.number(), reader.number()), reader.count()
        check_count(count)
        if not count:
            raise ContentError("holds no points")
        return span, Pitch(*np.array(sorted((reader.number(), reader.number()) for _ in range(count))).T)


def write_pitch_tier(track: Pitch, span: Span, path: Path) -> None:
    """Write a point for each voiced frame."""
    is_voiced = np.isfinite(track.frequencies)
    points = zip(track.times[is_voiced], track.frequencies[is_voiced], strict=True)
    lines = ['File type = "ooTextFile"', 'Object class = "PitchTier"', "", f"xmin = {span[0]}", f"xmax = {span[1]}"]
    lines.append(f"points: size = {is_voiced.sum()}")
    lines += [f"points [{n}]:\n    number = {t:.4f}\n    value = {f:.2f}" for n, (t, f) in enumerate(points, 1)]
    write_output(path, "\n".join([*lines, ""]))

"""Finding the recordings that hold the same audio, whatever their names, formats, rates and levels."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import scipy.fft

from workbench.datasets.identity import EXCERPT, POSSIBLE, Identity, excerpts, identities, lookalikes, tapered_spectra
from workbench.formats.audio import AudioFile
from workbench.progress import Progress
from workbench.threads import map_readable

_LOWEST, _HIGHEST = 200, 3400  # Hz: the telephone band
# The least correlation between the waveforms of copies. Re-encoded speech kept 0.91 or more, down to 19 kbit/s, and
# the most alike of 3,100 different words reached 0.80.
_SAME = 0.88
_MOST_COMPARISONS = 3  # of one recording's waveform with others', which keeps the work linear


def find_copies(paths: Sequence[Path], progress: Progress) -> dict[Path, Path]:
    """Return each copy's original, which is the earliest in `paths` of those that hold its audio."""
    if len(paths) < 2:
        return {}
    firsts: dict[Identity, Path] = {}
    earlier: dict[Path, Path] = {}
    for path, own in identities(paths, progress.part(0, 0.9)).items():
        if any(own.spectrum) and firsts.setdefault(own, path) != path:
            earlier[path] = firsts[own]
    distinct, files = list(firsts), list(firsts.values())
    suspects = {
        files[number]: [files[other] for other in alike[alike < number][:_MOST_COMPARISONS]]
        for number, alike in lookalikes(distinct, distinct, POSSIBLE)
        if alike.min() < number
    }

    def match(path: Path) -> tuple[Path, Path | None]:
        audio = AudioFile(path)
        return path, next(
            (each for each in suspects[path] if waveform_correlation(audio, AudioFile(each)) > _SAME), None
        )

    matches = map_readable(match, suspects, progress.part(0.9, 1), "Looking for copies")
    earlier |= {path: original for path, original in matches if original}
    originals: dict[Path, Path] = {}
    for path in filter(earlier.__contains__, paths):
        originals[path] = originals.get(earlier[path], earlier[path])
    return originals


def waveform_correlation(one: AudioFile, other: AudioFile) -> float:
    """Return the correlation of two recordings' excerpts, from 0 to 1, at the delay and phase that suit them best."""
    duration = min(one.duration, other.duration)
    frequencies = np.arange(_HIGHEST * EXCERPT) / EXCERPT
    # The weights lift the upper formants, without which the first harmonics would decide alone.
    weights = np.where(frequencies >= _LOWEST, np.sqrt(frequencies), 0).astype(np.float32)
    own, others = excerpts(one, duration), excerpts(other, duration)
    first, second = tapered_spectra(own, _HIGHEST) * weights, tapered_spectra(others, _HIGHEST) * weights
    if one.rate != other.rate:  # Excerpts then start a fraction of a sample apart.
        offsets = [mine.start - theirs.start for mine, theirs in zip(own, others, strict=True)]
        second = second * np.exp(2j * np.pi * np.outer(offsets, frequencies))
    by_delay = scipy.fft.ifft((first * second.conj()).sum(axis=0), 4 * len(frequencies), norm="forward")
    return float(np.abs(by_delay).max() / max(float(np.linalg.norm(first) * np.linalg.norm(second)), 1e-30))

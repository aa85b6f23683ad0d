"""Finding the recordings that hold the same audio, whatever their names, formats, rates and levels."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import scipy.fft

from workbench.datasets.identity import EXCERPT, Identity, excerpts, identities, lookalikes, tapered_spectra
from workbench.errors import FileError
from workbench.formats.audio import AudioFile
from workbench.progress import Progress

_LOWEST, _HIGHEST = 200, 3400  # Hz: the telephone band
# The least correlation between the waveforms of copies. See the measurements in docs/speakers.md.
_SAME = 0.9
_MOST_COMPARISONS = 5  # of one recording's waveform with others', which keeps the work linear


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
    for number, alike in lookalikes(distinct, distinct):
        progress.check()
        for other in alike[alike < number][:_MOST_COMPARISONS]:
            with suppress(FileError):
                if waveform_correlation(AudioFile(files[number]), AudioFile(files[other])) > _SAME:
                    earlier[files[number]] = files[other]
                    break
    originals: dict[Path, Path] = {}
    for path in filter(earlier.__contains__, paths):
        originals[path] = originals.get(earlier[path], earlier[path])
    return originals


def waveform_correlation(one: AudioFile, other: AudioFile) -> float:
    """Return the correlation of two recordings' excerpts, from 0 to 1, at the delay and phase that suit them best."""
    duration = min(one.duration, other.duration)
    first, second = (tapered_spectra(excerpts(audio, duration), _HIGHEST) for audio in (one, other))
    # The weights lift the upper formants, without which the first harmonics would decide alone.
    frequencies = np.arange(_HIGHEST * EXCERPT) / EXCERPT
    weights = np.where(frequencies >= _LOWEST, np.sqrt(frequencies), 0)
    first, second = first * weights, second * weights
    by_delay = scipy.fft.ifft((first * second.conj()).sum(axis=0), 4 * len(frequencies), norm="forward")
    return float(np.abs(by_delay).max() / max(float(np.linalg.norm(first) * np.linalg.norm(second)), 1e-30))

"""Rebuild voices.model: python models/build_voices.py DATA

DATA holds librispeech, learners and words-british, with a folder for each speaker, and takes, named WORD_SPEAKER_N.
Every fifth speaker of the first two, and every second of the others, is left out for testing.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import scipy.linalg

from workbench.acoustics.sound import Array
from workbench.datasets.voices import BANDS, CLIP, LEVEL_BANDS, MODEL, spread, summary, voiced_frames
from workbench.formats.audio import AudioFile
from workbench.formats.media_names import AUDIO_SUFFIXES
from workbench.formats.model_file import write_model

DIRECTIONS = 12
DISTURBANCE = 0.3  # the size of the random changes of microphone and pitch, in natural log units
LEFT_OUT = {"librispeech": 5, "learners": 5, "words-british": 2, "takes": 2}


def training_speakers(data: Path) -> Iterator[list[Path]]:
    for name, every in LEFT_OUT.items():
        speakers = defaultdict(list)
        for path in sorted((data / name).rglob("*")):
            if path.suffix in AUDIO_SUFFIXES:
                speakers[path.stem.split("_")[1] if name == "takes" else path.parent.name].append(path)
        for number, speaker in enumerate(sorted(speakers)):
            if number % every:
                yield spread(speakers[speaker], 16 if name == "librispeech" else 80)


def examples(path: Path, random: np.random.Generator) -> Iterator[Array]:
    """Yield summaries of a clip and of word-sized parts of it, each as if through another microphone."""
    audio = AudioFile(path)
    frames = voiced_frames(audio.read(0, min(audio.duration, CLIP + 1)))
    if len(frames) < 8:
        return
    orders = np.arange(1, 5)
    ripples = np.cos(np.pi * orders[:, None] * (np.arange(BANDS) + 0.5) / BANDS) / orders[:, None]
    for length in [len(frames)] * 3 + random.integers(15, 50, 5).tolist():
        first = random.integers(max(1, len(frames) - length))
        response = random.normal(0, DISTURBANCE, len(orders)) @ ripples
        change = np.append(response - response[:LEVEL_BANDS].mean(), random.normal(0, 0.4 * DISTURBANCE))
        yield summary(frames[first : first + length] + change)


def main(data: Path) -> None:
    """Find Fisher's discriminants, each weighted by the share of its variance that lies between speakers."""
    random = np.random.default_rng(0)
    found = ([row for path in paths for row in examples(path, random)] for paths in training_speakers(data))
    speakers = [np.array(rows) for rows in found if rows]
    within = np.cov(np.vstack([rows - rows.mean(axis=0) for rows in speakers]).T)
    between = np.cov(np.array([rows.mean(axis=0) for rows in speakers]).T)
    ratios, directions = scipy.linalg.eigh(between, within + 0.02 * np.diag(np.diag(within)))
    ratios, directions = ratios[-DIRECTIONS:], directions[:, -DIRECTIONS:]
    write_model(MODEL, "voices", {"projection": (directions * np.sqrt(ratios / (1 + ratios))).astype(np.float32)})
    print(f"Trained on {len(speakers)} speakers.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

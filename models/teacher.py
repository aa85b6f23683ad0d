"""What Whisper's encoder makes of the clean training speech, computed once and reduced to its main components."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from training_speech import HOP, Take, read_takes

from workbench.acoustics.sound import Array
from workbench.progress import Progress
from workbench.threads import map_all

TEACHER = "openai/whisper-small"
# Each part of the student predicts these of the teacher's layers, as so many principal components.
TAUGHT = {"middle": ((4,), 96), "top": ((7, 9), 224)}
WIDTH = sum(count for _, count in TAUGHT.values())
_PADDING = 10  # Whisper expects silence after the speech, and so many frames of it are enough.


class Teacher:
    def __init__(self) -> None:
        from transformers import WhisperFeatureExtractor, WhisperModel

        self._filters = torch.tensor(WhisperFeatureExtractor.from_pretrained(TEACHER).mel_filters).float().T
        self._encoder = WhisperModel.from_pretrained(TEACHER).encoder.to(torch.bfloat16).eval()

    @torch.inference_mode()
    def states(self, sounds: list[Array]) -> list[dict[str, Tensor]]:
        """For sounds of like length, each part's (20 ms frames, features)."""
        size = min(max(map(len, sounds)) + _PADDING * HOP, 1500 * HOP)
        # Whisper centres a frame on its start, so it hears the sound half a frame early.
        samples = torch.tensor(np.array([np.pad(s[HOP // 2 :], (0, size - len(s) + HOP // 2)) for s in sounds]))
        spectra = torch.stft(samples, 400, 160, window=torch.hann_window(400), return_complex=True)[..., :-1]
        bands = (self._filters @ spectra.abs().square()).clamp(min=1e-10).log10()
        bands = (torch.maximum(bands, bands.amax(dim=(1, 2), keepdim=True) - 8) + 4) / 4
        x = functional.gelu(self._encoder.conv2(functional.gelu(self._encoder.conv1(bands.bfloat16())))).transpose(1, 2)
        layers = [x + self._encoder.embed_positions.weight[: x.shape[1]]]
        for layer in self._encoder.layers[: max(max(numbers) for numbers, _ in TAUGHT.values())]:
            layers.append(layer(layers[-1], None))
        joined = {part: torch.cat([layers[n] for n in numbers], 2).float() for part, (numbers, _) in TAUGHT.items()}
        return [{part: x[n, : len(s) // HOP] for part, x in joined.items()} for n, s in enumerate(sounds)]


def _batches(takes: list[Take]) -> list[list[Take]]:
    batches: list[list[Take]] = [[]]
    for take in sorted(takes, key=lambda take: take.size):
        if len(batches[-1]) * take.size > 1200 * HOP:
            batches.append([])
        batches[-1].append(take)
    return batches


def _reduction(states: list[Tensor], count: int) -> tuple[Tensor, Tensor, Tensor]:
    """The mean, spread and principal axes of frames, leaving out what is constant within each recording."""
    frames = torch.cat(states)
    mean, spread = frames.median(dim=0).values, frames.quantile(0.84, dim=0) - frames.quantile(0.5, dim=0)
    scaled = [((x - mean) / spread).clamp(-4, 4) for x in states]  # A few of Whisper's features have huge spikes.
    within = torch.cat([x - x.mean(dim=0) for x in scaled])
    variances, axes = torch.linalg.eigh(within.T @ within / len(within))
    sizes = variances[-count:] ** 0.25  # Half whitened, the strong components do not drown the rest.
    return mean, spread, axes[:, -count:] / sizes / sizes.square().mean().sqrt()


def teach(work: Path, progress: Progress) -> None:
    """Write the teacher's frames for all the speech, less each speaker's mean, to the work folder."""
    takes, samples = read_takes(work)
    teacher = Teacher()
    sample = [teacher.states([take.sound(samples).samples])[0] for take in takes[:: len(takes) // 120]]
    reductions = {part: _reduction([each[part] for each in sample], count) for part, (_, count) in TAUGHT.items()}
    frames = np.zeros((len(samples) // HOP, WIDTH), np.float16)
    speakers = defaultdict(list)

    def add(batch: list[Take]) -> None:
        for take, states in zip(batch, teacher.states([take.sound(samples).samples for take in batch]), strict=True):
            parts = [
                ((states[p] - mean) / spread).clamp(-4, 4) @ axes for p, (mean, spread, axes) in reductions.items()
            ]
            frames[own := slice(take.first // HOP, (take.first + take.size) // HOP)] = torch.cat(parts, 1).numpy()
            speakers[take.speaker].append(own)

    map_all(add, _batches(takes), progress, "Teaching")
    for spans in speakers.values():
        mean = sum(frames[own].sum(axis=0, dtype=float) for own in spans) / sum(s.stop - s.start for s in spans)
        for own in spans:
            frames[own] -= mean
    np.save(work / "teacher.npy", frames)

"""Train the network that tells voices apart, and export it: python models/train_speakers.py WORK STEPS

WORK is the folder that `build.py speech` filled. Training goes on from the checkpoint there.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import soxr
import torch
from disturbances import Disturber
from export import tidied
from torch import Tensor, nn
from training_speech import read_takes

from workbench.acoustics.front_ends import RATE
from workbench.acoustics.sound import Array, Sound
from workbench.transcription.embeddings import BANDS, GRAPH, voice_bands

_WIDTH, _POOLED, _SIZE = 192, 384, 128
_SPEEDS = (0.86, 0.93, 1.0, 1.07, 1.15)  # At each speed, a voice counts as another person's.
_CLIP = 3  # An example lasts so many seconds, and a part of it is heard at each step.
_BATCH, _NEW, _KEPT = 64, 12, 12_000  # Each batch is drawn from the latest examples, after a few new ones are made.
_HELD_OUT = 5  # One in so many of LibriSpeech's speakers, in the order of their names, is left for the benchmarks.


class SpeakerNetwork(nn.Module):
    """Convolutions over time and frequency, and then over time, whose outputs' means and deviations are pooled."""

    def __init__(self) -> None:
        super().__init__()

        def plane(inputs: int, outputs: int, stride: tuple[int, int]) -> nn.Module:
            return nn.Sequential(nn.Conv2d(inputs, outputs, 3, stride, 1), nn.BatchNorm2d(outputs), nn.ReLU())

        def line(inputs: int, outputs: int, size: int = 1, gap: int = 1) -> nn.Module:
            layer = nn.Conv2d(inputs, outputs, (size, 1), padding=(gap * (size // 2), 0), dilation=(gap, 1))
            return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU())

        self.front = nn.Sequential(plane(1, 16, (2, 1)), plane(16, 32, (1, 2)), plane(32, 32, (1, 2)))
        self.enter, self.blocks = line(8 * BANDS, _WIDTH), nn.ModuleList(line(_WIDTH, _WIDTH, 3, n) for n in (1, 2, 3))
        self.widen, self.attend = line(_WIDTH, _POOLED), nn.Linear(_POOLED, 1)
        self.norm, self.embed = nn.BatchNorm1d(2 * _POOLED), nn.Linear(2 * _POOLED, _SIZE)

    def forward(self, bands: Tensor, weights: Tensor) -> Tensor:
        """Takes (batch, 10 ms frames, BANDS), and (batch or speakers, 20 ms frames) weights. Gives unit vectors."""
        x = self.front(bands[:, None]).permute(0, 2, 3, 1).flatten(2)
        x = self.enter(x.transpose(1, 2)[..., None])
        for block in self.blocks:
            x = x + block(x)
        x = self.widen(x)[..., 0].transpose(1, 2).float()
        with torch.autocast("cpu", enabled=False):
            shares = (weights * self.attend(x)[..., 0].sigmoid() + 1e-6)[:, None]
            shares = shares / shares.sum(dim=2, keepdim=True)
            mean, square = (shares @ x)[:, 0], (shares @ x.square())[:, 0]
            pooled = torch.cat([mean, (square - mean.square()).clamp(1e-4).sqrt()], 1)
            return nn.functional.normalize(self.embed(self.norm(pooled)))


class Examples:
    def __init__(self, work: Path, seed: int) -> None:
        (takes, self._samples), self._random = read_takes(work), np.random.default_rng(seed)
        spans = defaultdict(list)
        for take in takes:
            spans[take.speaker].append((take.first, take.first + take.size))
        held_out = sorted(name for name in spans if name.startswith("librispeech/"))[::_HELD_OUT]
        seconds = {name: np.diff(own).sum() / RATE for name, own in spans.items() if name not in held_out}
        self._spans = [spans[name] for name in seconds if seconds[name] > 10]
        weights = np.sqrt([min(each, 300) for each in seconds.values() if each > 10])
        self._weights, self.classes = weights / weights.sum(), len(weights) * len(_SPEEDS)
        self._disturber = Disturber(self._samples, np.load(work / "noise.npy"), self._random)

    def one(self) -> tuple[Array, int]:
        speaker, speed = self._random.choice(len(self._spans), p=self._weights), self._random.integers(len(_SPEEDS))
        size, parts = round(_CLIP * RATE * _SPEEDS[speed]) + 100, []
        while sum(map(len, parts)) < size:
            blocks = self._samples[slice(*self._random.choice(self._spans[speaker]))].reshape(-1, 320)
            loud = np.flatnonzero(np.abs(blocks).max(axis=1) > 1500)
            parts.append(blocks[max(0, loud[0] - 4) : loud[-1] + 6].ravel() if len(loud) else blocks.ravel())
        joined = np.concatenate(parts)
        clip = joined[self._random.integers(len(joined) - size + 1) :][:size].astype(np.float32)
        clip = soxr.resample(clip, RATE * _SPEEDS[speed], RATE, "LQ")[: _CLIP * RATE] / (clip.std() + 1)
        clip = self._disturber.voiced(clip) if self._random.random() < 0.75 else clip
        return voice_bands(Sound(clip, RATE)).astype(np.float16), speaker * len(_SPEEDS) + speed

    def batch(self, kept: list[tuple[Array, int]]) -> tuple[Tensor, Tensor]:
        """Parts of one length, at any level and with a few bands hidden, and whose they are."""
        frames, chosen = self._random.choice([80, 120, 200]), self._random.integers(len(kept), size=_BATCH)
        bands = np.stack([kept[n][0][self._random.integers(100 * _CLIP - frames) :][:frames] for n in chosen])
        bands = bands.astype(np.float32) + self._random.uniform(-0.6, 0.2, (_BATCH, 1, 1)).astype(np.float32)
        for own in bands[::2]:
            hidden = own[:, self._random.integers(BANDS) :][:, : self._random.integers(1, 8)]
            hidden[:] = hidden.mean()
        return torch.from_numpy(bands.clip(-2.45)), torch.tensor([kept[n][1] for n in chosen])


def train(work: Path, steps: int) -> SpeakerNetwork:
    """With an additive margin on the cosine to each class's centre."""
    torch.manual_seed(0)
    checkpoint = work / "speakers.pt"
    saved = torch.load(checkpoint) if checkpoint.exists() else {"step": 0}
    examples, kept, losses = Examples(work, saved["step"]), [], []
    parts = nn.ModuleList([network := SpeakerNetwork(), centres := nn.Linear(_SIZE, examples.classes, bias=False)])
    parts.to(memory_format=torch.channels_last).load_state_dict(saved.get("weights", parts.state_dict()))
    optimiser = torch.optim.AdamW(parts.parameters(), weight_decay=0.1, fused=True)
    for step in range(saved["step"], steps):
        kept = [*kept, *(examples.one() for _ in range(_NEW if kept else 1000))][-_KEPT:]
        bands, speakers = examples.batch(kept)
        optimiser.param_groups[0]["lr"] = 0.003 * min((step + 1 - saved["step"]) / 100, 1, 1.5 * (1 - step / steps))
        with torch.autocast("cpu", torch.bfloat16):
            vectors = network(bands, torch.ones(_BATCH, bands.shape[1] // 2))
        cosines = vectors @ nn.functional.normalize(centres.weight).T
        margins = min(0.2, step / 10_000) * nn.functional.one_hot(speakers, examples.classes)
        loss = nn.functional.cross_entropy(24 * (cosines - margins), speakers)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
        if (step + 1) % 200 == 0 or step + 1 == steps:
            torch.save({"step": step + 1, "weights": parts.state_dict()}, checkpoint)
            print(step + 1, round(float(np.mean(losses[-200:])), 3), flush=True)
    return network


def export(network: SpeakerNetwork) -> None:
    inputs, any_size = (torch.zeros(1, 200, BANDS), torch.ones(3, 100)), torch.export.Dim.DYNAMIC
    network, shapes = network.eval().to(memory_format=torch.contiguous_format), [{1: any_size}, [any_size] * 2]
    GRAPH.write_bytes(tidied(torch.onnx.export(network, inputs, dynamic_shapes=shapes, opset_version=20).model_proto))


if __name__ == "__main__":
    export(train(Path(sys.argv[1]), int(sys.argv[2])))

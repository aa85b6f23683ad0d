"""Train the compact encoder to imitate wav2vec 2.0's layers, and to name phones, on disturbed copies of the speech.

Needs PyTorch and transformers. It uses a GPU if there is one.
"""

import argparse
import math
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import safetensors.numpy
import soundfile
import torch
from torch import Tensor, nn
from torch.nn import functional

from workbench.acoustics.sound import Sound
from workbench.encoders.compact import ANALYSES, filterbanks, scaled

RATE = 16000
CROP = 4 * RATE
LABEL_STEP = 32  # samples
FINE, WIDE, DEPTH = 160, 256, 8
TAUGHT = {"middle": (2, 4, 6), "top": (6, 7, 8, 9)}  # the teacher's layers that each part of the trunk predicts
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class Block(nn.Module):
    def __init__(self, width: int, hidden: int, kernel: int) -> None:
        super().__init__()
        self.mix, self.norm = nn.Conv1d(width, width, kernel, padding="same", groups=width), nn.LayerNorm(width)
        self.expand, self.shrink = nn.Linear(width, hidden), nn.Linear(hidden, width)

    def forward(self, x: Tensor) -> Tensor:
        y = self.norm(self.mix(x.transpose(1, 2)).transpose(1, 2))
        return x + functional.dropout(self.shrink(self.expand(y).relu()), 0.1, self.training)


class Encoder(nn.Module):
    """The same network as `CompactEncoder`, which runs these weights by their names."""

    def __init__(self) -> None:
        super().__init__()
        self.stem, self.down, self.up = nn.Linear(104, FINE), nn.Linear(2 * FINE, WIDE), nn.Linear(WIDE, 2 * FINE)
        self.early, self.late = (nn.Sequential(*(Block(FINE, 2 * FINE, 7) for _ in range(2))) for _ in range(2))
        self.trunk = nn.Sequential(*(Block(WIDE, 640, 15) for _ in range(DEPTH)))
        self.middle_norm, self.top_norm, self.late_norm = nn.LayerNorm(WIDE), nn.LayerNorm(WIDE), nn.LayerNorm(FINE)

    def forward(self, bands: Tensor) -> dict[str, Tensor]:
        fine = self.early(self.stem(bands))
        middle = self.trunk[: DEPTH // 2 + 1](self.down(fine.reshape(len(fine), -1, 2 * FINE)))
        top = self.top_norm(self.trunk[DEPTH // 2 + 1 :](middle))
        late = self.late(fine + self.up(top).reshape(fine.shape))
        return {"middle": self.middle_norm(middle), "top": top, "late": self.late_norm(late)}


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return low + (high - low) * torch.rand(*shape, device=DEVICE)


def sometimes(share: float, count: int) -> Tensor:
    return torch.rand(count, 1, device=DEVICE) < share


def level(samples: Tensor) -> Tensor:
    return samples.std(dim=1, keepdim=True) + 1e-6


class Speech:
    """All the recordings end to end, each at one level, with a phone and a segment number every `LABEL_STEP`."""

    def __init__(self, data: Path, labels: Path) -> None:
        archive = dict(np.load(labels))
        with ThreadPoolExecutor() as pool:
            sounds = list(pool.map(lambda name: soundfile.read(data / name, dtype="float32")[0], archive))
        samples, phones, segments, count = [], [], [], 0
        for sound, spans in zip(sounds, archive.values(), strict=True):
            steps = len(sound) // LABEL_STEP
            indices = np.searchsorted(spans[1:, 0], (np.arange(steps) + 0.5) * LABEL_STEP / RATE)
            for _ in range(3 if len(sound) < 2 * RATE else 1):  # single words are few, and matter
                samples.append(sound[: steps * LABEL_STEP] / sound.std())
                phones.append(spans[indices, 1].astype(np.int64))
                segments.append(count + indices)
            count += len(spans) - 1
        self.samples, self.phones, self.segments = (
            torch.from_numpy(np.concatenate(x)).to(DEVICE) for x in (samples, phones, segments)
        )
        noises = [soundfile.read(path, dtype="float32")[0] for path in sorted((data / "noise").glob("*.flac"))]
        self.noise = torch.from_numpy(np.concatenate([noise / noise.std() for noise in noises])).to(DEVICE)

    def crops(self, count: int) -> tuple[Tensor, Tensor, Tensor]:
        """Samples at random speeds; and for each 10 ms frame, its phone and whether one begins there."""
        speeds = uniform(math.log(0.8), math.log(1.3), count, 1).exp().double()
        starts = torch.randint(16, len(self.samples) - 2 * CROP, (count, 1), device=DEVICE)
        places = starts + speeds * torch.arange(CROP, device=DEVICE)
        taps, cutoff = torch.arange(-5, 7, device=DEVICE), (1 / speeds.float()).clamp(max=1)[..., None]
        away = places.frac().float()[..., None] - taps
        weights = cutoff * torch.sinc(cutoff * away) * torch.cos(away * math.pi / 12) ** 2
        samples = (self.samples[places.long()[..., None] + taps] * weights).sum(dim=2)
        centres = (places[:, 80::160] / LABEL_STEP).long()
        segments = self.segments[centres]
        return (
            samples / level(samples),
            self.phones[centres],
            (segments != torch.cat([segments[:, :1], segments[:, :-1]], 1)).long(),
        )

    def disturbed(self, clean: Tensor) -> Tensor:
        """Through a random room, noise, tone colour and bandwidth."""
        count, size = len(clean), 81920
        times, hertz = torch.arange(6400, device=DEVICE) / RATE, torch.fft.rfftfreq(size, 1 / RATE, device=DEVICE)
        echo = (
            torch.randn(count, 6400, device=DEVICE)
            * torch.exp(-6.9 * times / uniform(0.1, 0.7, count, 1))
            * (times > 0.003)
        )
        echo *= sometimes(0.25, count) * 10 ** uniform(-1, 0, count, 1) / echo.norm(dim=1, keepdim=True)
        starts = torch.randint(len(self.noise) - size, (count, 1), device=DEVICE)
        recorded = self.noise[starts + torch.arange(size, device=DEVICE)]
        made = torch.fft.irfft(
            torch.fft.rfft(torch.randn_like(recorded)) * (hertz + 50) ** uniform(-1.2, 0.2, count, 1)
        )
        noise = torch.where(sometimes(0.4, count), recorded, made)
        noise *= sometimes(0.6, count) * 10 ** uniform(-2.5, -0.5, count, 1) / level(noise)
        spectra = torch.fft.rfft(clean, size) * (1 + torch.fft.rfft(echo, size)) + torch.fft.rfft(noise)
        warped = torch.log1p(hertz / 500) / math.log(17) * math.pi
        colour = sum(uniform(-0.7, 0.7, count, 1) / n * torch.cos(n * warped) for n in range(1, 7)).exp()
        top = torch.where(sometimes(0.2, count), uniform(3300, 7000, count, 1), 9000)
        bottom = torch.where(sometimes(0.2, count), uniform(80, 350, count, 1), 1)
        response = colour * torch.sigmoid((top - hertz) / 40) / (1 + (bottom / (hertz + 1)) ** 4)
        return torch.fft.irfft(spectra * response)[:, :CROP]


def bands_of(samples: Tensor, warp: float = 1.0, gain: Tensor | float = 1.0) -> Tensor:
    """`filterbanks` for a batch. `warp` stretches the frequency axis, as a vocal tract of another length would."""
    samples = samples - math.exp(-2 * math.pi * 78 / RATE) * functional.pad(samples, (1, -1))
    parts = []
    for filters, window, step in ANALYSES:
        size, hop, bins = round(window * RATE), round(step * RATE), np.arange(len(filters))
        sources = np.interp(bins, [0, 160, 256], [0, 160 * warp, 256])
        warped = torch.tensor(np.array([np.interp(sources, bins, band) for band in filters.T]).T, dtype=torch.float32)
        frames = functional.pad(samples, ((size - hop) // 2,) * 2).unfold(1, size, hop)
        shape = torch.hamming_window(size, periodic=False, device=DEVICE)
        powers = torch.fft.rfft(frames * shape, 512).abs().square() @ warped.to(DEVICE, non_blocking=True)
        loudest = torch.quantile(powers.sum(dim=2), 0.98, dim=1)[:, None, None] + 1e-20
        parts.append((powers / loudest * gain + 1e-8).log().reshape(len(samples), samples.shape[1] // 160, -1))
    return scaled(torch.cat(parts, dim=2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "labels", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--teacher", default="facebook/wav2vec2-base-960h")
    parser.add_argument("--minutes", type=float, default=9)
    parser.add_argument("--batch", type=int, default=64)
    arguments = parser.parse_args()
    began = time.monotonic()
    from transformers import Wav2Vec2Model

    torch.manual_seed(0)
    speech = Speech(arguments.data, arguments.labels)
    sample = speech.crops(1)[0]
    assert np.allclose(bands_of(sample)[0].cpu(), filterbanks(Sound(sample[0].cpu().numpy(), RATE)), atol=0.05)
    precision = torch.bfloat16 if DEVICE == "cuda" else torch.float32
    teacher = Wav2Vec2Model.from_pretrained(arguments.teacher, num_hidden_layers=9).to(DEVICE, precision).eval()

    @torch.no_grad()
    def teach(clean: Tensor) -> dict[str, Tensor]:
        # The padding moves the teacher's frame centres from 12.5 ms to our 10 ms.
        states = teacher(functional.pad(clean, (40, 40)).to(precision), output_hidden_states=True).hidden_states
        return {part: torch.cat([states[n] for n in layers], dim=2).float() for part, layers in TAUGHT.items()}

    spreads = {part: torch.std_mean(x, dim=(0, 1)) for part, x in teach(speech.crops(arguments.batch)[0]).items()}
    encoder = Encoder()
    heads = nn.ModuleDict({part: nn.Linear(WIDE, 768 * len(layers)) for part, layers in TAUGHT.items()})
    heads.update(
        {
            "phone": nn.Linear(FINE, int(speech.phones.max()) + 1),
            "onset": nn.Linear(FINE, 2),
            "bands": nn.Linear(FINE, 104),
        }
    )
    parameters = list(nn.ModuleList([encoder, heads]).to(DEVICE).parameters())
    groups = [
        {"params": [p for p in parameters if (p.ndim > 1) == decays], "weight_decay": 0.05 * decays}
        for decays in (True, False)
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=DEVICE == "cuda")
    step, ready, random = 0, time.monotonic(), np.random.default_rng(0)
    while (done := (time.monotonic() - ready) / (began + arguments.minutes * 60 - ready)) < 1:
        clean, phones, onsets = speech.crops(arguments.batch)
        wanted = {part: (x - spreads[part][1]) / spreads[part][0] for part, x in teach(clean).items()}
        gain = 10 ** uniform(-0.7, 0.7, arguments.batch, 1, 1)
        bands = bands_of(speech.disturbed(clean), math.exp(random.uniform(-0.06, 0.06)), gain)
        pieces = int(random.choice([1, 1, 1, 1, 4, 8]))  # so that it also learns to hear a word alone
        with torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda"):
            found = encoder(bands.reshape(arguments.batch * pieces, -1, bands.shape[2]))
            found = {part: x.reshape(arguments.batch, -1, x.shape[2]) for part, x in found.items()}
            losses = {part: functional.smooth_l1_loss(heads[part](found[part]), x) for part, x in wanted.items()}
            losses["top"] *= 2
            losses["phone"] = 0.1 * functional.cross_entropy(
                heads["phone"](found["late"]).flatten(0, 1), phones.flatten(), label_smoothing=0.05
            )
            losses["onset"] = 0.2 * functional.cross_entropy(
                heads["onset"](found["late"]).flatten(0, 1), onsets.flatten()
            )
            # Keeping the spectrum recoverable leaves heads the detail that the dictionary's phones would discard.
            losses["bands"] = 0.3 * functional.smooth_l1_loss(heads["bands"](found["late"]), bands_of(clean))
        for group in optimiser.param_groups:
            group["lr"] = 3e-3 * min((step + 1) / 200, (1 - done) / 0.6, 1)
        optimiser.zero_grad()
        sum(losses.values()).backward()
        nn.utils.clip_grad_norm_(parameters, 1)
        optimiser.step()
        if step % 500 == 0:
            print(step, f"{done:.0%}", {name: round(loss.item(), 4) for name, loss in losses.items()}, flush=True)
        step += 1
    safetensors.numpy.save_file(
        {name: x.half().cpu().numpy() for name, x in encoder.state_dict().items()}, arguments.out
    )
    print(step, "steps")


if __name__ == "__main__":
    main()

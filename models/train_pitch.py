"""Train the pitch network, and export it: python models/train_pitch.py WORK STEPS

WORK is the folder that `build.py speech` filled. Training goes on from the checkpoint there.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from export import tidied
from pitch_examples import FRAMES, UNKNOWN, PitchExamples
from torch import Tensor, nn

from workbench.acoustics.pitch_cues import BANDS, CANDIDATES, CUES, PER_OCTAVE
from workbench.storage import MODELS

_WIDTH, _SUMMARY = 16, 48
_BATCH, _NEW, _KEPT = 8, 3, 600  # Each batch is drawn from the latest examples, after a few new ones are made.


class PitchNetwork(nn.Module):
    """Convolutions over time and candidates, with a summary of each frame that runs over a longer time."""

    def __init__(self) -> None:
        super().__init__()
        self.stem, self.place = nn.Conv2d(CUES, _WIDTH, 1), nn.Parameter(torch.zeros(1, _WIDTH, 1, len(CANDIDATES)))
        self.local = nn.ModuleList(nn.Conv2d(_WIDTH, _WIDTH, 3, padding=(d, 1), dilation=(d, 1)) for d in (1, 2, 5))
        self.gather = nn.Conv1d(_WIDTH + BANDS, _SUMMARY, 3, padding=1)
        self.far = nn.ModuleList(nn.Conv1d(_SUMMARY, _SUMMARY, 3, padding=d, dilation=d) for d in (1, 2, 4, 8, 16))
        self.tell = nn.Conv1d(_SUMMARY, _WIDTH, 1)
        self.fit, self.unvoiced = nn.Conv2d(_WIDTH, 1, 1), nn.Conv1d(_SUMMARY, 1, 1)

    def forward(self, cues: Tensor, levels: Tensor) -> tuple[Tensor, Tensor]:
        """Each candidate's score, as (batch, frames, candidates), and each frame's log odds of being unvoiced."""
        x = (self.stem(cues) + self.place).relu()
        for layer in self.local:
            x = x + layer(x).relu()
        summary = self.gather(torch.cat([x.amax(dim=3), levels.to(x.dtype)], 1)).relu()
        for layer in self.far:
            summary = summary + layer(summary).relu()
        scores = self.fit((x + self.tell(summary)[..., None]).relu())
        return scores[:, 0], self.unvoiced(summary)[:, 0]


def loss_of(scores: Tensor, unvoiced: Tensor, f0: Tensor) -> Tensor:
    places = PER_OCTAVE * torch.log2(f0.clamp(1) / CANDIDATES[0])
    wanted = (-(((torch.arange(len(CANDIDATES)) - places[..., None]) / 0.7) ** 2)).softmax(dim=2)
    missed = -(wanted * scores.float().log_softmax(dim=2)).sum(dim=2)
    voicing = nn.functional.binary_cross_entropy_with_logits(unvoiced.float(), (f0 == 0).float(), reduction="none")
    return (missed * (f0 > 0) + 2 * voicing * (f0 != UNKNOWN)).mean()


def train(work: Path, steps: int) -> PitchNetwork:
    torch.manual_seed(0)
    network, checkpoint = PitchNetwork().to(memory_format=torch.channels_last), work / "pitch.pt"
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    saved = torch.load(checkpoint) if checkpoint.exists() else {"step": 0, "weights": network.state_dict()}
    network.load_state_dict(saved["weights"])
    examples, random, kept, losses = PitchExamples(work, saved["step"]), np.random.default_rng(0), [], []
    for step in range(saved["step"], steps):
        kept = [*kept, *(examples.one() for _ in range(_NEW if kept else 50))][-_KEPT:]
        batch = zip(*(kept[n] for n in random.integers(len(kept), size=_BATCH)), strict=True)
        cues, levels, f0 = (torch.from_numpy(np.stack(part)) for part in batch)
        optimiser.param_groups[0]["lr"] = 0.005 * min((step + 1 - saved["step"]) / 50, 1, 2 * (1 - step / steps))
        with torch.autocast("cpu", torch.bfloat16):
            loss = loss_of(*network(cues.contiguous(memory_format=torch.channels_last), levels), f0)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        losses.append(loss.item())
        if (step + 1) % 200 == 0 or step + 1 == steps:
            torch.save({"step": step + 1, "weights": network.state_dict()}, checkpoint)
            print(step + 1, round(float(np.mean(losses[-200:])), 3), flush=True)
    return network


def export(network: PitchNetwork) -> None:
    inputs, frames = (
        (torch.zeros(1, CUES, FRAMES, len(CANDIDATES)), torch.zeros(1, BANDS, FRAMES)),
        torch.export.Dim("n"),
    )
    network = network.eval().to(memory_format=torch.contiguous_format)
    model = torch.onnx.export(network, inputs, dynamic_shapes=[{2: frames}] * 2, opset_version=20).model_proto
    (MODELS / "pitch.onnx").write_bytes(tidied(model))


if __name__ == "__main__":
    export(train(Path(sys.argv[1]), int(sys.argv[2])))

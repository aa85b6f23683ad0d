"""Train the compact encoder to imitate Whisper's, and the aligner's head to describe phones, on disturbed speech."""

import time
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from examples import Example, Examples
from network import Student
from teacher import TAUGHT
from torch import Tensor, distributed
from torch.nn import functional

from workbench.alignment.phone_model import answer_sizes
from workbench.cores import CORES, limit_cores
from workbench.phonetics.phone_features import LETTER, features_of

# Each step takes so many sentences and words, of so many frames.
SENTENCES, WORDS = (12, 256), (20, 128)
_PLACES = answer_sizes(0)[-1]
_FOREIGN_PRIOR = 1e-4  # A phone of another language is taken to be so probable, which keeps its score in bounds.
_LETTER_DROPOUT = 0.3  # A phone so often goes without its own letter, as one that was never heard must.
_WARM_UP, _CHECKPOINT = 100, 250


def feature_names(units: list[str]) -> list[str]:
    return sorted({name for unit in units for name in features_of(unit)})


class Losses(torch.nn.Module):
    def __init__(self, student: Student, examples: Examples, names: list[str]) -> None:
        super().__init__()
        self.student = student
        self.features = torch.tensor([[features_of(unit).get(name, 0.0) for name in names] for unit in examples.units])
        self.is_letter = torch.tensor([name.startswith(LETTER) for name in names])
        self.log_priors = torch.tensor(np.log(examples.priors + _FOREIGN_PRIOR), dtype=torch.float32)

    def forward(self, batch: Example, has_letter: Tensor) -> dict[str, Tensor]:
        with torch.autocast("cpu", torch.bfloat16):
            taught, bands, answers = self.student(batch.bands)
            features = self.features * (has_letter[:, None] | ~self.is_letter)
            scores = answers[..., :-_PLACES].unflatten(2, (3, -1)) @ features.T
        # With each language's own priors added here, the network is left to learn only how each phone sounds.
        scores = scores.float() + self.log_priors[batch.language][:, None, None]
        named = functional.cross_entropy(
            scores.flatten(0, 2), batch.answers[..., :3].flatten(), ignore_index=-1, reduction="none"
        ).view(-1, 3)
        places = answers[..., -_PLACES:].float().flatten(0, 1)
        misses = functional.smooth_l1_loss(taught.float(), batch.taught.float(), reduction="none").mean(dim=2)
        return {
            "phone": named[:, 0].mean(),
            "neighbours": 0.25 * named[:, 1:].sum(dim=1).mean(),
            "place": functional.cross_entropy(places, batch.answers[..., 3].flatten(), ignore_index=-1),
            "teacher": 4 * (misses * batch.is_taught).mean(),
            # Keeping the spectrum recoverable leaves other heads the detail that a dictionary's phones would discard.
            "bands": 2 * functional.smooth_l1_loss(bands.float(), batch.clean_bands),
        }


def _batch(examples: list[Example]) -> Example:
    return Example(*(torch.from_numpy(np.stack(part)) for part in zip(*examples, strict=True)))


def _optimisers(student: Student, rate: float) -> list[torch.optim.Optimizer]:
    """Muon for the encoder's inner matrices, which learns much more in a step than Adam does there."""
    inner = {name for name, p in student.named_parameters() if p.ndim == 2 and name.startswith("encoder.")}
    matrices, others = ([p for name, p in student.named_parameters() if (name in inner) == b] for b in (True, False))
    return [
        torch.optim.Muon(matrices, rate, weight_decay=0.03, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, rate, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
    ]


def _started(start: dict, names: list[str]) -> Student:
    """A student with whatever of the `start` weights fit it. Features that `start` knows keep their answers."""
    student = Student([count for _, count in TAUGHT.values()], 3 * len(names) + _PLACES)
    weights = dict(start["weights"])
    for part in ("answers.weight", "answers.bias"):
        old, new = weights.pop(part, None), torch.zeros_like(student.state_dict()[part])
        if old is not None:
            rows = [(n, start["names"].index(name)) for n, name in enumerate(names) if name in start["names"]]
            for question in range(3):
                for row, old_row in rows:
                    new[question * len(names) + row] = old[question * len(start["names"]) + old_row]
            new[-_PLACES:] = old[-_PLACES:]
        weights[part] = new
    student.load_state_dict(weights, strict=False)
    return student


def _work(rank: int, work: Path, start: dict, out: Path, steps: int, rate: float) -> None:
    """One core's share of every step. If `out` holds a checkpoint, the training goes on from there."""
    limit_cores(1)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    distributed.init_process_group("gloo", (work / "meeting").as_uri(), rank=rank, world_size=CORES)
    saved = torch.load(out) if out.exists() else start | {"step": 0}
    examples = Examples(work, seed=hash((rank, saved["step"], steps)) % 2**32)
    names = feature_names(examples.units)
    student = _started(saved, names)
    optimisers, losses = _optimisers(student, rate), torch.compile(Losses(student, examples, names), dynamic=False)
    for optimiser, state in zip(optimisers, saved["optimisers"], strict=True) if saved["step"] else ():
        optimiser.load_state_dict(state)
    parameters, totals, began = list(student.parameters()), Counter[str](), time.monotonic()
    gradient = torch.zeros(sum(p.numel() for p in parameters))
    for p, view in zip(parameters, gradient.split([p.numel() for p in parameters]), strict=True):
        p.grad = view.view_as(p)
    for step in range(saved["step"] + 1, steps + 1):
        gradient.zero_()
        for make, (count, frames), share in ((examples.sentence, SENTENCES, 0.6), (examples.word, WORDS, 0.4)):
            batch = _batch([make(frames) for _ in range(max(1, count // CORES))])
            found = losses(batch, torch.rand(len(examples.units)) > _LETTER_DROPOUT)
            (share * sum(found.values())).backward()
            totals.update({name: share * loss.item() / _CHECKPOINT for name, loss in found.items()})
        distributed.all_reduce(gradient)
        if gradient.isfinite().all():
            gradient *= min(1, 1 / gradient.norm())
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate * min(step / _WARM_UP, 1, (1 - step / steps) / 0.7 + 0.01)
                optimiser.step()
        if rank == 0 and (step % _CHECKPOINT == 0 or step == steps):
            state = {"weights": student.state_dict(), "names": names, "step": step}
            torch.save(state | {"optimisers": [each.state_dict() for each in optimisers]}, out.with_suffix(".part"))
            out.with_suffix(".part").replace(out)
            print(step, f"{time.monotonic() - began:.0f} s", *(f"{k} {v:.3f}" for k, v in totals.items()), flush=True)
            totals.clear()


def train(work: Path, start: dict, out: Path, steps: int, rate: float) -> None:
    """Train from the checkpoint `start` for so many steps, with a process on each core."""
    (work / "meeting").unlink(missing_ok=True)
    torch.multiprocessing.spawn(_work, (work, start, out, steps, rate), CORES)

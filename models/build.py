"""Rebuild the shipped models, a step at a time. README.md here gives the steps in order."""

import argparse
from pathlib import Path

import export
import heads
import torch
from labelling import make_labels
from teacher import teach
from train_encoder import train
from training_speech import gather

import workbench
from workbench.alignment import shipped
from workbench.cli.terminal import working
from workbench.commands.models import save_model
from workbench.encoders import compact


def starting_weights(aligner: Path) -> dict:
    """A checkpoint that holds an aligner's head and the encoder beneath it."""
    model = workbench.load_model(aligner)
    weights = {f"encoder.{name}": array for name, array in compact.shipped_weights(model.front_end).items()}
    for number, layer in enumerate(("hidden", "answers") if model.features else ("hidden",)):
        weights |= {f"{layer}.weight": model.network.weights[number].T, f"{layer}.bias": model.network.biases[number]}
    return {"weights": {name: torch.tensor(x).float() for name, x in weights.items()}, "names": model.features}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["speech", "teacher", "labels", "train", "export", "heads"])
    parser.add_argument("work", type=Path, help="a folder for what the steps hand on, with room for 3 GB")
    parser.add_argument("--data", type=Path, help="the folder of speech, for speech and heads")
    parser.add_argument("--share", type=Path, default=Path("/usr/share"), help="where Debian's speech is installed")
    parser.add_argument("--aligner", type=Path, default=shipped.PATH, help="the model to label with, and to start from")
    parser.add_argument("--checkpoint", default="student.pt", help="training goes on from this, if it is there")
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--rate", type=float, default=0.002)
    given = parser.parse_args()
    work, checkpoint = given.work.absolute(), given.work.absolute() / given.checkpoint
    if given.step == "speech":
        gather(given.data, given.share, work)
    elif given.step == "teacher":
        with working() as progress:
            teach(work, progress)
    elif given.step == "labels":
        with working() as progress:
            make_labels(work, workbench.load_model(given.aligner), progress)
    elif given.step == "train":
        train(work, starting_weights(given.aligner), checkpoint, given.steps, given.rate)
    elif given.step == "export":
        export.export_graph()
        export.export_encoder(saved := torch.load(checkpoint))
        save_model(export.aligner_of(saved, work), shipped.PATH)
    else:
        heads.build_tiers(work)
        heads.build_vowels(given.data)


if __name__ == "__main__":
    main()

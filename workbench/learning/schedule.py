"""How a perceptron is shaped and trained. This is apart from the perceptron so that naming one loads no compiler."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    hidden: tuple[int, ...] = (256,)
    passes: int = 12
    least_steps: int = 400  # so that a tiny corpus is learnt too
    most_steps: int = 6000
    rate: float = 0.003
    input_dropout: float = 0.2
    dropout: float = 0.3
    decay: float = 0.1
    seed: int = 0

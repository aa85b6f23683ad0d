"""A small network of rectified units that answers several multiple-choice questions about each frame at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from workbench.acoustics.kernel import kernel
from workbench.acoustics.sound import Array
from workbench.learning.schedule import Schedule
from workbench.progress import Progress

_BATCH = 256


class Reading(NamedTuple):
    """A fixed map from a network's outputs to the scores of the answers."""

    weights: Array
    biases: Array


@dataclass(frozen=True, eq=False)
class Perceptron:
    sizes: list[int]  # the number of answers to each question
    weights: list[Array]
    biases: list[Array]

    def log_probabilities(self, inputs: Array) -> list[Array]:
        """(frames, answers) for each question."""
        return [log_softmax(part, axis=1) for part in self.outputs(inputs)]

    def outputs(self, inputs: Array) -> list[Array]:
        """(frames, answers) scores for each question, before they are made to add up."""
        inputs = inputs.astype(np.float32)
        for weights, bias in zip(self.weights[:-1], self.biases, strict=False):
            inputs = inputs @ weights
            np.maximum(np.add(inputs, bias, out=inputs), 0, out=inputs)
        outputs = inputs @ self.weights[-1]
        outputs += self.biases[-1]
        return np.split(outputs, np.cumsum(self.sizes)[:-1], axis=1)

    def towards(self, other: "Perceptron", share: float) -> "Perceptron":
        """The network that lies this share of the way to another of the same shape."""
        pairs = zip([*self.weights, *self.biases], [*other.weights, *other.biases], strict=True)
        blend = [own + np.float32(share) * (theirs - own) for own, theirs in pairs]
        return Perceptron(self.sizes, blend[: len(self.weights)], blend[len(self.weights) :])

    def only(self, count: int) -> "Perceptron":
        """Answering just the first `count` questions."""
        width = sum(self.sizes[:count])
        return Perceptron(
            self.sizes[:count],
            [*self.weights[:-1], self.weights[-1][:, :width]],
            [*self.biases[:-1], self.biases[-1][:width]],
        )

    @classmethod
    def train(
        cls,
        inputs: Array,
        answers: Array,
        sizes: Sequence[int],
        schedule: Schedule,
        progress: Progress,
        start: "Perceptron | None" = None,
        reading: Reading | None = None,
    ) -> "Perceptron":
        """By Adam on cross-entropy, with dropout. `answers` is (frames, questions), with -1 where one is unknown.

        With `start`, the hidden layers begin as that network's. With a `reading` too, the whole of it is trained on.
        """
        random = np.random.default_rng(schedule.seed)
        sample = inputs[:: 1 + len(inputs) // 20_000].astype(np.float32)
        mean, scale = sample.mean(axis=0), 1 / (sample.std(axis=0) + np.float32(1e-3))
        halves = np.ascontiguousarray(inputs, np.float16).view(np.uint16)
        widths, edges = [inputs.shape[1], *schedule.hidden, sum(sizes)], np.cumsum([0, *sizes])
        weights = [random.normal(0, (a + b) ** -0.5, (a, b)).astype(np.float32) for a, b in pairwise(widths)]
        biases = [np.zeros(width, np.float32) for width in widths[1:]]
        if start:
            weights[:-1], biases[:-1] = [w.copy() for w in start.weights[:-1]], [b.copy() for b in start.biases[:-1]]
            if reading:
                weights[-1], biases[-1] = start.weights[-1].copy(), start.biases[-1].copy()
            biases[0] += mean @ weights[0]
            weights[0] /= scale[:, None]
        moments = [np.zeros((2, parameter.size), np.float32) for parameter in weights + biases]
        # Masks cut from one long random row cost far less than fresh random numbers.
        rates = [schedule.input_dropout, *[schedule.dropout] * len(schedule.hidden)]
        masks = [(random.random(2 * _BATCH * w) >= r) / np.float32(1 - r) for w, r in zip(widths, rates, strict=False)]
        steps = int(np.clip(schedule.passes * len(inputs) / _BATCH, schedule.least_steps, schedule.most_steps))
        order = np.concatenate([random.permutation(len(inputs)) for _ in range(1 + steps * _BATCH // len(inputs))])

        def dropped(layer: int, values: Array) -> Array:
            first = random.integers(values.size)
            values *= masks[layer][first : first + values.size].reshape(values.shape)
            return values

        for step in range(steps):
            if step % 20 == 0:
                progress.report(step / steps, "Training")
            chosen = order[step * _BATCH : (step + 1) * _BATCH]
            layers = [dropped(0, _standardised(halves, chosen, mean, scale))]
            for number in range(len(weights) - 1):
                layers.append(dropped(number + 1, np.maximum(layers[-1] @ weights[number] + biases[number], 0)))
            outputs = layers[-1] @ weights[-1] + biases[-1]
            if reading:
                errors = _errors(outputs @ reading.weights + reading.biases, answers[chosen], edges) @ reading.weights.T
            else:
                errors = _errors(outputs, answers[chosen], edges)
            rate = schedule.rate * min((step + 1) / 50, (1 + math.cos(math.pi * step / steps)) / 2)
            for number in reversed(range(len(weights))):
                gradients = layers[number].T @ errors, errors.sum(axis=0)
                if number:
                    errors = errors @ weights[number].T * (layers[number] > 0) / np.float32(1 - schedule.dropout)
                _adam(weights[number].ravel(), gradients[0].ravel(), moments[number], rate, schedule.decay, step)
                _adam(biases[number], gradients[1], moments[len(weights) + number], rate, 0.0, step)
        weights[0] *= scale[:, None]  # the first layer takes over the standardising
        biases[0] -= mean @ weights[0]
        return cls(start.sizes if start and reading else list(sizes), weights, biases)


@kernel
def _standardised(halves: Array, chosen: Array, mean: Array, scale: Array) -> Array:
    """Rows of half-precision numbers, given by their bits. NumPy converts them many times more slowly."""
    batch = np.empty((len(chosen), len(mean)), np.float32)
    for n in range(len(chosen)):
        source, row = halves[chosen[n]], batch[n]
        for i in range(len(row)):
            size, sign = np.uint32(source[i] & 0x7FFF), np.uint32(source[i] & 0x8000)
            bits = np.uint32(sign << 16 | (size << 13) + (112 << 23) if size >= 0x400 else 0)  # the tiniest are zero
            row[i] = (bits.view(np.float32) - mean[i]) * scale[i]
    return batch


@kernel
def _errors(outputs: Array, answers: Array, edges: Array) -> Array:
    """Turns outputs into the gradient of the mean cross-entropy."""
    for n in range(len(outputs)):
        for question in range(len(edges) - 1):
            row = outputs[n, edges[question] : edges[question + 1]]
            top, total = row.max(), np.float32(0)
            for i in range(len(row)):
                row[i] = np.exp(max(row[i] - top, np.float32(-30)))
                total += row[i]
            answer = answers[n, question]
            for i in range(len(row)):
                row[i] = (row[i] / total - np.float32(i == answer)) / len(outputs) if answer >= 0 else 0
    return outputs


@kernel
def _adam(values: Array, gradient: Array, moments: Array, rate: float, decay: float, step: int) -> None:
    mean, square, kept = moments[0], moments[1], np.float32(1 - rate * decay)
    size = np.float32(rate * math.sqrt(1 - 0.99 ** (step + 1)) / (1 - 0.9 ** (step + 1)))
    for i in range(len(values)):
        # The small offsets keep a dead unit's moments from sinking into slow subnormal numbers.
        mean[i] += np.float32(0.1) * (gradient[i] - mean[i]) + np.float32(1e-20)
        square[i] += np.float32(0.01) * (gradient[i] * gradient[i] - square[i]) + np.float32(1e-20)
        values[i] = values[i] * kept - size * mean[i] / (np.sqrt(square[i]) + np.float32(1e-8))

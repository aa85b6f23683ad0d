"""Huckvale's multi-layer perceptron: sigmoid units, squared error, and targets of 0.9 and 0.1."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from workbench.acoustics.kernel import kernel
from workbench.acoustics.sound import Array
from workbench.progress import Progress

BATCH = 50
PASSES = 20
_RATE = 0.01


@dataclass(frozen=True, eq=False)
class SigmoidNetwork:
    """Each matrix's last row is its biases."""

    hidden: Array
    output: Array

    def outputs(self, inputs: Array) -> Array:
        units = expit(inputs @ self.hidden[:-1] + self.hidden[-1])
        return expit(units @ self.output[:-1] + self.output[-1])

    @classmethod
    def train(cls, inputs: Array, classes: Array, count: int, progress: Progress) -> "SigmoidNetwork":
        """A hidden layer twice the size of the output layer, which has a unit for each of `count` classes."""
        random = np.random.default_rng(0)
        # Adjacent frames are much alike, which slows learning; so it runs on decorrelated inputs.
        mean, scale = inputs.mean(axis=0, dtype=float), inputs.std(axis=0) + 1e-6
        variances, axes = np.linalg.eigh(np.cov((inputs - mean) / scale, rowvar=False))
        whitening = axes / scale[:, None] / np.sqrt(variances + 0.02)
        standard = ((inputs - mean) @ whitening).astype(np.float32)
        # Each layer's weights, then the running mean and mean square of their gradients.
        hidden = np.zeros((3, inputs.shape[1] + 1, 2 * count), np.float32)
        output = np.zeros((3, 2 * count + 1, count), np.float32)
        for layer in (hidden, output):
            layer[0] = random.normal(0, layer.shape[1] ** -0.5, layer.shape[1:])
            layer[2] = 1e-4
        for done in range(PASSES):
            progress.report(done / PASSES, "Training")
            _one_pass(standard, classes, random.permutation(len(inputs)), hidden, output, _RATE * (1 - done / PASSES))
        weights = whitening @ hidden[0, :-1]
        return cls(np.vstack([weights, hidden[0, -1] - mean @ weights], dtype=np.float32), output[0])


@kernel
def _activations(inputs: Array, weights: Array) -> Array:
    sums = inputs @ weights[:-1]
    for n in range(sums.shape[0]):
        for unit in range(sums.shape[1]):
            sums[n, unit] = np.float32(1) / (np.float32(1) + np.exp(-sums[n, unit] - weights[-1, unit]))
    return sums


@kernel
def _update(layer: Array, inputs: Array, errors: Array, rate: float) -> None:
    """Each weight's step adapts to the size of its own recent gradients."""
    gradient = np.concatenate(((inputs.T @ errors).ravel(), errors.sum(axis=0))) / np.float32(len(inputs))
    weights, mean, square = layer[0].ravel(), layer[1].ravel(), layer[2].ravel()
    for i in range(len(weights)):
        mean[i] += np.float32(0.1) * (gradient[i] - mean[i])
        square[i] += np.float32(0.01) * (gradient[i] * gradient[i] - square[i])
        weights[i] -= np.float32(rate) * mean[i] / (np.sqrt(square[i]) + np.float32(1e-7))


@kernel
def _one_pass(inputs: Array, classes: Array, order: Array, hidden: Array, output: Array, rate: float) -> None:
    one = np.float32(1)
    for first in range(0, len(order), BATCH):
        chosen = order[first : first + BATCH]
        batch = inputs[chosen]
        units = _activations(batch, hidden[0])
        outputs = _activations(units, output[0])
        errors = outputs - np.float32(0.1)
        for n in range(len(chosen)):
            errors[n, classes[chosen[n]]] -= np.float32(0.8)
        errors *= outputs * (one - outputs)
        unit_errors = errors @ output[0, :-1].T * units * (one - units)
        _update(output, units, errors, rate)
        _update(hidden, batch, unit_errors, rate)

"""Linear models that learn from few examples: one names rows, and one picks a row from each group of rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from workbench.acoustics.sound import Array


@dataclass(frozen=True, eq=False)
class Linear:
    weights: Array
    biases: Array

    def scores(self, rows: Array) -> Array:
        return rows @ self.weights + self.biases

    def log_probabilities(self, rows: Array) -> Array:
        return log_softmax(self.scores(rows), axis=1)


def _fitted(rows: Array, emphasis: Array, outputs: int, loss: Callable[[Array], tuple[float, Array]]) -> Linear:
    """Minimise a loss of the scores, which comes with its gradient, plus half the squares of the weights.

    Each column is standardised and then scaled by its `emphasis`, which so sets how freely it is used.
    """
    mean, scale = rows.mean(axis=0), (emphasis / (rows.std(axis=0) + 1e-3)).astype(np.float32)
    inputs = np.column_stack([(rows - mean) * scale, np.full(len(rows), 3)]).astype(np.float32)

    def objective(flat: Array) -> tuple[float, Array]:
        weights = flat.reshape(-1, outputs)
        value, gradient = loss(inputs @ weights.astype(np.float32))
        return value + flat @ flat / 2, (inputs.T @ gradient + weights).ravel()

    start = np.zeros(inputs.shape[1] * outputs)
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 60, "ftol": 1e-5}).x
    weights, biases = found.reshape(-1, outputs)[:-1] * scale[:, None], 3 * found[-outputs:]
    return Linear(weights.astype(np.float32), (biases - mean @ weights).astype(np.float32))


def fit_classifier(rows: Array, classes: Array, count: int, emphasis: Array, weights: Array | float = 1.0) -> Linear:
    """Logistic regression among `count` classes. `weights` says how much each row counts."""
    wanted = np.eye(count, dtype=np.float32)[classes]
    shares = np.broadcast_to(weights, len(rows)).astype(np.float32)[:, None]

    def loss(scores: Array) -> tuple[float, Array]:
        logs = log_softmax(scores, axis=1)
        return -float((shares * wanted * logs).sum(dtype=float)), shares * (np.exp(logs) - wanted)

    return _fitted(rows, emphasis, count, loss)


def fit_picker(
    groups: Sequence[Array], wanted: Sequence[Array], emphasis: Array, start: Linear | None = None
) -> Linear:
    """One score a row, whose softmax within each group is as near as may be to that group's `wanted` shares.

    With `start`, it departs from that picker only as far as the examples warrant.
    """
    rows = np.vstack(groups)
    known = start.scores(rows) if start else 0
    edges, shares = np.cumsum([len(group) for group in groups])[:-1], np.concatenate(wanted).astype(np.float32)

    def loss(scores: Array) -> tuple[float, Array]:
        found = np.concatenate([softmax(own) for own in np.split((scores + known)[:, 0], edges)])
        return -float(shares @ np.log(found + 1e-30)), (found - shares)[:, None]

    found = _fitted(rows, emphasis, 1, loss)
    return Linear(found.weights + start.weights, found.biases) if start else found

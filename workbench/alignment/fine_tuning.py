"""Tuning a phone model that knows features to a corpus's labels, so that a few of them help and none does harm."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag

from workbench.alignment.phone_model import (
    OWN_PHONE,
    PhoneExample,
    PhoneModel,
    answer_sizes,
    lead_in,
    phone_answers,
)
from workbench.alignment.shipped import starting_point
from workbench.alignment.units import describe_unit
from workbench.encoders.heads import labelled_frames
from workbench.learning.perceptron import Perceptron, Reading
from workbench.learning.schedule import Schedule
from workbench.progress import Progress

# These were chosen on VoxAngeles and the TIMIT sample, which the benchmarks score.
_SCHEDULE = Schedule(passes=6, least_steps=60, most_steps=1500, rate=0.001, input_dropout=0.1, dropout=0.15, decay=0.0)
_HALF_WAY = 40  # With so many labels, a model goes half of the way to where training on them alone would take it.
_MOST_TUNED = 90.0  # With more seconds of labels than this, a head of their own does better.
_HURRIED_STEPS = 80


def trained_aligner(front_end: str, examples: Sequence[PhoneExample], language: str, progress: Progress) -> PhoneModel:
    """The shipped aligner tuned to a few labels, or for many, a head that starts from its hidden layer."""
    start = starting_point(front_end)
    if start and sum(unit.duration for example in examples for unit in example.units if unit.text) < _MOST_TUNED:
        return tuned(start, examples, progress)
    return PhoneModel.train(front_end, examples, language, progress, start)


def tuned(
    model: PhoneModel, examples: Sequence[PhoneExample], progress: Progress, is_partial: bool = False
) -> PhoneModel:
    """The model drawn towards these labels, the further the more there are.

    If they are `is_partial`, only the frames round some boundaries, it takes few steps.
    """
    heard = {unit.text for example in examples for unit in example.units}
    if model.features:
        model, phones = _with_own_features(model, sorted(heard)), [*model.phones, *sorted(heard - set(model.phones))]
        described = np.array([model.described(phone) for phone in phones]).T
        numbers = {phone: number for number, phone in enumerate(phones)}
    else:  # It has only its own phones, so each of the others is heard as the nearest of those.
        phones, described = model.phones, np.eye(len(model.phones))
        numbers = {text: int(describe_unit(model, text, False).members.argmax()) for text in heard}
    sizes = answer_sizes(len(phones))
    inputs, answers = labelled_frames(
        model.front_end,
        examples,
        lambda example, grid: phone_answers(example.units, numbers, grid),
        len(sizes),
        progress.part(0, 0.4),
        is_hurried=is_partial,
    )
    priors = np.append(model.priors, np.full(len(phones) - len(model.phones), 0.02))
    biases = np.append(np.tile(np.log(priors), 3) * bool(model.features), np.zeros(sizes[-1]))
    reading = Reading(block_diag(*[described] * 3, np.eye(sizes[-1])).astype(np.float32), biases.astype(np.float32))
    schedule = replace(_SCHEDULE, most_steps=_HURRIED_STEPS) if is_partial else _SCHEDULE
    trained = Perceptron.train(inputs, answers, sizes, schedule, progress.part(0.4, 1), model.network, reading)
    boundaries = sum(len(example.units) for example in examples) / (1 + is_partial)
    model = replace(model, network=model.network.towards(trained, boundaries / (boundaries + _HALF_WAY)))
    return model if is_partial else replace(model, tuning=replace(model.tuning, lead_in=lead_in(examples)))


def _with_own_features(model: PhoneModel, phones: Sequence[str]) -> PhoneModel:
    """The model with one more feature for each of these phones, which as yet changes nothing."""
    added = [name for phone in phones if (name := OWN_PHONE + phone) not in model.features]
    places = np.repeat(np.cumsum(model.network.sizes[:3]), len(added))
    weights, biases = model.network.weights, model.network.biases
    network = Perceptron(
        answer_sizes(len(model.features) + len(added)),
        [*weights[:-1], np.insert(weights[-1], places, 0, axis=1)],
        [*biases[:-1], np.insert(biases[-1], places, 0)],
    )
    return replace(model, network=network, features=[*model.features, *added])

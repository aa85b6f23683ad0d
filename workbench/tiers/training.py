"""Training a tier recogniser by any recipe."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from workbench.acoustics.sound import Array
from workbench.datasets.utterances import Utterance
from workbench.encoders.frames import sampled
from workbench.errors import WorkbenchError
from workbench.formats.audio import stretches
from workbench.learning.graph import count_bigram
from workbench.phonetics.syllables import SyllableGrammar
from workbench.phonetics.tier_schemes import TierScheme
from workbench.progress import Progress
from workbench.tiers.model import SCORERS, TierModel
from workbench.tiers.reference import MONOPHONES, PHONES, Example
from workbench.tiers.system import TierSystem

_MOST_SECONDS = 6000  # of speech to train on; a larger corpus is sampled
_FEWEST = 2  # examples from which an element can be learnt


def train_tiers(
    system: TierSystem,
    examples: Sequence[Example],
    scheme: TierScheme,
    grammar: SyllableGrammar | None,
    progress: Progress,
) -> TierModel:
    """Huckvale's systems search under `grammar`, if there is one. Those on an encoder always loop."""
    scheme.check_covers(unit.text for example in examples for unit in example.units)
    examples = [part for example in examples for part in example.in_stretches()]
    examples = sampled(examples, [example.audio.duration for example in examples], _MOST_SECONDS)
    streams = [MONOPHONES] if system.recipe == "monophone" else scheme.tiers
    elements = {s: own for s in streams if len(own := _learnable(examples, s, progress)) > 1}
    if not elements:
        raise WorkbenchError(
            f"Too few labels to train tiers on: a tier needs two elements with {_FEWEST} examples each."
        )
    if system.is_encoder and (
        phones := {label.text for example in examples for label in example.stream(PHONES).labelled}
    ):
        elements[PHONES] = sorted(phones)
    units = {name: unit for example in examples for name, unit in example.monophone_units.items()}
    scorer = SCORERS[system.recipe].train(system.front_end, examples, elements, progress)
    return TierModel(
        system, scheme, None if system.is_encoder else grammar, elements, units, bigrams_of(examples, elements), scorer
    )


def sampled_examples(examples: Mapping[Utterance, Example], utterances: Sequence[Utterance]) -> list[Example]:
    """The sample that `train_tiers` takes of these utterances' examples, found without fetching the rest."""
    parts = [
        (utterance, number, audio.duration)
        for utterance in utterances
        if utterance in examples
        for number, audio in enumerate(stretches(utterance.audio) or [utterance.audio])
    ]
    chosen = defaultdict(list)
    for utterance, number, _ in sampled(parts, [duration for _, _, duration in parts], _MOST_SECONDS):
        chosen[utterance].append(number)
    return [
        part
        for utterance, numbers in chosen.items()
        for number, part in enumerate(examples[utterance].in_stretches())
        if number in numbers
    ]


def bigrams_of(examples: Sequence[Example], elements: dict[str, list[str]]) -> dict[str, Array]:
    def bigram(stream: str) -> Array:
        numbers = {element: number for number, element in enumerate(elements[stream])}
        sequences = [
            [numbers[a.text] for a in example.stream(stream).labels if a.text in numbers] for example in examples
        ]
        return count_bigram(sequences, len(numbers))

    return {stream: bigram(stream) for stream in elements}


def _learnable(examples: Sequence[Example], stream: str, progress: Progress) -> list[str]:
    found = [(label, example) for example in examples for label in example.stream(stream).labelled]
    counts = Counter(label.text for label, _ in found)
    for label, example in found if stream != MONOPHONES else ():  # a rare monophone has a stand-in
        if counts[label.text] < _FEWEST:
            where = f"{example.audio.path.name} at {label.start:.2f} s"
            progress.note(f"Too few examples of {label.text} on “{stream}” to learn it: only the one in {where}.")
    return sorted(element for element, count in counts.items() if count >= _FEWEST)

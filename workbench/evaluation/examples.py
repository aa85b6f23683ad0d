"""A dataset's labels in the forms that recognisers of tiers and of phones learn from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from workbench.alignment.phone_model import PhoneExample
from workbench.annotation.label import Label
from workbench.datasets.dataset import Dataset
from workbench.datasets.store import StoredMapping
from workbench.datasets.trust import has_own_labels
from workbench.datasets.utterances import Utterance
from workbench.phonetics.syllables import Syllable
from workbench.progress import Progress
from workbench.threads import map_readable
from workbench.tiers.reference import Example, derived_tiers, example, labels_consonants, trusted_units, with_own_labels
from workbench.tiers.subphonemes import divided
from workbench.tiers.templates import Annotated, annotate, seed_units, units_of


def has_tiers(dataset: Dataset) -> bool:
    """Whether tiers can be derived from its phones, or people have labelled some."""
    names = dataset.corpus.conventions.tier_scheme.tiers
    return labels_consonants(dataset.labelled) or any(has_own_labels(each, names) for each in dataset.labelled)


def tier_examples(
    dataset: Dataset, syllables: Mapping[Utterance, Syllable], progress: Progress
) -> Mapping[Utterance, Example]:
    """Each labelled utterance's reference tiers, in the dataset's store.

    Where there are `syllables`, they get sub-phonemic labels: from their phones, or else by Huckvale's annotation.
    """
    from_phones, scheme = labels_consonants(dataset.labelled), dataset.corpus.conventions.tier_scheme
    annotated = _annotated(dataset, [each for each in syllables if each in dataset.aligned], progress.part(0, 0.7))
    examples: StoredMapping[Utterance, Example] = StoredMapping(dataset.store)
    phones: set[str] = set()

    def derive(utterance: Utterance) -> None:
        if utterance in dataset.aligned:
            units = units_of(annotated[utterance]) if utterance in annotated else dataset.aligned[utterance]
            tiers = with_own_labels(derived_tiers(units, scheme, utterance.audio.duration), utterance)
            own = Example(utterance.audio, units, tiers, annotated.get(utterance, ()))
        else:
            own = example(dataset.corpus, utterance, dataset.by_people, from_phones)
            if syllables:
                own = replace(own, subphonemes=divided(seed_units(utterance, own.units)))
        phones.update({unit.text for unit in own.units})
        examples[utterance] = own

    map_readable(derive, dataset.labelled, progress.part(0.7 if annotated else 0, 1), "Deriving reference tiers")
    scheme.check_covers(phones)
    examples.put_in_order(dataset.labelled)
    return examples


def _annotated(dataset: Dataset, words: Sequence[Utterance], progress: Progress) -> Mapping[Utterance, Annotated]:
    """Huckvale's annotation of aligned monosyllables, a speaker at a time."""
    by_speaker = defaultdict(list)
    for utterance in words:
        by_speaker[utterance.speaker].append(utterance)
    annotated: StoredMapping[Utterance, Annotated] = StoredMapping(dataset.store)
    for number, own in enumerate(by_speaker.values()):
        seeds = {utterance: seed_units(utterance, dataset.aligned[utterance]) for utterance in own}
        for utterance, labels in annotate(seeds, progress.share(number, len(by_speaker))).items():
            annotated[utterance] = labels
    return annotated


def phone_examples(dataset: Dataset, progress: Progress) -> list[PhoneExample]:
    """What a phone model learns from. There is nothing where only vowels are labelled."""
    if not labels_consonants(dataset.labelled) and not dataset.is_from_text:
        return []

    def one(utterance: Utterance) -> PhoneExample:
        units: Sequence[Label] = dataset.aligned.get(utterance, ())
        return PhoneExample(utterance.audio, units or trusted_units(dataset.corpus, utterance, dataset.by_people))

    return [each for each in map_readable(one, dataset.labelled, progress, "Reading phones") if each.units]

"""Apply a model to one recording, to look at what it finds. Nothing is written."""

from pathlib import Path
from typing import NamedTuple

from workbench.annotation.model import Tier
from workbench.commands.classify import ClassifiedVowel, classified, decoded_network
from workbench.commands.inputs import PathLike, chosen_model
from workbench.commands.models import as_model
from workbench.commands.recognise import recognised
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.datasets.utterances import Utterance, utterances_in
from workbench.phonetics.transcripts import read_word_list
from workbench.progress import Progress
from workbench.tiers.model import TierModel
from workbench.tiers.reference import example, labels_consonants
from workbench.tiers.words import WordRanker
from workbench.vowels.network import Arc, Ranking
from workbench.vowels.recipes import VowelModel


class FoundTiers(NamedTuple):
    """What the system called `model` found for one speaker. `references` are the same tiers, derived from phones."""

    utterance: Utterance
    model: str
    tiers: dict[str, Tier]
    references: dict[str, Tier]
    words: Ranking


class FoundVowels(NamedTuple):
    """One speaker's vowels as the recipe called `model` classifies them, and the network of segments if it has one."""

    utterance: Utterance
    model: str
    vowels: list[ClassifiedVowel]
    arcs: list[Arc]


def recognise_recording(
    corpus: Corpus, recording: Recording, model: PathLike | None, words: Path | None, progress: Progress
) -> list[FoundTiers]:
    """Recognise each speaker's tiers, and rank the words in the file `words` if one is given."""
    recogniser = as_model(model or chosen_model(corpus, "tiers", progress), TierModel)
    ranker = WordRanker(recogniser, read_word_list(words), corpus.conventions.lexicon) if words else None
    found = []
    for utterance in utterances_in(corpus, recording, progress):
        references = example(corpus, utterance, trusted_only=False).tiers if labels_consonants([utterance]) else {}
        tiers, ranking = recognised(recogniser, ranker, utterance.audio, progress)
        found.append(FoundTiers(utterance, recogniser.system.name, tiers, references, ranking))
    return found


def classify_recording(
    corpus: Corpus, recording: Recording, model: PathLike | None, progress: Progress
) -> list[FoundVowels]:
    """Classify each speaker's labelled vowels, or where there are no labels, those that the model finds."""
    classifier = as_model(model or chosen_model(corpus, "vowels", progress), VowelModel)
    found = []
    for utterance in utterances_in(corpus, recording, progress):
        arcs = decoded_network(classifier, utterance, progress) if classifier.finder or not utterance.segments else []
        found.append(FoundVowels(utterance, classifier.recipe, classified(classifier, utterance, arcs, progress), arcs))
    return found

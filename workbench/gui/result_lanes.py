"""Lanes that show an evaluation's or a model's results for one recording."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workbench.annotation.label import Label, Source
from workbench.annotation.model import Role, Tier
from workbench.commands.classify import ClassifiedVowel, classified, decoded_network
from workbench.commands.models import as_model
from workbench.commands.recognise import recognised
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.datasets.utterances import Utterance, utterances_in
from workbench.evaluation.experiment import Evaluation
from workbench.evaluation.tier_experiment import TierOutcome
from workbench.gui.editor.lanes import Lane
from workbench.phonetics.transcripts import read_word_list, words_in
from workbench.progress import Progress
from workbench.tiers.model import TierModel
from workbench.tiers.reference import MONOPHONES, example, labels_consonants
from workbench.tiers.words import WordRanker
from workbench.vowels.network import Arc, Ranking
from workbench.vowels.recipes import VowelModel
from workbench.vowels.tokens import by_utterance


def tier_lanes(title: str, prefix: str, found: dict[str, Tier], references: dict[str, Tier]) -> list[Lane]:
    """Each recognised tier under its reference."""
    lanes = []
    for name, tier in found.items():
        full = prefix + name
        reference = replace(references[name], name=full) if name in references else None
        lanes += [Lane(full, reference, is_derived=True)] if reference else []
        lanes.append(Lane(title if reference else full, replace(tier, name=full), under=full, reference=reference))
    return lanes


def vowel_lane(title: str, utterance: Utterance, vowels: Sequence[ClassifiedVowel]) -> Lane:
    labels = [Label(vowel.start, vowel.end, vowel.transcription, Source.DERIVED) for vowel in vowels]
    tier = Tier.spanning(f"{utterance.prefix}vowels", labels, 0.0, utterance.audio.duration)
    return Lane(
        title,
        tier,
        under=utterance.phones.name if utterance.phones else "",
        rankings={v.start: v.labels for v in vowels},
    )


def word_lane(ranking: Ranking, said: str, duration: float) -> Lane:
    return Lane(
        "candidates",
        Tier("words", [Label(0.0, duration, said, Source.DERIVED)], 0.0, duration, role=Role.GUESSES),
        under="words",
        rankings={0.0: ranking},
    )


def network_lane(arcs: Sequence[Arc], duration: float) -> Lane:
    best = (Label(arc.start, arc.end, arc.labels[0][0], Source.MODEL) for arc in arcs if arc.is_best)
    return Lane("network", Tier.spanning("segments", best, 0.0, duration), arcs=arcs)


class EvaluationLanes:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        self.shown: TierOutcome | None = next(iter(evaluation.tiers), None)
        self._tokens = [by_utterance(outcome.decisions) for outcome in evaluation.vowels]
        self._utterances = defaultdict(list)
        for utterance in evaluation.tested:
            self._utterances[utterance.recording.audio].append(utterance)

    def __call__(self, recording: Recording) -> list[Lane]:
        lanes = []
        for utterance in self._utterances.get(recording.audio, ()):
            if utterance.phones and utterance.phones not in utterance.annotation.tiers:  # aligned from the text
                lanes.append(Lane(f"aligned {utterance.phones.name}", utterance.phones, under=utterance.phones.name))
            rankings = next(iter(self.shown.rankings.values()), {}) if self.shown else {}
            if utterance in rankings:
                lanes.append(word_lane(rankings[utterance], words_in(utterance.text())[0], utterance.audio.duration))
            for outcome, tokens in zip(self.evaluation.vowels, self._tokens, strict=True):
                if decisions := {token: outcome.decisions[token] for token in tokens.get(utterance, ())}:
                    vowels = [
                        ClassifiedVowel(*t.span, d.ranking, outcome.labels.get(t, t.category))
                        for t, d in decisions.items()
                    ]
                    by_start = {token.segment.start: decision for token, decision in decisions.items()}
                    lanes.append(replace(vowel_lane(outcome.recipe, utterance, vowels), decisions=by_start))
            if self.shown and utterance in self.shown.recognised:
                example = self.evaluation.examples.get(utterance)
                references = example.tiers | {MONOPHONES: example.stream(MONOPHONES)} if example else {}
                found = self.shown.recognised[utterance]
                lanes += tier_lanes(self.shown.system.name, utterance.prefix, found, references)
        return lanes


def model_lanes(
    kind: str, model: Path | None, words: Path | None, corpus: Corpus, recording: Recording, progress: Progress
) -> list[Lane]:
    """What a model for "tiers" or "vowels" finds in one recording."""
    lanes = []
    for utterance in utterances_in(corpus, recording, progress):
        if kind == "tiers":
            recogniser = as_model(model, TierModel)
            references = example(corpus, utterance, trusted_only=False).tiers if labels_consonants([utterance]) else {}
            ranker = WordRanker(recogniser, read_word_list(words), corpus.conventions.lexicon) if words else None
            found, ranking = recognised(recogniser, ranker, utterance.audio, progress)
            lanes += [word_lane(ranking, "", utterance.audio.duration)] if ranking else []
            lanes += tier_lanes(recogniser.system.name, utterance.prefix, found, references)
        else:
            classifier = as_model(model, VowelModel)
            arcs = (
                decoded_network(classifier, utterance, progress) if classifier.finder or not utterance.segments else []
            )
            vowels = classified(classifier, utterance, arcs, progress)
            lanes += [vowel_lane(classifier.recipe, utterance, vowels)] if vowels else []
            lanes += [network_lane(arcs, utterance.audio.duration)] if arcs else []
    return lanes

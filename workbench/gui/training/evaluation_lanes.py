"""The lanes that show an evaluation's results in any recording that it tested."""

from collections import defaultdict
from dataclasses import replace

from workbench.commands.classify import ClassifiedVowel
from workbench.corpus.recordings import Recording
from workbench.datasets.utterances import Utterance
from workbench.evaluation.experiment import Evaluation
from workbench.evaluation.tier_experiment import TierOutcome
from workbench.gui.editor.result_lanes import tier_lanes, vowel_lane, word_lane
from workbench.gui.session.lanes import Lane
from workbench.phonetics.transcripts import words_in
from workbench.tiers.reference import MONOPHONES
from workbench.vowels.tokens import by_utterance


class EvaluationLanes:
    """Every vowel classifier has a lane. Of the tier systems, only the one that is `shown` has any."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        self.shown: TierOutcome | None = next(iter(evaluation.tiers), None)
        self._tokens = [by_utterance(outcome.decisions) for outcome in evaluation.vowels]
        self._utterances = defaultdict(list)
        for utterance in evaluation.tested:
            self._utterances[utterance.recording.place].append(utterance)

    def __call__(self, recording: Recording) -> list[Lane]:
        return [lane for utterance in self._utterances.get(recording.place, ()) for lane in self._lanes(utterance)]

    def _lanes(self, utterance: Utterance) -> list[Lane]:
        lanes = []
        if utterance.phones and utterance.phones not in utterance.annotation.tiers:  # They were aligned from the text.
            lanes.append(Lane(f"aligned {utterance.phones.name}", utterance.phones, under=utterance.phones.name))
        rankings = next(iter(self.shown.rankings.values()), {}) if self.shown else {}
        if utterance in rankings:
            lanes.append(word_lane(utterance, rankings[utterance], words_in(utterance.text())[0]))
        for outcome, tokens in zip(self.evaluation.vowels, self._tokens, strict=True):
            if decisions := {token: outcome.decisions[token] for token in tokens.get(utterance, ())}:
                vowels = [
                    ClassifiedVowel(*token.span, decision.ranking, outcome.labels.get(token, token.category))
                    for token, decision in decisions.items()
                ]
                by_start = {token.segment.start: decision for token, decision in decisions.items()}
                lanes.append(replace(vowel_lane(outcome.recipe, utterance, vowels), decisions=by_start))
        if self.shown and utterance in self.shown.recognised:
            example = self.evaluation.examples.get(utterance)
            references = example.tiers | {MONOPHONES: example.stream(MONOPHONES)} if example else {}
            lanes += tier_lanes(self.shown.system.name, utterance, self.shown.recognised[utterance], references)
        return lanes

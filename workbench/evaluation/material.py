"""Which of a corpus's labels may be trained on and scored against."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.alignment.phone_model import Labelled
from workbench.corpus.corpus import Corpus
from workbench.corpus.utterances import Utterance
from workbench.errors import FileError
from workbench.progress import Progress
from workbench.tiers.reference import Example, example, labels_consonants, own_labels
from workbench.vowels.tokens import Token, vowel_tokens


@dataclass(frozen=True)
class Material:
    """Labels that people made or checked, if there are enough; otherwise all, and then it is called model-labelled."""

    corpus: Corpus
    labelled: list[Utterance]
    unlabelled: list[Utterance]
    by_people: bool

    @classmethod
    def of(cls, corpus: Corpus, progress: Progress) -> "Material":
        utterances = corpus.utterances(progress)
        own = {u for u in utterances if any(own_labels(u, tier) for tier in corpus.tier_scheme.tiers)}
        labelled = [u for u in utterances if u in own or any(segment.ipa for segment in u.segments)]
        if not labelled:
            cause = (
                "no recording has phone labels; if they are on a tier of another name, give it in the corpus settings"
            )
            raise FileError(corpus.path, cause if utterances else "no recording could be read")
        trusted = [u for u in labelled if u in own or u.is_trusted]
        by_people = len(trusted) >= min(2, len(labelled))
        if by_people and len(trusted) < len(labelled):
            count = len(labelled) - len(trusted)
            progress.note(f"{count} recordings hold unchecked model labels, and are neither trained on nor scored.")
        used = dict.fromkeys(trusted if by_people else labelled)
        return cls(corpus, list(used), [u for u in utterances if u not in used], by_people)

    @property
    def source(self) -> str:
        return "hand-labelled" if self.by_people else "model-labelled"

    @property
    def has_tiers(self) -> bool:
        tiers = self.corpus.tier_scheme.tiers
        return labels_consonants(self.labelled) or any(own_labels(u, tier) for u in self.labelled for tier in tiers)

    def examples(self, progress: Progress) -> dict[Utterance, Example]:
        from_phones = labels_consonants(self.labelled)

        def one(utterance: Utterance) -> tuple[Utterance, Example]:
            return utterance, example(self.corpus, utterance, self.by_people, from_phones)

        return dict(progress.map(one, self.labelled, "Deriving reference tiers"))

    def phones(self, progress: Progress) -> list[Labelled]:
        """What a phone model learns from; nothing where only vowels are labelled."""
        examples = self.examples(progress).values() if labels_consonants(self.labelled) else ()
        return [Labelled(each.audio, each.units) for each in examples if each.units]

    def tokens(self) -> list[Token]:
        """Every vowel, whoever labelled it."""
        return vowel_tokens(self.corpus, [*self.labelled, *self.unlabelled])

    def usable(self, tokens: Sequence[Token]) -> list[Token]:
        labelled = set(self.labelled)
        return [t for t in tokens if t.utterance in labelled and (t.segment.trusted or not self.by_people)]

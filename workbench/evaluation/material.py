"""Which of a corpus's labels may be trained on and scored against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from workbench.alignment.phone_model import PhoneExample, PhoneModel
from workbench.alignment.recordings import CorpusAligner
from workbench.alignment.shipped import corpus_model
from workbench.annotation.label import Label
from workbench.annotation.model import Annotation, Tier
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.corpus.turns import turns
from workbench.datasets.utterances import Segment, Utterance, read_utterances
from workbench.errors import FileError
from workbench.evaluation.monosyllables import syllables
from workbench.phonetics.syllables import Syllable
from workbench.progress import Progress
from workbench.threads import map_readable
from workbench.tiers.reference import Example, derived_tiers, example, labels_consonants, own_labels, with_own_labels
from workbench.tiers.subphonemes import divided
from workbench.tiers.templates import annotate, seed_units, units_of
from workbench.vowels.tokens import Token, vowel_tokens

_SHORT = 30  # seconds; so short a recording is left out whole if any of it does not match its transcript


@dataclass(frozen=True)
class Material:
    """Labels that people made or checked, if there are enough; otherwise all, and then it is called model-labelled."""

    corpus: Corpus
    labelled: list[Utterance]
    unlabelled: list[Utterance]
    by_people: bool
    aligned: Mapping[Utterance, Sequence[Label]] = field(default_factory=dict)  # units, where there was only text

    @classmethod
    def of(cls, corpus: Corpus, progress: Progress) -> "Material":
        utterances = read_utterances(corpus, progress)
        own = {u for u in utterances if any(own_labels(u, tier) for tier in corpus.conventions.tier_scheme.tiers)}
        labelled = [u for u in utterances if u in own or any(segment.ipa for segment in u.segments)]
        if not labelled:
            spoken = [u for u in utterances if turns(corpus.conventions, u.recording, u.annotation)]
            if (
                spoken
                and (material := cls.from_text(corpus, spoken, corpus_model(corpus.conventions), progress)).labelled
            ):
                return material
            cause = "no recording has phone labels or a transcript; name the phone tier in the corpus settings"
            raise FileError(corpus.catalogue.path, cause if utterances else "no recording could be read")
        trusted = [u for u in labelled if u in own or u.is_trusted]
        by_people = len(trusted) >= min(2, len(labelled))
        if by_people and len(trusted) < len(labelled):
            count = len(labelled) - len(trusted)
            progress.note(f"{count} recordings hold unchecked model labels, and are neither trained on nor scored.")
        used = dict.fromkeys(trusted if by_people else labelled)
        return cls(corpus, list(used), [u for u in utterances if u not in used], by_people)

    @classmethod
    def from_text(
        cls, corpus: Corpus, utterances: Sequence[Utterance], model: PhoneModel, progress: Progress
    ) -> "Material":
        """Model-labelled material, from aligning each recording with its transcript."""
        aligner, quiet = CorpusAligner(corpus, model), progress.silent()

        def one(recording: Recording) -> list[tuple[Utterance, Sequence[Label]]]:
            result = aligner.align(recording, quiet)
            progress.complain(result.complaint(recording))
            if result.mismatches and result.examples[0].audio.duration < _SHORT:
                return []
            pairs = zip(result.tiers[::2], result.tiers[1::2], result.examples, strict=False)
            return [
                (_aligned_utterance(aligner, recording, result.original, words, phones, own), own.units)
                for words, phones, own in pairs
            ]

        found = map_readable(one, dict.fromkeys(u.recording for u in utterances), progress, "Aligning the transcripts")
        aligned = {utterance: units for own in found for utterance, units in own if utterance.segments}
        return cls(corpus, list(aligned), [], False, aligned)

    @property
    def is_from_text(self) -> bool:
        return bool(self.aligned)

    @property
    def source(self) -> str:
        return "hand-labelled" if self.by_people else "model-labelled"

    @property
    def has_tiers(self) -> bool:
        tiers = self.corpus.conventions.tier_scheme.tiers
        return labels_consonants(self.labelled) or any(own_labels(u, tier) for u in self.labelled for tier in tiers)

    @cached_property
    def syllables(self) -> dict[Utterance, Syllable]:
        """Empty unless the recordings are isolated monosyllables."""
        return syllables(self.labelled)

    def examples(self, progress: Progress) -> dict[Utterance, Example]:
        """Monosyllables also get sub-phonemic labels: from their phones, or with only text, by Huckvale's
        annotation.
        """
        from_phones, scheme = labels_consonants(self.labelled), self.corpus.conventions.tier_scheme
        seeds = {u: seed_units(u, units) for u, units in self.aligned.items() if u in self.syllables}
        annotated = annotate(seeds, progress.part(0, 0.7)) if seeds else {}

        def one(utterance: Utterance) -> tuple[Utterance, Example]:
            if utterance in self.aligned:
                units = units_of(annotated[utterance]) if utterance in annotated else self.aligned[utterance]
                tiers = derived_tiers(units, scheme, utterance.audio.duration)
                return utterance, Example(
                    utterance.audio, units, with_own_labels(tiers, utterance), annotated.get(utterance, ())
                )
            own = example(self.corpus, utterance, self.by_people, from_phones)
            return utterance, replace(
                own, subphonemes=divided(seed_units(utterance, own.units))
            ) if self.syllables else own

        return dict(map_readable(one, self.labelled, progress.part(0.7 * bool(seeds), 1), "Deriving reference tiers"))

    def phones(self, progress: Progress) -> list[PhoneExample]:
        """What a phone model learns from; nothing where only vowels are labelled."""
        if self.aligned:
            return [PhoneExample(utterance.audio, units) for utterance, units in self.aligned.items()]
        examples = self.examples(progress).values() if labels_consonants(self.labelled) else ()
        return [PhoneExample(each.audio, each.units) for each in examples if each.units]

    def tokens(self) -> list[Token]:
        """Every vowel, whoever labelled it."""
        return vowel_tokens(self.corpus, [*self.labelled, *self.unlabelled])

    def usable(self, tokens: Sequence[Token]) -> list[Token]:
        labelled = set(self.labelled)
        return [t for t in tokens if t.utterance in labelled and (t.segment.trusted or not self.by_people)]


def _aligned_utterance(
    aligner: CorpusAligner, recording: Recording, original: Annotation, words: Tier, phones: Tier, own: PhoneExample
) -> Utterance:
    known = aligner.corpus.conventions.lexicon.phones
    spoken = ((label, known.get(label.text)) for label in phones.labelled)
    segments = tuple(
        Segment(a.start, a.end, phone.symbol, phone.ipa, phone.stress, False) for a, phone in spoken if phone
    )
    speaker = phones.speaker or aligner.corpus.catalogue.speaker(recording)
    return Utterance(recording, own.audio, speaker, phones.speaker, original, phones, words, segments)

"""Aligning a corpus's recordings: from what is said, from existing phones, or within a selection."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from workbench.alignment.aligner import Aligner, Alignment
from workbench.alignment.phone_model import PhoneExample, PhoneModel, PosteriorCache
from workbench.alignment.stops import labelled_part
from workbench.alignment.transcript_network import Word
from workbench.annotation.edits import MISMATCHES, model_tier, overlaid
from workbench.annotation.model import Annotation, Label, Source, Tier, start_of
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.corpus.turns import turns
from workbench.errors import ContentError, FileError, blaming
from workbench.formats.audio import AudioFile
from workbench.phonetics.phone_sets import NOISE
from workbench.phonetics.transcripts import words_in
from workbench.progress import Progress

# By how much a frame may fit worse than the best phone would. What data gave these is not recorded.
_TOLERANCE, _FOREIGN_TOLERANCE = 2.5, 4.5


@dataclass
class Aligned:
    original: Annotation
    tiers: list[Tier] = field(default_factory=list)
    mismatches: list[Label] = field(default_factory=list)
    examples: list[PhoneExample] = field(default_factory=list)
    misfit: float = 0.0

    def complaint(self, recording: Recording) -> list[FileError]:
        places = [f"{label.start:.2f}–{label.end:.2f} s: {label.text}" for label in self.mismatches]
        more = f"; and {len(places) - 10} more places" if len(places) > 10 else ""
        return (
            [FileError(recording.audio, f"does not match its transcript at {'; '.join(places[:10])}{more}")]
            if places
            else []
        )


@dataclass(frozen=True)
class CorpusAligner:
    corpus: Corpus
    model: PhoneModel

    @property
    def tolerance(self) -> float:
        """A model that has not heard the language fits less well everywhere, which is no sign of a wrong transcript."""
        is_foreign = self.model.language.partition("-")[0] != self.corpus.lexicon.language.partition("-")[0]
        return _FOREIGN_TOLERANCE if is_foreign else _TOLERANCE

    def _words(self, texts: Sequence[str]) -> list[Word]:
        return [Word(text, self.corpus.lexicon.pronunciations(text)) for text in texts]

    def align(self, recording: Recording, progress: Progress) -> Aligned:
        """Tiers `words` and `phones`, a pair for each speaker."""
        audio = self.corpus.audio(recording)
        result = Aligned(self.corpus.fitted_annotation(recording))
        if not (said := turns(self.corpus, recording, result.original)):
            raise FileError(recording.audio, "has no transcript: put one in a .txt file beside it, or on a tier")
        by_speaker: dict[str, list[Alignment]] = {turn.speaker: [] for turn in said}
        voices = {speaker: self.corpus.audio(recording, speaker) for speaker in {turn.speaker for turn in said}}
        caches = {voice.channel: PosteriorCache(self.model, voice) for voice in voices.values()}
        for number, turn in enumerate(sorted(said, key=start_of)):  # in order, so that nothing is heard twice
            aligner = Aligner(caches[voices[turn.speaker].channel], self.tolerance)
            part = progress.share(number, len(said))
            alignment = aligner.align(self._words(turn.words), part, turn.start, turn.end)
            by_speaker[turn.speaker].append(alignment)
            result.mismatches += alignment.mismatches
            result.misfit = max(result.misfit, alignment.misfit)
        for speaker, alignments in by_speaker.items():
            prefix = f"{speaker} - " if speaker else ""
            for name, labels_of in (("words", Alignment.word_labels), ("phones", Alignment.phone_labels)):
                result.tiers.append(
                    model_tier(prefix + name, [a for each in alignments for a in labels_of(each)], audio.duration)
                )
            result.examples.append(PhoneExample(voices[speaker], [u for each in alignments for u in each.units()]))
        if result.mismatches:
            marks = sorted(Label(label.start, label.start, label.text, Source.MODEL) for label in result.mismatches)
            marks = [
                mark._replace(start=mark.start + n * 1e-6, end=mark.start + n * 1e-6) for n, mark in enumerate(marks)
            ]
            result.tiers.append(Tier(MISMATCHES, tuple(marks), 0.0, audio.duration, is_points=True))
        return result

    def retime(self, recording: Recording, progress: Progress) -> Aligned:
        """The same phone labels at new times. Words keep to their phones."""
        audio = self.corpus.audio(recording)
        result = Aligned(self.corpus.fitted_annotation(recording))
        tiers = {name: tier for name, tier in self.corpus.phone_tiers(result.original).items() if tier.labelled}
        if not tiers:
            raise FileError(recording.audio, "has no phone labels to retime")
        for speaker, tier in tiers.items():
            prefix = f"{speaker} - " if len(tiers) > 1 else ""
            with blaming(recording.audio):
                labels = self._retimed(self.corpus.audio(recording, speaker), tier.labels, progress, 0.0, None)
            if words := self.corpus.word_tiers(result.original).get(speaker):
                result.tiers.append(
                    model_tier(f"{prefix}words", _carried(words.labelled, tier.labelled, labels), audio.duration)
                )
            result.tiers.append(model_tier(f"{prefix}phones", labels, audio.duration))
        return result

    def _retimed(
        self, audio: AudioFile, labels: Sequence[Label], progress: Progress, start: float, end: float | None
    ) -> list[Label]:
        """A pause may come where there was a blank, and at the ends of a whole recording, but not beside a labelled
        one.
        """
        phone_set, words = self.corpus.phone_set, []
        phones = [self.corpus.phone(label.text) or NOISE if label.text.strip() else None for label in labels]
        spoken = [n for n, phone in enumerate(phones) if phone]

        def may_pause(left: int, right: int) -> bool:
            sides = [phones[n] for n in (left, right) if 0 <= n < len(phones)]
            return (right - left > 1 or (end is None and len(sides) == 1)) and all(
                phone and phone.ipa for phone in sides
            )

        for before, n, after in zip([-1, *spoken], spoken, [*spoken[1:], len(labels)], strict=False):
            phone, previous = phones[n] or NOISE, phones[before] if before == n - 1 >= 0 else None
            unit = phone._replace(symbol=labels[n].text, ipa=labelled_part(phone, previous, phone_set))
            words.append(
                Word(unit.symbol, [(unit,)], may_pause(before, n), may_pause(n, after), phone_set.stops == "whole")
            )
        found = (
            Aligner(PosteriorCache(self.model, audio), None, is_broad=False)
            .align(words, progress, start, end)
            .phone_labels()
        )
        if len(found) < len(words):
            raise ContentError("too short for its phones")
        return found

    def realign(
        self, audio: AudioFile, annotation: Annotation, index: int, start: float, end: float, progress: Progress
    ) -> Annotation:
        """Redo the labels of tier `index` within a span. Boundaries that a person placed among a model's stay fixed.

        Phones are retimed. Text on any other tier is aligned into the speaker's words and phones.
        """
        tier = annotation.tiers[index]
        labels = tier.between(start, end) or tier.labels[tier.index_at(start) :][:1]
        phone_tiers, word_tiers = self.corpus.phone_tiers(annotation), self.corpus.word_tiers(annotation)
        speaker = next(
            (n for n, t in [*phone_tiers.items(), *word_tiers.items()] if t is tier),
            tier.name * (tier.name in phone_tiers),
        )
        found: dict[str, list[Label]] = defaultdict(list)
        for run in _between_fixed_boundaries(labels):
            span = run[0].start, run[-1].end
            if tier is phone_tiers.get(speaker):
                found["phones"] += _covering(self._retimed(audio, run, progress, *span), *span)
                continue
            words = self._words([word for label in run for word in words_in(label.text)])
            if words and tier is word_tiers.get(speaker):  # a single word's edges are the user's
                words[0] = words[0]._replace(may_follow_pause=len(words_in(run[0].text)) != 1)
                words[-1] = words[-1]._replace(may_precede_pause=len(words_in(run[-1].text)) != 1)
            alignment = Aligner(PosteriorCache(self.model, audio), None).align(words, progress, *span)
            found["words"] += _covering(alignment.word_labels(), *span)
            found["phones"] += _covering(alignment.phone_labels(), *span)
        if not any(label.text for label in found["phones"]):
            raise ContentError("The selection has no text to align.")
        for name, own in (("words", word_tiers), ("phones", phone_tiers)):
            target = own.get(speaker) or Tier.spanning(
                f"{speaker} - " * bool(speaker) + name, [], annotation.start, annotation.end
            )
            place = next((n for n, each in enumerate(annotation.tiers) if each is target), len(annotation.tiers))
            annotation = annotation.spliced(place, 1, [overlaid(target, found[name])]) if found[name] else annotation
        return annotation


def _between_fixed_boundaries(labels: Sequence[Label]) -> list[list[Label]]:
    runs, is_mixed = [[labels[0]]], not all(label.trusted for label in labels)
    for label in labels[1:]:
        if not (is_mixed and label.trusted and runs[-1][-1].trusted):
            runs[-1].append(label)
        else:
            runs.append([label])
    return runs


def _covering(labels: list[Label], start: float, end: float) -> list[Label]:
    return [label._replace(source=Source.MODEL) for label in Tier.spanning("", labels, start, end).labels]


def _carried(words: Sequence[Label], old: Sequence[Label], new: Sequence[Label]) -> list[Label]:
    """Each word from the new start of its first phone to the new end of its last."""
    carried: list[Label] = []
    middles = np.array([label.middle for label in old])
    for word in words:
        first, last = np.searchsorted(middles, [word.start, word.end])
        if last > first:
            carried.append(new[first]._replace(end=new[last - 1].end, text=word.text, confidence=None))
    return carried

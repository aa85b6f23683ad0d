"""Aligning a corpus's recordings, from what is said or from existing phones, round whatever a person has done."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from workbench.alignment.aligner import Aligner, not_heard
from workbench.alignment.alignment import NOBODY, Alignment
from workbench.alignment.anchoring import anchored
from workbench.alignment.channels import channels_of_turns
from workbench.alignment.corrections import between_held_words, following_phones, over_corrected_phones
from workbench.alignment.masking import with_masked_words
from workbench.alignment.phone_model import PhoneExample, PhoneModel, PosteriorCache
from workbench.alignment.placing import placed
from workbench.alignment.retiming import carried, retimed, retimed_between_corrections, with_held_phones
from workbench.alignment.transcript_network import Word
from workbench.annotation.label import Label, Source, Span
from workbench.annotation.model import Annotation, Role, Tier, start_of
from workbench.annotation.results import MISMATCHES, holds_work, is_protected, model_tier, with_results
from workbench.annotation.tiling import ROUNDING
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.corpus.speaker_channels import speech_in
from workbench.corpus.turns import Turn, turns
from workbench.errors import ContentError, FileError, blaming
from workbench.learning.decoder import NoPath
from workbench.phonetics.conversation import Doubtful
from workbench.phonetics.transcripts import RANGE_DASH, Capitals, spelt_sounds
from workbench.progress import Progress

# By how much a frame may fit worse than the best phone would. What data gave these is not recorded.
_TOLERANCE, _FOREIGN_TOLERANCE = 2.5, 4.5
_MOST = 0.8  # A person's tier of words guides the phones if it has at least this share of the transcript's words.
_LONGEST_WORD = 1000
_NO_TRANSCRIPT = (
    "has no transcript: put one on a tier, or beside it under the same name as .txt, .docx, .rtf, .srt, .vtt, .cha, "
    "or a spreadsheet with columns such as speaker, start, end and text"
)
_NOTHING = Annotation.of([])
_ROLES = (Role.WORDS, Role.PHONES)


@dataclass
class Aligned:
    original: Annotation
    tiers: list[Tier] = field(default_factory=list)
    mismatches: list[Label] = field(default_factory=list)
    examples: dict[str, PhoneExample] = field(default_factory=dict)  # These are by speaker.
    misfit: float = 0.0

    def complaint(self, recording: Recording) -> list[FileError]:
        places = [f"{label.start:.2f}–{label.end:.2f} s: {label.text}" for label in self.mismatches]
        more = f"; and {len(places) - 10} more places" if len(places) > 10 else ""
        cause = f"does not match its transcript at {'; '.join(places[:10])}{more}"
        return [FileError(recording.audio, cause)] if places else []


@dataclass
class _Part:
    """One speaker's share of the work: the turns to align, and the labels that are settled without that."""

    cache: PosteriorCache
    turns: list[Turn]
    roles: list[Role]  # These tiers are wanted. The others are a person's.
    labels: dict[Role, list[Label]] = field(default_factory=lambda: {Role.WORDS: [], Role.PHONES: []})
    units: list[Label] = field(default_factory=list)


@dataclass(frozen=True)
class CorpusAligner:
    """Each method's tiers fit round the work in `onto`, the annotation that they are to be merged into."""

    corpus: Corpus
    model: PhoneModel

    @property
    def tolerance(self) -> float:
        """A model that has not heard the language fits less well everywhere, which is no sign of a wrong transcript."""
        language = self.corpus.conventions.lexicon.language
        return _TOLERANCE if self.model.language.partition("-")[0] == language.partition("-")[0] else _FOREIGN_TOLERANCE

    def for_language_of(self, annotation: Annotation) -> "CorpusAligner":
        """The aligner for the language in which a model transcribed these tiers, unless the settings give one."""
        return replace(self, corpus=self.corpus.for_language_of(annotation))

    def words(self, texts: Sequence[str]) -> list[Word]:
        if longest := next((text for text in texts if len(text) > _LONGEST_WORD), ""):
            raise ContentError(f"the word “{longest[:20]}…” is longer than the limit of {_LONGEST_WORD:,} characters")
        lexicon = self.corpus.conventions.lexicon
        return [
            Word(
                str(text),
                lexicon.pronunciations(text),
                is_optional=isinstance(text, Doubtful) or text == RANGE_DASH,
                spelt_sounds=spelt_sounds(text),
            )
            for text in texts
        ]

    def place(self, recording: Recording, said: list[Turn], progress: Progress) -> list[Turn]:
        """The turns with their true times, if the transcript gave only rough ones or none."""
        if not any(turn.is_rough for turn in said):
            return said
        cache = PosteriorCache(self.model, self.corpus.catalogue.audio(recording))

        def listen(words: Sequence[str], start: float, end: float, progress: Progress) -> dict[int, Span]:
            return self._aligned_turn(cache, Turn("", start, end, list(words)), progress).word_spans()

        with blaming(recording.audio):
            return placed(said, listen, cache.audio.duration, progress)

    def _tier(self, role: Role, speaker: str, labels: list[Label], duration: float) -> Tier:
        return model_tier(role.value, sorted(labels, key=start_of), duration, self.model.name, role).for_speaker(
            speaker
        )

    def align(self, recording: Recording, progress: Progress, onto: Annotation = _NOTHING) -> Aligned:
        """Tiers `words` and `phones` for each speaker, except those that a person has made in `onto`."""
        original = self.corpus.labels.read_fitted(recording, progress)
        if (own := self.for_language_of(original)).corpus is not self.corpus:
            return own.align(recording, progress, onto)
        if not (said := turns(self.corpus.conventions, recording, original)):
            raise FileError(recording.audio, _NO_TRANSCRIPT)
        said = _under_known_names(recording, said, onto)
        if any(turn.is_rough for turn in said):
            said, progress = self.place(recording, said, progress.part(0, 0.5)), progress.part(0.5, 1)
        if any(tier.is_blank and tier.boundaries and not tier.model for tier in onto.tiers if tier.role in _ROLES):
            # A first pass finds out which words lie between the boundaries that have no text yet.
            onto = with_results(onto, self._aligned(recording, original, said, onto, progress.part(0, 0.5)).tiers)
            progress = progress.part(0.5, 1)
        return self._aligned(recording, original, said, onto, progress)

    def _aligned(
        self, recording: Recording, original: Annotation, said: list[Turn], onto: Annotation, progress: Progress
    ) -> Aligned:
        result, caches, parts = Aligned(original), dict[int, PosteriorCache](), dict[str, _Part]()
        with blaming(recording.audio):
            channels = channels_of_turns(self.corpus.catalogue, recording, said, self.model, self.words, progress)
        # A speaker who has no turns any more keeps only what a person has touched.
        earlier = [tier.speaker for tier in onto.tiers if tier.role in _ROLES and tier.model and tier.speaker]
        for speaker in dict.fromkeys([*(turn.speaker for turn in said), *earlier]):
            audio = self.corpus.catalogue.audio(recording, speaker, channels)
            cache = caches.setdefault(audio.channel, PosteriorCache(self.model, audio))
            own = [turn for turn in said if turn.speaker == speaker]
            words, phones = (onto.by_speaker(role).get(speaker) for role in _ROLES)
            parts[speaker] = self._part(cache, own, words, phones, progress.silent())
        waiting = sorted((turn for part in parts.values() for turn in part.turns), key=start_of)
        others = {speaker: _speech_of_others(said, speaker) for speaker in parts}
        for number, turn in enumerate(waiting):  # They go in order, so that nothing is heard twice.
            part = parts[turn.speaker]
            with blaming(recording.audio):
                alignment = self._aligned_turn(
                    part.cache, turn, progress.share(number, len(waiting)), others[turn.speaker]
                )
            part.labels[Role.WORDS] += [] if turn.is_fixed else alignment.word_labels()
            part.labels[Role.PHONES] += alignment.phone_labels()
            part.units += alignment.units()
            result.mismatches += alignment.mismatches
            result.misfit = max(result.misfit, alignment.misfit)
        for speaker, part in parts.items():
            duration = part.cache.audio.duration
            result.tiers += [self._tier(role, speaker, part.labels[role], duration) for role in part.roles]
            result.examples[speaker] = PhoneExample(part.cache.audio, part.units)
        if result.mismatches:
            result.tiers.append(self._marks(result.mismatches, original.end))
        return result

    def _part(
        self, cache: PosteriorCache, said: list[Turn], words: Tier | None, phones: Tier | None, progress: Progress
    ) -> _Part:
        roles = [role for role, tier in zip(_ROLES, (words, phones), strict=True) if not (tier and is_protected(tier))]
        part = _Part(cache, said if roles else [], roles)
        if not roles or not words or (words.is_blank and not words.model):
            return part
        counts = sum(len(label.text.split()) for label in words.labelled), sum(len(turn.words) for turn in said)
        if is_protected(words) and counts[0] < _MOST * counts[1]:
            return part
        words = following_phones(words, phones)
        is_corrected = over_corrected_phones(words, phones)
        is_held = is_corrected | ~words.is_untouched
        part.turns = list(between_held_words(said, words, is_held, self.corpus.conventions.lexicon))
        in_capitals = {str(word): word for turn in said for word in turn.words if isinstance(word, Capitals)}
        for word, has_corrected_phones in zip(words.labels.where(is_held), is_corrected[is_held], strict=True):
            part.labels[Role.WORDS].append(word)
            if phones and has_corrected_phones:
                indices = phones.indices_between(word.start + ROUNDING, word.end - ROUNDING)
                own = retimed_between_corrections(cache, self.corpus.conventions, phones, indices, progress)
                part.labels[Role.PHONES] += _within(own, word)
            elif texts := [in_capitals.get(text, text) for text in self.corpus.conventions.lexicon.words(word.text)]:
                part.turns.append(Turn(words.speaker, *word.span, texts, is_fixed=True))
        return part

    def _aligned_turn(self, cache: PosteriorCache, turn: Turn, progress: Progress, others: Tier = NOBODY) -> Alignment:
        words = self.words(turn.words)
        if turn.is_fixed:
            words[0] = words[0]._replace(may_follow_pause=False)
            words[-1] = words[-1]._replace(may_precede_pause=False)
        aligner = Aligner(cache, None) if turn.is_fixed else Aligner(cache, self.tolerance, others=others)
        end = cache.audio.duration if turn.end is None else turn.end
        try:
            found = with_masked_words(aligner, aligner.align(words, progress, turn.start, turn.end), progress.silent())
            return found if turn.is_fixed else anchored(aligner, found, (turn.start, end), progress.part(1, 1))
        except NoPath:
            if all(word.is_optional for word in words):
                return Alignment(words)
            cause = f"“{' '.join(turn.words)}” is too short for its phones"
            if not turn.is_fixed:
                cause = f"{not_heard(words)}, as its interval is too short"
            return Alignment(words, mismatches=[Label(turn.start, end, cause, Source.MODEL)])

    def _marks(self, mismatches: list[Label], end: float) -> Tier:
        """Points a microsecond apart at least, since Praat keeps only one at any time."""
        times = [label.start + number * 1e-6 for number, label in enumerate(sorted(mismatches, key=start_of))]
        texts = [label.text for label in sorted(mismatches, key=start_of)]
        marks = [Label(time, time, text, Source.MODEL) for time, text in zip(times, texts, strict=True)]
        return Tier(MISMATCHES, marks, 0.0, end, is_points=True, model=self.model.name)

    def retime(self, recording: Recording, progress: Progress, onto: Annotation = _NOTHING) -> Aligned:
        """The same phone labels at new times. Words keep to their phones."""
        result = Aligned(self.corpus.labels.read_fitted(recording, progress))
        tiers = {name: tier for name, tier in result.original.by_speaker(Role.PHONES).items() if not tier.is_blank}
        if not tiers:
            raise FileError(recording.audio, "has no phone labels to retime")
        channels = self.corpus.catalogue.found_channels(recording, speech_in(result.original), progress)
        for speaker, phones in tiers.items():
            cache = PosteriorCache(self.model, self.corpus.catalogue.audio(recording, speaker, channels))
            words, old = result.original.by_speaker(Role.WORDS).get(speaker), onto.by_speaker(Role.PHONES).get(speaker)
            old_words = onto.by_speaker(Role.WORDS).get(speaker)
            with blaming(recording.audio):
                if old and old.model and not (held := with_held_phones(old, old_words)).is_untouched.all():
                    phones, words, indices = old, old_words and following_phones(old_words, old), range(len(old.labels))
                    labels = retimed_between_corrections(cache, self.corpus.conventions, held, indices, progress)
                else:
                    labels = retimed(cache, self.corpus.conventions, phones.labels, progress)
            name = speaker if len(tiers) > 1 or old else ""
            if words:
                moved = carried(words.labelled, phones.labelled, labels)
                result.tiers.append(self._tier(Role.WORDS, name, moved, cache.audio.duration))
            result.tiers.append(self._tier(Role.PHONES, name, labels, cache.audio.duration))
        return result


def _under_known_names(recording: Recording, said: list[Turn], onto: Annotation) -> list[Turn]:
    """The turns under the speakers' names that the tiers in `onto` go by, so that no work on those is left behind."""
    tiers = [tier for tier in onto.tiers if tier.role in _ROLES]
    named, speakers = {tier.speaker for tier in tiers}, {turn.speaker for turn in said}
    if not any(speakers) and len(named) > 1:
        raise FileError(recording.audio, "its tiers have several speakers, but its transcript names none")
    is_one_tier_enough = len(speakers) == 1 or said[0].is_rough  # Rough turns never overlap.
    if len(named) == 1 and (
        not any(speakers) or (is_one_tier_enough and not any(named) and any(map(holds_work, tiers)))
    ):
        return [turn._replace(speaker=min(named)) for turn in said]
    return said


def _speech_of_others(said: list[Turn], speaker: str) -> Tier:
    """A label for each stretch in which anybody else has a turn."""
    labels: list[Label] = []
    for turn in sorted((turn for turn in said if turn.speaker != speaker and turn.end), key=start_of):
        label = Label(turn.start, turn.end or 0.0, "speech", Source.DERIVED)
        if labels and label.start <= labels[-1].end:
            labels[-1] = labels[-1]._replace(end=max(labels[-1].end, label.end))
        else:
            labels.append(label)
    return Tier("", labels, 0, 0)


def _within(phones: list[Label], word: Label) -> list[Label]:
    """The phones whose middle lies in a word, cut off at its edges, or stretched to those they miss by rounding."""
    return [
        phone._replace(
            start=word.start if phone.start < word.start + ROUNDING else phone.start,
            end=word.end if phone.end > word.end - ROUNDING else phone.end,
        )
        for phone in phones
        if word.start <= phone.middle < word.end
    ]

"""Learn from every correction so far, and propose afresh the labels in view that nobody has touched."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbench.alignment.corrections import following_phones
from workbench.alignment.firm_boundaries import corrected_model, some_firm
from workbench.alignment.phone_model import PhoneModel, PosteriorCache
from workbench.alignment.retiming import carried, retimed_between_corrections, with_held_phones
from workbench.alignment.shipped import corpus_model
from workbench.annotation.finished import is_within, opened_to
from workbench.annotation.label import Label, Span
from workbench.annotation.model import Annotation, Role, Tier, start_of
from workbench.annotation.results import counterpart, holds_work, model_tier, with_results
from workbench.commands.propose_vot import vot_proposals
from workbench.commands.teach import proposals
from workbench.corpus.corpus import Corpus
from workbench.corpus.label_files import label_stamp
from workbench.corpus.recordings import Recording
from workbench.datasets.utterances import Utterance, utterances_in
from workbench.errors import FileError
from workbench.measurements import vot_tier
from workbench.progress import Progress
from workbench.teaching.lessons import lessons_in
from workbench.teaching.model import TaughtModel
from workbench.teaching.tasks import task_of

_CLEARANCE = 0.001  # Labels that come within so many seconds of the cursor touch it.
_MOST_RECORDINGS = 2000  # Corrections are looked for in so many of the nearest recordings.


def with_proposals(
    annotation: Annotation, results: Sequence[Tier], span: Span | None = None, cursor: Span | None = None
) -> Annotation:
    """Merge a taught model's results into the tiers that taught it, round a person's work.

    With `span`, earlier proposals stay outside it, and so do any that touch the `cursor`.
    """
    for result in results:
        if (old := counterpart(annotation, result)) and old.is_points == result.is_points:
            opened = opened_to(result.model, old, annotation)
            annotation, old = annotation.replacing(old, opened), opened
            result = _clear_of_work(result, old)
            result = _with_standing(result, old, span, cursor) if span and cursor else result
        annotation = with_results(annotation, [result])
    return annotation


def _clear_of_work(result: Tier, old: Tier) -> Tier:
    """A result without the intervals that a person has dealt with, of which slivers would otherwise be left."""
    if result.is_points:
        return result
    work = old.with_labels(old.labels.where(~old.is_untouched))

    def is_clear(label: Label) -> bool:
        met = work.between(label.start + _CLEARANCE, label.end - _CLEARANCE)
        is_rejected = any(label.start < (start + end) / 2 < label.end for start, end in old.finished)
        return not (is_rejected or any(each.text or each.start <= label.middle < each.end for each in met))

    found = result.labels.where(result.labels.has_text() & ~is_within(result.labels.middles, old.finished))

    return result.with_labels(model_tier("", filter(is_clear, found), result.end, result.model).labels)


def _with_standing(result: Tier, old: Tier, span: Span, cursor: Span) -> Tier:
    """A result with the earlier proposals that are to stay, in place of any new ones that meet them or the cursor."""

    def marks(tier: Tier) -> list[Label]:
        return list(tier.labels) if tier.is_points else tier.labelled

    def meets(label: Label, other: Span) -> bool:
        return label.start <= other[1] + _CLEARANCE and label.end >= other[0] - _CLEARANCE

    proposed = marks(old.with_labels(old.labels.where(old.is_untouched)))
    stay = [a for a in proposed if meets(a, cursor) or a.start < span[0] or a.end > span[1]]
    near = [cursor, *(label.span for label in stay if meets(label, span))]
    labels = sorted([*stay, *(a for a in marks(result) if not any(meets(a, each) for each in near))], key=start_of)
    return result.with_labels(labels if result.is_points else model_tier("", labels, result.end, result.model).labels)


@dataclass
class Learner:
    """Remembers the other recordings' corrections between refreshes. One refresh may use it at a time."""

    _read: dict[Path, tuple[object, list[Utterance]]] = field(default_factory=dict)

    def _corrected(self, corpus: Corpus, recording: Recording, progress: Progress) -> list[Utterance]:
        """The utterances that hold a person's work, from this recording outwards."""
        recordings = corpus.catalogue.recordings
        here = next((n for n, each in enumerate(recordings) if each.place == recording.place), 0)
        found = []
        for number in sorted(range(len(recordings)), key=lambda n: abs(n - here))[:_MOST_RECORDINGS]:
            progress.check()
            each = recordings[number]
            state = corpus.labels.unsaved.get(each.place) or label_stamp(each)
            if each.place not in self._read or self._read[each.place][0] != state:
                self._read[each.place] = state, _worked_on(corpus, each) if state else []
            found += self._read[each.place][1]
        return found

    def aligner(self, corpus: Corpus, recording: Recording, progress: Progress) -> PhoneModel:
        """The corpus's aligner, tuned to the boundaries that have been corrected or accepted."""
        firm = some_firm(self._corrected(corpus, recording, progress))
        return corrected_model(corpus_model(corpus.conventions), firm, corpus.conventions, progress)

    def refreshed(
        self, corpus: Corpus, recording: Recording, name: str, span: Span, cursor: Span, progress: Progress
    ) -> Annotation:
        """A recording's labels with the tier `name` proposed afresh within `span`, except under the `cursor`."""
        annotation = corpus.labels.read_fitted(recording)
        tier = annotation[name]
        if tier.role is Role.PHONES:
            model = self.aligner(corpus, recording, progress.part(0, 0.7))
            return retimed_in(corpus, recording, tier.speaker, model, span, cursor, progress.part(0.7, 1))
        if tier.model == vot_tier.MODEL:
            corrected = self._corrected(corpus, recording, progress)
            finder, _ = vot_tier.learnt_finder(corrected, corpus.conventions.phone_set)
            results = vot_proposals(corpus, recording, finder, progress, span)
            return with_proposals(annotation, [each for each in results if each.name == name], span, cursor)
        lessons = [
            each for each in lessons_in(self._corrected(corpus, recording, progress), tier.bare_name) if each.finished
        ]
        taught = TaughtModel.train(task_of(tier.bare_name, lessons), lessons, progress.part(0, 0.7))
        results = proposals(corpus, recording, taught, progress.part(0.7, 1), span)
        return with_proposals(annotation, [each for each in results if each.name == name], span, cursor)


def _worked_on(corpus: Corpus, recording: Recording) -> list[Utterance]:
    try:
        utterances = utterances_in(corpus, recording, Progress())
    except FileError:
        return []
    return [each for each in utterances if each.annotation.checked or any(map(holds_work, each.annotation.tiers))]


def retimed_in(
    corpus: Corpus, recording: Recording, speaker: str, model: PhoneModel, span: Span, cursor: Span, progress: Progress
) -> Annotation:
    """A recording's labels with one speaker's untouched phones in `span` retimed, and their words following."""
    utterance = next(
        each for each in utterances_in(corpus, recording, progress) if each.phones and each.phones.speaker == speaker
    )
    annotation, phones, words = utterance.annotation, utterance.phones, utterance.words
    assert phones
    words = words and following_phones(words, phones)
    near = cursor[0] - 1e-6, cursor[1] + 1e-6
    held = [label.span for tier in (phones, words) if tier for label in tier.between(*near)]
    fixed = with_held_phones(phones, words, held)
    indices = phones.indices_between(*span)
    found = retimed_between_corrections(
        PosteriorCache(model, utterance.audio), corpus.conventions, fixed, indices, progress
    )
    before = [a for a in phones.labels[: indices.start] if a.text.strip()]
    after = [a for a in phones.labels[indices.stop :] if a.text.strip()]
    moved = [*before, *found, *after]
    results = [model_tier(phones.name, moved, phones.end, phones.model, Role.PHONES)]
    if words and words.model:
        following = carried(words.labelled, phones.labelled, moved)
        if len(following) == len(words.labelled):
            results.append(model_tier(words.name, following, words.end, words.model, Role.WORDS))
    for result in results:
        old = annotation[result.name]
        merged = with_results(annotation.with_tiers([old]), [replace(result, speaker=old.speaker)]).tiers[0]
        annotation = annotation.replacing(old, merged)
    return annotation

"""Aligning the intervals that a person has selected in the editor. That is their own edit, which they can undo."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from workbench.alignment.aligner import Aligner
from workbench.alignment.phone_model import PosteriorCache
from workbench.alignment.recordings import CorpusAligner
from workbench.alignment.retiming import retimed
from workbench.annotation.label import Label, Source, Span
from workbench.annotation.model import Annotation, Role, Tier
from workbench.annotation.regions import without_region
from workbench.annotation.results import model_tier
from workbench.annotation.spans import overlaid
from workbench.errors import ContentError
from workbench.formats.audio import AudioFile
from workbench.phonetics.conversation import spoken_words
from workbench.phonetics.lexicon import Lexicon
from workbench.progress import Progress


def align_selection(
    aligner: CorpusAligner, audio: AudioFile, annotation: Annotation, index: int, span: Span, progress: Progress
) -> Annotation:
    """Redo the labels of tier `index` within a span. Boundaries that a person placed among a model's stay fixed.

    Phones are retimed. Text on any other tier is aligned into the speaker's words and phones.
    """
    aligner = aligner.for_language_of(annotation)
    tier, cache = annotation.tiers[index], PosteriorCache(aligner.model, audio)
    lexicon = aligner.corpus.conventions.lexicon
    labels = tier.between(*span) or tier.labels[tier.index_at(span[0]) :][:1]
    found: dict[Role, list[Label]] = defaultdict(list)
    for run in _between_fixed_boundaries(labels):
        start, end = run[0].start, run[-1].end
        if tier.role is Role.PHONES:
            is_blank = not any(label.text.strip() for label in run)
            phones = [] if is_blank else retimed(cache, aligner.corpus.conventions, run, progress, start, end)
            found[Role.PHONES] += _with_own_texts(_covering(phones, start, end), run, lexicon)
            continue
        if tier.role is Role.WORDS:
            said = [lexicon.words(label.text) for label in run]
        else:
            said = spoken_words([(tier.speaker, label.text) for label in run], lexicon)
        words = aligner.words([word for own in said for word in own])
        if words and tier.role is Role.WORDS:  # A single word's edges are the user's.
            words[0] = words[0]._replace(may_follow_pause=len(said[0]) != 1)
            words[-1] = words[-1]._replace(may_precede_pause=len(said[-1]) != 1)
        alignment = Aligner(cache, None).align(words, progress, start, end)
        own = _covering(alignment.word_labels(), start, end)
        found[Role.WORDS] += _with_own_texts(own, run, lexicon) if tier.role is Role.WORDS else own
        found[Role.PHONES] += _covering(alignment.phone_labels(), start, end)
    if not any(label.text for label in found[Role.PHONES]):
        raise ContentError("The selection has no text to align.")
    for role in (Role.WORDS, Role.PHONES):
        if found[role]:
            annotation = _laid_over(annotation, role, tier.speaker, found[role], aligner.model.name)
    return annotation


def _between_fixed_boundaries(labels: Sequence[Label]) -> list[list[Label]]:
    """Where every selected label is a person's, they want all the inner boundaries found again."""
    runs, is_mixed = [[labels[0]]], not all(label.trusted for label in labels)
    for label in labels[1:]:
        if is_mixed and (label.start_source is Source.PERSON or label.checked or runs[-1][-1].checked):
            runs.append([label])
        else:
            runs[-1].append(label)
    return runs


def _covering(labels: list[Label], start: float, end: float) -> list[Label]:
    return list(Tier.spanning("", labels, start, end).labels.made_by(Source.MODEL))


def _with_own_texts(new: list[Label], old: Sequence[Label], lexicon: Lexicon) -> list[Label]:
    """What a person typed or emptied stays theirs when it gets new times, so that no later alignment reverts it."""
    typed = [label for label in old if label.source is Source.PERSON]
    texts = {text for label in typed for text in (label.text, *lexicon.words(label.text))}
    return [label._replace(source=Source.PERSON) if label.text in texts else label for label in new]


def _laid_over(annotation: Annotation, role: Role, speaker: str, labels: list[Label], model: str) -> Annotation:
    tiers = annotation.by_speaker(role)
    if not (old := tiers.get(speaker) or (next(iter(tiers.values())) if len(tiers) == 1 and not speaker else None)):
        old = model_tier(role.value, [], annotation.end, model, role).for_speaker(speaker)
        annotation = annotation.with_tiers([*annotation.tiers, old])
    # The rest of a tier that held nothing stays free for the aligner.
    tier = (
        replace(old, labels=old.labels.made_by(Source.MODEL))
        if not old.model and not old.boundaries and old.is_blank
        else old
    )
    is_assumed = not old.model and old.labels.is_from(Source.MODEL).any()
    span = labels[0].start, labels[-1].end
    tier = replace(tier, model="" if is_assumed else model, finished=without_region(old.finished, span))
    return annotation.replacing(old, overlaid(tier, [_as_placed(label, old) for label in labels]))


def _as_placed(label: Label, old: Tier) -> Label:
    """A boundary that has not moved keeps its source, and a label that has not changed keeps its acceptance."""
    first, last = (old.labels[old.index_at(time)] for time in (label.start, label.end - 1e-9))
    if (first.span, first.text) == (label.span, label.text):
        return first._replace(accepted=first.checked)
    if first.start == label.start and first.start > old.start:
        label = label._replace(start_source=first.start_source)
    if last.end == label.end and last.end < old.end:
        label = label._replace(end_source=last.end_source)
    return label

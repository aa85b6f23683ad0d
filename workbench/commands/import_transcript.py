"""Turn a transcript into tiers of utterances for one recording. Nothing is written."""

from collections import defaultdict
from collections.abc import Sequence

from workbench.annotation.label import Label, Source
from workbench.annotation.model import Annotation, Tier
from workbench.annotation.results import holds_work
from workbench.commands.align import corpus_aligner
from workbench.commands.inputs import PathLike
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.corpus.turns import transcript_turns
from workbench.errors import UsageError
from workbench.formats.transcripts.model import Transcript
from workbench.progress import Progress

_UNNAMED = "utterances"


def utterance_tiers(
    corpus: Corpus, recording: Recording, transcript: Transcript, model: PathLike | None, progress: Progress
) -> list[Tier]:
    """A tier for each speaker, with the text as it was typed. The aligner finds the times that are rough or missing."""
    duration = corpus.catalogue.audio(recording).duration
    turns = transcript_turns(transcript, corpus.conventions.lexicon)
    timing = Source.PERSON
    if any(turn.is_rough for turn in turns):
        turns, timing = corpus_aligner(corpus, model).place(recording, turns, progress), Source.MODEL
    labels: dict[str, list[Label]] = defaultdict(list)
    unplaced = []
    for turn in turns:
        end = duration if turn.end is None else min(turn.end, duration)
        if end > turn.start:
            label = Label(turn.start, end, turn.text, Source.PERSON, start_source=timing, end_source=timing)
            labels[turn.speaker or _UNNAMED].append(label)
        else:
            unplaced.append(f"“{turn.text[:40]}”")
    if not labels:
        raise UsageError("None of the transcript's words lies within this recording.")
    if unplaced:
        progress.note(f"Not found in the recording, so left out ({len(unplaced):,}): {', '.join(unplaced[:5])}")
    return [Tier.spanning(name, own, 0.0, duration, timing) for name, own in labels.items()]


def with_imported(annotation: Annotation, tiers: Sequence[Tier]) -> Annotation:
    """The annotation with `tiers` first. An empty namesake makes way, and any other is a reason to refuse."""
    namesakes = [old for tier in tiers if (old := annotation.find(tier.name))]
    if taken := next(filter(holds_work, namesakes), None):
        raise UsageError(f"There is already a tier “{taken.name}”. Rename or delete it, and import again.")
    return annotation.with_tiers([*tiers, *(tier for tier in annotation.tiers if tier not in namesakes)])

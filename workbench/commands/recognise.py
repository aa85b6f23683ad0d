"""Recognise tiers in recordings, and words from a list."""

from collections.abc import Sequence
from pathlib import Path

from workbench.annotation.label import Label, Source
from workbench.annotation.model import Annotation, Role, Tier
from workbench.annotation.results import model_tier
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, chosen_model, reporting
from workbench.commands.models import as_model, load_model
from workbench.commands.outputs import ranked_text
from workbench.commands.teach import proposals
from workbench.corpus.batch import Batch
from workbench.corpus.corpus import Corpus
from workbench.corpus.output_folder import Destination
from workbench.corpus.recordings import Recording
from workbench.errors import FileError, UsageError
from workbench.formats.audio import AudioFile
from workbench.phonetics.transcripts import read_word_list
from workbench.progress import Progress
from workbench.teaching.model import TaughtModel
from workbench.tiers.model import TierModel
from workbench.tiers.words import LONGEST, WordRanker
from workbench.vowels.network import Ranking


def recognise(
    path: CorpusLike,
    *,
    model: PathLike | TierModel | TaughtModel | None = None,
    words: PathLike | Sequence[str] | None = None,
    dictionary: PathLike | None = None,
    out: PathLike | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> dict[str, Annotation]:
    """Each recording's recognised tiers, by its relative path. With `out`, write them as TextGrids in that folder.

    With `words`, a list or a file of one a line, the tier `words` holds the best, and `candidates` the five best.
    """
    corpus, folder = as_corpus(path, dictionary), Path(out) if out else None
    recogniser = tier_model(model or chosen_model(corpus, "tiers", progress or Progress()))
    listed = read_word_list(Path(words)) if isinstance(words, str | Path) else words
    ranker = word_ranker(recogniser, listed, corpus)

    def one(recording: Recording, progress: Progress) -> list[Tier]:
        if isinstance(recogniser, TaughtModel):
            return proposals(corpus, recording, recogniser, progress)
        audio = corpus.catalogue.audio(recording)
        found, ranking = recognised(recogniser, ranker, audio, progress)
        tiers = list(found.values())
        if ranking:
            best = spoken_span(recogniser, found)._replace(text=ranking[0][0], confidence=round(ranking[0][1], 3))
            candidates, name = best._replace(text=ranked_text(ranking, 5)), recogniser.system.name
            tiers.append(model_tier("words", [best], audio.duration, name, Role.GUESSES))
            tiers.append(model_tier("candidates", [candidates], audio.duration, name))
        return tiers

    with reporting(progress) as progress, Batch(corpus, (recogniser.state(), listed), scheduler) as batch:

        def write(recording: Recording, tiers: list[Tier]) -> None:
            if folder:
                progress.note(*Destination(corpus.labels, folder).write(recording, tiers, "recognising"))

        found = batch.each_recording(one, progress, "Recognising", write, folder)
    return {recording.name: Annotation.of(tiers) for recording, tiers in found.items()}


def tier_model(given: PathLike | TierModel | TaughtModel | None) -> TierModel | TaughtModel:
    """A model of Huckvale's tiers or of a taught one, by default the shipped one."""
    if given is None or isinstance(given, TierModel):
        return as_model(given, TierModel)
    model = load_model(given) if isinstance(given, str | Path) else given
    if not isinstance(model, TaughtModel | TierModel):
        raise UsageError(f"{given} is not a model for tiers; `workbench train tiers` makes one.")
    return model


def word_ranker(model: TierModel | TaughtModel, words: Sequence[str] | None, corpus: Corpus) -> WordRanker | None:
    if not words:
        return None
    if isinstance(model, TaughtModel):
        raise UsageError(f"The model of “{model.task.tier}” cannot rank words.")
    return WordRanker(model, words, corpus.conventions.lexicon)


def recognised(
    model: TierModel, ranker: WordRanker | None, audio: AudioFile, progress: Progress
) -> tuple[dict[str, Tier], Ranking]:
    if not ranker:
        return model.recognise(audio, progress), []
    if audio.duration > LONGEST:
        cause = f"is longer than {LONGEST:g} s, but a word list is matched against one word; cut it up with `endpoint`"
        raise FileError(audio.path, cause)
    scores = model.scorer.scores(audio, progress)
    return model.recognise(audio, progress, scores), ranker.ranking(ranker.stream_scores(scores))


def spoken_span(model: TierModel, tiers: dict[str, Tier]) -> Label:
    name, tier = next(iter(tiers.items()))
    sounding = [label for label in tier.labels if label.text != model.scheme.silent_element(name)] or [*tier.labels]
    return Label(sounding[0].start, sounding[-1].end, "", Source.MODEL)

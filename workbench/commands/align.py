"""Align recordings with their transcripts."""

from dataclasses import replace
from pathlib import Path

from workbench.alignment.phone_model import PhoneModel
from workbench.alignment.recordings import Aligned, CorpusAligner
from workbench.alignment.shipped import corpus_model
from workbench.annotation.edits import is_personal, with_results
from workbench.annotation.model import Annotation
from workbench.commands.inputs import PathLike, Source, as_corpus, reporting
from workbench.commands.models import as_model
from workbench.commands.outputs import write_result
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.phonetics.lexicon import Lexicon
from workbench.progress import Progress
from workbench.storage import write_atomically

UNKNOWN_WORDS = "unknown-words.dict"


def align(
    path: Source,
    *,
    model: PathLike | PhoneModel | None = None,
    retime: bool = False,
    dictionary: PathLike | None = None,
    language: str | None = None,
    out: PathLike | None = None,
    progress: Progress | None = None,
) -> dict[str, Annotation]:
    """Each recording's tiers with `words` and `phones` added, by its relative path. With `out`, write them there.

    With `retime`, the existing phone labels are kept and given new times.
    """
    corpus = as_corpus(path, dictionary, language)
    aligner = corpus_aligner(corpus, model)
    with reporting(progress) as progress:
        each = progress.silent() if len(corpus.recordings) > 1 else progress

        def one(recording: Recording) -> tuple[str, Annotation]:
            result = aligner.retime(recording, each) if retime else aligner.align(recording, each)
            progress.complain(result.complaint(recording))
            kept = _making_room(result)
            if out:
                write_result(corpus, recording, result.tiers, Path(out), kept)
            return recording.name, with_results(kept, result.tiers)

        aligned = dict(corpus.map(one, progress, "Aligning", labels=retime))
        note_unknown_words(aligner.lexicon, progress, Path(out) if out else None)
    return aligned


def corpus_aligner(corpus: Corpus, model: PathLike | PhoneModel | None) -> CorpusAligner:
    """With `model`, or else the one that the corpus uses."""
    return CorpusAligner(corpus, as_model(model or corpus_model(corpus), PhoneModel), corpus.lexicon)


def _making_room(result: Aligned) -> Annotation:
    """The recording's own tiers, for a copy in which the results have the plain names."""
    names = {tier.name.casefold() for tier in result.tiers}
    tiers = result.original.tiers
    renamed = (
        replace(t, name=f"{t.name} (original)") if t.name.casefold() in names and is_personal(t) else t for t in tiers
    )
    return replace(result.original, tiers=tuple(renamed))


def note_unknown_words(lexicon: Lexicon, progress: Progress, folder: Path | None = None) -> None:
    """In `folder`, they are listed as a dictionary, ready to be corrected and used."""
    if not (words := sorted(lexicon.generated)):
        return
    listed = ", ".join(words[:20]) + " …" * (len(words) > 20)
    progress.note(f"Not in the dictionary, so given a generated pronunciation ({len(words)}): {listed}")
    if folder:
        lines = (f"{word}\t{' '.join(phone.symbol for phone in lexicon.generated[word])}\n" for word in words)
        names = (folder / UNKNOWN_WORDS.replace(".", f"-{n}." if n > 1 else ".") for n in range(1, 10_000))
        text = "".join(lines)
        # An earlier list may have been corrected by hand, so it is never replaced.
        write_atomically(next(path for path in names if not path.exists() or path.read_bytes() == text.encode()), text)

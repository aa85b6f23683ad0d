"""Find the words in long recordings, and cut them out."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from workbench.acoustics.endpoints import Detector
from workbench.alignment.listening import speech_and_vowels
from workbench.annotation.label import Label, Source
from workbench.annotation.model import Annotation, Tier
from workbench.annotation.results import model_tier
from workbench.annotation.signature import signed
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, reporting
from workbench.corpus.batch import Batch
from workbench.corpus.output_folder import Destination
from workbench.corpus.recordings import Recording
from workbench.corpus.roles import END_POINTER, SPEECH
from workbench.errors import FileError
from workbench.formats.audio import AudioFile
from workbench.progress import Progress
from workbench.recording.prompts import Prompt, read_prompts
from workbench.storage import numbered, read_bytes, safe_name, write_atomically

_BLOCK, _ROLL = 30, 0.2  # seconds


def find_words(audio: AudioFile, progress: Progress, pause: float = 0.3) -> Tier:
    """The tier `speech`, with the words numbered."""
    detector, words = Detector(audio.rate, pause, speech_and_vowels), []
    for start in range(0, int(audio.duration) + 1, _BLOCK):
        progress.report(start / audio.duration, "Finding words")
        end = min(start + _BLOCK, audio.duration)
        words += detector.feed(audio.read(start, end).samples, last=start + _BLOCK > audio.duration)
    starts = [signed(max(word.start, words[n - 1].end if n else 0.0)) for n, word in enumerate(words)]
    labels = (
        Label(start if start > 1e-6 else 0.0, min(signed(word.end), audio.duration), str(n), Source.MODEL)
        for n, (start, word) in enumerate(zip(starts, words, strict=True), 1)
    )
    return model_tier(SPEECH, (label for label in labels if label.duration > 0), audio.duration, END_POINTER)


def named(audio: AudioFile, speech: Tier, prompts: Sequence[Prompt]) -> Tier:
    """One word too many or too few would misname all those after it, so the counts must agree."""
    if len(found := speech.labelled) != len(prompts):
        cause = (
            f"{len(found)} words were found, but the list has {len(prompts)}; correct the speech tier in "
            "the editor and cut from there"
        )
        raise FileError(audio.path, cause)
    return model_tier(
        SPEECH,
        [label._replace(text=p.text) for label, p in zip(found, prompts, strict=True)],
        audio.duration,
        END_POINTER,
    )


def cut_words(audio: AudioFile, speech: Tier, folder: Path, progress: Progress) -> list[Path]:
    """A file for each interval, named after its label, with up to 0.2 s of silence on each side.

    No file is replaced, and none is made twice.
    """
    words, paths = speech.labelled, []
    taken = {path.name.partition(".")[0].casefold() for path in folder.glob("*")}
    names = cache(lambda stem: numbered(stem, "_"))
    for n, word in enumerate(words):
        progress.report(n / len(words), "Cutting")
        start = max(word.start - _ROLL, words[n - 1].end if n else 0.0)
        end = min(word.end + _ROLL, words[n + 1].start if n + 1 < len(words) else audio.duration)
        text, content = word.text.strip(), audio.excerpt(start, end)
        name = next(
            name
            for name in names(safe_name(text))
            if name.casefold() not in taken or _holds(folder / f"{name}.wav", content)
        )
        taken.add(name.casefold())
        paths.append(path := folder / f"{name}.wav")
        write_atomically(path, content)
        if not text.isdigit() and not path.with_suffix(".txt").exists():  # a number says nothing of what was spoken
            write_atomically(path.with_suffix(".txt"), text + "\n")
    return paths


def _holds(path: Path, content: bytes) -> bool:
    """Judged by the samples, since a header may hold the time of writing."""
    return path.is_file() and read_bytes(path).partition(b"data")[2] == content.partition(b"data")[2]


def endpoint(
    path: CorpusLike,
    *,
    words: PathLike | None = None,
    cut: bool = False,
    pause: float = 0.3,
    out: PathLike | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> dict[str, Annotation]:
    """Each recording's tier `speech`, by its relative path; labelled from the list `words` if there is one.

    With `out`, write them there; with `cut` too, write each word as a file, in a folder named after its recording.
    """
    corpus, prompts = as_corpus(path), read_prompts(Path(words)) if words else None
    folder = Path(out) if out else None

    def one(recording: Recording, progress: Progress) -> tuple[Tier, bool]:
        """The tier, and whether it has as many words as it should."""
        speech = find_words(audio := corpus.catalogue.audio(recording), progress, pause)
        try:
            return named(audio, speech, prompts) if prompts else speech, True
        except FileError as error:
            progress.complain([error])
            return speech, False

    with reporting(progress) as progress, Batch(corpus, (prompts, cut, pause), scheduler) as batch:
        quiet = progress.silent()

        def write(recording: Recording, result: tuple[Tier, bool]) -> None:
            if folder:
                # The words that are cut out are the new corpus, so the whole take must not be found among them.
                progress.note(
                    *Destination(corpus.labels, folder, links=not cut).write(recording, result[:1], "end-pointing")
                )
            if folder and cut and result[1]:
                cut_words(corpus.catalogue.audio(recording), result[0], recording.output(folder).with_suffix(""), quiet)

        found = batch.each_recording(one, progress, "Finding words", write, folder)
    return {recording.name: Annotation.of([speech]) for recording, (speech, is_right) in found.items() if is_right}

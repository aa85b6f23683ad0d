"""Find the words in long recordings, and cut them out."""

from collections.abc import Sequence
from pathlib import Path

from workbench.acoustics.endpoints import Detector
from workbench.annotation.edits import model_tier
from workbench.annotation.model import Annotation, Label, Tier
from workbench.commands.inputs import PathLike, Source, as_corpus, reporting
from workbench.commands.outputs import write_result
from workbench.corpus.recordings import Recording
from workbench.corpus.turns import SPEECH
from workbench.errors import FileError
from workbench.formats.audio import AudioFile
from workbench.progress import Progress
from workbench.recording.prompts import Prompt, read_prompts, scripted
from workbench.storage import write_atomically

_BLOCK, _ROLL = 30, 0.2  # seconds


def find_words(audio: AudioFile, progress: Progress, pause: float = 0.3) -> Tier:
    """The tier `speech`, with the words numbered."""
    detector, words = Detector(audio.rate, pause), []
    for start in range(0, int(audio.duration) + 1, _BLOCK):
        progress.report(start / audio.duration, "Finding words")
        end = min(start + _BLOCK, audio.duration)
        words += detector.feed(audio.read(start, end).samples, last=start + _BLOCK > audio.duration)
    starts = [max(word.start, words[n - 1].end if n else 0.0) for n, word in enumerate(words)]
    labels = (
        Label(start, min(word.end, audio.duration), str(n))
        for n, (start, word) in enumerate(zip(starts, words, strict=True), 1)
    )
    return model_tier(SPEECH, (label for label in labels if label.duration > 0), audio.duration)


def named(audio: AudioFile, speech: Tier, prompts: Sequence[Prompt]) -> Tier:
    """One word too many or too few would misname all those after it, so the counts must agree."""
    if len(found := speech.labelled) != len(prompts):
        cause = (
            f"{len(found)} words were found, but the list has {len(prompts)}; correct the speech tier in "
            "the editor and cut from there"
        )
        raise FileError(audio.path, cause)
    return model_tier(
        SPEECH, [label._replace(text=p.text) for label, p in zip(found, prompts, strict=True)], audio.duration
    )


def cut_words(audio: AudioFile, speech: Tier, folder: Path, progress: Progress) -> list[Path]:
    """A file for each interval, named after its label, with up to 0.2 s of silence on each side. None is replaced."""
    words, paths = speech.labelled, []
    script = scripted(
        [Prompt(target=word.text.strip()) for word in words],
        "",
        1,
        None,
        [p.name.partition(".")[0] for p in folder.glob("*")],
    )
    for n, (word, prompt) in enumerate(zip(words, script, strict=True)):
        progress.report(n / len(words), "Cutting")
        start = max(word.start - _ROLL, words[n - 1].end if n else 0.0)
        end = min(word.end + _ROLL, words[n + 1].start if n + 1 < len(words) else audio.duration)
        if not prompt.text.isdigit():  # a mere number says nothing of what was spoken
            write_atomically(folder / f"{prompt.name}.txt", prompt.text + "\n")
        paths.append(folder / f"{prompt.name}.wav")
        audio.export(start, end, paths[-1])
    return paths


def endpoint(
    path: Source,
    *,
    words: PathLike | None = None,
    cut: bool = False,
    pause: float = 0.3,
    out: PathLike | None = None,
    progress: Progress | None = None,
) -> dict[str, Annotation]:
    """Each recording's tier `speech`, by its relative path; labelled from the list `words` if there is one.

    With `out`, write them there; with `cut` too, write each word as a file, in a folder named after its recording.
    """
    corpus, prompts = as_corpus(path), read_prompts(Path(words)) if words else None
    with reporting(progress) as progress:
        each = progress.silent() if len(corpus.recordings) > 1 else progress

        def one(recording: Recording) -> tuple[str, Annotation]:
            speech = find_words(audio := corpus.audio(recording), each, pause)
            try:
                speech = named(audio, speech, prompts) if prompts else speech
            finally:
                if out:
                    write_result(corpus, recording, [speech], Path(out))
            if out and cut:
                cut_words(audio, speech, recording.output(Path(out)).with_suffix(""), each)
            return recording.name, Annotation.of([speech])

        return dict(corpus.map(one, progress, "Finding words"))

"""Each subcommand's options. The work itself loads only when it is asked for, so that help comes at once."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import workbench
from workbench.cli.arguments import (
    Bigram,
    Dictionary,
    Features,
    Labels,
    Language,
    Model,
    OutFolder,
    OutModel,
    OutTable,
    OwnTier,
    Recordings,
    Scheduler,
    Sets,
    Words,
)
from workbench.cli.terminal import show_tables, working
from workbench.errors import UsageError, WorkbenchError

app = typer.Typer(
    help="A speech workbench for phoneticians. With no command, `workbench [PATH]` opens the window.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        typer.echo(f"Speech Workbench {workbench.__version__}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


@app.command("open")
def open_window(path: Annotated[Path | None, Argument(help="A recording or a folder.")] = None) -> None:
    """Open the window. The word `open` may be left out."""
    from workbench.gui.start import start

    try:
        raise typer.Exit(start(path))
    except WorkbenchError as error:
        typer.echo(f"error: {error}", err=True)
        raise typer.Exit(1) from error


@app.command()
def demo(folder: Annotated[Path, Argument(metavar="DIR", help="A new folder.")]) -> None:
    """Copy the demo corpus, to try the other commands on."""
    with working(bar=False):
        workbench.demo(folder)


@app.command()
def evaluate(
    path: Recordings,
    out: OutFolder,
    tier: OwnTier = None,
    keep: Annotated[bool, Option("--keep", help="Also keep the results and models with the corpus.")] = False,
    test: Annotated[Path | None, Option(metavar="PATH", help="Test on this, instead of cross-validating.")] = None,
    recipe: Annotated[list[str] | None, Option(metavar="R", help="A recipe to include; may be repeated.")] = None,
    features: Features = None,
    bigram: Bigram = False,
    bigram_sees_test: Annotated[
        bool, Option("--bigram-with-test", help="Also count bigrams over the test words, as Huckvale did.")
    ] = False,
    tables: Annotated[bool, Option("--tables", help="Produce all of Huckvale's tables.")] = False,
    folds: Annotated[int, Option(help="Parts in the cross-validation.")] = 3,
    train_labels: Labels = "transcription",
    test_labels: Labels = "transcription",
    dictionary: Dictionary = None,
) -> None:
    """Train recognisers and score them on speech that they never saw."""
    with working() as progress:
        from workbench.evaluation.summary import headline_tables

        if tier is not None:
            if recipe or features or bigram or bigram_sees_test or tables:
                raise UsageError("--tier goes with none of --recipe, --features, --bigram and --tables.")
            show_tables(
                workbench.evaluate(
                    path, tier=tier, test=test, folds=folds, keep=keep, out=out, progress=progress
                ).tables()
            )
            typer.echo(f"Report: {out / 'report.html'}")
            return
        evaluation = workbench.evaluate(
            path,
            keep=keep,
            test=test,
            recipes=recipe or (),
            features=features,
            bigram=bigram,
            bigram_sees_test=bigram_sees_test,
            tables=tables,
            folds=folds,
            train_labels=train_labels,
            test_labels=test_labels,
            dictionary=dictionary,
            out=out,
            progress=progress,
        )
        show_tables(headline_tables(evaluation))
        typer.echo(f"Report: {out / 'report.html'}")


@app.command()
def train(
    kind: Annotated[str, Argument(metavar="tiers|vowels|aligner")],
    path: Recordings,
    out: OutModel,
    tier: OwnTier = None,
    recipe: Annotated[str | None, Option(metavar="R", help="How to train it.")] = None,
    features: Features = None,
    bigram: Bigram = False,
    labels: Labels = "transcription",
    dictionary: Dictionary = None,
    language: Language = None,
) -> None:
    """Train a model on recordings with labels or transcripts."""
    with working() as progress:
        workbench.train(
            kind,
            path,
            tier=tier,
            recipe=recipe,
            features=features,
            bigram=bigram,
            labels=labels,
            dictionary=dictionary,
            language=language,
            out=out,
            progress=progress,
        )


@app.command()
def recognise(
    path: Recordings,
    out: OutFolder,
    model: Model = None,
    words: Words = None,
    dictionary: Dictionary = None,
    scheduler: Scheduler = None,
) -> None:
    """Recognise tiers, and with a word list, the word."""
    with working() as progress:
        workbench.recognise(
            path, model=model, words=words, dictionary=dictionary, out=out, scheduler=scheduler, progress=progress
        )


@app.command()
def classify(
    path: Recordings,
    out: OutTable,
    model: Model = None,
    network: Annotated[Path | None, Option(metavar="DIR", help="Also write each network of segments here.")] = None,
    scheduler: Scheduler = None,
) -> None:
    """Give each vowel's probabilities, finding the vowels if they are not labelled."""
    with working() as progress:
        workbench.classify(path, model=model, out=out, network=network, scheduler=scheduler, progress=progress)


@app.command()
def transcribe(
    path: Recordings,
    out: OutFolder,
    model: Annotated[
        str,
        Option(
            metavar="M",
            help="Whisper's tiny (151 MB), base (290 MB), small (967 MB) or turbo (1,618 MB), downloaded on first use; "
            "a folder that holds a Whisper; phones, for a draft in IPA; or none, for turns to type.",
        ),
    ] = "small",
    language: Language = None,
    speakers: Annotated[int | None, Option(metavar="N", help="How many speak; by default they are counted.")] = None,
    name: Annotated[
        list[str] | None, Option("--name", metavar="NAME", help="Spell a name so; may be repeated.")
    ] = None,
    dictionary: Dictionary = None,
    scheduler: Scheduler = None,
) -> None:
    """Find the speakers, words and phones of recordings that have no transcript."""
    with working() as progress:
        from workbench.transcription.published import megabytes_to_fetch

        if path.exists() and (size := megabytes_to_fetch(model)):
            typer.echo(f"Fetching {size:,} MB of models from Hugging Face, once. No audio is sent.", err=True)
        workbench.transcribe(
            path,
            model=model,
            language=language,
            speakers=speakers,
            names=name or (),
            dictionary=dictionary,
            out=out,
            scheduler=scheduler,
            progress=progress,
        )


@app.command()
def align(
    path: Recordings,
    out: OutFolder,
    model: Model = None,
    retime: Annotated[bool, Option("--retime", help="Keep the phone labels, and find their times afresh.")] = False,
    dictionary: Dictionary = None,
    language: Language = None,
    scheduler: Scheduler = None,
) -> None:
    """Find the words and phones of each transcript."""
    with working() as progress:
        workbench.align(
            path,
            model=model,
            retime=retime,
            dictionary=dictionary,
            language=language,
            out=out,
            scheduler=scheduler,
            progress=progress,
        )


@app.command()
def annotate(path: Recordings, out: OutFolder, dictionary: Dictionary = None) -> None:
    """Give monosyllables Huckvale's sub-phonemic labels and tiers."""
    with working() as progress:
        workbench.annotate(path, dictionary=dictionary, out=out, progress=progress)


@app.command()
def design(
    out: OutFolder,
    dictionary: Dictionary = None,
    words: Words = None,
    grammar: Annotated[str, Option(metavar="FILE", help="A syllable grammar.")] = "huckvale",
    language: Language = None,
) -> None:
    """Choose training and test words that cover a syllable grammar."""
    with working():
        show_tables(
            [
                workbench.design(
                    dictionary=dictionary, words=words, grammar=grammar, language=language or "en-us", out=out
                ).summary
            ]
        )


@app.command()
def learn(
    path: Recordings,
    out: OutModel,
    model: Model = None,
    redo: Annotated[bool, Option("--redo", help="Then realign unchecked labels, in place.")] = False,
    dictionary: Dictionary = None,
) -> None:
    """Tune the aligner to the boundaries that you have corrected, accepted or checked."""
    with working() as progress:
        show_tables(
            [workbench.learn(path, model=model, redo=redo, dictionary=dictionary, out=out, progress=progress).table]
        )


@app.command()
def download(
    source: Annotated[Path | None, Option("--from", metavar="DIR", help="Take it from this folder.")] = None,
    whisper: Annotated[str | None, Option(metavar="SIZE", help="Fetch what `transcribe --model SIZE` needs.")] = None,
) -> None:
    """Fetch the large encoder (967 MB), or a transcriber."""
    with working() as progress:
        typer.echo(workbench.download(source=source, whisper=whisper, progress=progress))


@app.command()
def measure(
    path: Recordings,
    out: OutTable,
    sets: Sets = None,
    tier: Annotated[str, Option(metavar="NAME", help="Measure this tier's labels, instead of phones.")] = "",
    points: Annotated[int, Option(metavar="N", min=0, help="Points in each pitch contour and fricative.")] = 0,
    unlabelled: Annotated[bool, Option("--unlabelled", help="Also find vowels where there are no phones.")] = False,
    tracks: Annotated[bool, Option("--tracks", help="Give a row for every 5% of each vowel.")] = False,
    summary: Annotated[Path | None, Option(metavar="CSV", help="Also write each speaker's vowel summary.")] = None,
    scheduler: Scheduler = None,
) -> None:
    """Measure vowels, or stops, voice quality, pitch contours or fricatives."""
    with working() as progress:
        workbench.measure(
            path,
            sets=sets or (),
            tier=tier,
            points=points,
            unlabelled=unlabelled,
            tracks=tracks,
            out=out,
            summary=summary,
            scheduler=scheduler,
            progress=progress,
        )


@app.command()
def vot(path: Recordings) -> None:
    """Propose each stop's VOT on a tier, in place, to be corrected and then measured."""
    with working() as progress:
        typer.echo(f"Recordings with proposals on the tier “vot”: {workbench.propose_vots(path, progress=progress):,}")


@app.command()
def track(
    path: Recordings,
    out: OutTable,
    pitch_tiers: Annotated[Path | None, Option(metavar="DIR", help="Also write a PitchTier for each.")] = None,
    scheduler: Scheduler = None,
) -> None:
    """Give f0, formants, intensity and voice measures every 5 ms."""
    with working() as progress:
        workbench.track(path, out=out, pitch_tiers=pitch_tiers, scheduler=scheduler, progress=progress)


@app.command()
def endpoint(
    path: Recordings,
    out: OutFolder,
    words: Words = None,
    cut: Annotated[bool, Option("--cut", help="Also write each word as a file, named from the list.")] = False,
    pause: Annotated[float, Option(min=0.1, help="Seconds of silence that end a word; longer for phrases.")] = 0.3,
    scheduler: Scheduler = None,
) -> None:
    """Find the words in long recordings."""
    with working() as progress:
        workbench.endpoint(path, words=words, cut=cut, pause=pause, out=out, scheduler=scheduler, progress=progress)


@app.command()
def record(
    prompts: Annotated[Path, Argument(metavar="PROMPTS", help="A list of prompts, or a session's folder to resume.")],
    out: Annotated[Path, Option(metavar="DIR", file_okay=False, help="The corpus.")] = Path(),
    speaker: str = "",
    device: Annotated[str, Option(help="Part of its name.")] = "",
    rate: Annotated[int, Option(help="In Hz; by default the device's own.")] = 0,
    carrier: Annotated[str, Option(help="Such as 'Say {} again'.")] = "",
    repetitions: Annotated[int, Option(min=1)] = 1,
    shuffle: Annotated[bool, Option("--shuffle")] = False,
    rename: Annotated[bool, Option("--rename", help="Only rename the takes of a session that slipped.")] = False,
) -> None:
    """Record a list hands-free. Ctrl+C stops; nothing is lost."""
    from workbench.cli.prompter import record_in_terminal, rename_in_terminal
    from workbench.recording.session import Session

    with working(bar=False) as progress:
        if rename:
            rename_in_terminal(prompts)
        elif prompts.is_dir():
            record_in_terminal(Session(prompts), progress)
        else:
            session = workbench.new_session(
                out,
                prompts,
                carrier=carrier,
                repetitions=repetitions,
                shuffle=shuffle,
                speaker=speaker,
                device=device,
                rate=rate,
            )
            record_in_terminal(session, progress)


@app.command()
def search(
    path: Recordings,
    pattern: Annotated[str, Argument(metavar="PATTERN", help="A regular expression that a whole label must match.")],
    out: OutTable,
    tier: Annotated[str, Option(help="Search only this tier.")] = "",
    context: Annotated[str, Option(metavar="PATTERN", help="What a label around it must match.")] = "",
    context_tier: Annotated[str, Option(help="The tier of that label.")] = "",
    sets: Sets = None,
    audio: Annotated[Path | None, Option(metavar="DIR", help="Also write each hit as audio with labels.")] = None,
    scheduler: Scheduler = None,
) -> None:
    """Find labels, with their duration, pitch, intensity and spectral moments."""
    with working() as progress:
        workbench.search(
            path,
            pattern,
            tier=tier,
            context=context,
            context_tier=context_tier,
            sets=sets or (),
            out=out,
            audio=audio,
            scheduler=scheduler,
            progress=progress,
        )


@app.command()
def agree(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Labellings, or one corpus that listeners heard.")],
    tier: Annotated[str | None, Option(help="Compare only this tier.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", file_okay=False, help="Also write a report here.")] = None,
) -> None:
    """Measure agreement between labellings."""
    with working() as progress:
        show_tables(workbench.agree(*paths, tier=tier, out=out, progress=progress).tables)


@app.command()
def convert(
    source: Annotated[Path, Argument(metavar="IN")],
    target: Annotated[Path, Argument(metavar="OUT")],
    tier: Annotated[str | None, Option(help="Convert only this tier.")] = None,
    format: Annotated[
        str | None, Option(help="textgrid, eaf, htk, mlf, timit, xwaves, audacity, text, docx or srt.")
    ] = None,
) -> None:
    """Convert labels from one format to another, by extension."""
    with working() as progress:
        for path in workbench.convert(source, target, tier=tier, format=format, progress=progress):
            typer.echo(path)

"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Recordings = Annotated[Path, Argument(metavar="PATH", help="A recording, or a folder that is searched recursively.")]
OutFolder = Annotated[Path, Option(metavar="DIR", file_okay=False, help="The folder to write to.")]
OutTable = Annotated[Path, Option(metavar="CSV", dir_okay=False, help="The table to write: .csv, .tsv or .xlsx.")]
OutModel = Annotated[Path, Option(metavar="MODEL", dir_okay=False, help="The model file to write.")]
Model = Annotated[
    Path | None, Option("--model", metavar="MODEL", help="From `workbench train`; by default the shipped one.")
]
Features = Annotated[str | None, Option(metavar="cepstral|vocoder", help="The front end of Huckvale's systems.")]
Bigram = Annotated[bool, Option("--bigram", help="Weight sequences by bigrams from the training labels.")]
Dictionary = Annotated[Path | None, Option(metavar="FILE", help="Pronunciations, as for MFA or in CMU's form.")]
Words = Annotated[Path | None, Option(metavar="LIST", help="A file of words, one a line.")]
Language = Annotated[str | None, Option(metavar="CODE", help="A code or an English name, such as en-gb or French.")]
Labels = Annotated[str, Option(metavar="SOURCE", help="Vowel labels: transcription, listeners, or one listener.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Sets = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="S",
        help="vowels, stops, voice, pitch, fricatives, spectrum or FILE.py:FUNCTION; may be repeated.",
    ),
]
OwnTier = Annotated[
    str | None, Option("--tier", metavar="NAME", help="Teach this tier of your own, from its examples.")
]

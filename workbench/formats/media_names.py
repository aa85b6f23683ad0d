"""Telling recordings from other files by their names, or by their first bytes."""

from pathlib import Path

import soundfile

from workbench.storage import as_spelt_on_disk

LOSSY_SUFFIXES = (".ogg", ".oga", ".opus", ".mp3", ".m4a", ".wma")
# Two of these under one stem are rivals for its labels.
SOUND_SUFFIXES = (
    *(".wav", ".flac", ".aiff", ".aif", ".aifc", ".sph", ".nist", ".au", ".snd"),
    *(".caf", ".w64", ".rf64", ".bwf", *LOSSY_SUFFIXES),
)
# These are what telephones, dictating machines and cameras make, and are often kept beside a WAV that was made from
# them. A few cannot be read, and are listed so that they are refused by name.
ORIGINAL_SUFFIXES = (
    *(".shn", ".wv", ".ape", ".aac", ".m4b", ".mka", ".weba", ".mp2", ".mpga", ".ac3", ".eac3", ".spx", ".amr", ".awb"),
    *(".gsm", ".3ga", ".qta", ".oma", ".ra", ".dss", ".ds2", ".dvf", ".msv", ".pcm"),
    *(".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".mpg", ".mpeg", ".mts", ".m2ts", ".ts"),
    *(".vob", ".mxf", ".dv", ".3gp", ".3g2", ".flv", ".ogv", ".rm"),
)
AUDIO_SUFFIXES = (*SOUND_SUFFIXES, *ORIGINAL_SUFFIXES)  # They are in order of preference, where files share a stem.

# SPHERE, AMR, Matroska and ASF files start with these.
_SIGNATURES = (b"NIST_1A", b"#!AMR", b"\x1a\x45\xdf\xa3", b"\x30\x26\xb2\x75")
# MPEG-4 files have one of these after four bytes. Photographs in the same container have other brands.
_MPEG4_BRANDS = (b"ftypM4", b"ftypmp4", b"ftypiso", b"ftypqt", b"ftyp3g", b"ftypdash")


def is_audio(path: Path) -> bool:
    """Whether a file holds a recording, whatever its name. Nothing is decoded."""
    try:
        with path.open("rb") as file:
            start = file.read(12)
        if not start.startswith(_SIGNATURES) and not start.startswith(_MPEG4_BRANDS, 4):
            soundfile.info(path)
    except (soundfile.LibsndfileError, TypeError, OSError):
        return False
    return True


def audio_beside(labels: Path) -> Path | None:
    """The recording that shares a label file's stem."""
    candidates = (labels.with_suffix(suffix) for lower in AUDIO_SUFFIXES for suffix in (lower, lower.upper()))
    return next(filter(Path.is_file, map(as_spelt_on_disk, candidates)), None)

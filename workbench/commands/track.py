"""Whole recordings' f0, formants, intensity and voice measures, every 5 ms."""

from pathlib import Path

import numpy as np

from workbench.acoustics.pitch import Pitch
from workbench.acoustics.sound import Array
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, reporting
from workbench.corpus.batch import Batch
from workbench.corpus.pitch_corrections import PitchCorrections
from workbench.corpus.recordings import Recording
from workbench.datasets.utterances import utterances_in
from workbench.formats.pitch_tier import write_pitch_tier
from workbench.formats.tables import write_columns
from workbench.measurements.methods import check_outputs, write_methods
from workbench.measurements.tracks import COLUMNS, METHOD, STEP, whole_tracks
from workbench.progress import Progress

_FIRST_COLUMNS = ("file", "time", "f0", "F1")


def track(
    path: CorpusLike,
    *,
    out: PathLike | None = None,
    pitch_tiers: PathLike | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> dict[str, dict[str, Array]]:
    """Each recording's columns by their names, with NaN where a value is undefined. With `out`, write them as a table.

    Speakers who have a channel each get their own rows. `pitch_tiers` names a folder for a PitchTier of each recording.
    """
    corpus = as_corpus(path)
    corrections = PitchCorrections(corpus.catalogue)

    def one(recording: Recording, progress: Progress) -> dict[str, Array]:
        voices = {each.audio.channel: each.audio for each in utterances_in(corpus, recording, progress.silent())}
        parts = [
            whole_tracks(audio, corrections.of(recording, channel), progress.share(number, len(voices)))
            for number, (channel, audio) in enumerate(sorted(voices.items()))
        ]
        return {name: np.concatenate([part[name] for part in parts]) for name in COLUMNS}

    def write(recording: Recording, columns: dict[str, Array]) -> None:
        for channel in np.unique(columns["channel"]).tolist() if pitch_tiers else ():
            own = columns["channel"] == channel
            name = f"{recording.audio.stem}{f'-{channel}' * (not own.all())}.PitchTier"
            points, end = (
                Pitch(columns["time"][own][1::2], columns["f0"][own][1::2]),
                corpus.catalogue.audio(recording).duration,
            )
            write_pitch_tier(points, (0.0, end), recording.output(Path(pitch_tiers or "")).with_name(name))

    options = [corrections.all_of(each) for each in corpus.catalogue.recordings], str(pitch_tiers)
    with reporting(progress) as progress, Batch(corpus, options, scheduler) as batch:
        progress.note(*check_outputs(Path(out), _FIRST_COLUMNS) if out else ())
        found = batch.each_recording(one, progress.part(0, 0.85), "Tracking", write, effort=4)
        tracks = {recording.name: columns for recording, columns in found.items()}
        if out:
            progress.report(0.85, "Writing")
            write_columns(tracks, COLUMNS, Path(out))
            write_methods(Path(out), corpus, [METHOD], {"step": STEP})
    return tracks

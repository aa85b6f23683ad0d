"""Audio files: whatever libsndfile or FFmpeg reads, a span at a time."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import soundfile

from workbench.acoustics.channels import ChannelStatistics
from workbench.acoustics.sound import Array, Sound, to_sample
from workbench.errors import ContentError, FileError, blaming
from workbench.formats.sample_sources import open_source
from workbench.storage import write_atomically

MAX_HOURS = 48
_STRETCH = 300.0  # seconds
_SURVEY_WINDOWS, _SURVEY_WINDOW = 60, 0.25  # how many, of how many seconds, show what a long file's channels are like


class AudioFile:
    """One channel of a file, numbered from 1.

    Channel 0 is the mean of all, after any that would cancel the others is turned over. A DC offset is taken from the
    samples, unless `keep_offset` asks for them as they were recorded.
    """

    is_heard_once = False  # If so, its features are not worth a place in any cache.

    def __init__(self, path: Path, channel: int = 0, *, keep_offset: bool = False) -> None:
        self.path, self._keeps_offset = path, keep_offset
        self._mix: tuple[Array, float] | None = None
        with blaming(path):
            self._source = source = open_source(path)
            self.rate, self.length = source.rate, source.length
            self.channels, self.subtype = source.channels, source.subtype
            self.channel = channel if self.channels > 1 else 0
            if self.channel > self.channels:
                raise ContentError(f"has {self.channels} channels, so there is no channel {channel}")
            if not self.length:
                raise ContentError("holds no samples")
            if self.duration > MAX_HOURS * 3600:
                raise ContentError(f"longer than the limit of {MAX_HOURS} hours, or its header gives no length")

    @property
    def duration(self) -> float:
        return self.length / self.rate

    def track_notes(self, name: str) -> list[str]:
        """What the user should be told if the file, which they know by `name`, has several audio tracks."""
        track, tracks = self._source.track + 1, self._source.tracks
        advice = "To use another, save it as a sound file of the same name."
        return [f"{name} has {tracks} audio tracks, and only track {track} is used. {advice}"] if tracks > 1 else []

    @property
    def is_short(self) -> bool:
        """Whether a survey of its channels reads all of it."""
        return self.duration <= _SURVEY_WINDOWS * _SURVEY_WINDOW

    @cached_property
    def peak(self) -> float:
        """The largest magnitude; in a long file, that of a minute's worth of samples spread through it."""
        if self.duration <= 60:
            return float(np.abs(self.read().samples).max())
        firsts = np.linspace(0, self.length - self.rate, 120).astype(int)
        weights, offset = self._mix or self._mix_from(self.survey)
        return max(
            (float(np.abs(block @ weights - offset).max(initial=0)) for block in self.glimpses(firsts, self.rate // 2)),
            default=0.0,
        )

    @cached_property
    def each_channel(self) -> "list[AudioFile]":
        if self.channels == 1:
            return [self]
        return [AudioFile(self.path, number + 1, keep_offset=self._keeps_offset) for number in range(self.channels)]

    def read(self, start: float = 0.0, end: float | None = None) -> Sound:
        """A span, silent where it lies outside the file."""
        first = to_sample(start, self.rate)
        last = self.length if end is None else to_sample(end, self.rate)
        return Sound(self.read_windows(np.array([first]), max(0, last - first))[0], self.rate, first / self.rate)

    def read_windows(self, firsts: Array, size: int) -> Array:
        """`size` samples from each of the sample numbers `firsts`, as rows."""
        windows = np.zeros((len(firsts), size), np.float32)
        blocks: Iterable[tuple[int, int, Array]] = self.blocks(firsts, size)
        if self._mix is None:
            statistics: Callable[[], ChannelStatistics] = self.survey
            if self.is_short and len(firsts) == 1 and firsts[0] <= 0 and firsts[0] + size >= self.length:
                blocks = list(blocks)  # these are all that a survey would read, so they are not decoded twice
                statistics = partial(ChannelStatistics.of, [block for _, _, block in blocks], self.channels)
            self._mix = self._mix_from(statistics)
        weights, offset = self._mix
        for row, column, block in blocks:
            part = windows[row, column : column + len(block)]
            for channel in np.flatnonzero(weights):
                part += weights[channel] * block[:, channel]
            part -= offset
        return windows

    def blocks(self, firsts: Array, size: int) -> Iterator[tuple[int, int, Array]]:
        """The (samples, channels) blocks in the file under some windows, each with its window and its place in that."""
        starts = firsts.tolist()
        spans = [(max(first, 0), min(first + size, self._source.length)) for first in starts]
        with blaming(self.path):
            for row, at, block in self._source.blocks(spans):
                yield row, at - starts[row], block

    def glimpses(self, firsts: Array, size: int) -> Iterator[Array]:
        """The (samples, channels) blocks under some windows, or near them if that saves decoding what is between."""
        with blaming(self.path):
            yield from self._source.glimpses(firsts, size)

    def survey(self) -> ChannelStatistics:
        """What the whole file's channels are like."""
        with blaming(self.path):
            status = self.path.stat()
        return _statistics(self.path, status.st_mtime_ns, status.st_size)

    def _mix_from(self, statistics: Callable[[], ChannelStatistics]) -> tuple[Array, float]:
        """Each channel's weight in the samples, and the offset that is taken from their sum."""
        if self.channel or self.channels == 1:
            weights = np.arange(self.channels) == max(0, self.channel - 1)
        else:
            weights = statistics().mixing_weights()
        return weights.astype(np.float32), 0.0 if self._keeps_offset else statistics().offset(weights)

    def export(self, start: float, end: float, path: Path) -> None:
        write_atomically(path, self.excerpt(start, end))

    def excerpt(self, start: float, end: float) -> bytes:
        """A span of every channel as WAV, with the source's own samples."""
        first, last = to_sample(max(0.0, start), self.rate), to_sample(min(end, self.duration), self.rate)
        channels = [AudioFile(self.path, number + 1, keep_offset=True) for number in range(self.channels)]
        samples = np.stack([c.read_windows(np.array([first]), max(0, last - first))[0] for c in channels], axis=1)
        exact = self.subtype in ("PCM_S8", "PCM_U8", "PCM_16", "ULAW", "ALAW")
        subtype, buffer = "PCM_16" if exact else "PCM_24" if self.subtype == "PCM_24" else "FLOAT", io.BytesIO()
        if subtype != "FLOAT":  # as integers, since libsndfile would scale floats by 32767 and read them by 32768
            samples = np.clip(np.rint(samples.astype(np.float64) * 2**31), -(2**31), 2**31 - 1).astype(np.int32)
        soundfile.write(buffer, samples, self.rate, subtype, format="WAV")
        return buffer.getvalue()


@lru_cache(maxsize=1024)
def _statistics(path: Path, modified: int, size: int) -> ChannelStatistics:
    """Survey a file's channels: a short file whole, and a long one in windows. Its time and size key the cache."""
    audio = AudioFile(path)
    window = max(1, round(_SURVEY_WINDOW * audio.rate))
    if audio.is_short:
        firsts, window = np.array([0]), audio.length
    else:
        firsts = np.linspace(0, audio.length - window, _SURVEY_WINDOWS).astype(int)

    def readable_blocks() -> Iterator[Array]:
        with suppress(FileError):  # damage further on must not keep the start of a file from being read
            if audio.is_short:
                yield from (block for _, _, block in audio.blocks(firsts, window))
            else:
                yield from audio.glimpses(firsts, window)

    return ChannelStatistics.of(readable_blocks(), audio.channels)


class Stretch(AudioFile):
    """Part of a long recording, to be analysed as if it were a short one."""

    def __init__(self, whole: AudioFile, start: float, end: float) -> None:
        vars(self).update(vars(whole))
        self._whole, self.start, self._first = whole, start, to_sample(start, whole.rate)
        self.length = min(whole.length, to_sample(end, whole.rate)) - self._first

    def read_windows(self, firsts: Array, size: int) -> Array:
        return self._whole.read_windows(firsts + self._first, size)

    def glimpses(self, firsts: Array, size: int) -> Iterator[Array]:
        return self._whole.glimpses(firsts + self._first, size)


def stretches(audio: AudioFile) -> list[Stretch]:
    """Of five to ten minutes each, which bounds memory; none if the recording is no longer than that."""
    starts = [n * _STRETCH for n in range(int(audio.duration // _STRETCH))]
    return [Stretch(audio, *span) for span in pairwise([*starts, audio.duration])] if len(starts) > 1 else []


def read_audio(path: str | Path, channel: int = 0) -> Sound:
    """A whole recording: one channel, numbered from 1, or by default the mean of all.

    The samples are those in the file, except that a channel that would cancel the others in the mean is turned over.
    """
    return AudioFile(Path(path), channel, keep_offset=True).read()

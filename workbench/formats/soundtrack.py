"""Compressed recordings and the soundtracks of videos, through PyAV.

Times are FFmpeg's. A sound file starts at its first decoded sample, after any encoder delay that it declares. A
video's sound keeps its place beside the pictures, so it may start with silence.
"""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.packet import Packet
from av.stream import Disposition

from workbench.acoustics.sound import Array
from workbench.errors import ContentError

# These store a time with their packets, and can find one quickly. In the rest, FFmpeg counts packets from the start.
_TIMED = ("mov", "matroska", "mpegts", "mpeg", "flv")
# These state their length, and their packets' times say too little. Those of the second kind cannot seek.
_STATED, _SEQUENTIAL = ("rm", "ape", "wv", "dss", "mxf", "dv"), ("nistsphere", "shn")
_COUNTED = ("mp3", "aac", "ac3", "eac3", "amr", "gsm", "oma", "wav", "w64", "aiff", "au", "caf", "ogg", "avi", "asf")
# Playlists are left out, since they would make FFmpeg open other files and addresses.
_OPTIONS = {"format_whitelist": ",".join((*_TIMED, *_STATED, *_SEQUENTIAL, *_COUNTED)), "protocol_whitelist": "file"}
_LEAST_GAP = 0.1  # A shorter jump in the times, in seconds, is jitter. This is the default of FFmpeg's `aresample`.
_TAIL_PACKETS, _TAIL_SECONDS = 16, 2
_RUN_IN = 0.1  # After a seek, decoders take up to so many seconds to settle.
_SILENT, _LISTENING = 1e-4, 60.0  # A track is silent if it stays under this (-80 dB) for its first so many seconds.
_BATCH = 1 << 14  # Samples are converted so many at a time, which is far quicker than a frame at a time.


@dataclass(frozen=True)
class Soundtrack:
    """What a file's sound is like. Finding that out decodes only its first and last few packets."""

    path: Path
    rate: int
    layout: str
    channels: int
    subtype: str  # This is libsndfile's name for samples that hold the decoder's exactly.
    origin: float  # This is the time of sample 0 on the file's own clock, in seconds.
    lead: int  # So many samples of silence come before the first that is decoded.
    length: int
    can_seek: bool
    track: int  # This says which of the file's audio tracks is read, counting from 0.
    tracks: int

    @classmethod
    def of(cls, path: Path) -> "Soundtrack":
        with _opened(path) as (container, stream):
            track, tracks = container.streams.audio.index(stream), len(container.streams.audio)
        if tracks > 1:
            track = next((each for each in dict.fromkeys([track, *range(tracks)]) if _has_sound(path, each)), track)
        with _opened(path, track) as (container, stream):
            if (first := next(_frames(container.demux(stream), stream), None)) is None:
                raise ContentError("holds no samples")
            origin = start = _time(first) or 0.0
            if any(Disposition.attached_pic not in video.disposition for video in container.streams.video):
                origin = min(start, (container.start_time or 0) / av.time_base)
            can_seek = _kind(container) not in _SEQUENTIAL
        rate, layout = first.sample_rate, first.layout
        subtype = "PCM_16" if first.format.bits <= 16 else "FLOAT"
        lead, length = round((start - origin) * rate), round((_end(path, track) - origin) * rate)
        channels, length = layout.nb_channels, max(0, length)
        return cls(path, rate, layout.name, channels, subtype, origin, lead, length, can_seek, track, tracks)

    def decode(self) -> Generator[tuple[int, Array]]:
        """Yield (samples, channels) blocks in order, each after its first sample's number. Gaps are silence."""
        with _opened(self.path, self.track) as (container, stream):
            position, is_timed = self.lead, _kind(container) in _TIMED
            for gap, block in self._blocks(_frames(container.demux(stream), stream, mend=True), is_timed):
                yield position + gap, block
                position += gap + len(block)

    def glimpses(self, firsts: Array, size: int) -> Iterator[Array]:
        """Yield up to `size` samples from near each of the sample numbers `firsts`, decoding nothing between."""
        with _opened(self.path, self.track) as (container, stream):
            run_in = round(_RUN_IN * self.rate)
            for first in firsts.tolist():
                _seek(container, stream, self.origin + max(first, self.lead) / self.rate)
                frames = _first_seconds(_frames(container.demux(stream), stream), (run_in + size) / self.rate)
                if blocks := [block for _, block in self._blocks(frames, is_timed=False)]:
                    yield np.concatenate(blocks)[run_in : run_in + size]

    def _blocks(self, frames: Iterable[AudioFrame], is_timed: bool) -> Iterator[tuple[int, Array]]:
        """Yield samples at the first frame's rate and in its channels, each block after the gap that precedes it."""
        missing, expected = 0.0, self.origin + self.lead / self.rate

        def run_of(frame: AudioFrame) -> tuple[float, str, str, int]:
            """Frames are converted together until there is a gap, or their form changes."""
            nonlocal missing, expected
            if is_timed and (time := _time(frame)) is not None and time - expected > _LEAST_GAP:
                missing, expected = missing + time - expected, time
            expected += frame.samples / frame.sample_rate
            return missing, frame.format.name, frame.layout.name, frame.sample_rate

        filled = 0
        for (seconds, *_), run in groupby(frames, run_of):
            resampler = av.AudioResampler("flt", self.layout, self.rate, frame_size=_BATCH)
            for converted in _converted(run, resampler):
                gap = round(seconds * self.rate) - filled
                filled += gap
                yield gap, np.nan_to_num(converted.to_ndarray().reshape(-1, self.channels), posinf=0, neginf=0)


def _converted(frames: Iterable[AudioFrame], resampler: av.AudioResampler) -> Iterator[AudioFrame]:
    for frame in frames:
        yield from resampler.resample(frame)
    yield from resampler.resample(None)


@contextmanager
def _opened(path: Path, track: int | None = None) -> Iterator[tuple[InputContainer, AudioStream]]:
    """Open a file at one of its audio tracks, or else at the one that FFmpeg prefers."""
    try:
        with av.open(f"file:{path}", container_options=_OPTIONS, metadata_errors="ignore") as container:
            stream = container.streams.best("audio") if track is None else container.streams.audio[track]
            if not isinstance(stream, AudioStream):
                raise ContentError("has no soundtrack")
            if not stream.codec_context:
                raise ContentError("cannot be read as audio (its codec is unknown)")
            yield container, stream
    except av.FFmpegError as error:
        raise ContentError(f"cannot be read as audio ({error.strerror})") from error


def _has_sound(path: Path, track: int) -> bool:
    with suppress(ContentError), _opened(path, track) as (container, stream):
        frames = _first_seconds(_frames(container.demux(stream), stream), _LISTENING)
        with suppress(ValueError):  # The resampler refuses a track that changes its form.
            blocks = _converted(frames, av.AudioResampler("flt", frame_size=_BATCH))
            return any(np.abs(block.to_ndarray()).max(initial=0) > _SILENT for block in blocks)
        return True
    return False


def _kind(container: InputContainer) -> str:
    return container.format.name.partition(",")[0]


def _time(frame: AudioFrame) -> float | None:
    return None if frame.pts is None or frame.time_base is None else frame.time


def _seek(container: InputContainer, stream: AudioStream, time: float) -> None:
    assert stream.time_base
    container.seek(int(time / stream.time_base), stream=stream)


def _frames(packets: Iterable["Packet[AudioStream]"], stream: AudioStream, mend: bool = False) -> Iterator[AudioFrame]:
    """Decode packets. With `mend`, a damaged one gives silence of its length, so that what follows keeps its time."""
    last = None
    for packet in packets:
        try:
            frames = stream.decode(packet)
        except av.FFmpegError:
            if mend and last and packet.duration and (count := round(packet.duration * packet.time_base * last.rate)):
                yield _silence(last, count)
            continue
        for last in frames:
            yield last


def _silence(like: AudioFrame, count: int) -> AudioFrame:
    frame = AudioFrame(like.format.name, like.layout.name, count)
    frame.sample_rate, frame.time_base = like.sample_rate, like.time_base
    for plane in frame.planes:
        plane.update(bytes(plane.buffer_size))
    return frame


def _first_seconds(frames: Iterable[AudioFrame], seconds: float) -> Iterator[AudioFrame]:
    for frame in frames:
        yield frame
        if (seconds := seconds - frame.samples / frame.sample_rate) <= 0:
            return


def _end(path: Path, track: int) -> float:
    """The time at which the sound ends, on the file's own clock. Many headers only estimate it from the bit rate."""
    with _opened(path, track) as (container, stream):
        kind, stated = _kind(container), None
        if stream.duration and stream.time_base:
            stated = float(((stream.start_time or 0) + stream.duration) * stream.time_base)
        if stated and kind in (*_STATED, *_SEQUENTIAL):
            return stated
        end = None
        if kind in (*_TIMED, "asf") and container.duration:
            near_end = stated or ((container.start_time or 0) + container.duration) / av.time_base
            with suppress(av.FFmpegError):
                _seek(container, stream, max(0.0, near_end - _TAIL_SECONDS))
                end = _end_of_packets(container, stream)
    if end is None:  # There is no index, or the file is cut short, or the pictures outlast the sound.
        with _opened(path, track) as (container, stream):
            end = _end_of_packets(container, stream) or 0.0
    return min(end, stated) if stated and kind == "mov" else end  # MPEG-4 says how much of the last packet is padding.


def _end_of_packets(container: InputContainer, stream: AudioStream) -> float | None:
    """Pass over the remaining packets, and decode the last few to see where they end."""
    if _kind(container) in _SEQUENTIAL:
        return sum(frame.samples / frame.sample_rate for frame in _frames(container.demux(stream), stream))
    end = None
    for frame in _frames(deque(container.demux(stream), _TAIL_PACKETS), stream):
        if (start := end if _time(frame) is None else _time(frame)) is not None:
            end = start + frame.samples / frame.sample_rate
    return end

import os
import struct
from fractions import Fraction

import av
import numpy as np
import pytest
import scipy.signal
import soundfile

from workbench import Corpus, Progress, WorkbenchError, read_audio
from workbench.formats import decoded, soundtrack
from workbench.formats.audio import AudioFile

RATE = 48000


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(decoded, "CHUNK", 20_000)


def noise(seconds=3, rate=RATE):
    """Its first third is silent, which makes a variable bit rate vary."""
    samples = scipy.signal.lfilter([0.03], [1, -0.9], np.random.default_rng(0).normal(size=seconds * rate))
    samples[: len(samples) // 3] = 0
    return samples.astype(np.float32)


def encode(path, codec, samples, rate=RATE, delay=0.0, gap_at=None, video=None, options=None, codec_options=None):
    """The sound starts `delay` seconds after the pictures, and its times jump by half a second at sample `gap_at`."""
    with av.open(path, "w", options=options) as file:
        sound = file.add_stream(codec, rate, codec_options, layout="mono")
        sound.bit_rate = 2 * rate
        if video:
            pictures = file.add_stream(video, 5, width=32, height=32)
            for number in range(30):
                picture = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
                picture.pts = number
                file.mux(pictures.encode(picture))
            file.mux(pictures.encode(None))
        packets = []
        for first in range(0, len(samples), 960):
            frame = av.AudioFrame.from_ndarray(samples[None, first : first + 960], "flt", "mono")
            frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), first + round(delay * rate)
            packets += sound.encode(frame)
        for packet in [*packets, *sound.encode(None)]:
            if gap_at and packet.pts >= gap_at:
                packet.pts = packet.dts = packet.pts + rate // 2
            file.mux(packet)
    return path


def lag(heard, original, rate=RATE):
    return (scipy.signal.correlate(heard, original).argmax() - len(original) + 1) / rate


@pytest.mark.parametrize(
    ("name", "codec"), [("a.m4a", "aac"), ("b.m4a", "alac"), ("a.mp3", "libmp3lame"), ("a.webm", "libopus")]
)
def test_encoder_delay_and_padding_are_left_out(tmp_path, name, codec):
    heard = read_audio(encode(tmp_path / name, codec, noise()))
    assert lag(heard.samples, noise()) == 0
    assert heard.duration == pytest.approx(3, abs=0.001)


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.aac", "aac", None),
        ("a.wma", "wmav2", None),
        ("a.mp3", "libmp3lame", {"write_xing": "0"}),
        ("live.webm", "libopus", {"live": "1"}),
    ],
)
def test_any_span_in_any_order_is_what_ffmpeg_decodes(tmp_path, name, codec, options):
    variable = {"abr": "1"} if codec == "libmp3lame" else None
    path = encode(tmp_path / name, codec, noise(), options=options, codec_options=variable)
    with av.open(path) as file:
        whole = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
    audio = AudioFile(path, keep_offset=True)
    assert audio.duration == pytest.approx(len(whole) / RATE, abs=0.001)
    firsts = np.random.default_rng(1).integers(0, len(whole) - 3100, 40)
    assert np.array_equal(audio.read_windows(firsts, 3000), whole[firsts[:, None] + np.arange(3000)])


def test_gsm_in_a_wav_opens_whole(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", noise(rate=8000), 8000, "GSM610")
    assert lag(read_audio(path).samples, noise(rate=8000), 8000) == 0
    assert read_audio(path).duration == pytest.approx(3, abs=0.04)


def test_amr_gives_twenty_milliseconds_a_frame(tmp_path):
    chance = np.random.default_rng(0)
    (tmp_path / "a.amr").write_bytes(b"#!AMR\n" + b"".join(b"\x3c" + chance.bytes(31) for _ in range(150)))
    heard = read_audio(tmp_path / "a.amr")
    assert (heard.rate, heard.duration) == (8000, 3)
    assert heard.samples[-160:].any()


def test_shorten_sphere_has_the_samples_that_its_header_sums(data):
    samples = read_audio(data / "formats/sph2pipe/123_1pcle_shn.sph").samples
    assert (len(samples), int((samples * 32768).astype(int).sum()) % 65536) == (37120, 55857)


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "aac"), ("a.mov", "pcm_s16le"), ("a.mkv", "flac")])
def test_a_soundtrack_keeps_its_place_beside_the_pictures(tmp_path, name, codec):
    heard = read_audio(encode(tmp_path / name, codec, noise(), delay=0.5, video="mpeg4"))
    assert lag(heard.samples, noise()) == pytest.approx(0.5, abs=0.001)
    assert heard.duration == pytest.approx(3.5, abs=0.001)


def test_sound_after_a_dropout_keeps_its_time(tmp_path):
    heard = read_audio(encode(tmp_path / "a.mkv", "pcm_s16le", noise(), gap_at=2 * RATE, video="mpeg4")).samples
    assert lag(heard[: 2 * RATE], noise()) == 0
    assert lag(heard[2 * RATE :], noise()[2 * RATE :]) == pytest.approx(0.5, abs=0.001)


def test_sound_after_a_damaged_packet_keeps_its_time(tmp_path):
    path = encode(tmp_path / "a.m4a", "aac", noise())
    with av.open(path) as file:
        place, size = [(packet.pos, packet.size) for packet in file.demux()][70]
    with path.open("r+b") as file:
        file.seek(place)
        file.write(b"\x5f" * size)
    assert lag(read_audio(path).samples[2 * RATE :], noise()[2 * RATE :]) == 0


def test_opening_decodes_only_the_start_and_nothing_is_decoded_twice(tmp_path, monkeypatch):
    path, decode, done = encode(tmp_path / "a.m4a", "alac", noise(63, 8000), 8000), soundtrack.Soundtrack.decode, []
    monkeypatch.setattr(soundtrack.Soundtrack, "decode", lambda self: (done.append(b[0]) or b for b in decode(self)))
    audio = AudioFile(path)
    assert (audio.duration, done) == (63, [])
    assert audio.peak == pytest.approx(np.abs(noise(63, 8000)).max(), rel=0.2)
    audio.read(0, 1)
    assert max(done) < 2 * decoded.CHUNK
    first = audio.read().samples
    decoded._decoder.cache_clear()
    assert np.array_equal(AudioFile(path).read().samples, first)
    assert len(done) == len(set(done))


def test_the_cache_is_bounded_and_a_replaced_file_is_decoded_afresh(tmp_path, home, monkeypatch):
    monkeypatch.setattr(decoded, "DISK_BYTES", 200_000)
    for samples in (noise(), noise(), noise(4)[::-1].copy()):
        path = encode(tmp_path / "a.m4a", "alac", samples)
        assert np.abs(read_audio(path).samples - samples).max() < 1e-4
        assert np.abs(AudioFile(path).read(1, 2).samples - samples[RATE : 2 * RATE]).max() < 1e-4
    assert 0 < sum(path.stat().st_size for path in home.rglob("*.npy")) <= 200_000


def test_a_cached_chunk_of_the_wrong_size_is_decoded_again(tmp_path, home):
    first = read_audio(path := encode(tmp_path / "a.m4a", "alac", noise())).samples
    for chunk in home.rglob("*.npy"):
        np.save(chunk, np.ones((5, 1), np.float32))
    assert np.array_equal(read_audio(path).samples, first)


def test_a_video_without_sound_is_refused_by_name(tmp_path):
    with av.open(tmp_path / "a.mp4", "w") as file:
        pictures = file.add_stream("mpeg4", 5, width=32, height=32)
        file.mux([*pictures.encode(av.VideoFrame(32, 32)), *pictures.encode(None)])
    with pytest.raises(WorkbenchError, match=r"a\.mp4: has no soundtrack"):
        read_audio(tmp_path / "a.mp4")


@pytest.mark.skipif(os.name == "nt", reason="files are not sparse there")
@pytest.mark.parametrize(("declared", "after"), [(None, b""), (None, b"LIST\4\0\0\0INFO"), (2**32 - 1, b""), (0, b"")])
def test_a_wav_of_over_four_gigabytes_opens_whole(tmp_path, declared, after):
    size = 9 * 3600 * 44100 * 4
    with (path := tmp_path / "a.wav").open("wb") as file:
        file.write(b"RIFF" + struct.pack("<I", (size + 36) % 2**32) + b"WAVEfmt ")
        file.write(struct.pack("<IHHIIHH", 16, 1, 2, 44100, 176400, 4, 16))
        file.write(b"data" + struct.pack("<I", size % 2**32 if declared is None else declared))
        file.seek(44 + size - 4)
        file.write(struct.pack("<hh", 8192, 16384) + after)
    audio = AudioFile(path, 2, keep_offset=True)
    assert audio.duration == 9 * 3600
    assert audio.read_windows(np.array([audio.length - 2]), 3).tolist() == [[0, 0.5, 0]]


@pytest.mark.parametrize(("gains", "used"), [((0, 1), 2), ((1, 0.5), 1)])
def test_of_several_tracks_one_with_sound_is_used_and_named(tmp_path, gains, used):
    with av.open(tmp_path / "a.mkv", "w") as file:
        streams = [file.add_stream("pcm_f32le", RATE, layout="mono") for _ in gains]
        for stream, gain in zip(streams, gains, strict=True):
            frame = av.AudioFrame.from_ndarray(gain * noise()[None], "flt", "mono")
            frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), 0
            file.mux([*stream.encode(frame), *stream.encode(None)])
    assert np.array_equal(read_audio(tmp_path / "a.mkv").samples, noise())
    corpus, progress = Corpus(tmp_path), Progress()
    corpus.labels.read_fitted(corpus.catalogue.recordings[0], progress)
    assert f"2 audio tracks, and only track {used} is used" in progress.notes[0]

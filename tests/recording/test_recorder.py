import errno
import threading
import wave

import numpy as np
import pytest
import soundfile

from tests.recording.fake_device import until
from tests.virtual_audio import demo_word, spoken_list
from workbench import Corpus, Sound, WorkbenchError, new_session, read_annotation, read_audio
from workbench.recording import checks
from workbench.recording.labeller import Labeller
from workbench.recording.microphone import input_devices
from workbench.recording.recorder import Recorder
from workbench.recording.session import Session
from workbench.recording.setup import LEVEL_PRESETS
from workbench.recording.take import MISMATCH


@pytest.fixture
def booth(device, tmp_path):
    class Booth:
        def start(self, prompts=None, session=None, **setup):
            self.session = session or new_session(tmp_path, prompts, speaker="Åsa/1", **setup)
            self.labeller = Labeller(self.session, lambda: None)
            self.recorder = Recorder(self.session, lambda: None, self.labeller.add)
            return self

        def say(self, *words, **options):
            device.say(spoken_list(words, **options)[0])
            self.settle()

        def settle(self):
            until(lambda: self.recorder._now >= self.recorder._stream.duration - 1e-6 or not self.recorder.is_running)
            self.recorder._jobs.put((done := threading.Event()).set)
            until(lambda: done.is_set() or not self.recorder.is_running)

        def stop(self):
            self.recorder.stop()
            self.labeller.finish()
            self.session.close()

        @property
        def corpus(self):
            return sorted(path.stem for path in tmp_path.glob("Åsa_1/*.wav"))

    yield (own := Booth())
    if hasattr(own, "recorder"):
        own.stop()


def test_each_word_lands_in_the_corpus_lossless_with_its_text_and_aligned(booth, tmp_path):
    booth.start(["fish", "coat", "cheese"], channel=2, bits=16).say("fish", "coat", "cheese")
    booth.stop()
    assert [recording.name for recording in Corpus(tmp_path).catalogue.recordings] == [
        f"Åsa_1/{w}.wav" for w in ("cheese", "coat", "fish")
    ]
    take, stream = read_audio(tmp_path / "Åsa_1/coat.wav"), read_audio(next(tmp_path.glob("*/*/stream-1.wav")))
    assert take.samples.tobytes() in stream.samples.tobytes()
    assert (take.rate, (tmp_path / "Åsa_1/coat.txt").read_text()) == (16000, "coat\n")
    labels = read_annotation(tmp_path / "Åsa_1/coat.TextGrid")
    assert [label.text for label in labels["phones"].labelled] == ["K", "OW1", "T"]
    assert labels["speech"].labelled[0].start == pytest.approx(0.3)
    assert not any(take.flags for take in booth.session.takes.values())


def test_a_bad_level_is_rejected_with_the_reason_and_prompted_again(booth):
    booth.start(["fish", "coat"]).say(demo_word("fish", 0.004), noise=1e-5)
    assert "too quiet" in booth.recorder.message
    booth.say(demo_word("fish", 3).clip(-1, 1))
    assert ("overloaded" in booth.recorder.message, booth.corpus) == (True, [])
    booth.say("fish")
    assert (booth.corpus, booth.session.prompt.target, len(list(booth.session.folder.glob("takes/*.wav")))) == (
        ["fish"],
        "coat",
        3,
    )


def test_huckvales_rule_wants_a_peak_within_6_db_of_full_scale(booth):
    quietest, loudest = LEVEL_PRESETS["Huckvale's rule"]
    booth.start(["fish"], quietest=quietest, loudest=loudest).say(demo_word("fish", 0.45), demo_word("fish", 0.99))
    assert [bool(take.rejected) for take in booth.session.takes.values()] == [True, False]


def test_noise_dropouts_and_a_wrong_word_are_flagged(booth, device):
    booth.start(["fan", "fan", "judge", "fan"])
    samples, ((start, end),) = spoken_list(["fan"])
    samples[round(8000 * (start + end)) :][:160] = 0
    device.say(samples)
    device.overflows = True
    booth.say("fan")
    device.overflows = False
    booth.say("fish")
    for _ in range(5):  # the noise floor follows the room
        booth.say(noise=0.006)
    booth.say("fan", noise=0.006)
    booth.stop()
    flags = [take.flags for take in booth.session.takes.values()]
    assert (flags[:3], flags[3][0][:5]) == ([("dropout",), ("dropout",), (MISMATCH,)], "noisy")


def test_reject_skip_and_back_keep_old_takes_out_of_the_corpus(booth):
    booth.start(["fish", "coat", "moon"]).say("fish")
    booth.recorder.reject()
    booth.settle()
    assert (booth.corpus, booth.session.position) == ([], 0)
    booth.recorder.move(1)
    booth.say("coat")
    booth.recorder.move(-1)
    booth.say("coat", "moon")
    assert booth.corpus == ["coat", "moon"]
    assert [take.rejected for take in booth.session.takes.values()] == ["by the operator", "retaken", "", ""]
    assert all(booth.session.own_file(take).exists() for take in booth.session.takes.values())


def test_a_replay_or_a_pause_makes_no_take(booth):
    booth.start(["fish"]).recorder.ignore(3)
    booth.say("fish")
    booth.recorder.start_or_stop()
    booth.say("fish")
    assert booth.session.takes == {}


@pytest.mark.parametrize("mode", ["manual", "continuous"])
def test_manual_and_continuous_takes_run_from_start_to_stop(booth, tmp_path, mode):
    booth.start(["keep thin"], mode=mode).say("dog")
    booth.recorder.start_or_stop()
    booth.say("keep", "thin")
    booth.recorder.start_or_stop()
    booth.say()
    (take,) = booth.session.takes.values()
    spans = spoken_list(["keep", "thin"])[1]
    assert take.end - take.start == pytest.approx(
        spans[1][1] - spans[0][0] if mode == "manual" else spans[1][1] + 1.25, abs=0.1
    )
    assert len(booth.corpus) == 1


def test_an_unplugged_device_keeps_what_was_captured_and_the_session_resumes(booth, device):
    booth.start(["fish", "coat"]).say("fish")
    device.is_plugged_in = False
    until(lambda: not booth.recorder.is_running)
    booth.stop()
    assert "unplugged" in booth.recorder.failure
    assert read_audio(booth.session.folder / "stream-1.wav").duration >= len(spoken_list(["fish"])[0]) / 16000
    device.is_plugged_in = True
    booth.start(session=Session(booth.session.folder)).say("coat")
    assert booth.corpus == ["coat", "fish"]


def test_a_device_plugged_in_late_is_found_and_one_that_refuses_a_rate_uses_its_own(booth, device):
    device.is_plugged_in = False
    assert input_devices(rescan=True) == []
    with pytest.raises(WorkbenchError, match="no input device"):
        booth.start(["fish"])
    device.is_plugged_in = True
    assert len(input_devices(rescan=True)) == 1
    booth.start(["fish"], rate=44100)
    assert (booth.recorder.rate, "refuses 44100 Hz" in booth.recorder.message) == (16000, True)


def test_a_microphone_that_gives_only_zeros_is_said_to_and_a_cold_one_is_waited_for(booth, device):
    assert not booth.start(["fish"]).recorder.is_ready
    device.say(np.zeros(56000))
    booth.settle()
    assert (booth.recorder.is_ready, "permission" in booth.recorder.message) == (True, True)


def test_a_full_disk_stops_the_session_with_a_clear_message(booth, device, monkeypatch):
    def no_room(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    booth.start(["fish", "coat"]).say("fish")
    monkeypatch.setattr(wave.Wave_write, "writeframes", no_room)
    device.say(np.zeros(400))
    until(lambda: not booth.recorder.is_running)
    assert ("The disk is full" in booth.recorder.failure, booth.corpus) == (True, ["fish"])


def test_continuous_recording_that_was_killed_is_recovered(booth, tmp_path):
    session = new_session(tmp_path, None, speaker="Åsa/1", mode="continuous")
    soundfile.write(session.new_stream(), spoken_list(["fish"])[0], 16000)
    session.begin(session.folder / "stream-1.wav", 1.0)
    session.close()
    booth.start(session=Session(session.folder))
    assert len(booth.corpus) == 1


def test_a_carrier_phrase_gets_a_tier_for_its_target(booth, tmp_path):
    booth.start(["fish"], carrier="keep {} moon").say("keep", "fish", "moon", gap=0.1)
    booth.stop()
    labels = read_annotation(tmp_path / "Åsa_1/fish.TextGrid")
    assert [label[:3] for label in labels["target"].labelled] == [labels["words"].labelled[1][:3]]


@pytest.mark.parametrize(
    ("peak", "advice"), [(0.02, "gain up by about 22 dB"), (0.25, "gain is good"), (0.95, "down by about 12")]
)
def test_the_level_check_measures_the_room_and_advises(peak, advice):
    text = checks.level_advice(Sound(spoken_list([demo_word("fan", peak)], noise=1e-4)[0], 16000))
    assert ("-80 dBFS" in text, advice in text) == (True, True)

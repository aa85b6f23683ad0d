"""A speaker who reads from paper, and so does not follow the prompts."""

import io
import threading

import numpy as np
import pytest

from tests.helpers import run, texts
from tests.recording.fake_device import until
from tests.virtual_audio import spoken_list
from workbench import new_session, read_annotation, record, rename_slipped
from workbench.recording.session import Session
from workbench.recording.slips import find_slips
from workbench.recording.take import Take

LIST = ["fish", "coat", "cheese", "moon", "dog", "keep"]


def recorded(device, folder, said):
    session = new_session(folder, LIST, speaker="al")
    device.queue(spoken_list(said.split())[0])
    record(session)
    return session


@pytest.mark.parametrize(
    ("said", "takes_by_word", "due"),
    [
        ("fish coat coat cheese moon dog", {"fish": 1, "cheese": 4, "moon": 5, "dog": 6}, "keep"),  # said twice
        ("fish bud coat cheese moon dog", {"fish": 1, "coat": 3, "cheese": 4, "moon": 5, "dog": 6}, "keep"),
        ("fish cheese moon dog dog keep", {"fish": 1, "cheese": 2, "moon": 3, "keep": 6}, "coat"),  # missed
    ],
)
def test_renaming_files_each_take_under_its_word_and_loses_nothing(device, tmp_path, said, takes_by_word, due):
    session = recorded(device, tmp_path, said)
    audio = {number: session.own_file(take).read_bytes() for number, take in session.takes.items()}
    renamed = rename_slipped(session.folder)
    assert {path.stem for path in tmp_path.glob("al/*.wav")} == set(LIST) - {due}
    for word, number in takes_by_word.items():
        assert (tmp_path / f"al/{word}.wav").read_bytes() == audio[number]
        assert (tmp_path / f"al/{word}.txt").read_text() == f"{word}\n"
        assert texts(read_annotation(tmp_path / f"al/{word}.TextGrid")["words"]) == [word]
    assert {number: session.own_file(take).read_bytes() for number, take in session.takes.items()} == audio
    resumed = Session(session.folder)
    assert (resumed.prompt.target, resumed.slips, {take.flags for take in renamed}) == (due, [], {()})


@pytest.mark.parametrize("said", [" ".join(LIST), "fish cheese cheese moon dog keep"])
def test_a_faithful_session_or_one_wrong_word_is_no_slip(device, tmp_path, said):
    assert recorded(device, tmp_path, said).slips == []


def test_takes_that_are_not_compared_yet_follow_the_slip():
    misfits = [((prompt, 1.0), (prompt + 1, 0.1)) for prompt in range(2)] + [()]
    takes = [Take(n + 1, n, str(n), 0, 1, misfits=own) for n, own in enumerate(misfits)]
    assert [each.prompt for each in find_slips(takes, 9)] == [1, 2, 3]


def test_the_terminal_says_so_at_once_and_offers_to_rename(device, tmp_path, capfd):
    (tmp_path / "list.txt").write_text("\n".join(LIST))
    heard = []

    def has_warned():
        heard.append(capfd.readouterr().err)
        return "has slipped" in "".join(heard)

    def speak():
        try:
            device.say(spoken_list(["fish", "fish", "coat", "cheese"])[0])
            until(has_warned)
        finally:
            device.say(spoken_list(["moon", "dog"])[0])

    (speaker := threading.Thread(target=speak)).start()
    assert run("record", tmp_path / "list.txt", "--speaker", "al", "--out", tmp_path) == 0
    speaker.join()
    assert "the take filed as “coat” says “fish”" in "".join(heard)
    assert "coat: may not match the prompt" in "".join(heard)
    assert "--rename" in capfd.readouterr().err
    assert run("record", next(tmp_path.glob("recording-sessions/*")), "--rename") == 0
    assert sorted(path.stem for path in tmp_path.glob("al/*.wav")) == sorted(LIST[:5])


def test_a_person_at_the_terminal_is_asked_even_after_a_cold_start(device, tmp_path, monkeypatch, capsys):
    (tmp_path / "list.txt").write_text("\n".join(LIST[:4]))
    device.queue(np.append(np.zeros(45000), spoken_list(["fish", "fish", "coat", "cheese"], noise=2e-3)[0]))
    monkeypatch.setattr("sys.stdin", keyboard := io.StringIO("y\n"))
    keyboard.isatty = lambda: True
    assert run("record", tmp_path / "list.txt", "--speaker", "al", "--out", tmp_path) == 0
    assert sorted(path.stem for path in tmp_path.glob("al/*.wav")) == ["cheese", "coat", "fish"]
    assert "To go on from “moon”" in capsys.readouterr().err

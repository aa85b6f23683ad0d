import errno
import os
import random
import signal
import time
from itertools import count

import pytest

from tests.formats.test_other_labels import EAF
from tests.helpers import by_model, plain, tier, write_noise
from workbench import Annotation, Corpus, WorkbenchError, read_annotation, write_annotation
from workbench.annotation import edits
from workbench.corpus.journal import abandoned_work
from workbench.corpus.label_store import ChangedElsewhere
from workbench.corpus.workspace import Workspace

ORIGINAL = Annotation.of([by_model(tier("phones", [n / 40 for n in range(41)], ["m"] * 40))])


@pytest.fixture
def audio(tmp_path):
    write_annotation(ORIGINAL, tmp_path / "a.TextGrid")
    return write_noise(tmp_path / "a.wav")


def opened(audio):
    workspace = Workspace(Corpus(audio.parent))
    return workspace.document(workspace.corpus.catalogue.recordings[0])


def numbered(annotation, number):
    return annotation.with_tier(0, edits.set_text(annotation.tiers[0], number % 40, str(number)))


def edited(audio):
    document = opened(audio)
    document.edit(numbered(document.annotation, 0), "typing")
    return document


def edit_until_killed(audio, acknowledge):
    document = opened(audio)
    for number in count():
        document.edit(numbered(document.annotation, number), "typing")
        os.write(acknowledge, b".")
        if number % 5 == 4:
            document.save()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_200_random_kills_lose_and_corrupt_nothing(audio):
    chance, states, recoveries = random.Random(1), [ORIGINAL], 0
    for _ in range(200):
        write_annotation(ORIGINAL, audio.with_suffix(".TextGrid"))
        reading, writing = os.pipe()
        if not (child := os.fork()):
            try:
                edit_until_killed(audio, writing)
            finally:
                os._exit(1)
        os.close(writing)
        finished = len(os.read(reading, 1))
        time.sleep(chance.uniform(0, 0.015))
        os.kill(child, signal.SIGKILL)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        finished += len(os.read(reading, 1 << 16))
        os.close(reading)
        while len(states) < finished + 2:
            states.append(numbered(states[-1], len(states) - 1))
        assert read_annotation(audio.with_suffix(".TextGrid")) in states  # whole, and with every label's source
        workspace = Workspace(Corpus(audio.parent))
        for work in abandoned_work():
            workspace.recover(work)
            recoveries += 1
        assert (
            workspace.document(workspace.corpus.catalogue.recordings[0]).annotation in states[finished : finished + 2]
        )
        workspace.close()
    assert recoveries > 50


def test_a_running_programs_edits_are_not_offered_to_another(audio):
    document = edited(audio)
    assert document.is_modified
    assert abandoned_work() == []


def test_a_full_disk_leaves_the_old_file_and_the_edits(audio, monkeypatch):
    def no_room(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", no_room)
        document = edited(audio)
        assert "Save soon" in document.notices[0]
        with pytest.raises(WorkbenchError, match="No space left"):
            document.save()
    assert read_annotation(audio.with_suffix(".TextGrid")) == ORIGINAL
    assert not list(audio.parent.glob(".*"))
    assert read_annotation(document.save()) == numbered(ORIGINAL, 0)


def test_a_read_only_file_is_left_alone(audio):
    audio.with_suffix(".TextGrid").chmod(0o444)
    document = edited(audio)
    with pytest.raises(WorkbenchError, match="read-only"):
        document.save()
    assert document.is_modified
    assert read_annotation(audio.with_suffix(".TextGrid")) == ORIGINAL


def test_work_on_a_read_only_folder_is_kept_elsewhere_and_opens_next_time(audio, home):
    audio.parent.chmod(0o555)
    assert edited(audio).save().is_relative_to(home)
    assert read_annotation(audio.with_suffix(".TextGrid")) == ORIGINAL
    assert opened(audio).annotation == numbered(ORIGINAL, 0)


def test_another_programs_change_is_noticed_and_kept(audio):
    document, theirs = edited(audio), numbered(ORIGINAL, 7)
    write_annotation(theirs, audio.with_suffix(".TextGrid"))
    with pytest.raises(ChangedElsewhere):
        document.save()
    document.save(overwrite=True)
    assert plain(read_annotation(audio.with_suffix(".TextGrid.original"))) == plain(theirs)


@pytest.mark.parametrize("spoil", [lambda text: text[:300], lambda text: text + "! ask Anna about this\n"])
def test_a_broken_or_annotated_textgrid_is_kept_when_it_is_replaced(audio, spoil):
    path = audio.with_suffix(".TextGrid")
    path.write_text(text := spoil(path.read_text()))
    edited(audio).save()
    assert audio.with_suffix(".TextGrid.original").read_text() == text


def test_an_eaf_stays_as_it_is_and_the_work_opens_next_time(tmp_path):
    audio = write_noise(tmp_path / "a.wav", 3)
    audio.with_suffix(".eaf").write_text(EAF)
    document = edited(audio)
    assert document.save().suffix == ".TextGrid"
    assert audio.with_suffix(".eaf").read_text() == EAF
    assert opened(audio).annotation == document.annotation

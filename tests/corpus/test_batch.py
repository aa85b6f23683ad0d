"""Batches: the same results wherever they run, whatever is interrupted and whichever file is bad."""

import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress

import psutil
import pytest

import workbench
from tests.helpers import DEMO, plain, run, write_noise
from tests.recording.fake_device import until
from workbench import Cancelled, Corpus, Progress, read_annotation, workers
from workbench.corpus.batch import Batch
from workbench.corpus.checkpoint import Checkpoint
from workbench.encoders import feature_cache


@pytest.fixture
def in_processes(monkeypatch):
    monkeypatch.setattr(workers, "_process_count", lambda items, seconds: 2)


@pytest.fixture
def noises(tmp_path):
    for name in "abcdefgh":
        write_noise(tmp_path / "noises" / f"{name}.wav", 0.1)
    return tmp_path / "noises"


def stopping_at(share):
    progress = Progress(lambda fraction, message: progress.cancel() if fraction >= share else None)
    return progress


def names(corpus, progress, options=(), scheduler=None, work=lambda recording, progress: recording.name):
    with Batch(Corpus(corpus), options, scheduler) as batch:
        return list(batch.each_recording(work, progress, "Naming").values())


def interrupt(corpus):
    """Leaves the first four recordings done."""
    written = []

    def work(recording, progress):
        while recording.name > "e":
            progress.report(0, "")
            time.sleep(0.01)
        return "old"

    def write(recording, result):
        written.append(recording)
        if len(written) == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), Batch(Corpus(corpus)) as batch:
        batch.each_recording(work, Progress(), "Naming", write)
    return sorted(recording.name for recording in written[:3])


def test_a_resumed_batch_does_only_what_is_left_and_then_forgets(noises, home):
    done, progress = interrupt(noises), Progress()
    assert names(noises, progress) == ["old" if f"{n}.wav" in done else f"{n}.wav" for n in "abcdefgh"]
    assert progress.notes == ["Resumed: 3 of 8 were done before the interruption."]
    assert not list((home / "interrupted").iterdir())


@pytest.mark.parametrize("damage", ["no database", "truncated", "no pickle", "altered", "class gone"])
def test_a_damaged_checkpoint_only_costs_time(noises, home, monkeypatch, damage):
    interrupt(noises)
    (path,) = (home / "interrupted").glob("*.sqlite")
    content = path.read_bytes()
    if damage == "class gone":
        monkeypatch.delattr("workbench.workers.Outcome")
        checkpoint = Checkpoint(path.stem)
        with closing(sqlite3.connect(path)) as store:
            assert [checkpoint.get(key) for (key,) in store.execute("SELECT key FROM results")] == [None] * 3
        checkpoint.close(keep=False)
        return
    damaged = {
        "no database": b"nonsense" * 1000,
        "truncated": content[:5000],
        "no pickle": content.replace(b"Outcome", b"\xff" * 7),
        "altered": content.replace(b"old", b"odd"),
    }
    path.write_bytes(damaged[damage])
    done = interrupt(noises)
    assert names(noises, Progress()) == ["old" if f"{n}.wav" in done else f"{n}.wav" for n in "abcdefgh"]


def test_nothing_is_resumed_that_might_now_come_out_differently(noises):
    done = interrupt(noises)
    assert "old" not in names(noises, Progress(), options=["another model"])
    write_noise(noises / done[0], 0.2)
    (noises / done[1]).with_suffix(".txt").write_text("a new transcript")
    assert names(noises, Progress()).count("old") == 1
    interrupt(noises)
    (noises / "workbench.toml").write_text('language = "ru"')
    assert "old" not in names(noises, Progress())


@pytest.mark.parametrize("in_place", [False, True])
def test_an_interrupted_alignment_ends_as_an_unbroken_one(small, tmp_path, in_place):
    for path in small.rglob("*.TextGrid"):
        path.with_suffix(".txt").write_text(" ".join(label.text for label in read_annotation(path)["words"].labelled))
        path.unlink()
    whole, out = workbench.align(small), small if in_place else tmp_path / "out"
    with pytest.raises(Cancelled):
        workbench.align(small, out=out, progress=stopping_at(0.6))
    next(out.rglob("*.TextGrid")).unlink()
    assert workbench.align(small, out=out, progress=(progress := Progress())) == whole
    assert progress.notes[0].startswith("Resumed")
    assert all(plain(read_annotation((out / name).with_suffix(".TextGrid"))) == plain(whole[name]) for name in whole)


def test_cutting_again_makes_no_second_copies(tmp_path):
    shutil.copyfile(DEMO / "rms/word-dog.flac", take := tmp_path / "take.flac")
    for _ in range(2):
        assert run("endpoint", take, "--cut", "--out", tmp_path / "out") == 0
    assert [path.name for path in (tmp_path / "out/take").iterdir()] == ["1.wav"]


def test_an_unforeseen_error_costs_one_file(noises):
    found = names(noises, progress := Progress(), work=lambda recording, _: 1 / (recording.name != "c.wav"))
    assert (len(found), [problem.path.name for problem in progress.problems]) == (7, ["c.wav"])
    assert "ZeroDivisionError" in str(progress.problems[0])


def test_a_file_that_kills_its_process_costs_only_itself(noises, in_processes):
    found = names(noises, progress := Progress(), work=lambda r, _: os._exit(9) if r.name == "c.wav" else os.getpid())
    assert (len(found), [problem.path.name for problem in progress.problems]) == (7, ["c.wav"])
    assert os.getpid() not in found


def test_workers_end_when_the_main_process_is_killed(noises):
    code = (
        "import os, sys, time; from workbench import Progress, workers; workers._process_count = lambda *_: 2; "
        "list(workers.outcomes(lambda *_: os.write(1, b'%d ' % os.getpid()) * 0 or time.sleep(99), "
        "[1, 2], 1, Progress(), ''))"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as main:
        worker = psutil.Process(int(main.stdout.read1().split()[0]))
        main.kill()
    with suppress(psutil.NoSuchProcess):
        until(lambda: worker.status() == psutil.STATUS_ZOMBIE, 20)


def every_batch(corpus, **options):
    """Each command's result, and what went wrong."""
    options["progress"] = progress = Progress()
    commands = workbench.align, workbench.recognise, workbench.endpoint, workbench.classify, workbench.measure
    results = [command(corpus, **options) for command in commands] + [workbench.search(corpus, "s", **options)]
    return repr(results), list(map(str, progress.problems)), progress.notes


@pytest.fixture
def flawed(small):
    feature_cache._MEMORY.clear()  # What earlier tests computed on more threads differs in its last digits.
    shutil.rmtree(small / "slt")
    (small / "awb/broken.wav").write_bytes(b"RIFF")
    (small / "awb/sentence-1.txt").write_text("Our young cousin found a good buhk about the voyage.")
    return small


def test_processes_give_what_threads_give(flawed, request):
    plainly = workbench.align(flawed, progress=(first := Progress()))
    request.getfixturevalue("in_processes")
    assert workbench.align(flawed, progress=(second := Progress())) == plainly
    assert (list(map(str, second.problems)), second.notes) == (list(map(str, first.problems)), first.notes)
    assert "buhk" in second.notes[0]
    assert "broken.wav" in str(second.problems)


def test_a_cluster_gives_what_a_plain_run_gives(flawed, cluster):
    assert every_batch(flawed, scheduler=cluster.scheduler_address) == every_batch(flawed)


def test_a_dask_worker_may_be_killed_in_mid_run(flawed, cluster):
    victim, killed = psutil.Process(cluster.workers[0].pid), threading.Event()

    def kill(fraction, message):
        if 0 < fraction < 1 and not killed.is_set():
            victim.kill()
            killed.set()

    found = workbench.align(flawed, scheduler=cluster.scheduler_address, progress=(progress := Progress(kill)))
    assert killed.is_set()
    assert found == workbench.align(flawed, progress=(plainly := Progress()))
    assert list(map(str, progress.problems)) == list(map(str, plainly.problems))


def test_a_file_that_kills_every_dask_worker_costs_only_itself(noises, cluster):
    def work(recording, progress):
        return os._exit(9) if recording.name == "c.wav" else recording.name

    found = names(noises, progress := Progress(), scheduler=cluster.scheduler_address, work=work)
    assert (len(found), [problem.path.name for problem in progress.problems]) == (7, ["c.wav"])


def test_an_address_that_is_none_is_named(noises, tmp_path, capsys):
    assert run("endpoint", noises, "--out", tmp_path, "--scheduler", "nonsense://") == 1
    assert "nonsense://" in capsys.readouterr().err

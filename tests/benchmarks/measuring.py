"""Clocks, a memory gauge, and tables."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from workbench.transcription.published import segmenter_file


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def by_turns(ours, theirs, repeats):
    """Each one's median time. Taking turns shares out the machine's slow moments."""
    return np.median([(seconds(ours), seconds(theirs)) for _ in range(repeats)], axis=0)


def megabytes(process):
    """In use by a process and all that it has started."""
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            total += each.memory_info().rss
    return total / 1e6


def program(*arguments):
    """Run Python afresh, with nothing cached but code and models. Returns its seconds, peak megabytes and output."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        if (models := segmenter_file().parent).exists():
            Path(home, models.name).symlink_to(models)
        start, peak, environment = time.perf_counter(), 0.0, os.environ | {"WORKBENCH_HOME": home}
        process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=out, stderr=errors, env=environment)
        while process.poll() is None:
            peak = max(peak, megabytes(process))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.02 if time.perf_counter() - start < 2 else 0.2)
        taken = time.perf_counter() - start
        out.seek(0), errors.seek(0)
        complaints = errors.read().decode()
        # A transcript that does not quite match is part of the job; anything else that goes wrong spoils the figure.
        faults = [line for line in complaints.splitlines() if line.startswith("error") and "transcript at" not in line]
        if process.returncode not in (0, 1) or "Traceback" in complaints or faults:
            raise RuntimeError(f"{subprocess.list2cmdline(map(str, arguments))} failed:\n{complaints[-3000:]}")
        return taken, peak, out.read().decode()


def elsewhere(function, *arguments):
    """Call a function in a new process. Returns its result and the peak megabytes."""
    code = f"import json, {function.__module__} as m; print(json.dumps(m.{function.__name__}(*{arguments!r})))"
    _, peak, output = program("-c", code)
    return json.loads(output.splitlines()[-1]), peak


def heading(title, *columns):
    print(f"\n## {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def shown(time):
    return (
        f"{time * 1000:.2g} ms"
        if time < 0.0995
        else f"{time:.2f} s"
        if time < 2
        else f"{time:.1f} s"
        if time < 20
        else f"{time:.0f} s"
    )

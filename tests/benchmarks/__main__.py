"""Times everything that a user waits for, and prints Markdown tables. For Linux, with xdotool and PulseAudio:

xvfb-run -a -s "-screen 0 1920x1080x24" uv run --group peers python -m tests.benchmarks SPEECH WORDS
"""

import argparse
import os
import secrets
import tempfile
from pathlib import Path

from tests.benchmarks import dictionaries, features, peers, recording, scale, window
from tests.benchmarks.inputs import Inputs

GROUPS = {
    "peers": peers.run,
    "features": features.run,
    "dictionaries": dictionaries.run,
    "window": window.run,
    "recording": recording.run,
    "scale": scale.run,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path, help="an hour or more of English sentences with their transcripts")
    parser.add_argument("words", type=Path, help="200 or more recordings of a monosyllable, with their transcripts")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--jobs", default="", help="a regular expression: time only the jobs that match it")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10_000), help="which draws the inputs")
    given = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print(f"Seed {given.seed}, on {os.cpu_count()} cores.")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORKBENCH_HOME"] = f"{folder}/home"
        inputs = Inputs(given.speech.absolute(), given.words.absolute(), Path(folder), given.seed, given.jobs)
        for name in given.only:
            GROUPS[name](inputs)

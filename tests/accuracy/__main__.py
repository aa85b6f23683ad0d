"""Measures every accuracy table in the manual, and prints them as Markdown:

uv run python -m tests.accuracy DATA
"""

import argparse
import os
import tempfile
from pathlib import Path

from tests.accuracy import end_points, field, huckvale, measures, speakers, teaching, timit, transcription

GROUPS = {
    "timit": timit.run,
    "field": field.run,
    "teaching": teaching.run,
    "measures": measures.run,
    "transcription": transcription.run,
    "end-points": end_points.run,
    "huckvale": huckvale.run,
    "speakers": speakers.run,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real speech that docs/development.md describes")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORKBENCH_HOME"] = f"{folder}/home"
        for name in given.only:
            (own := Path(folder) / name).mkdir()
            GROUPS[name](given.data.resolve(), own)

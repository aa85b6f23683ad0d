"""How often speakers are settled rightly, in corpora that are drawn at random and laid out in several ways."""

import shutil
from collections import Counter

import numpy as np

from tests.benchmarks.measuring import heading, row
from workbench import Corpus, Progress
from workbench.datasets.utterances import read_utterances

SETS = ("timit", "hillenbrand", "voxangeles")  # In each, a folder is one speaker, and none trained the voice model.
DRAWS = 20
NAMES = ("anna", "bob", "carl", "dora", "eve", "finn")
LAYOUTS = {
    "one speaker; names tell nothing": (1, "{i}"),
    "two speakers; names tell nothing": (2, "{i}"),
    "six speakers; names tell nothing": (6, "{i}"),
    "`anna_1`, `bob_1`": (2, "{who}_{n}"),
    "six speakers as `01_1`, `02_1`": (6, "{code:02}_{n}"),
    "six speakers, a folder each": (6, "{who}/{n}"),
    "four speakers as `anna/day1`": (4, "{who}/day{half}/{n}"),
    "four speakers, with subfolders whose names mean nothing": (4, "{who}/{letter}/{n}"),
}


def verdict(source, count, pattern, random, folder):
    truth = {}
    for place, speaker in enumerate(random.permutation(sorted(p for p in source.iterdir() if p.is_dir()))[:count]):
        sounds = sorted(path for path in speaker.iterdir() if path.suffix in (".wav", ".flac"))
        for n, path in enumerate(random.permutation(sounds)[:12], 1):
            parts = {"who": NAMES[place], "code": place + 1, "half": n % 2 + 1, "letter": "xq"[n % 2]}
            name = pattern.format(n=n, i=len(truth), **parts) + path.suffix
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)
            truth[name] = place
    found = read_utterances(Corpus(folder), Progress())
    pairs = {(u.speaker, truth[u.recording.name]) for u in found}
    shutil.rmtree(folder)
    if any(u.speaker_doubt for u in found):
        return "doubt"
    return "right" if len(pairs) == len({speaker for speaker, _ in pairs}) == count else "wrong"


def run(data, folder):
    random = np.random.default_rng(14)
    heading("Speakers", "Layout", "Right", "In doubt", "Wrong")
    for title, (count, pattern) in LAYOUTS.items():
        draws = (data / name for name in SETS for _ in range(DRAWS))
        found = Counter(verdict(source, count, pattern, random, folder / "corpus") for source in draws)
        row(title, *(f"{found[kind] / found.total():.0%}" for kind in ("right", "doubt", "wrong")))

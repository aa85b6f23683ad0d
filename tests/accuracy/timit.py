"""The shipped models on all of TIMIT's speakers, and each recipe trained on three folds of them."""

import shutil

import numpy as np

import workbench
from tests.accuracy.material import RATE, Degrader, errors, samples_of, spans, timit_words, within, write_case
from tests.benchmarks.measuring import heading, row
from tests.helpers import timit_folds, vowels_found
from workbench import Corpus, Progress
from workbench.encoders.frames import frame_count
from workbench.evaluation.examples import tier_examples
from workbench.evaluation.reading import read_dataset
from workbench.evaluation.tier_scores import frame_pairs

TIERS = ("excitation", "non-obstruent", "obstruent")
VOWELS = frozenset("aa ae ah ao aw ax axr ay eh er ey ih ix iy ow oy uh uw ux".split())  # noqa: SIM905


def figures(values):
    return [f"{value:.1f}" for value in np.mean(np.atleast_2d(values), axis=0)]


def phones_of(path):
    lines = map(str.split, path.with_suffix(".phn").read_text().splitlines())
    return [(int(a) / RATE, int(b) / RATE, text) for a, b, text in lines]


def shipped_frames(timit):
    found, right, total = workbench.recognise(timit), np.zeros(len(TIERS)), np.zeros(len(TIERS))
    for example in tier_examples(read_dataset(Corpus(timit), Progress()), {}, Progress()).values():
        own = found[example.audio.path.relative_to(timit).as_posix()]
        for n, tier in enumerate(TIERS):
            pairs = frame_pairs(example.tiers[tier], own[tier], frame_count(example.audio))
            right[n] += sum(count for (a, b), count in pairs.items() if a == b)
            total[n] += pairs.total()
    return 100 * right / total


def shipped_vowels(timit):
    rows = [each for each in workbench.classify(timit) if each["transcription"] in VOWELS]
    ranks = np.array([sum(r.get(f"p_{v}", 0) >= r.get(f"p_{r['transcription']}", 0) for v in VOWELS) for r in rows])
    return [100 * np.mean(ranks <= k) for k in (1, 2, 3)]


def word_errors(reference, model, out, change=lambda samples: samples):
    wanted = timit_words(reference)
    for name, words in wanted.items():
        write_case(out / name, change(samples_of(reference / name)), " ".join(word[2] for word in words))
    found = workbench.align(out, model=model, progress=Progress())
    return [errors(words, spans(found.get(name), "words")) for name, words in wanted.items()]


def retiming_errors(reference, model):
    """Each inner boundary's error and confidence. Retiming takes no notice of the times that it is given."""
    pairs = []
    for name, annotation in workbench.align(reference, model=model, retime=True).items():
        found = [tier for tier in annotation.tiers if tier.name == "phones"][-1].labelled
        wanted = phones_of(reference / name)
        pairs += [(abs(a[0] - b.start), b.boundary_confidence) for a, b in zip(wanted[1:], found[1:], strict=True)]
    return np.array(pairs)


def found_vowels(test, model, out):
    """How many vowels there are, how many segments are found without labels, and how many of those are vowels."""
    shutil.copytree(test, out, ignore=shutil.ignore_patterns("*.phn", "*.wrd", "*.txt"))
    rows, counts = workbench.classify(out, model=model), np.zeros(3)
    for path in test.glob("*/*.wav"):
        wanted = [phone[:2] for phone in phones_of(path) if phone[2] in VOWELS]
        found = [(r["start"], r["end"]) for r in rows if r["file"] == path.relative_to(test).as_posix()]
        counts += len(wanted), len(found), vowels_found(wanted, found)
    return counts


def run(data, folder):
    timit, degrade = data / "timit", Degrader(data / "timit")
    folds, recipes = list(timit_folds(timit, folder / "folds")), ["mlp", "pairwise", "compact", "large"]
    runs = [workbench.evaluate(train, test=test, recipes=recipes, features="cepstral") for train, test in folds]
    heading("Frames right (%)", "", *TIERS)
    row("`compact`, shipped", *figures(shipped_frames(timit)))
    for own in zip(*(each.tiers for each in runs), strict=True):
        row(own[0].system.name, *figures([[o.scores[tier].accuracy for tier in TIERS] for o in own]))
    heading("Vowels right (%)", "", "First", "Within two", "Within three", "Calibration error")
    row("`compact`, shipped", *figures(shipped_vowels(timit)), "")
    for own in zip(*(each.vowels for each in runs), strict=True):
        gap = np.mean([o.score.calibration_error for o in own])
        row(own[0].recipe, *figures([o.score.top for o in own]), f"{gap:.3f}")
    wanted, found, right = found_vowels(folds[0][1], workbench.train("vowels", folds[0][0]), folder / "bare")
    print(
        f"\nUnlabelled, {right / wanted:.0%} of one fold's vowels are found, with {(found - right) / wanted:.0%} extra."
    )
    heading(
        "Within 20 ms (mean error)", "", "Word edges", "In babble", "Phone boundaries", "Errors in the least sure fifth"
    )
    for recipe in ("shipped", "compact", "large"):
        words, noisy, phones = [], [], []
        for number, (train, test) in enumerate([(None, timit)] if recipe == "shipped" else folds):
            model = train and workbench.train("aligner", train, recipe=recipe)
            words += word_errors(test, model, folder / f"{recipe}-{number}")
            noisy += word_errors(test, model, folder / f"babble-{recipe}-{number}", lambda x: degrade(x, "babble"))
            phones.append(retiming_errors(test, model))
        misses, confidences = np.vstack(phones).T
        caught = np.mean(confidences[misses > 0.020001] <= np.percentile(confidences, 20))
        row(recipe, within(words), within(noisy), within([misses]), f"{caught:.0%}")

"""The shipped models on other languages, in noise and rooms, on children, and in a meeting."""

import shutil

import numpy as np
import pandas as pd

import workbench
from tests.accuracy.material import (
    CONDITIONS,
    Degrader,
    errors,
    samples_of,
    spans,
    tier_in,
    timit_words,
    within,
    write_case,
)
from tests.benchmarks.measuring import heading, row
from workbench import Progress
from workbench.annotation.model import Role
from workbench.annotation.results import MISPLACED

HVD = {"ae": "had", "aa": "hod", "ao": "hawed", "eh": "head", "er": "heard", "ey": "hayed", "ih": "hid", "iy": "heed"}
HVD |= {"ow": "hoed", "uh": "hood", "ah": "hud", "uw": "who'd"}


def voxangeles_errors(source, folder):
    """Of each phone's start and each word's end, given the word's own phones in a dictionary."""
    wanted, entries = {}, []
    for path in sorted(source.glob("*/*.flac")):
        name = path.relative_to(source).as_posix()
        wanted[name] = tier_in(path.with_suffix(".TextGrid"), "phones")
        word = "w" + "".join(chr(ord("a") + int(digit)) for digit in str(len(wanted)))
        write_case(folder / "words" / name, samples_of(path), word)
        entries.append(f"{word}\t{' '.join(phone[2] for phone in wanted[name])}\n")
    (folder / "words.dict").write_text("".join(entries), "utf-8")
    found = workbench.align(folder / "words", dictionary=folder / "words.dict", progress=Progress())
    each = (errors(phones, spans(found.get(name), "phones")) for name, phones in wanted.items())
    return [np.append(own[:, 0], own[-1, 1]) for own in each]


def aligned_copies(cases, degrade, folder):
    """For clean speech and each condition, the alignment of `cases`, which map a name to a sound and its text."""
    for condition in ("clean", *CONDITIONS):
        for name, (samples, text) in cases.items():
            write_case(folder / condition / name, degrade(samples, condition), text)
        yield workbench.align(folder / condition, progress=Progress())


def timit(source, degrade, folder):
    wanted = timit_words(source)
    cases = {name: (samples_of(source / name), " ".join(w[2] for w in words)) for name, words in wanted.items()}
    cells, outcomes = [], []
    for number, found in enumerate(aligned_copies(cases, degrade, folder)):
        each = {name: errors(words, spans(found.get(name), "words")) for name, words in wanted.items()}
        cells.append(within(each.values()))
        for name, own in each.items() if number else ():
            labels = found[name]["words"].labelled
            flags = [word.confidence < MISPLACED for word in labels] if len(labels) == len(own) else [True] * len(own)
            outcomes += zip(own.max(axis=1) > 0.1, flags, strict=True)
    row("TIMIT's word edges", *cells)
    is_out, is_flagged = np.array(outcomes).T
    caught, false = is_flagged[is_out].mean(), is_flagged[~is_out].mean()
    return f"Of {is_out.sum()} degraded words over 100 ms out, {caught:.0%} are flagged, and {false:.1%} of the others."


def children(source, degrade, folder):
    """Hillenbrand's boys and girls, whose vowels' nuclei he measured."""
    paths = sorted(source.glob("[bg]*/*.flac"))
    wanted = {f"{p.parent.name}/{p.name}": tier_in(p.with_suffix(".TextGrid"), "phones") for p in paths}
    cases = {name: (samples_of(source / name), HVD[own[0][2]]) for name, own in wanted.items()}
    copies = list(aligned_copies(cases, degrade, folder))
    row(
        "Children's vowel edges",
        *(within(errors(own, spans(c.get(n), "phones")[1:2]) for n, own in wanted.items()) for c in copies),
    )
    clean = {name: own for name in cases if (own := spans(copies[0].get(name), "phones"))}
    row(
        "Children's phones, against clean",
        "",
        *(within(errors(own, spans(c.get(n), "phones")) for n, own in clean.items()) for c in copies[1:]),
    )


def meeting(source, degrade, folder):
    found = []
    for condition in ("clean", *CONDITIONS):
        path = folder / condition / "meeting.flac"
        write_case(path, degrade(samples_of(source), condition), "")
        path.with_suffix(".txt").unlink()
        shutil.copyfile(source.with_suffix(".TextGrid"), path.with_suffix(".TextGrid"))
        found.append(workbench.align(path, progress=Progress())[path.name].by_speaker(Role.WORDS))

    def misses(other):
        """Of each clean word from the nearest with its text."""
        for speaker, tier in found[0].items():
            for word in tier.labelled:
                same = [label.span for label in other[speaker].labelled if label.text == word.text]
                yield min(
                    (errors([word.span], [span]) for span in same), key=np.sum, default=errors([word.span], [])
                ).clip(max=0.5)

    row("The meeting's words, against clean", "", *(within(misses(other)) for other in found[1:]))


def hillenbrand(source):
    evaluation = workbench.evaluate(source, recipes=["pairwise"])
    ours = {each["file"]: each for each in workbench.measure(source)}
    wanted = pd.read_csv(source / "formants.csv").melt(["file", "point"], ["F1", "F2", "F3"]).dropna()
    misses = [abs(ours[r.file][f"{r.variable}_{r.point}"] - r.value) for r in wanted.itertuples()]
    heading("Hillenbrand's vowels", "Job", "Result")
    row("`pairwise`, speakers held out", f"{evaluation.vowels[0].score.top[0]:.1f}%")
    row("Mean error of `measure`", f"{np.mean(misses):.1f} Hz")


def run(data, folder):
    degrade = Degrader(data / "timit")
    heading("The shipped aligner: within 20 ms (mean error)", "", "Clean", *CONDITIONS)
    row("VoxAngeles's phones", within(voxangeles_errors(data / "voxangeles", folder)), "", "", "")
    flags = timit(data / "timit", degrade, folder / "timit")
    children(data / "hillenbrand", degrade, folder / "children")
    meeting(data / "conversation/meeting.flac", degrade, folder / "meeting")
    print(f"\n{flags}")
    hillenbrand(data / "hillenbrand")

"""Taught tiers, the aligner after a few words, and what review finds."""

import shutil

import numpy as np

import workbench
from tests.accuracy.material import errors, samples_of, spans, tier_in, within, write_case
from tests.accuracy.timit import phones_of
from tests.benchmarks.measuring import heading, row
from workbench import Corpus, Progress, read_annotation, write_annotation
from workbench.annotation import edits
from workbench.commands.refresh import Learner, retimed_in
from workbench.corpus.review import review


def copied(paths, folder, suffixes=(".flac", ".TextGrid")):
    for path in paths:
        (folder / path.parent.name).mkdir(parents=True, exist_ok=True)
        for suffix in suffixes:
            shutil.copyfile(path.with_suffix(suffix), folder / path.parent.name / f"{path.stem}{suffix}")
    return folder


def creak_f1(source, folder):
    """Over the frames that were judged, in four folds of speakers."""
    paths, shared, marked = sorted(source.glob("*/*.flac")), 0, 0
    for fold in range(4):
        test = paths[fold::4]
        model = workbench.train("tiers", copied(set(paths) - set(test), folder / f"train{fold}"), tier="creak")
        found = workbench.recognise(copied(test, folder / f"test{fold}", [".flac"]), model=model)
        for path in test:
            wanted = read_annotation(path.with_suffix(".TextGrid"))
            times = np.arange(0.005, wanted.end, 0.01)
            times = times[wanted["judged"].has_text_at(times)]
            a, b = (each["creak"].has_text_at(times) for each in (wanted, found[f"{path.parent.name}/{path.name}"]))
            shared, marked = shared + (a & b).sum(), marked + a.sum() + b.sum()
    return 200 * shared / marked


def vot_errors(source, folder):
    """Of the length of each speaker's other VOTs, after twenty of them."""
    misses = []
    for speaker in sorted(source.iterdir()):
        paths = list(np.random.default_rng(14).permutation(sorted(speaker.glob("*.flac"))))
        model = workbench.train("tiers", copied(paths[:20], folder / speaker.name), tier="vot")
        found = workbench.recognise(speaker, model=model)
        for path in paths[20:]:
            for start, end, _ in tier_in(path.with_suffix(".TextGrid"), "vot"):
                a, b = min(spans(found[path.name], "vot"), key=lambda span: abs(span[0] - start), default=(0, 1))
                misses.append(round(abs(b - a - (end - start)), 6))
    return np.array(misses)


def nine_words(source, folder):
    """Each language's other words, aligned by the shipped model and by one that was given every second word."""
    before, after = [], []
    for language in sorted(source.iterdir()):
        paths, own = sorted(language.glob("*.flac")), folder / language.name
        wanted = {path.name: tier_in(path.with_suffix(".TextGrid"), "phones") for path in paths[::2]}
        words = {name: "w" + "a" * number for number, name in enumerate(wanted)}
        for name, word in words.items():
            write_case(own / "new" / name, samples_of(language / name), word)
        lines = (f"{words[name]}\t{' '.join(phone[2] for phone in phones)}\n" for name, phones in wanted.items())
        (own / "words.dict").write_text("".join(lines), "utf-8")
        for model, misses in ((None, before), (workbench.train("aligner", copied(paths[1::2], own / "taught")), after)):
            found = workbench.align(own / "new", model=model, dictionary=own / "words.dict", progress=Progress())
            each = (errors(phones, spans(found.get(name), "phones")) for name, phones in wanted.items())
            misses += [np.append(own[:, 0], own[-1, 1]) for own in each]
    return before, after


def reviewed(speaker, folder, rounds=2):
    """The errors over 20 ms before and after a tenth of the boundaries are put right, and review's estimate."""
    shutil.copytree(speaker, folder / "source")
    truth = {path.name: phones_of(path) for path in sorted(speaker.glob("*.wav"))}
    (folder / "work").mkdir()
    for name, found in workbench.align(folder / "source", retime=True).items():
        shutil.copyfile(speaker / name, folder / "work" / name)
        phones = [tier for tier in found.tiers if tier.name == "phones"][-1]
        write_annotation(found.with_tiers([phones]), (folder / "work" / name).with_suffix(".TextGrid"))
    corpus, budget = Corpus(folder / "work"), sum(len(own) - 1 for own in truth.values()) // 10

    def count():
        each = ((truth[r.name], corpus.labels.read(r)["phones"].labelled) for r in corpus.catalogue.recordings)
        return sum(
            abs(a[0] - b.start) > 0.020001 for wanted, found in each for a, b in zip(wanted[1:], found[1:], strict=True)
        )

    first, estimate = count(), review(corpus, [], Progress()).expected_errors
    for _ in range(rounds):
        items = review(corpus, [], Progress(), most=budget).items
        doubts = [doubt for item in items for doubt in item.doubts if doubt.kind]  # These are of boundaries.
        for doubt in doubts[: budget // rounds]:
            annotation = corpus.labels.read(doubt.recording)
            index = annotation["phones"].boundary_at(doubt.label.start, 1e-6)
            place = sum(bool(label.text) for label in annotation["phones"].labels[:index])
            time = truth[doubt.recording.name][min(place, len(truth[doubt.recording.name]) - 1)][0]
            moved = edits.move_boundaries(annotation, [(0, index)], time)
            write_annotation(moved.with_tier(0, edits.accept(moved.tiers[0], index)), doubt.recording.textgrid)
        model = Learner().aligner(corpus, corpus.catalogue.recordings[0], Progress())
        for each in corpus.catalogue.recordings:
            write_annotation(retimed_in(corpus, each, "", model, (0, 99), (-1, -1), Progress()), each.textgrid)
    return first, count(), estimate


def run(data, folder):
    heading("Teaching", "Job", "Result")
    row("Creak, speakers held out: frame F1", f"{creak_f1(data / 'creak', folder / 'creak'):.1f}")
    row("VOT after 20 examples: within 5 ms", f"{np.mean(vot_errors(data / 'vot', folder / 'vot') <= 0.005):.1%}")
    row("VoxAngeles before and after nine words", " and ".join(map(within, nine_words(data / "voxangeles", folder))))
    counts = [reviewed(speaker, folder / speaker.name) for speaker in sorted((data / "timit").iterdir())]
    first, left, estimate = np.sum(counts, axis=0)
    row("TIMIT's errors before and after review; estimated before", f"{first:.0f} and {left:.0f}; {estimate:.0f}")

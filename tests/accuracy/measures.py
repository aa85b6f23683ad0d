"""The measures against people's marks, a laryngograph, VoiceSauce and Praat."""

import numpy as np
import pandas as pd

import workbench
from tests.accuracy.material import CONDITIONS, Degrader, samples_of, tier_in, write_case
from tests.accuracy.timit import VOWELS, phones_of
from tests.benchmarks.measuring import heading, row
from tests.measurements.sounds import stop
from workbench import Progress, read_annotation, read_audio
from workbench.measurements.sets.voice import creak_limit
from workbench.measurements.vot import Stop


def pitch_errors(source, folder, change=lambda samples: samples):
    """Whether each frame is wrong in voicing or by over 20%."""
    paths, wrong = sorted(source.glob("*.flac")), []
    for path in paths:
        write_case(folder / path.name, change(samples_of(path)), "")
    tracks = workbench.track(folder)
    for path in paths:
        times, wanted = np.loadtxt(path.with_suffix(".f0")).T
        own = tracks[path.name]["f0"]
        found = np.nan_to_num(own[np.rint(times / 0.005).astype(int).clip(max=len(own) - 1)])
        wrong += list((np.abs(found - wanted) > 0.2 * wanted)[wanted >= 0])
    return np.array(wrong)


def _nearest_vot(rows, name, start, length):
    own = min((each for each in rows if each["file"] == name), key=lambda r: abs((r["start"] + r["end"]) / 2 - start))
    return np.nan_to_num(abs(own["vot_ms"] - 1000 * length), nan=50)


def held_out_vots(source):
    """Each speaker's errors in ms, by a finder that was trained on the other."""
    from models.build_vot import finder_from

    misses = []
    for speaker in sorted(source.iterdir()):
        finder = finder_from([path for path in sorted(source.glob("*/*.flac")) if path.parent != speaker])
        for path in sorted(speaker.glob("*.flac")):
            stops = [
                Stop(a, b) for a, b, text in tier_in(path.with_suffix(".TextGrid"), "phones") if text in set("PTKBDG")
            ]
            for start, end, _ in tier_in(path.with_suffix(".TextGrid"), "vot"):
                own = min(stops, key=lambda each: abs((each.start + each.end) / 2 - start))
                found = finder.find(own, own.heard(read_audio(path).resampled(16000)))
                misses.append(1000 * abs(found.onset - found.burst - (end - start)))
    return np.array(misses)


def timit_vots(timit, measured):
    """The errors in ms for /p t k/ before vowels, when `measured` has the same recordings with any phones."""
    rows = workbench.measure(measured, sets="stops", progress=Progress())
    return np.array(
        [
            _nearest_vot(rows, path.relative_to(timit).as_posix(), start, end - start)
            for path in sorted(timit.glob("*/*.wav"))
            for (start, end, text), after in zip(phones_of(path), phones_of(path)[1:], strict=False)
            if text in ("p", "t", "k") and after[2] in VOWELS
        ]
    )


def synthetic_vots(folder, count=200):
    """The true and the measured VOTs in ms, of which half are negative."""
    random = np.random.default_rng(16)
    wanted = np.where(np.arange(count) % 2, random.uniform(5, 90, count), -random.uniform(25, 150, count)).round()
    for number, vot in enumerate(wanted):
        stop(folder / f"{number:03}.wav", vot / 1000, random, "B" if vot < 25 else "P")
    return wanted, np.array([each["vot_ms"] for each in workbench.measure(folder, sets="stops", progress=Progress())])


def voicesauce_correlations(source):
    names = ["H1H2c", "H1A3c", "CPP", "HNR05", "HNR15", "HNR25", "HNR35"]
    theirs = pd.read_csv(source / "voicesauce.csv").replace(0, np.nan).groupby("Filename")[names].mean()
    return pd.DataFrame(workbench.measure(source, sets="voice")).set_index("file")[names].corrwith(theirs)


def praat_ratios(timit):
    """Our jitter, shimmer and CPPS over Praat's, for the vowels of 80 ms or more that have them in both."""
    import parselmouth
    from parselmouth.praat import call

    ratios = []
    for name, own in pd.DataFrame(workbench.measure(timit, sets="voice")).query("duration >= 0.08").groupby("file"):
        sound = parselmouth.Sound(read_audio(timit / name).samples.astype(float), 16000)
        pulses = call([sound, sound.to_pitch()], "To PointProcess (cc)")
        for token in own.itertuples():
            limits = token.start, token.end, 1e-4, 0.03, 1.3
            cepstra = call(
                sound.extract_part(token.start - 0.05, token.end + 0.05), "To PowerCepstrogram", 60, 0.002, 5000, 50
            )
            theirs = (
                100 * call(pulses, "Get jitter (local)", *limits),
                100 * call([sound, pulses], "Get shimmer (local)", *limits, 1.6),
                call(
                    cepstra, "Get CPPS", False, 0.01, 0.001, 60, 330, 0.05, "Parabolic", 0.001, 0, "Straight", "Robust"
                ),
            )
            ratios.append(np.divide((token.jitter, token.shimmer, token.CPPS), theirs))
    return pd.DataFrame(ratios, columns=["jitter", "shimmer", "CPPS"]).dropna()


def running_formants(source):
    rows, misses = pd.DataFrame(workbench.measure(source)), []
    for wanted in pd.read_csv(source / "formants.csv").itertuples():
        own = rows[(rows.file == wanted.file) & ((rows.start - wanted.start).abs() < 0.002)].iloc[0]
        misses += [abs(own[f"{name}_{wanted.point}"] - getattr(wanted, name)) for name in ("F1", "F2", "F3")]
    return np.mean(misses)


def creak_f1(source):
    """Over the judged frames that have an f0."""
    shared = marked = 0
    for path in sorted(source.glob("*/*.flac")):
        wanted, own = read_annotation(path.with_suffix(".TextGrid")), workbench.automatic_pitch(read_audio(path))
        is_voiced = np.isfinite(own.frequencies)
        is_judged = is_voiced & wanted["judged"].has_text_at(own.times)
        a, b = (
            wanted["creak"].has_text_at(own.times[is_judged]),
            own.frequencies[is_judged] < creak_limit(own.frequencies[is_voiced]),
        )
        shared, marked = shared + (a & b).sum(), marked + a.sum() + b.sum()
    return 200 * shared / marked


def aligned_timit(timit, folder):
    for path in timit.glob("*/*.wav"):
        words = " ".join(line.split()[2] for line in path.with_suffix(".wrd").read_text().splitlines())
        write_case(folder / path.relative_to(timit), samples_of(path), words)
    workbench.align(folder, out=folder, progress=Progress())
    return folder


def run(data, folder):
    degrade, timit = Degrader(data / "timit"), data / "timit"
    heading("Pitch: frames wrong", "Clean", *CONDITIONS)
    each = (pitch_errors(data / "pitch", folder / c, lambda x, c=c: degrade(x, c)) for c in ("clean", *CONDITIONS))
    row(*(f"{wrong.mean():.1%}" for wrong in each))
    heading("Measures", "Job", "Result")
    row("VOT within 5 ms, speakers held out", f"{np.mean(held_out_vots(data / 'vot') <= 5.001):.1%}")
    for name, source in (("its own phones", timit), ("our aligner's", aligned_timit(timit, folder / "aligned"))):
        row(f"TIMIT's VOTs within 5 ms, from {name}", f"{np.mean(timit_vots(timit, source) <= 5.001):.1%}")
    wanted, found = synthetic_vots(folder / "stops")
    row(
        "Synthetic stops: right sign; within 5 ms",
        f"{np.mean(wanted * found > 0):.1%}; {np.mean(abs(wanted - found) <= 5):.1%}",
    )
    row("Formant error in running speech", f"{running_formants(data / 'formants-running'):.1f} Hz")
    row(
        "r with VoiceSauce",
        ", ".join(f"{name} {r:.2f}" for name, r in voicesauce_correlations(data / "voicesauce").items()),
    )
    shares = ((praat_ratios(timit) - 1).abs() <= 0.05).mean()
    row("Within 5% of Praat", ", ".join(f"{name} {share:.1%}" for name, share in shares.items()))
    row("Creak among voiced frames: F1", f"{creak_f1(data / 'creak'):.0f}")

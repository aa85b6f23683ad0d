"""Transcribing: word errors beside faster-whisper's, the words' edges, who speaks when, and invented words."""

import re
import shutil
from difflib import SequenceMatcher
from functools import reduce

import numpy as np
import soundfile
from scipy.ndimage import binary_closing
from scipy.optimize import linear_sum_assignment

import workbench
from tests.accuracy.material import RATE, samples_of, tier_in, timit_words
from tests.benchmarks.measuring import heading, row
from workbench import Progress, Role, read_annotation
from workbench.annotation.regions import runs, with_region
from workbench.corpus.settings import Settings
from workbench.phonetics import ipa
from workbench.transcription import published

FILLERS = {"uh", "um", "er", "erm", "ah", "eh", "mm", "hmm", "mm-hmm"}
COLLAR = 0.25


def tokens(text):
    """The words that are scored, which are neither fillers nor in brackets."""
    words = re.findall(r"\w+(?:[-']\w+)*", re.sub(r"\[[^]]*]", "", text.replace("’", "'").casefold()))
    return [word for word in words if word not in FILLERS]


def edit_distance(one, other):
    distances, steps = np.arange(len(other) + 1), np.arange(len(other) + 1)
    for item in one:
        changed = np.minimum(distances[:-1] + [item != each for each in other], distances[1:] + 1)
        distances = np.minimum.accumulate(np.append(distances[0] + 1, changed) - steps) + steps
    return int(distances[-1])


def words_of(annotation):
    return sorted(word for tier in annotation.by_speaker(Role.WORDS).values() for word in tier.labelled)


def word_errors(wanted, found):
    """In per cent, for texts by name."""
    errors = sum(edit_distance(tokens(text), tokens(found.get(name, ""))) for name, text in wanted.items())
    return 100 * errors / sum(len(tokens(text)) for text in wanted.values())


def speaker_errors(wanted, annotation):
    """The 10 ms frames that are missed, false or given to the wrong speaker, and the frames of speech.

    `wanted` has each speaker's spans. Overlap counts, and the frames near any of their edges do not.
    """
    found = [[turn.span for turn in tier.labelled] for tier in annotation.by_speaker(Role.UTTERANCES).values()]
    times, edges = np.arange(0.005, annotation.end, 0.01), np.concatenate([np.ravel(own) for own in wanted])
    times = times[np.abs(times[:, None] - edges).min(axis=1) > COLLAR]
    true, own = (
        np.array([sum((((times >= a) & (times < b)) for a, b in spans), 0 * times) > 0 for spans in side or [[]]], int)
        for side in (wanted, found)
    )
    right = (shared := true @ own.T)[linear_sum_assignment(shared, maximize=True)].sum()
    return np.array([np.maximum(true.sum(axis=0), own.sum(axis=0)).sum() - right, true.sum()])


def people_in(grid):
    """Each speaker's spans: their turns, or else their words with short gaps closed."""
    tiers = read_annotation(grid).tiers
    if words := [tier for tier in tiers if tier.name.endswith("words")]:
        return [reduce(with_region, [a.span for a in t.labels if a.text or a.duration < 0.5], ()) for t in words]
    return [[label.span for label in tier.labelled] for tier in tiers]


def _phrases(folder):
    for path in sorted(folder.glob("*.opus")):
        samples = samples_of(path)
        levels = samples[: len(samples) // 160 * 160].reshape(-1, 160).std(axis=1)
        is_loud = binary_closing(np.pad(levels > 0.05 * np.percentile(levels, 95), 30), np.ones(30))[30:-30]
        spans = ((first, stop) for holds, first, stop in runs(is_loud) if holds and stop - first > 30)
        yield from (0.05 * samples[160 * first : 160 * stop] / samples.std() for first, stop in spans)


def interview(voices, path, random, seconds=600):
    """Write turns of a few phrases, some overlapping, until the time or a voice runs out. Return each one's spans."""
    samples, phrases = random.normal(0, 0.001, (seconds + 120) * RATE), [list(_phrases(own)) for own in voices]
    spans, time, speaker = [[] for _ in voices], 0.5, 0
    while time < seconds and phrases[speaker]:
        start = time = max([time, *(end + 0.3 for _, end in spans[speaker][-1:])])
        for _ in range(min(len(phrases[speaker]), random.choice([1, 1, 2, 3, 6]))):
            phrase = phrases[speaker].pop(0)
            samples[round(time * RATE) :][: len(phrase)] += phrase
            time += len(phrase) / RATE + 0.3
        spans[speaker].append((start, time - 0.3))
        time += random.uniform(-0.6, 0.6)
        speaker = (speaker + random.integers(1, max(2, len(voices)))) % len(voices)
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples[: round((time + 1) * RATE)], RATE)
    return spans


def held_out_pairs(librispeech):
    """Pairs of the voices that the speaker network never heard. Most are of neighbours in pitch, and so of one sex."""
    voices = sorted(librispeech.iterdir(), key=lambda path: path.name)[::5]
    clips = ((own, workbench.read_audio(min(own.glob("*.opus")))) for own in voices)
    pitches = {own: np.nanmedian(workbench.automatic_pitch(clip).frequencies) for own, clip in clips}
    voices.sort(key=pitches.get)
    return [*zip(voices[::2], voices[1::2], strict=False), *zip(voices[:2], voices[::-1], strict=False)]


def silences(noise, folder):
    """Ten minutes of real noises, faint hiss, hum and digital silence."""
    folder.mkdir()
    for path in noise.glob("*.flac"):
        soundfile.write(folder / path.name, np.resize(samples_of(path), 120 * RATE), RATE)
    hiss, times = np.random.default_rng(0).normal(0, 1e-3, 80 * RATE), np.arange(80 * RATE) / RATE
    for name, samples in {
        "hiss": hiss,
        "hum": hiss + 0.02 * np.sin(100 * np.pi * times) ** 9,
        "zeros": 0 * hiss,
    }.items():
        soundfile.write(folder / f"{name}.flac", samples, RATE)
    return folder


def by_faster_whisper(paths):
    from faster_whisper import WhisperModel

    model = WhisperModel(str(published.whisper_folder(published.DEFAULT)), compute_type="int8")
    found = {name: model.transcribe(samples_of(path), word_timestamps=True)[0] for name, path in paths.items()}
    return {name: " ".join(segment.text for segment in segments) for name, segments in found.items()}


def _transcribed(path, **options):
    return workbench.transcribe(path, progress=Progress(), **options)


def _words(data):
    meeting = data / "conversation/meeting.flac"
    turns = sorted(turn for tier in read_annotation(meeting.with_suffix(".TextGrid")).tiers for turn in tier.labelled)
    sentences = {path.relative_to(data / "fleurs").as_posix(): path for path in data.glob("fleurs/*/*.opus")}
    texts = {name: path.with_suffix(".txt").read_text("utf-8") for name, path in sentences.items()}
    for title, source, paths, wanted in (
        ("FLEURS", data / "fleurs", sentences, texts),
        ("the meeting", meeting, {meeting.name: meeting}, {meeting.name: " ".join(turn.text for turn in turns)}),
    ):
        ours = {name: " ".join(word.text for word in words_of(own)) for name, own in _transcribed(source).items()}
        rates = word_errors(wanted, ours), word_errors(wanted, by_faster_whisper(paths))
        row(f"Word errors in {title}", "{:.1f}%; faster-whisper has {:.1f}%".format(*rates))


def _edges(timit, folder):
    wanted, errors = {name: own for name, own in timit_words(timit).items() if "/sa" not in name}, []
    for name in wanted:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(timit / name, folder / name)
    for name, annotation in _transcribed(folder, language="en").items():
        found = words_of(annotation)
        matcher = SequenceMatcher(None, [word[2] for word in wanted[name]], [word.text for word in found])
        pairs = ((a + n, b + n) for a, b, size in matcher.get_matching_blocks() for n in range(size))
        errors += [np.subtract(wanted[name][a][:2], found[b].span) for a, b in pairs]
    row("Edges of TIMIT's rightly recognised words within 20 ms", f"{np.mean(np.abs(errors) <= 0.020001):.1%}")


def _speakers(data, folder):
    for name in ("turns", "conversation"):
        found = _transcribed(data / name)
        wrong, total = sum(
            speaker_errors(people_in((data / name / n).with_suffix(".TextGrid")), found[n]) for n in found
        )
        row(f"Diarisation error in `{name}`", f"{wrong / total:.1%}")
    random, rates = np.random.default_rng(0), []
    for number, pair in enumerate(held_out_pairs(data / "librispeech")):
        wanted = interview(pair, folder / f"{number}.flac", random)
        (found,) = _transcribed(folder / f"{number}.flac", model="tiny", language="en").values()
        rates.append(speaker_errors(wanted, found))
    wrong, total = np.array(rates).T
    summary = f"{wrong.sum() / total.sum():.1%}, and at worst {max(wrong / total):.1%}"
    row(f"The same in {len(rates)} interviews of two, with `tiny`", summary)


def draft_errors(voxangeles, folder):
    """The per cent of phones that are wrong when each language has its inventory, and of words when it has its list."""
    wrong, totals = np.zeros(2), np.zeros(2)
    for language in sorted(voxangeles.iterdir())[::3]:
        wanted = {path.name: tier_in(path.with_suffix(".TextGrid"), "phones") for path in language.glob("*.flac")}
        wanted = {name: [ipa.without(ipa.TONES, ipa.canonical(a[2])) for a in own] for name, own in wanted.items()}
        words = {name: "w" + "".join(chr(97 + int(digit)) for digit in str(n)) for n, name in enumerate(wanted)}
        (dictionary := folder / f"{language.name}.dict").write_text(
            "".join(f"{words[name]}\t{' '.join(own)}\n" for name, own in wanted.items()), "utf-8"
        )
        inventory = sorted({phone for own in wanted.values() for phone in own})
        corpus = workbench.Corpus(language, Settings(phone_set="ipa", inventories={"phones": inventory}))
        for name, found in _transcribed(corpus, model="phones").items():
            heard = [
                a.text for tier in found.by_speaker(Role.PHONES).values() for a in tier.labelled if a.text != "spn"
            ]
            wrong[0] += edit_distance(wanted[name], heard)
            totals += len(wanted[name]), 1
        for name, found in _transcribed(corpus, model="phones", dictionary=dictionary).items():
            wrong[1] += tokens(" ".join(word.text for word in words_of(found))) != [words[name]]
    return 100 * wrong / totals


def run(data, folder):
    heading("Transcribing", "Measure", "Result")
    _words(data)
    _edges(data / "timit", folder / "timit")
    _speakers(data, folder / "interviews")
    row(
        "Drafts of 21 VoxAngeles languages",
        "{:.0f}% of phones wrong; {:.0f}% of listed words".format(*draft_errors(data / "voxangeles", folder)),
    )
    found = _transcribed(silences(data / "noise", folder / "silences"))
    row("Words in ten minutes of noise and silence", sum(len(words_of(own)) for own in found.values()))

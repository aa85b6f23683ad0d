"""The shipped tier recogniser and vowel classifier, which are heads on the shipped encoder."""

from pathlib import Path

import numpy as np
from labelling import UNKNOWN, HeldAudio, read_labels
from training_speech import read_takes

import workbench
from workbench import Label, Progress
from workbench.annotation.label import Source
from workbench.commands.models import save_model
from workbench.encoders.frames import sampled
from workbench.formats.audio import AudioFile
from workbench.phonetics.languages import AMERICAN
from workbench.phonetics.tier_schemes import load_tier_scheme
from workbench.storage import MODELS
from workbench.threads import map_all
from workbench.tiers.reference import Example, derived_tiers
from workbench.tiers.system import TierSystem
from workbench.tiers.training import train_tiers
from workbench.vowels.encoded import LinearClassifier, encode_vowels
from workbench.vowels.measurements import measurement_names
from workbench.vowels.recipes import VowelModel

_TIER_SETS = ("librispeech", "vot", "words-british", "takes", "asterisk/en")
_VOWEL_SECONDS = 5000
_STRENGTH = 1.0  # Following a dictionary more closely than this makes the lists worse for what people hear.
# These follow the habits of TIMIT's transcribers, and were chosen on the TIMIT sample.
_BRIEF, _FULL = 0.05, 0.095  # A lax vowel under the first length is reduced, and an IH0 over the second is not.
_IX = 17.5  # A reduced vowel is ix if its F2 lies more semitones than this above its F1.
_UX = 10.0  # An UW is ux if its F2 lies fewer semitones than this below its F3.


def build_tiers(work: Path) -> None:
    takes, samples = read_takes(work)
    scheme, examples = load_tier_scheme("huckvale", Path()), []
    own = [(t, units) for t, units in zip(takes, read_labels(work), strict=True) if t.group in _TIER_SETS]
    for take, units in sampled(own, [take.size / 16000 for take, _ in own], 6000):
        audio = HeldAudio(take.sound(samples))
        ends = [*(start for start, _ in units[1:]), audio.duration]
        labels = [Label(start, end, text, Source.MODEL) for (start, text), end in zip(units, ends, strict=True)]
        if all(label.text != UNKNOWN for label in labels):
            examples.append(Example(audio, labels, derived_tiers(labels, scheme, audio.duration)))
    model = train_tiers(TierSystem("compact", "compact"), examples, scheme, None, Progress())
    save_model(model, MODELS / "english-tiers.model")


def vowel_category(vowel: Label, measured: dict[str, float]) -> str:
    """Which of Phillips's categories a dictionary's vowel falls in, as it was said."""
    name, is_unstressed = vowel.text[:-1].lower(), vowel.text.endswith("0")
    is_reduced = is_unstressed and (name == "ah" or (name == "ih" and vowel.duration < _FULL))
    if is_reduced or (name in ("ih", "ah", "uh", "eh") and vowel.duration < _BRIEF):
        return "ix" if measured["F2 - F1"] > _IX else "ax"
    if name == "uw" and measured["F3 - F2"] < _UX:
        return "ux"
    return "axr" if name == "er" and is_unstressed else name


def build_vowels(data: Path) -> None:
    """From LibriSpeech alone, since the other voices' vowels are not the ones that CMUdict names."""
    paths = sorted((data / "librispeech").rglob("*.opus"))
    chosen = sampled(paths, [AudioFile(path).duration for path in paths], _VOWEL_SECONDS)

    def vowels_in(path: Path) -> tuple[list[Label], np.ndarray]:
        (annotation,) = workbench.align(path, language=AMERICAN, progress=Progress()).values()
        vowels = [
            phone for phone in annotation["phones"].labelled if phone.text[-1].isdigit() and phone.duration > 0.025
        ]
        return vowels, encode_vowels("compact", AudioFile(path), [vowel.span for vowel in vowels], Progress())

    found, names = map_all(vowels_in, chosen, Progress(), ""), measurement_names()
    categories, speakers = [], []
    for path, (vowels, rows) in zip(chosen, found, strict=True):
        categories += [
            vowel_category(v, dict(zip(names, row, strict=False))) for v, row in zip(vowels, rows, strict=True)
        ]
        speakers += [path.parent.name] * len(vowels)
    classifier = LinearClassifier.train(
        np.vstack([rows for _, rows in found]), categories, speakers, Progress(), _STRENGTH
    )
    save_model(VowelModel("compact", classifier, None), MODELS / "english-vowels.model")

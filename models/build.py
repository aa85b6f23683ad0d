"""Rebuild the shipped models, in three steps. DATA holds librispeech, words-british, takes and noise.

python models/build.py labels DATA labels.npz
python models/train_encoder.py DATA labels.npz encoder.safetensors
python models/build.py heads DATA labels.npz encoder.safetensors
"""

import argparse
from pathlib import Path

import numpy as np
import safetensors.numpy
from flat_start import UNITS, Speech, flat_start

from workbench import Corpus, Label, Progress, read_audio
from workbench.alignment import shipped
from workbench.alignment.phone_model import PhoneExample, PhoneModel
from workbench.alignment.transcript_network import Word
from workbench.annotation.label import Source
from workbench.commands.models import save_model
from workbench.encoders.frames import sampled
from workbench.formats.audio import AudioFile
from workbench.formats.model_file import write_model
from workbench.phonetics import ipa
from workbench.phonetics.languages import AMERICAN
from workbench.phonetics.lexicon import Lexicon
from workbench.phonetics.phone_sets import built_in
from workbench.phonetics.tier_schemes import load_tier_scheme
from workbench.phonetics.transcripts import words_in
from workbench.storage import MODELS
from workbench.threads import map_readable
from workbench.tiers.reference import Example, derived_tiers
from workbench.tiers.system import TierSystem
from workbench.tiers.training import train_tiers
from workbench.vowels.encoded import LinearClassifier, encode_vowels
from workbench.vowels.recipes import VowelModel

SETS = ("librispeech", "words-british", "takes")


def make_labels(data: Path, out: Path) -> None:
    """For each recording, rows of a start time and a number in `UNITS`."""
    lexicon, corpus = Lexicon(), {}
    for name in SETS:
        for recording in Corpus(data / name).catalogue.recordings:
            words = words_in(recording.read_transcript() or recording.audio.stem.partition("_")[0])
            speaker, said = str(recording.audio.parent), [Word(word, lexicon.pronunciations(word)) for word in words]
            corpus[f"{name}/{recording.name}"] = Speech(speaker, read_audio(recording.audio), said)
    flat_start(list(corpus.values()))
    numbers = {
        unit: UNITS.index(ipa.nearest(unit, UNITS)) for unit in {n.unit for s in corpus.values() for n, _, _ in s.spans}
    }
    rows = {name: [(start, numbers[node.unit]) for node, start, _ in speech.spans] for name, speech in corpus.items()}
    np.savez_compressed(out, **{name: np.array(own) for name, own in rows.items() if own})


def read_labels(data: Path, path: Path) -> list[PhoneExample]:
    examples = []
    for name, rows in np.load(path).items():
        audio = AudioFile(data / name)
        spans = zip(rows[:, 0], [*rows[1:, 0], audio.duration], rows[:, 1], strict=True)
        examples.append(
            PhoneExample(
                audio, [Label(start, end, UNITS[int(unit)], Source.MODEL) for start, end, unit in spans if end > start]
            )
        )
    return examples


def build_aligner(examples: list[PhoneExample]) -> None:
    save_model(PhoneModel.train("compact", examples, AMERICAN, Progress()), shipped.PATH)


def build_tiers(examples: list[PhoneExample]) -> None:
    scheme = load_tier_scheme("huckvale", Path())
    derived = [Example(audio, units, derived_tiers(units, scheme, audio.duration)) for audio, units in examples]
    save_model(
        train_tiers(TierSystem("compact", "compact"), derived, scheme, None, Progress()), MODELS / "english-tiers.model"
    )


def build_vowels(examples: list[PhoneExample]) -> None:
    """From the American speech alone, since the British words' vowels are not the ones that CMUdict names."""
    symbols = {sound: symbol for symbol, sound in built_in("arpabet").phones.items()}
    american = [example for example in examples if "librispeech" in example.audio.path.parts]
    chosen = sampled(american, [example.audio.duration for example in american], 5000)
    vowels = [(audio, [u for u in units if ipa.is_vowel(u.text) and u.duration > 0.025]) for audio, units in chosen]
    rows = map_readable(
        lambda each: encode_vowels("compact", each[0], [u.span for u in each[1]], Progress()), vowels, Progress(), ""
    )
    labels, speakers = zip(
        *((symbols[u.text], audio.path.parent.name) for audio, own in vowels for u in own), strict=True
    )
    classifier = LinearClassifier.train(np.vstack(rows), labels, speakers, Progress())
    save_model(VowelModel("compact", classifier, None), MODELS / "english-vowels.model")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=["labels", "heads"])
    for name in ("data", "labels"):
        parser.add_argument(name, type=Path)
    parser.add_argument("encoder", type=Path, nargs="?", help="left out, the encoder in models/ stays")
    arguments = parser.parse_args()
    if arguments.step == "labels":
        make_labels(arguments.data, arguments.labels)
        return
    if arguments.encoder:
        write_model(MODELS / "compact-encoder.model", "encoder", safetensors.numpy.load_file(arguments.encoder))
    examples = read_labels(arguments.data, arguments.labels)
    for build in (build_aligner, build_tiers, build_vowels):
        build(examples)


if __name__ == "__main__":
    main()

"""Rebuild resources/demo with flite (`apt install flite`): synthetic voices, with the synthesiser's own phone times."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from workbench.annotation.label import Label, Source
from workbench.annotation.model import Annotation, Tier
from workbench.corpus.label_store import write_annotation
from workbench.corpus.settings import FILE_NAME, Settings
from workbench.formats.audio import read_audio
from workbench.storage import RESOURCES

DEMO = RESOURCES / "demo"
# No two voices say the same thing, so that cross-validation tests new words as well as a new voice.
WORDS = {
    "awb": "beat chip led fan job thought book shoe bud church gate five boy loud home king",
    "kal16": "seed fish peg back shop dawn good moon cup bird safe time coin mouth road thing",
    "rms": "keep thin get badge dog fall push food gum verb made pipe voice town coat hang",
    "slt": "cheese big vet path hot sauce foot juice tongue work day knife toy couch both zoom",
}
SENTENCES = {
    "awb": [
        "Our young cousin found a good book about the voyage",
        "She poured warm milk into a shallow brown jug",
        "Thick fog kept the fishing boats in the harbour",
        "Five boys were chasing geese around the garden",
        "Nobody thought the early train would leave on time",
        "A heavy blue van has stopped behind my house",
        "Put the sugar back on the top shelf",
        "They enjoy walking through the woods each morning",
    ],
    "kal16": [
        "The cook dropped a bowl of boiling soup",
        "How many purple flowers grow beside that gate",
        "My brother usually sings while he washes the car",
        "Huge waves pushed the small raft far from shore",
        "We should join them after lunch on Thursday",
        "A loud noise woke the baby at midnight",
        "Both girls caught the last bus to the zoo",
        "Please bring a long rope and some dry matches",
    ],
    "rms": [
        "The judge took a short pause before she spoke",
        "Cows and sheep were feeding on the high ground",
        "You could measure the oil with a wooden spoon",
        "His father bought three jars of dark honey",
        "Strong winds have blown the roof off our shed",
        "I heard a strange voice calling my name",
        "Every child got a yellow badge and a toy",
        "Look out for sharp rocks along this path",
    ],
    "slt": [
        "A black cat jumped over the garden wall",
        "Who left these dirty boots by the kitchen door",
        "The pilot pointed south towards a thin cloud",
        "Good coffee should never be served cold",
        "They are making a movie about hidden treasure",
        "Five hungry foxes ran through the wet snow",
        "Avoid the long road if you want to save time",
        "Her uncle pulled a shiny coin from his pocket",
    ],
}


def flite(voice: str, text: str, *options: str) -> list[str]:
    command = ["flite", "-voice", voice, "-t", text, *options]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()


def synthesise(voice: str, text: str, stem: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        timed = [item.split(":") for item in flite(voice, text, "-psdur", "-o", f"{folder}/speech.wav")]
        sound = read_audio(f"{folder}/speech.wav")
    ends = [min(float(end), sound.duration) for _, end in timed]
    phones = [
        Label(start, end, name, Source.MODEL) for start, end, (name, _) in zip([0.0, *ends], ends, timed, strict=False)
    ]
    phones = [phone for phone in phones if phone.text != "pau"]
    words, used = [], 0
    for word in text.lower().split():  # flite gives no word times, but each word's count of phones does
        count = sum(name != "pau" for name in flite(voice, word, "-ps", "-o", "none"))
        words.append(Label(phones[used].start, phones[used + count - 1].end, word, Source.MODEL))
        used += count
    assert used == len(phones), text
    soundfile.write(stem.with_suffix(".flac"), np.rint(sound.samples * 32767).astype(np.int16), int(sound.rate))
    tiers = [Tier.spanning(name, labels, 0, sound.duration) for name, labels in (("words", words), ("phones", phones))]
    write_annotation(Annotation.of(tiers), stem.with_suffix(".TextGrid"))


def main() -> None:
    shutil.rmtree(DEMO, ignore_errors=True)
    description = "Demo corpus: synthetic speech from flite, labelled with the synthesiser's own times."
    Settings(description=description, labelled_by="model", phone_set="arpabet").write(DEMO / FILE_NAME)
    for voice, words in WORDS.items():
        for number, sentence in enumerate(SENTENCES[voice], 1):
            synthesise(voice, sentence, DEMO / voice / f"sentence-{number}")
        for word in words.split():
            synthesise(voice, word, DEMO / voice / f"word-{word}")


if __name__ == "__main__":
    main()

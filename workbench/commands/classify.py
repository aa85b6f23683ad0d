"""Classify the vowels in recordings."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, chosen_model, reporting
from workbench.commands.models import as_model
from workbench.corpus.batch import Batch
from workbench.corpus.recordings import Recording
from workbench.datasets.utterances import Utterance, read_speakers, utterances_in
from workbench.errors import FileError
from workbench.formats.tables import TOKEN_COLUMNS, Row, check_table, write_table
from workbench.outputs import write_output
from workbench.progress import Progress
from workbench.vowels.network import Arc, Ranking, ranking
from workbench.vowels.recipes import VowelModel

NETWORK_VERSION = 1
_NETWORK_OPENING = b'{"version": 1, "nodes": '


class ClassifiedVowel(NamedTuple):
    start: float
    end: float
    labels: Ranking
    transcription: str  # empty if the decoder found the vowel


def classify(
    path: CorpusLike,
    *,
    model: PathLike | VowelModel | None = None,
    out: PathLike | None = None,
    network: PathLike | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> list[Row]:
    """A row for each vowel, with every category's probability. With `out`, write the table to that file.

    A recording without phone labels has its vowels found by the model's decoder. With `network`, each recording's
    network of segments is written to that folder.
    """
    corpus = as_corpus(path)
    classifier = as_model(model or chosen_model(corpus, "vowels", progress or Progress()), VowelModel)
    columns = {f"p_{category}": category for category in classifier.classifier.categories}

    def one(recording: Recording, progress: Progress) -> tuple[list[Row], str]:
        rows: list[Row] = []
        arcs: list[Arc] = []
        for utterance in utterances_in(corpus, recording, progress):
            arcs = decoded_network(classifier, utterance, progress) if network or not utterance.segments else []
            # A guessed speaker is settled afterwards, from the name on the tiers.
            speaker = utterance.tier_speaker if corpus.catalogue.speakers.is_guessed else utterance.speaker
            for start, end, labels, transcription in classified(classifier, utterance, arcs, progress):
                found = dict(labels)
                head: Row = {"file": recording.name, "start": start, "end": end, "label": labels[0][0]}
                shares = {column: found[category] for column, category in columns.items()}
                rows.append({**head, **shares, "speaker": speaker, "transcription": transcription})
        return rows, network_json(arcs) if network else ""

    def write(recording: Recording, result: tuple[list[Row], str]) -> None:
        if network:
            write_output(recording.output(Path(network)).with_suffix(".network.json"), result[1], _NETWORK_OPENING)

    options = classifier.state(), corpus.conventions.phone_set_name, network and str(Path(network).absolute())
    with reporting(progress) as progress, Batch(corpus, options, scheduler) as batch:
        progress.note(*check_table(Path(out), TOKEN_COLUMNS) if out else ())
        found = batch.each_recording(one, progress.part(0, 0.9), "Classifying vowels", write, effort=3)
        rows: list[Row] = [row for own, _ in found.values() for row in own]
        if corpus.catalogue.speakers.is_guessed:
            speaker_of = read_speakers(corpus, progress.part(0.9, 1))
            rows = [
                {**row, "speaker": speaker_of(recording, str(row["speaker"]))}
                for recording, (own, _) in found.items()
                for row in own
            ]
        if out:
            write_table(rows, Path(out), [*TOKEN_COLUMNS, *columns])
    return rows


def decoded_network(model: VowelModel, utterance: Utterance, progress: Progress) -> list[Arc]:
    if not model.finder:
        cause = "its vowels cannot be found by this model, which was trained where only vowels are labelled"
        raise FileError(utterance.recording.audio, cause)
    return model.network(utterance.audio, progress)


def classified(model: VowelModel, utterance: Utterance, arcs: list[Arc], progress: Progress) -> list[ClassifiedVowel]:
    """The labelled vowels, or if there are no labels, those on the best path through `arcs`."""
    if not utterance.segments:
        return [ClassifiedVowel(arc.start, arc.end, arc.labels, "") for arc in arcs if arc.is_vowel and arc.is_best]
    vowels = utterance.vowels
    rows = model.probabilities(utterance.audio, [(vowel.start, vowel.end) for vowel in vowels], progress)
    found = [
        ClassifiedVowel(vowel.start, vowel.end, ranking(model.classifier.categories, row), vowel.symbol)
        for vowel, row in zip(vowels, rows, strict=True)
        if not np.isnan(row).any()
    ]
    if silent := len(vowels) - len(found):
        progress.note(f"{utterance.name}: {silent} of {len(vowels)} vowels are digital silence, and were left out.")
    return found


def network_json(arcs: list[Arc]) -> str:
    nodes = {
        time: number for number, time in enumerate(sorted({time for arc in arcs for time in (arc.start, arc.end)}))
    }
    listed = [
        {"from": nodes[arc.start], "to": nodes[arc.end], "best": arc.is_best, "vowel": arc.is_vowel}
        | {"labels": {label or "sil": round(p, 4) for label, p in arc.labels if p >= 0.001}}
        for arc in arcs
    ]
    content = {"version": NETWORK_VERSION, "nodes": [round(time, 6) for time in nodes], "arcs": listed}
    return json.dumps(content, ensure_ascii=False)

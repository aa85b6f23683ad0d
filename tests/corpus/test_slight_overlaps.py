"""Neighbours that overlap by a rounding meet, with a notice, and stay one speaker's."""

import pytest

from tests.helpers import spoken, write_noise
from workbench import Corpus, Progress, convert, read_annotation

FILES = {
    "a.TextGrid": 'File type = "ooTextFile"\nObject class = "TextGrid"\n0 2 <exists> 1 "IntervalTier" "utt" 0 2 2\n'
    '0 1.11 "one two" 1.1 2 "three four"\n',
    "a.lab": '0 11100000 "one two"\n11000000 20000000 "three four"\n',
    "a.txt": "0\t1.11\tone two\n1.1\t2\tthree four\n",
}
MEETING = [[(0, 1.11, "one two"), (1.11, 2, "three four")]]


@pytest.mark.parametrize("name", FILES)
def test_they_meet_in_a_corpus_and_in_a_converted_file(tmp_path, name):
    write_noise(tmp_path / "a.wav", 2)
    (tmp_path / name).write_text(FILES[name])
    corpus, reading, converting = Corpus(tmp_path), Progress(), Progress()
    assert list(map(spoken, corpus.labels.read_fitted(corpus.catalogue.recordings[0], reading).tiers)) == MEETING
    convert(tmp_path / name, tmp_path / "b.TextGrid", progress=converting)
    assert list(map(spoken, read_annotation(tmp_path / "b.TextGrid").tiers)) == MEETING
    assert ["now meet" in note for note in reading.notes + converting.notes] == [True, True]

"""A master label file gives each recording the entry that HTK would."""

import pytest

from tests.helpers import write_noise
from workbench import Corpus, read_annotation


def corpus_with(folder, entries, names=("a/sa1.wav", "b/sa1.wav"), master="all.mlf"):
    for name in names:
        write_noise(folder / name)
    (folder / master).write_text("#!MLF!#\n" + "".join(f'"{pattern}"\n{body}\n.\n' for pattern, body in entries))
    return Corpus(folder)


def labels(corpus):
    read = map(corpus.labels.read, corpus.catalogue.recordings)
    return ["".join(label.text for tier in annotation.tiers for label in tier.labelled) for annotation in read]


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        (["*/a/sa1.lab"], ["0", ""]),
        (["*/b/sa1.lab", "*/a/sa1.rec"], ["1", "0"]),
        (["*/b/sa1.lab", "*/sa1.lab"], ["1", "0"]),
        (["*/s?1.lab", "*/b/sa1.lab"], ["0", "0"]),
        (["*/b/*.lab", "*/a1.lab"], ["", "0"]),
        (["sa1.lab"], ["0", "0"]),
        (["./b/sa1.lab"], ["", "0"]),
        (["/old/disk/b/sa1.lab", r"C:\corpus\a\sa1.lab"], ["1", "0"]),
        (["/old/disk/c/sa1.lab"], ["", ""]),
    ],
)
def test_the_first_matching_pattern_labels_a_recording(tmp_path, patterns, expected):
    assert labels(corpus_with(tmp_path, [(each, f"0 5000000 {n}") for n, each in enumerate(patterns)])) == expected


def test_entries_of_one_name_are_told_apart_when_the_file_is_read_whole(tmp_path):
    corpus_with(tmp_path, [("*/a/sa1.lab", "0 5000000 ae"), ("*/b/sa1.lab", "0 5000000 iy")])
    assert [tier.name for tier in read_annotation(tmp_path / "all.mlf").tiers] == ["a/sa1 - phones", "b/sa1 - phones"]


@pytest.mark.parametrize("master", ["words.mlf", "x.mlf"])
def test_an_untimed_entry_is_a_transcript(tmp_path, master):
    (tmp_path / "phones0.mlf").write_text('#!MLF!#\n"*/x.lab"\nsil\nih\nn\nn\nay\nn\nsil\n.\n')
    corpus = corpus_with(tmp_path, [("*/x.lab", "!ENTER\nIN\n9\n!EXIT")], ["x.wav"], master)
    assert (corpus.catalogue.recordings[0].read_transcript(), labels(corpus)) == ("IN 9", [""])


def test_escaped_quotes_are_decoded_and_the_backslashes_of_x_sampa_stay(tmp_path):
    names = [r"DON\'T", r"\'EM", r"GOIN\'", "r\\", r"r\'", r"ts\'"]
    corpus = corpus_with(tmp_path, [("*/x.lab", "\n".join(names))], ["x.wav"])
    assert corpus.catalogue.recordings[0].read_transcript().split() == ["DON'T", "'EM", "GOIN'", *names[3:]]

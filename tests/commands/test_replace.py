import pytest

import workbench
from tests.helpers import by_model, spoken, tier, write_noise
from workbench import Annotation, Corpus, Role, Source, WorkbenchError, read_annotation, write_annotation

PHONES = by_model(tier("phones", [0, 0.2, 0.5, 0.8, 1], "|s|iy|"), Role.PHONES)


@pytest.fixture
def folder(tmp_path):
    for name, word in (("a", "sea"), ("b", "a" * 60)):
        labels = Annotation.of([tier("words", [0, 0.2, 0.8, 1], f"|{word}|"), PHONES])
        write_annotation(labels, write_noise(tmp_path / f"{name}.wav").with_suffix(".TextGrid"))
    return tmp_path


def test_replacements_are_saved_as_a_persons_and_the_old_version_is_kept(folder):
    assert workbench.replace(folder, "i(.)", r"e\1", tier="phones", context="sea") == {"a.wav": 1}
    label = read_annotation(folder / "a.TextGrid")["phones"].labels[2]
    assert (label.text, label.source, label.start_source) == ("ey", Source.PERSON, Source.MODEL)
    corpus = Corpus(folder)
    (version,), untouched = map(corpus.labels.versions, corpus.catalogue.recordings)
    assert (spoken(read_annotation(version.path)["phones"]), untouched) == (spoken(PHONES), [])


def test_parts_of_labels_can_be_replaced(folder):
    assert workbench.replace(folder, "e", "ee", whole=False) == {"a.wav": 1}
    assert read_annotation(folder / "a.TextGrid")["words"].labels[1].text == "seea"


@pytest.mark.parametrize(("pattern", "replacement"), [("s", r"\3"), ("s|(a|aa)+\\1b", "z")])
def test_a_faulty_or_endless_replacement_changes_no_file(folder, pattern, replacement):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(WorkbenchError, match=r"cannot be a replacement|takes too long"):
        workbench.replace(folder, pattern, replacement)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before

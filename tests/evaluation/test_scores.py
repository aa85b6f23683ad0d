from unittest.mock import Mock

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from tests.helpers import run, tier
from workbench import Annotation, agree, write_annotation
from workbench.evaluation.agreement import listener_agreement, segment_agreement
from workbench.evaluation.scores import Confusion, confidence_interval, edits
from workbench.evaluation.tier_scores import frame_pairs
from workbench.evaluation.vowel_scores import VowelTally


def test_phillipss_tables_2_and_3_on_an_example_worked_by_hand():
    judged = {"A": dict(enumerate("iiee?e")), "B": dict(enumerate("ieee??"))}
    found = listener_agreement(judged, dict(enumerate("iiieee")))
    # Tokens 4 and 5 are in doubt. On 0 to 3, A and B agree thrice, A and the transcription thrice, and B twice.
    # Over all six, A gains token 5, and two "not sure"s are no agreement.
    assert [(p.sure, round(p.overall, 1)) for p in found.pairs] == [(75, 50), (75, 66.7), (50, 33.3)]
    assert found.pairs[0].kappa == pytest.approx(0.5)  # chance agreement is (2 * 1 + 2 * 3) / 16
    assert found.average(with_transcription=True) == pytest.approx((62.5, 50))
    assert found.between_listeners.labels == ["?", "e", "i"]
    assert found.between_listeners.counts.tolist() == [[1, 0.5, 0], [0.5, 2, 0.5], [0, 0.5, 1]]
    assert found.with_transcription.counts.tolist() == [[0, 0, 0], [1.5, 1.5, 0], [0, 1.5, 1.5]]


def test_kappa_matches_scikit_learn():
    first, second = np.random.default_rng(0).choice(list("aabc"), (2, 200))
    second[:80] = first[:80]
    assert Confusion.of(zip(first, second, strict=True)).kappa == pytest.approx(cohen_kappa_score(first, second))


def test_segmentations_are_compared_on_labels_and_boundaries(tmp_path, capsys):
    first = tier("phones", [0, 0.1, 0.2, 0.3, 0.5, 0.6], "|s|i|t|")
    second = tier("phones", [0, 0.105, 0.215, 0.34, 0.46, 0.5, 0.6], "|s|e|t|h|")
    found = segment_agreement("A", "B", [(first, second)])
    assert found.labels.accuracy() == 50  # s and t, of s, i/e, t and the lone h
    assert found.within == pytest.approx({10: 200 / 9, 20: 400 / 9, 50: 800 / 9})  # four pairs among nine boundaries
    for name, own in (("A", first), ("B", second)):
        write_annotation(Annotation.of([own]), tmp_path / name / "x.TextGrid")
    assert agree(tmp_path / "A", tmp_path / "B").segments[0].within == found.within
    assert run("agree", tmp_path / "A/x.TextGrid", tmp_path / "B/x.TextGrid") == 0
    assert "88.9" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("reference", "recognised", "hits", "insertions"),
    [
        ("abc", "abc", 3, 0),
        ("abc", "axbcy", 3, 2),
        ("abcd", "ad", 2, 0),
        ("abc", "axc", 2, 0),
        ("ab", "", 0, 0),
        ("ab", "ba", 1, 1),
    ],
)
def test_label_sequences_are_aligned_as_in_htk(reference, recognised, hits, insertions):
    assert edits(list(reference), list(recognised)) == (len(reference), hits, insertions)


def test_frames_without_a_reference_are_not_counted():
    pairs = frame_pairs(tier("", [0, 0.03, 0.05, 0.1], "SIL||A"), tier("", [0, 0.07, 0.1], "SIL|A"), 10)
    assert pairs == {("SIL", "SIL"): 3, ("A", "SIL"): 2, ("A", "A"): 3}
    assert (Confusion.of(pairs).accuracy(), Confusion.of(pairs).accuracy(without="SIL")) == (75, 60)


def test_the_bootstrap_matches_the_binomial_interval():
    assert confidence_interval((n, n % 2, 1) for n in range(400)) == pytest.approx((45.1, 54.9), abs=1)


def test_calibration_error_weights_each_bins_gap():
    tally, utterance = VowelTally(), Mock(speaker="a")
    for confidence, rank in ((0.95, 1), (0.95, 2), (0.55, 1), (0.55, 2)):
        tally.add(utterance, "i", "i" if rank == 1 else "e", rank, confidence)
    assert (tally.score().calibration_error, tally.score().top) == (pytest.approx(0.25), [50, 100, 100])

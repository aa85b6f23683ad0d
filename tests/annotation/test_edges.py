"""Words' edges that have parted from their phones'."""

from dataclasses import replace

import pytest

from tests.helpers import by_model, tier
from workbench import Annotation, Role, Source
from workbench.annotation import edits
from workbench.annotation.edges import mended

WORDS, PHONES = tier("words", [0, 0.5, 1, 2], "|sea|"), tier("phones", [0, 0.5, 0.53, 1, 2], "|s|iy|")
ALIGNED = Annotation.of([by_model(WORDS, Role.WORDS), by_model(PHONES, Role.PHONES)])
BY_HAND = Annotation.of([replace(WORDS, role=Role.WORDS), replace(PHONES, role=Role.PHONES)])


@pytest.mark.parametrize("moved", [(0, 2), (1, 3)])
def test_the_models_edge_goes_to_the_persons(moved):
    found, joined, left = mended(edits.move_boundaries(ALIGNED, [moved], 0.97))
    assert ([own.labels[-1].start for own in found.tiers], joined, left) == ([0.97, 0.97], 1, 0)
    assert found.tiers[moved[0]].labels[-1].start_source is Source.PERSON


@pytest.mark.parametrize(("time", "counts"), [(0.998, (1, 0)), (0.97, (0, 1)), (0.8, (0, 0))])
def test_of_two_edges_that_people_placed_only_a_slip_is_mended(time, counts):
    found, *own = mended(edits.move_boundaries(BY_HAND, [(0, 2)], time))
    assert (tuple(own), found["words"].labels[-1].start) == (counts, 1 if counts[0] else time)
    assert found["phones"] == BY_HAND["phones"]

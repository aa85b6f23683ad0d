from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import by_model, plain, spoken, tier
from workbench import Annotation, Label, Tier
from workbench.annotation import edits
from workbench.annotation.history import History
from workbench.annotation.label import Source
from workbench.annotation.results import with_results
from workbench.annotation.spans import excerpt
from workbench.annotation.tiling import fitted

WORDS, PHONES = tier("words", [0, 1, 3], "a|b"), tier("phones", [0, 1, 2, 3], "x|y|z")
BOTH = Annotation.of([WORDS, PHONES, Tier("tones", (Label(1, 1, "H", Source.PERSON),), 0, 3, is_points=True)])


def test_a_new_boundary_leaves_the_text_on_its_left_and_removing_one_joins_texts():
    assert [label[:3] for label in edits.add_boundary(WORDS, 2).labels] == [(0, 1, "a"), (1, 2, "b"), (2, 3, "")]
    assert spoken(edits.remove_boundary(PHONES, 2)) == [(0, 1, "x"), (1, 3, "yz")]


@pytest.mark.parametrize("time", [0, 1, 3, 4])
def test_no_boundary_can_be_added_on_another_or_outside(time):
    with pytest.raises(edits.EditError):
        edits.add_boundary(WORDS, time)


def test_coincident_boundaries_move_together_and_stop_at_the_nearest_neighbour():
    moved = edits.move_boundaries(BOTH, edits.coincident(BOTH, 1), 2.5)
    assert [t.labels[-1 if t.name != "phones" else 1].start for t in moved.tiers] == [2 - edits.SHORTEST] * 3


def test_only_the_text_or_the_boundary_that_an_edit_touches_becomes_a_persons():
    model = by_model(PHONES)
    moved = edits.move_boundaries(Annotation.of([model]), [(0, 1)], 0.5)
    labels = edits.set_text(moved.tiers[0], 2, "typed").labels
    assert [(label.start_source, label.source, label.end_source) for label in labels] == [
        ("model", "model", "person"),
        ("person", "model", "model"),
        ("model", "person", "model"),
    ]
    assert not any(label.trusted for label in labels)
    both_edges = edits.move_boundaries(moved, [(0, 2)], 2.5)
    assert [label.trusted for label in both_edges.tiers[0].labels] == [False, True, False]


def test_a_result_never_replaces_a_persons_tier_but_does_replace_a_models():
    result = by_model(tier("phones", [0, 3], "q"))
    once = with_results(BOTH, [result])
    assert once["phones"] == PHONES
    assert [t.name for t in with_results(once, [result]).tiers] == ["words", "phones", "tones", "phones (model)"]


def test_an_excerpt_is_timed_from_its_start():
    assert spoken(excerpt(BOTH, 0.5, 1.5)["phones"]) == [(0, 0.5, "x"), (0.5, 1, "y")]


def test_labels_past_the_audio_and_rounding_overlaps_open_with_notices():
    ragged = Tier("t", (Label(0, 0.5004, "a", Source.PERSON), Label(0.5, 1.03, "b", Source.PERSON)), 0, 1.03)
    annotation, notices = fitted(Annotation.of([ragged]), 1.0)
    assert spoken(annotation["t"]) == [(0, 0.5004, "a"), (0.5004, 1.03, "b")]
    assert "30 ms after the audio" in notices[0]
    assert "rounding" in notices[1]


def test_labels_that_really_overlap_are_all_kept():
    annotation, _ = fitted(
        Annotation.of([Tier("t", (Label(0, 2, "a", Source.PERSON), Label(1, 3, "b", Source.PERSON)), 0, 3)]), 3
    )
    assert [spoken(t) for t in annotation.tiers] == [[(0, 2, "a")], [(1, 3, "b")]]


def test_a_run_of_keystrokes_undoes_as_one():
    history = History(BOTH)
    for text in ("c", "ca", "cat"):
        history.commit(BOTH.with_tier(0, edits.set_text(WORDS, 0, text)), "typing", run="first word")
    history.undo()
    assert history.current == BOTH
    history.redo()
    assert history.current["words"].labels[0].text == "cat"


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 9), st.floats(0, 3)), max_size=25))
def test_any_edits_keep_tiers_tiled_and_undo_and_redo_exactly(steps):
    history, states = History(BOTH), [BOTH]
    for kind, number, time in steps:
        now = history.current
        at = number % len(now.tiers)
        own, index = now.tiers[at], now.tiers[at].nearest_boundary(time)
        try:
            if kind == 0 or index is None:
                new = now.with_tier(at, edits.add_boundary(own, time))
            elif kind == 1:
                new = now.with_tier(at, edits.remove_boundary(own, index))
            elif kind == 2:
                new = edits.move_boundaries(now, edits.coincident(now, own.labels[index].start), time)
            elif kind == 3:
                new = now.with_tier(at, edits.set_text(own, index, str(number)))
            else:
                new = edits.move_tier(now, at, 0) if kind == 4 else now.spliced(at, 0, [own])
        except edits.EditError:
            continue
        if history.commit(new, "edit"):
            states.append(new)
    for own in (t for t in history.current.tiers if not t.is_points):
        assert all(a.start < a.end == b.start for a, b in pairwise(own.labels))
    for state in reversed(states[:-1]):
        history.undo()
        assert plain(history.current) == plain(state)
    while history.redo():
        pass
    assert history.current == states[-1]

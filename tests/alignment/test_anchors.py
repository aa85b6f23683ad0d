"""A missing or a stray page does not derail the rest of a long transcript."""

import pytest

import workbench
from tests.helpers import DEMO
from tests.transcription.talks import conversation

WORDS = sorted(f"rms/{path.stem}" for path in DEMO.glob("rms/word-*.flac"))
STRAY = "Nobody in the village could remember when the old mill had last ground any corn for the valley. " * 12


@pytest.mark.parametrize("stray", ["", STRAY], ids=["missing", "stray"])
def test_what_follows_a_gap_is_in_its_place(tmp_path, stray):
    takes = [f"rms/sentence-{n}" for n in range(1, 7)]
    turns = conversation(tmp_path / "a.flac", [*takes[:2], *(WORDS * 9)[:60], *takes[2:]])
    texts = [each.turn.text for each in turns]
    (tmp_path / "a.txt").write_text(" ".join([*texts[:2], stray, *texts[-4:]]))
    found = workbench.align(tmp_path, progress=(progress := workbench.Progress()))["a.flac"]["words"]
    wanted = [word for each in (*turns[:2], *turns[-4:]) for word in each.words]
    assert sum(found.text_at(word.middle) == word.text for word in wanted) >= len(wanted) - 2
    assert "does not match its transcript" in str(progress.problems[0])

"""A transcript is previewed, imported as an edit, and then aligned."""

import shutil

import pytest

from tests.helpers import DEMO, texts


@pytest.fixture
def opened(app, tmp_path):
    (tmp_path / "corpus").mkdir()
    shutil.copyfile(DEMO / "rms/sentence-1.flac", tmp_path / "corpus/a.flac")
    app.chosen = tmp_path / "typed.txt"
    return app.open(tmp_path / "corpus")


def test_an_untimed_interview_becomes_a_tier_for_each_speaker(opened):
    opened.chosen.write_text("Date: 1/2/2020\n\nAnn: The judge took a short pause (.)\nBo: before she spoke.")
    opened.run("import_transcript")
    form = opened.form()
    assert [passage.speaker for passage in form.table.items] == ["Ann", "Bo"]
    assert "Date: 1/2/2020" in form.summary.text()
    form.accept()
    opened.wait()
    assert texts(opened.state.annotation["Ann"]) == ["The judge took a short pause (.)"]
    for command in ("align_here", "accept_alignment"):
        opened.run(command)
        opened.wait()
    assert texts(opened.state.annotation["Bo - words"]) == ["before", "she", "spoke"]
    opened.run("import_transcript")
    opened.form().accept()
    opened.wait()
    assert "already a tier “Ann”" in opened.asked[-1]


def test_a_legacy_code_page_is_imported_only_once_it_is_chosen(opened):
    opened.chosen.write_text("М\tМаша\t0.1\t1.5\tсудья молчал", encoding="cp1251")
    opened.run("import_transcript")
    form = opened.form()
    assert "not in UTF-8" in form.error.text()
    form.accept()
    assert form.isVisible()
    form.encoding.setCurrentText("Cyrillic (Windows)")
    form.accept()
    opened.wait()
    assert texts(opened.state.annotation["Маша"]) == ["судья молчал"]
    opened.run("undo")
    assert not opened.state.annotation.find("Маша")

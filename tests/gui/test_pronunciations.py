import shutil

from PySide6.QtWidgets import QComboBox

from tests.helpers import DEMO
from workbench import Corpus


def test_a_word_is_heard_fixed_and_realigned(app, tmp_path):
    shutil.copyfile(DEMO / "rms/sentence-1.flac", tmp_path / "a.flac")
    (tmp_path / "a.txt").write_text("the juj took a short pawze before she spoke")
    app.open(tmp_path).answers.append("Align")
    app.run("align_all")
    app.wait()
    app.run("pronunciations")
    app.wait()
    panel = app.window.pronunciations
    panel.table.choose(0)
    word = app.state.annotation["words"].labelled[1]
    assert [each.text for each in panel.table.items] == ["juj", "pawze"]
    assert app.state.selection == word.span
    assert app.played
    for phones in ("JH UH1 JH", "JH AH1 JH"):
        panel.phones.setText(phones)
        app.push(panel, "Save and realign")
        app.wait()
    assert (tmp_path / "pronunciations.dict").read_text() == "juj\tJH AH1 JH\n"
    assert app.state.annotation["phones"].text_at(word.middle) == "AH1"
    assert "Recordings realigned: 1" in panel.status.text()


def test_the_settings_offer_a_list_of_languages(app, tmp_path):
    shutil.copyfile(DEMO / "rms/sentence-1.flac", tmp_path / "a.flac")
    app.open(tmp_path).run("corpus_settings")
    (box,) = (box for box in app.form().findChildren(QComboBox) if box.currentText() == "English (America) – en-us")
    box.setCurrentIndex(box.findText("German – de"))
    app.form().accept()
    app.wait()
    assert Corpus(tmp_path).catalogue.settings.language == "de"

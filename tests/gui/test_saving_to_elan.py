"""The window saves into an EAF when it is asked to, and offers a TextGrid for what ELAN cannot hold."""

import pytest

from tests.corpus.test_elan import move, retype
from tests.elan_files import RICH
from tests.helpers import write_noise
from workbench import read_annotation


@pytest.fixture
def eaf(tmp_path):
    (path := write_noise(tmp_path / "in/a.wav", 4).with_suffix(".eaf")).write_text(RICH)
    return path


@pytest.mark.parametrize("command", ["save_to_elan", "export_labels", "save"])
def test_each_way_of_saving_to_elan(app, eaf, command):
    if command == "save":
        eaf.with_name("workbench.toml").write_text("version = 1\nsave_to_elan = true\n")
    editor, app.chosen = app.open(eaf.parent), eaf
    retype(editor.state.document, "notes", 0.7, "breath")
    editor.run(command)
    editor.wait()
    assert (">breath<" in eaf.read_text(), editor.state.document.is_modified, editor.asked) == (True, False, [])
    assert not eaf.with_suffix(".TextGrid").exists()


def test_a_refused_edit_can_be_saved_as_a_textgrid(app, eaf):
    editor = app.open(eaf.parent)
    move(editor.state.document, ["notes"], 0.6, 0.45)
    editor.answers.append("Save as a TextGrid")
    editor.run("save_to_elan")
    assert "“creak” at 0.450 s on “notes” reaches outside its parent" in editor.asked[0]
    assert (eaf.read_text(), read_annotation(eaf.with_suffix(".TextGrid"))["notes"].text_at(0.46)) == (RICH, "creak")

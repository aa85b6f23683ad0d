from unicodedata import normalize

import pytest

from tests.helpers import write_noise
from workbench import Corpus, Progress
from workbench.formats.media_names import audio_beside


def test_every_media_file_is_a_recording_or_is_named(tmp_path):
    write_noise(tmp_path / "a.wav")
    for name in ("a.MP4", "b.mov", "c.amr", "d.dss", "notes.pdf"):
        (tmp_path / name).write_bytes(b"unread")
    (tmp_path / "e.voice").write_bytes(b"\0\0\0\x20ftypM4A ")
    catalogue, progress = Corpus(tmp_path).catalogue, Progress()
    assert [each.name for each in catalogue.recordings] == ["a.wav", "b.mov", "c.amr", "d.dss", "e.voice"]
    catalogue.report_scan(progress)
    assert not progress.problems
    assert progress.notes == ["Another recording of the same name is used in place of a.MP4."]


@pytest.mark.parametrize("opened", ["", "x.wav"])
def test_the_companion_files_of_macos_are_ignored(tmp_path, opened):
    write_noise(tmp_path / "x.wav")
    (tmp_path / "all.mlf").write_text('#!MLF!#\n"*/x.lab"\n0 5000000 aa\n.\n')
    for name in ("._all.mlf", "._x.wav", "._x.TextGrid"):
        (tmp_path / name).write_bytes(b"\0\5\x16\7\0\2\0\0Mac OS X")
    corpus = Corpus(tmp_path / opened)
    (recording,) = corpus.catalogue.recordings
    assert [label.text for label in corpus.labels.read(recording).tiers[0].labelled] == ["aa"]


@pytest.mark.parametrize(("audio_form", "text_form"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_names_match_whatever_their_unicode_form(tmp_path, audio_form, text_form):
    audio = write_noise(tmp_path / normalize(audio_form, "café.wav"))
    (text := tmp_path / normalize(text_form, "café.txt")).write_text("coffee")
    for opened in (tmp_path, audio, text, text.with_suffix(".wav")):
        assert [each.read_transcript() for each in Corpus(opened).catalogue.recordings] == ["coffee"]
    assert audio_beside(text).samefile(audio)

"""Listing unknown words, saving their pronunciations, and realigning them."""

import shutil

import pytest

from tests.helpers import DEMO
from workbench import Corpus, Progress, read_annotation, write_annotation
from workbench.annotation import edits
from workbench.commands.in_place import align_in_place, realign_words
from workbench.commands.pronunciations import save_pronunciation, unlisted_words
from workbench.errors import UsageError


@pytest.fixture
def folder(tmp_path):
    shutil.copyfile(DEMO / "rms/sentence-1.flac", tmp_path / "a.flac")
    (tmp_path / "a.txt").write_text("the juj took a short pawze before she spoke")
    return tmp_path


def test_words_are_listed_by_frequency_with_their_phones(folder):
    (folder / "a.txt").write_text("juj pawze the pawze's привет pawze-like", encoding="utf-8")
    words = unlisted_words(Corpus(folder), Progress())
    assert [(word.text, word.count, bool(word.phones)) for word in words] == [
        ("pawze", 3, True),
        ("juj", 1, True),
        ("привет", 1, False),
    ]
    assert words[0].forms == {"pawze", "pawze's", "pawze-like"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_saving_keeps_every_byte_of_the_dictionary(folder, encoding):
    text = ";;; mine\r\nCAFÉ  K AE0 F EY1\r\nFISH  F IH1 SH"
    (folder / "own.dict").write_bytes(text.encode(encoding))
    (folder / "workbench.toml").write_text('dictionary = "own.dict"')
    corpus = save_pronunciation(Corpus(folder), "juj", "JH UW1 JH")
    save_pronunciation(corpus, "juj", "JH AH1 JH", replacing="JH UW1 JH")
    assert (folder / "own.dict").read_bytes() == f"{text}\r\njuj\tJH AH1 JH\r\n".encode(encoding)


@pytest.mark.parametrize("phones", ["", "JH XX JH", "dʒ ʌ dʒ"])
def test_phones_of_another_set_are_refused(folder, phones):
    with pytest.raises(UsageError):
        save_pronunciation(Corpus(folder), "juj", phones)
    assert sorted(path.name for path in folder.iterdir()) == ["a.flac", "a.txt"]


def test_only_the_fixed_word_is_realigned_and_corrections_stay(folder):
    align_in_place(Corpus(folder), None, Progress())
    aligned = read_annotation(path := folder / "a.TextGrid")
    last = aligned["phones"].index_at(aligned["phones"].labelled[-1].middle)
    write_annotation(
        aligned.with_tier(aligned.index_of(aligned["phones"]), edits.set_text(aligned["phones"], last, "G")), path
    )
    before = read_annotation(path)
    corpus = save_pronunciation(Corpus(folder), "pawze", "P AA1 Z")
    corpus = save_pronunciation(corpus, "juj", "JH AA1 JH")
    assert realign_words(Corpus(folder), {"juj"}, None, Progress()) == 1
    after = read_annotation(path)
    assert [label.text for label in after["phones"].between(*after["words"].labelled[1].span)] == ["JH", "AA1", "JH"]
    rest = before["words"].labelled[3].start, before.end
    assert list(after["phones"].between(*rest)) == list(before["phones"].between(*rest))
    assert after["phones"].labelled[-1].text == "G"
    assert unlisted_words(corpus, Progress()) == []

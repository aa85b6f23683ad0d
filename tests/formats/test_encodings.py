"""Text in a legacy code page is read rightly or refused."""

import pytest

import workbench
from tests.helpers import DEMO
from workbench.corpus.settings import Settings
from workbench.errors import FileError
from workbench.formats.tables import read_table
from workbench.storage import read_text

FOREIGN = [
    ("cp1251", "судья"),
    ("cp1251", "да нет"),
    ("koi8-r", "он сказал"),
    ("windows-1250", "Příliš žluťoučký kůň"),
    ("cp1250", "była łąka"),
    ("iso-8859-2", "az első erdő"),
    ("cp1250", "čas je"),
    ("cp1253", "καλημέρα"),
    ("cp1254", "ışık var"),
    ("cp1255", "שלום עולם"),
    ("cp1256", "مرحبا بك"),
    ("cp1257", "ačiū labai"),
    ("cp874", "สวัสดี"),
    ("mac_roman", "un été à Paris"),
    ("cp850", "schöne Grüße"),
    ("Shift-JIS", "私は学生です"),
    ("gbk", "我们今天去学校"),
    ("big5", "我們今天"),
    ("euc-kr", "안녕하세요"),
]


@pytest.mark.parametrize(("encoding", "text"), FOREIGN)
def test_another_code_page_is_refused_until_the_settings_name_it(tmp_path, encoding, text):
    path = tmp_path / "talks" / "a.txt"
    path.parent.mkdir()
    path.write_text(text, encoding=encoding)
    with pytest.raises(FileError, match="encoding = "):
        read_text(path)
    Settings(encoding=encoding).write(tmp_path / "workbench.toml")
    assert read_text(path) == text
    for unicode in ("utf-8", "utf-8-sig", "utf-16"):
        path.write_text(text, encoding=unicode)
        assert read_text(path) == text


@pytest.mark.parametrize(
    "text",
    ["Åsa, José, Müller", "« L’été à Noël, créée »", "¿Qué año? ¡Sí!", "Größe", "ações não", "“It’s £5” – 20°", "ð æ"],
)
def test_western_european_text_needs_no_setting(tmp_path, text):
    (tmp_path / "a.txt").write_text(text, encoding="cp1252")
    assert read_text(tmp_path / "a.txt") == text


def test_labels_and_tables_follow_the_setting(tmp_path):
    grid, table = tmp_path / "a.TextGrid", tmp_path / "who.csv"
    grid.write_text((DEMO / "rms/sentence-1.TextGrid").read_text().replace('"judge"', '"судья"'), encoding="cp1251")
    table.write_text("file,speaker\na,Маша\n", encoding="cp1251")
    with pytest.raises(FileError, match="not in UTF-8"):
        workbench.read_annotation(grid)
    Settings(encoding="cp1251").write(tmp_path / "workbench.toml")
    assert workbench.read_annotation(grid)["words"].labelled[1].text == "судья"
    assert read_table(table, "file") == [{"file": "a", "speaker": "Маша"}]

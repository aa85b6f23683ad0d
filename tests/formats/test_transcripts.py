"""Transcripts of every format and layout give their speakers, their speech and their times."""

import datetime

import docx
import openpyxl
import pytest

from workbench.errors import FileError
from workbench.formats.transcripts.reading import read_transcript

UNTIMED = [("Ann", "How are you?", None), ("Bo", "Fine, thanks.", None), ("Ann", "Good.", None)]
TIMED = [("Ann", "How are you?", 1), ("Bo", "Fine, thanks.", 62), ("Ann", "Good.", 65)]
TURNS = "Ann: How are you?\nBo: Fine, thanks.\nAnn: Good.\n"


def read(path, text=None):
    if text is not None:
        path.write_text(text, encoding="utf-8")
    return [(each.speaker, each.text, each.start) for each in read_transcript(path, "a").joined()]


@pytest.mark.parametrize(
    "text",
    [
        TURNS,
        "Interview 3\nDate: 3/4/2021\nInterviewer: Ann Lee\nWeather: Fine\n\n" + TURNS + "\n[End of interview]\n",
        "Life in the valley\n\nThis was taped at home. Names are changed.\n\n" + TURNS,
        "Ann:\nHow are\nyou?\n\nBo:\tFine, thanks.\nPage 2\nANN: Good.",
        "01  Ann: How are\n02       you?\n03  Bo:  Fine, thanks.\n04  Ann: Good.",
        "Ann\tHow are you?\nBo\tFine, thanks.\nAnn\tGood.",
        "**Ann:** How are you?\n**Bo:** Fine, thanks.\n**Ann:** Good.",
        "Ann (host): How are you?\nBo : Fine, thanks.\nAnn:Good.",
        "Ann - How are you?\nBo – Fine, thanks.\n\n- 2 -\n\nAnn - Good.",
        "Ann\nHow are you?\n\nBo\nFine, thanks.\n\nANN\nGood.",
        "[Ann] How are you?\n[Bo] Fine, thanks.\n[Ann] Good.",
        "Ann: How are you? Bo: Fine, thanks. Ann: Good.",
        "Speaker\tText\nAnn\tHow are you?\nBo\tFine, thanks.\nAnn\tGood.",
    ],
)
def test_layouts_of_turns(tmp_path, text):
    assert read(tmp_path / "a.txt", text) == UNTIMED


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".txt", "[00:00:01] Ann: How are you?\n[00:01:02] Bo: Fine, thanks.\n[00:01:05] Ann: Good."),
        (
            ".txt",
            "0:0:1.0 --> 0:0:2.500\nAnn\nHow are you?\n0:1:2.0 --> 0:1:3.40\nBo\nFine, thanks.\n"
            "0:1:5.0 --> 0:1:6.0\nAnn\nGood.",
        ),
        (
            ".vtt",
            "WEBVTT\n\n0:0:1.0 --> 0:0:2.500\n<v Ann>How are you?\n\n0:1:2.0 --> 0:1:3.40\n<v Bo>Fine, thanks.\n\n"
            "0:1:5.0 --> 0:1:6.0\n<v Ann>Good.",
        ),
        (
            ".txt",
            "Ann\t\t00:00:01.000\t1.0\t00:00:02.500\t2.5\t00:00:01.500\t1.5\tHow are you?\n"
            "Ann\t\t00:01:05.000\t65.0\t00:01:06.000\t66.0\t00:00:01.000\t1.0\tGood.\n"
            "tx\tBo\t00:01:02.000\t62.0\t00:01:03.000\t63.0\t00:00:01.000\t1.0\tFine, thanks.\ta.eaf\n",
        ),
        (".txt", "0:01 Ann: How are you?\n1:02 Bo: Fine, thanks.\n1:05 Ann: Good."),
        (".txt", "Ann (00:01):\nHow are you?\n\nBo (01:02):\nFine, thanks.\n\nAnn: (01:05) Good."),
        (".txt", "My talk\n\nAnn  0:01\nHow are you?\n\nBo  1:02\nFine, thanks.\n\nAnn  1:05\nGood."),
        (".txt", "00:00:01 Ann\nHow are you?\n00:01:02 Bo\nFine, thanks.\n00:01:05 Ann\nGood."),
        (".txt", "00:00:01\nAnn: How are you? #00:01:02-0#\nBo: Fine, thanks. #00:01:05-0#\nAnn: Good."),
        (".txt", "A\tAnn\t1.0\t2.5\tHow are you?\nB\tBo\t62\t63.5\tFine, thanks.\nA\tAnn\t65\t66\tGood.\n"),
        (
            ".csv",
            "Talk 3\n\nSpeaker;Start (s);End (s);Text\nAnn;1,0;2,5;How are you?\n"
            'Ann;65;66;Good.\nBo;62;63;"Fine, thanks."',
        ),
        (
            ".csv",
            "file,text,start_ms,speaker\na.wav,How are you?,1000,Ann\nb.wav,No.,5,Cy\n"
            'a,"Fine, thanks.",62000,Bo\na,Good.,65000,Ann',
        ),
        (
            ".srt",
            "1\n00:00:01,000 --> 00:00:02,500\nAnn: <i>How are</i>\nyou?\n\n2\n00:01:02,000 --> 00:01:03,000\n"
            "- Bo: Fine, thanks.\n\n3\n00:01:05,000 --> 00:01:06,000\nAnn: Good.\n",
        ),
        (
            ".vtt",
            "WEBVTT\n\nx-1\n00:01.000 --> 00:02.500 align:start\n<v Ann>How are you?</v>\n\nNOTE check this\n\nx-2\n"
            "01:02.000 --> 01:03.000\n<v Bo>Fine, <01:02.500>thanks.\n\n"
            "x-3\n01:05.000 --> 01:06.000\n<v.loud Ann>Good.\n",
        ),
        (
            ".cha",
            "@UTF8\n@Begin\n*Ann:\t<How are> [/] (.)\n\tyou? \x151000_2500\x15\n%mor:\tadv|how\n"
            "*Bo:\t+< Fine@i, 0and thanks. [+ bch] \x1562000_63000\x15\n*Ann:\tGood(ness). \x1565000_66000\x15\n@End\n",
        ),
    ],
)
def test_layouts_of_times(tmp_path, suffix, text):
    assert read(tmp_path / f"a{suffix}", text) == TIMED


@pytest.mark.parametrize(
    "text",
    [
        "9:05 is when it left.",
        "He said: come at 9:05.",
        "It was late.\nRemember: lock the door.",
        "Well: I think so.",
        "ka:ta ma:",
        "bed\n\nbad\n\nbud",
        "1 one\n2 two\n3 three",
        "Note: buy milk.",
        "Heed\nHid\nHeed\nHad",
        "J. R. Hartley wrote it.\nA man read it.",
        "The rain fell\non the roof.",
    ],
)
def test_what_only_looks_like_layout_is_speech(tmp_path, text):
    assert read(tmp_path / "a.txt", text) == [("", " ".join(text.split()), None)]


@pytest.mark.parametrize(
    ("text", "turns"),
    [
        ("Q. Who?\nA. Me.\nQ. Why?", "Q=Who?|A=Me.|Q=Why?"),
        ("1. It fell.\n2) It broke.\n7\nb. It went.", "=(1) It fell. (2) It broke. (7) (b) It went."),
        ("A. It fell.\nB. It broke.", "=(A) It fell. (B) It broke."),
        ("It fell.\nJo: Why?\nAl: Wind.", "Unknown=It fell.|Jo=Why?|Al=Wind."),
        ("It fell.\nJo: Why?\nAl: Wind.\nJo: Oh.", "Unknown=(It fell.)|Jo=Why?|Al=Wind.|Jo=Oh."),
        ("It fell.\nJo: Why?", "=It fell. (Jo) Why?"),
        ("It fell.\nParis - that was where.", "=It fell. (Paris) that was where."),
    ],
)
def test_a_label_is_a_speaker_or_is_left_for_the_sound_to_decide(tmp_path, text, turns):
    assert "|".join(f"{speaker}={said}" for speaker, said, _ in read(tmp_path / "a.txt", text)) == turns


def test_a_title_above_prose_is_left_for_the_sound_to_decide(tmp_path):
    assert read(tmp_path / "a.txt", "My first job\n\nI was ten. [0:07] It rained.") == [
        ("", "(My first job) I was ten.", None),
        ("", "It rained.", 7),
    ]


def test_word_documents_and_their_tables(tmp_path):
    document = docx.Document()
    document.add_heading("Who are we?")
    document.sections[0].header.paragraphs[0].text = "Confidential"
    for line in TURNS.splitlines():
        document.add_paragraph(line)
    document.save(tmp_path / "a.docx")
    assert read(tmp_path / "a.docx") == UNTIMED
    document = docx.Document()
    table = document.add_table(0, 3)
    for speaker, text, start in TIMED:
        for cell, value in zip(table.add_row().cells, (f"{start // 60}:{start % 60:02}", speaker, text), strict=True):
            cell.text = value
    document.save(tmp_path / "a.docx")
    assert read(tmp_path / "a.docx") == TIMED


def test_rtf_follows_its_own_code_page(tmp_path):
    source = r"{\rtf1\ansi\ansicpg1251{\fonttbl{\f0\fcharset204 Arial;}}\f0{\b Ann:} \'e4\'e0.\par Bo: No.\par}"
    assert read(tmp_path / "a.rtf", source) == [("Ann", "да.", None), ("Bo", "No.", None)]


def test_a_workbook_may_hold_times_as_times(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Start time", "Participant", "Transcription", "Translation"])
    for speaker, text, start in TIMED:
        book.active.append([datetime.time(0, start // 60, start % 60), speaker, text, "Hola"])
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == TIMED


def test_a_table_of_measurements_is_no_transcript(tmp_path):
    assert read(tmp_path / "a.csv", "file,start,end,label,word\na.wav,0.1,0.2,AE1,cat\n") == []
    assert read(tmp_path / "a.csv", "file,start,end,label\na.wav,0.1,0.2,AE1\n") == []


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.docx", "not a document", "cannot be read as a Word document"),
        ("a.csv", "start,end,text\nsoon,2,Hello\n", "line 2: “soon” is not a time"),
        ("a.csv", "start,end,text\n3,2,Hello\n", "before it starts"),
        ("a.txt", "Talk 1\nA\tAnn\tn/a\t2.5\tHi\nB\tBo\t3.5\t4.5\tHo\n", "line 2: “n/a” is not a time"),
        ("a.srt", "Hello", "holds no subtitles"),
    ],
)
def test_faults_are_named(tmp_path, name, text, cause):
    with pytest.raises(FileError, match=cause):
        read(tmp_path / name, text)

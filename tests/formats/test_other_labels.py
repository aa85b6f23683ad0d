import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.helpers import spoken, tier, write_noise
from workbench import Annotation, WorkbenchError, convert, read_annotation, write_annotation
from workbench.formats.labels import FORMATS, is_transcript
from workbench.formats.transcripts.reading import read_transcript

EAF = """<?xml version="1.0" encoding="UTF-8"?><ANNOTATION_DOCUMENT><HEADER TIME_UNITS="milliseconds"/><TIME_ORDER>
<TIME_SLOT TIME_SLOT_ID="s1" TIME_VALUE="1000"/><TIME_SLOT TIME_SLOT_ID="s2"/>
<TIME_SLOT TIME_SLOT_ID="s3" TIME_VALUE="3000"/>
</TIME_ORDER>
<TIER TIER_ID="gloss" PARENT_REF="morphs"><ANNOTATION><REF_ANNOTATION ANNOTATION_ID="g" ANNOTATION_REF="m2">
<ANNOTATION_VALUE>PL</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="morphs" PARENT_REF="words">
<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="m2" ANNOTATION_REF="w2" PREVIOUS_ANNOTATION="m1">
<ANNOTATION_VALUE>s</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>
<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="m1" ANNOTATION_REF="w2">
<ANNOTATION_VALUE>cat</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="words">
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="w1" TIME_SLOT_REF1="s1" TIME_SLOT_REF2="s2">
<ANNOTATION_VALUE>the</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="w2" TIME_SLOT_REF1="s2" TIME_SLOT_REF2="s3">
<ANNOTATION_VALUE>cats</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER></ANNOTATION_DOCUMENT>"""
TWO = Annotation.of([tier("words", [0, 1], ["hi"]), tier("phones", [0, 0.25, 1], "h|ay")])


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return read_annotation(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.phn", "0 4000 h\n4000 16000 ay\n"),
        ("a.PHN", "\n 0\t4000  h \n\n4000 16000 ay"),
        ("a.lab", "0 2500000 h\n2500000 10000000 ay\n"),
        ("a.lab", "0 2500000 h -61.5 hi\n2500000 10000000 ay -70.2\n"),
        ("a.lab", "0 0.25 h\n0.25 1.0 ay\n"),
        ("a.lab", "signal a\nnfields 1\n#\n 0.25 125 h\n 1.0 125 ay\n"),
        ("a.mlf", '#!MLF!#\n"*/a.lab"\n0 2500000 h\n2500000 10000000 ay\n.\n'),
        ("a.txt", "0.000000\t0.250000\th\n\\\t100.0\t900.0\n0.250000\t1.000000\tay\n"),
        ("a.txt", "0,000000\t0,250000\th\n0,250000\t1,000000\tay\n"),
    ],
)
def test_each_format_has_its_own_units(tmp_path, name, text):
    assert spoken(read(tmp_path, name, text).tiers[0]) == [(0, 0.25, "h"), (0.25, 1, "ay")]


def test_htk_words_last_until_the_next(tmp_path):
    assert spoken(read(tmp_path, "a.lab", "0 2500000 h hi\n2500000 10000000 ay\n")["words"]) == [(0, 1, "hi")]


def test_timit_sample_numbers_are_at_the_rate_of_the_audio_beside_them(tmp_path):
    write_noise(tmp_path / "a.wav", rate=8000)
    assert spoken(read(tmp_path, "a.phn", "0 4000 h\n").tiers[0]) == [(0, 0.5, "h")]


def test_eaf_times_come_from_the_aligned_ancestor(tmp_path):
    annotation = read(tmp_path, "a.eaf", EAF)
    assert spoken(annotation["words"]) == [(1, 2, "the"), (2, 3, "cats")]
    assert spoken(annotation["morphs"]) == [(2, 2.5, "cat"), (2.5, 3, "s")]
    assert spoken(annotation["gloss"]) == [(2.5, 3, "PL")]


@pytest.mark.parametrize(
    ("name", "text"), [("a.lab", "two cats"), ("a.txt", "0 46797 two cats\n"), ("a.txt", "two cats")]
)
def test_transcripts_are_told_from_labels(tmp_path, name, text):
    with pytest.raises(WorkbenchError, match="plain text"):
        read(tmp_path, name, text)
    assert read_transcript(tmp_path / name, "").text == "two cats"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.phn", "0 10 a\n10 x b\n", "line 2: expected a start and an end"),
        ("a.phn", "0 0.5 a\n", "line 1: expected whole sample numbers"),
        ("a.lab", "0 10 a\n20 10 b\n", "line 2: the label ends"),
        ("a.esps", "#\n0.5 1 a\n0.2 1 b\n", "line 3: the time 0.2 is earlier"),
        ("a.eaf", EAF[:400], r"line \d+: not well-formed"),
    ],
)
def test_faults_name_the_file_line_and_cause(tmp_path, name, text, message):
    with pytest.raises(WorkbenchError, match=f"{name}: {message}"):
        read(tmp_path, name, text)


@pytest.mark.parametrize("suffix", [".eaf", ".lab", ".mlf", ".phn", ".esps", ".txt"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(
    st.lists(st.integers(1, 10**6), min_size=4, max_size=4, unique=True),
    st.lists(st.text("a1 ʃé\"'\\#.<&", min_size=1, max_size=5).map(str.strip), min_size=3, max_size=3).filter(any),
)
def test_round_trips(tmp_path_factory, suffix, milliseconds, labels):
    own = tier("phones", [ms / 1000 for ms in sorted(milliseconds)], labels)
    write_annotation(Annotation.of([own]), path := tmp_path_factory.mktemp("trip") / f"a{suffix}")
    assert spoken(read_annotation(path).tiers[0]) == spoken(own)


def test_a_format_of_one_tier_gets_a_file_for_each(tmp_path):
    write_annotation(TWO, tmp_path / "a.TextGrid")
    assert [path.name for path in convert(tmp_path / "a.TextGrid", tmp_path / "a.phn")] == ["a.phn", "a.wrd"]
    assert (tmp_path / "a.wrd").read_text() == "0 16000 hi\n"
    assert [path.name for path in convert(tmp_path / "a.TextGrid", tmp_path / "a.lab")] == ["a.lab", "a.words.lab"]


@pytest.mark.parametrize(("name", "text"), [("a.eaf", EAF), ("a.txt", "a transcript"), ("a.lab", "0 10 a -61.5\n")])
def test_a_file_that_holds_more_than_we_write_is_not_replaced(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(WorkbenchError, match="holds more"):
        write_annotation(TWO, tmp_path / name)
    assert (tmp_path / name).read_text() == text


def test_our_own_files_can_be_written_again(tmp_path):
    for suffix in (".eaf", ".lab", ".phn"):
        assert write_annotation(TWO, tmp_path / f"a{suffix}") == write_annotation(TWO, tmp_path / f"a{suffix}")


def test_what_a_format_cannot_hold_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(WorkbenchError, match="line break"):
        write_annotation(TWO.spliced(0, 1, [tier("notes", [0, 1], ["a\nb"])]), tmp_path / "a.lab")
    assert not list(tmp_path.iterdir())


def test_real_files_survive_conversion_to_textgrid(data, tmp_path):
    paths = [p for p in data.glob("formats/*/*") if FORMATS.get(p.suffix) and not is_transcript(p)]
    assert len(paths) > 15
    for path in paths:
        (tmp_path / "a.TextGrid").unlink(missing_ok=True)
        convert(path, tmp_path / "a.TextGrid")
        assert read_annotation(tmp_path / "a.TextGrid") == read_annotation(path)
        assert any(own.labelled for own in read_annotation(path).tiers)
    for path in data.glob("emu-ae/*.lab"):
        from_textgrid = read_annotation(path.with_suffix(".TextGrid"))["Phonetic"]
        assert spoken(read_annotation(path).tiers[0])[1:] == spoken(from_textgrid)

import random
import re
import tracemalloc

import numpy as np
import parselmouth
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from parselmouth.praat import call

from tests.helpers import plain, tier
from workbench import Annotation, Label, Tier, WorkbenchError, read_annotation, write_annotation
from workbench.annotation.label import Source
from workbench.annotation.results import model_tier
from workbench.errors import blaming
from workbench.formats import fields, praat_columns, praat_values, textgrid

AWKWARD = Annotation.of(
    [
        tier("a", [-0.5, 6.25e-05, 1, 1.5, 2], ['say "hi"', "two\nlines", " xmin = 3 ", "café ! <exists>"]),
        tier("a", [-0.5, 2], [""]),
        Tier("", (), -0.5, 2, is_points=True),
        Tier("tones", (Label(0.25, 0.25, "H*", Source.PERSON),), -0.5, 2, is_points=True),
    ]
)


def praat_reads(path):
    grid, tiers = parselmouth.read(str(path)), []
    for t in range(1, call(grid, "Get number of tiers") + 1):
        if is_points := not call(grid, "Is interval tier", t):
            count, queries = call(grid, "Get number of points", t), ("time of point", "time of point", "label of point")
        else:
            queries = "start time of interval", "end time of interval", "label of interval"
            count = call(grid, "Get number of intervals", t)
        labels = [tuple(call(grid, f"Get {query}", t, n + 1) for query in queries) for n in range(count)]
        tiers.append((call(grid, "Get tier name", t), is_points, labels))
    return tiers


def rendered(annotation):
    return b"".join(textgrid.render(annotation)).decode()


@pytest.mark.parametrize("form", ["text file", "short text file", "binary file", "chronological text file"])
def test_praat_reads_ours_and_we_read_each_of_its_forms(tmp_path, form):
    annotation = AWKWARD.spliced(0, 0, [tier("ipa", [-0.5, 2], ["ʃĩː 𐞥 שָׁלוֹם"])])
    write_annotation(annotation, ours := tmp_path / "ours.TextGrid")
    assert praat_reads(ours) == plain(annotation)
    call(parselmouth.read(str(ours)), f"Save as {form}", str(theirs := tmp_path / "theirs.TextGrid"))
    assert plain(read_annotation(theirs)) == plain(annotation)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_the_same_annotation(encoding, newline):
    assert plain(textgrid.parse(rendered(AWKWARD).replace("\n", newline).encode(encoding))) == plain(AWKWARD)


def test_elans_spacing_and_negative_zero():
    text = rendered(Annotation.of([tier("a", [0, 1], "x")]))
    text = text.replace(" \n", "\n").replace("item [1]", "item[1]").replace("xmin = 0", "xmin = -0")
    assert plain(textgrid.parse(text.encode())) == [("a", False, [(0, 1, "x")])]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('text = "x"', "text = 7", "line 18: expected a text"),
        ('text = "x"', 'text = "x"y', "line 18: expected a text"),
        ("            xmax = 1", "            xmax = -1", "line 17: the interval ends"),
        ("            xmax = 1", "            xmax = 1.2.3", "line 17: expected a number"),
        ("size = 1 \n        int", "size = 2 \n        int", "line 18: the file ends"),
        ('"TextGrid"', '"Pitch"', "line 2: a Praat Pitch"),
    ],
)
def test_a_malformed_file_is_refused_with_its_name_line_and_cause(tmp_path, old, new, message):
    (path := tmp_path / "bad.TextGrid").write_text(rendered(Annotation.of([tier("a", [0, 1], "x")])).replace(old, new))
    with pytest.raises(WorkbenchError, match=f"bad.TextGrid: {message}"):
        read_annotation(path)


def test_a_file_beyond_the_limit_is_refused_before_its_labels_are_read():
    text = rendered(Annotation.of([tier("a", [0, 1], "x")]))
    with pytest.raises(WorkbenchError, match="limit of 2,000,000"):
        textgrid.parse(text.replace("intervals: size = 1", f"intervals: size = {fields.MAX_LABELS + 1}").encode())


texts = st.text(
    st.characters(exclude_categories=["Cs"], exclude_characters="\r\0\ufeff") | st.sampled_from('"!\n <'), max_size=8
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.floats(-1e4, 1e4), min_size=2, max_size=6, unique=True), st.lists(texts, min_size=6, max_size=6))
def test_any_times_and_texts_round_trip(tmp_path, times, labels):
    annotation = Annotation.of([tier(labels[-1], sorted(times), labels[: len(times) - 1])])
    write_annotation(annotation, path := tmp_path / "any.TextGrid")
    assert read_annotation(path) == annotation


def test_sources_survive_editing_in_praat(tmp_path):
    made = model_tier(
        "phones", [Label(n, n + 1, text, Source.MODEL, confidence=0.5) for n, text in enumerate("abc")], 3, "a model"
    )
    write_annotation(Annotation.of([made]), path := tmp_path / "a.TextGrid")
    grid = parselmouth.read(str(path))
    call(grid, "Set interval text", 1, 2, "ʃ")
    call(grid, "Set tier name", 1, "renamed")
    grid.save(str(path))
    found = [(label.source, label.confidence) for label in read_annotation(path)["renamed"].labels]
    assert found == [("model", 0.5), ("person", None), ("model", 0.5)]


def test_every_real_textgrid_is_read_or_refused_as_praat_does(data, tmp_path):
    paths = sorted(data.glob("formats/*/*.TextGrid"))
    assert len(paths) > 80
    for path in paths:
        try:
            expected = praat_reads(path)
        except parselmouth.PraatError:
            with pytest.raises(WorkbenchError, match=re.escape(path.name) + r": line \d+: "):
                read_annotation(path)
            continue
        annotation = read_annotation(path)
        assert plain(annotation) == expected, path
        write_annotation(annotation, tmp_path / "again.TextGrid")
        assert praat_reads(tmp_path / "again.TextGrid") == expected, path


@pytest.mark.parametrize("size", [1, 7, 60])
def test_where_a_long_file_is_divided_changes_nothing(monkeypatch, size):
    texts = ['a "b"\n\nc', "", '"\n"', "! no remark\n", "xmin = 3", "", "z"]
    annotation = Annotation.of([tier("a", list(range(8)), texts), *AWKWARD.tiers])
    text = rendered(annotation)
    monkeypatch.setattr(praat_values, "_TEXT_AT_ONCE", size)
    for module in (textgrid, praat_values):
        monkeypatch.setattr(module, "LABELS_AT_ONCE", 2)
    assert (rendered(annotation), plain(textgrid.parse(text.encode()))) == (text, plain(annotation))
    line = text[: text.index('"z"')].count("\n") + 1
    with pytest.raises(WorkbenchError, match=f"line {line}: expected a text"):
        textgrid.parse(text.replace('"z"', "9").encode())


def varied(count, seed=0):
    """Phones, many distinct words, sentences with gaps between them, and points."""
    chance = random.Random(seed)
    times = [0.0, *sorted(chance.uniform(0, 100) for _ in range(count - 1)), 100.0]
    words = ["".join(chance.choices("aʃĩːptk", k=chance.randrange(6))) for _ in range(count)]
    sentences = chance.choices(['he said "no!"', "two\nlines", "so " * 40, "", "𐞥"], k=count)
    points = [Label(time, time, chance.choice(["H*", "L%"]), Source.PERSON) for time in times]
    return Annotation.of(
        [
            tier("phones", [round(time, 9) for time in times], [word[:2] for word in words]),
            tier("words", times, words),
            Tier("sentences", tier("", times, sentences).labels[::2], 0, 100),
            Tier("tones", points, 0, 100, is_points=True),
            Tier("none", (), 0, 100, is_points=True),
        ]
    )


def shortened(text):
    text = re.sub(r"(?m)^ *(item|intervals|points) \[\d*\]: ?\n", "", text).replace(" \n", "\n")
    return re.sub(r"(?m)^ *((\w+: )?\w+ =|tiers\?) ", "", text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-be", "utf-16-le"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("form", [str, shortened])
@pytest.mark.parametrize("block", [1001, praat_columns.BLOCK_BYTES])
def test_usual_files_do_not_need_the_slow_reader(monkeypatch, tmp_path, encoding, newline, form, block):
    text = ("\ufeff" if "16" in encoding else "") + form(rendered(annotation := varied(300)))
    (path := tmp_path / "a.TextGrid").write_text(text, encoding, newline=newline)
    monkeypatch.setattr(praat_columns, "BLOCK_BYTES", block)
    monkeypatch.delattr(textgrid, "parse")
    assert plain(textgrid.read(path)) == plain(annotation)
    monkeypatch.delattr(textgrid, "read_text")
    assert not textgrid.has_comments(path)


def outcome(read, path):
    try:
        with blaming(path):
            annotation = read(path)
    except WorkbenchError as error:
        return str(error)
    return repr(annotation)  # This tells -0.0 from 0.0.


def test_both_readers_make_the_same_of_any_damaged_file(monkeypatch, tmp_path):
    chance, path, text = random.Random(0), tmp_path / "a.TextGrid", rendered(varied(6))
    originals = [form.encode() for form in (text, shortened(text), text.replace("\n", "\r\n"))]
    insertions = [bytes([byte]) for byte in b'"!\n\r \t\0\x1c\x10-+,.e07x[<\xe9'] + [b"", b'""', b"\xc2\xa0", b"e999"]
    for _ in range(600):
        data = chance.choice(originals)
        at = chance.randrange(len(data) + 1)
        path.write_bytes(data[:at] + chance.choice(insertions) + data[at + chance.choice([0, 0, 1, 1, 2, 30]) :])
        monkeypatch.setattr(praat_columns, "BLOCK_BYTES", chance.choice([300, 10_000]))
        assert outcome(textgrid.read, path) == outcome(lambda path: textgrid.parse(path.read_bytes()), path)


def test_times_of_every_size_are_written_as_python_does_and_read_to_the_bit(tmp_path):
    chance = np.random.default_rng(0)
    special = [-0.0, 1e-4, 1e-5, 5e-324, 1e15 + 0.5, 1e16, 1e22, 3600]
    times = np.sort([*special, *chance.normal(size=5000) * 10.0 ** chance.integers(-25, 25, 5000)]).tolist()
    path = tmp_path / "a.TextGrid"
    path.write_text(text := rendered(Annotation.of([tier("a", times, ["x"] * (len(times) - 1))])))
    assert re.findall(r"xmax = (\S+)", text)[2:] == [repr(time).removesuffix(".0") for time in times[1:]]
    assert textgrid.read(path)["a"].labels.ends.tobytes() == np.array(times[1:]).tobytes()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(("remark", "expected"), [("", False), ("! why", True), ('"unclosed !', True)])
def test_only_an_exclamation_mark_outside_texts_is_a_comment(monkeypatch, tmp_path, encoding, remark, expected):
    (path := tmp_path / "a.TextGrid").write_text(rendered(varied(30)) + remark, encoding)
    monkeypatch.setattr(praat_columns, "BLOCK_BYTES", 7)
    assert textgrid.has_comments(path) == expected


def test_reading_never_holds_the_whole_of_a_large_file(tmp_path):
    annotation = Annotation.of([tier("a", np.linspace(0, 3600, 100_001).tolist(), ["a", "b"] * 50_000)])
    write_annotation(annotation, path := tmp_path / "a.TextGrid")
    tracemalloc.start()
    found = textgrid.read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 2
    assert np.array_equal(found["a"].labels.ends, annotation["a"].labels.ends)

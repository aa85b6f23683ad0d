import re

import parselmouth
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from parselmouth.praat import call

from tests.helpers import plain, tier
from workbench import Annotation, Label, Tier, WorkbenchError, read_annotation, write_annotation
from workbench.annotation.label import Source
from workbench.annotation.results import model_tier
from workbench.formats import fields, praat_values, textgrid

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
    return "".join(textgrid.render(annotation))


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

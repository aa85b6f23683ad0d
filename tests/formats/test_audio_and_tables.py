import numpy as np
import openpyxl
import pandas as pd
import pytest
import soundfile

from tests.helpers import write_noise
from workbench import WorkbenchError, read_audio
from workbench.formats.audio import AudioFile
from workbench.formats.model_file import read_model, write_model
from workbench.formats.tables import read_table, write_table

LABELS = ["=1+1", "@U", "+SUM(A1)", "-2+3", "@SUM(A1)", "-", 'a,"b"\nc', "ʃ"]


@pytest.mark.parametrize(
    ("rate", "options"),
    [
        (8000, {"subtype": "ULAW"}),
        (96000, {"subtype": "PCM_24"}),
        (44100, {"subtype": "FLOAT"}),
        (16000, {"format": "NIST"}),
    ],
)
def test_audio_is_recognised_by_content(tmp_path, rate, options):
    tone = 0.5 * np.sin(np.arange(rate) / 9)
    soundfile.write(path := tmp_path / "SÄ1.WAV", np.stack([tone, -tone / 2], axis=1), rate, **options)
    assert read_audio(path).rate == rate
    assert read_audio(path, channel=2).samples == pytest.approx(-tone / 2, abs=0.02)
    assert read_audio(path).samples == pytest.approx(tone / 4, abs=0.02)


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mp3"])
def test_a_span_is_that_part_of_the_whole_with_silence_outside(tmp_path, suffix):
    audio = AudioFile(write_noise(tmp_path / f"a{suffix}", 3))
    assert audio.read(2, 2.5).samples == pytest.approx(audio.read().samples[32000:40000], abs=1e-4)
    assert not audio.read(-1, 0.1).samples[:16000].any()


def test_an_excerpt_has_the_very_samples_of_its_source(tmp_path):
    source = write_noise(tmp_path / "a.wav")
    AudioFile(source).export(0.25, 0.5, tmp_path / "b.wav")
    assert np.array_equal(
        soundfile.read(tmp_path / "b.wav", dtype="int16")[0], soundfile.read(source, dtype="int16")[0][4000:8000]
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"not sound" * 50, "cannot be read as audio"),
        (b"NIST_1A\n   1024\nsample_coding -s26 pcm,embedded-shorten-v2.00\n", "cannot be read as audio"),
    ],
)
def test_unreadable_audio_is_refused_by_name(tmp_path, content, cause):
    (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(WorkbenchError, match=f"a.wav: {cause}"):
        read_audio(tmp_path / "a.wav")


def test_csv_guards_formulas_and_leaves_sampa_alone(tmp_path):
    write_table([{"label": text, "F1": -1.5, "F2": np.nan} for text in LABELS], tmp_path / "a.csv")
    table = pd.read_csv(tmp_path / "a.csv")
    assert list(table.label) == ["'=1+1", "@U", "'+SUM(A1)", "'-2+3", "'@SUM(A1)", "-", 'a,"b"\nc', "ʃ"]
    assert (table.F1 == -1.5).all()
    assert table.F2.isna().all()


def test_a_workbook_holds_every_label_exactly_and_as_text(tmp_path):
    write_table([{"label": text} for text in LABELS], tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in LABELS]


@pytest.mark.parametrize(
    "text",
    [
        "speaker,age\nÅsa,30\n",
        "\ufeffSpeaker;age\r\nÅsa; 30\r\n;\r\n",
        'Our speakers\n\n"speaker"\t"age"\t\n"Åsa"\t30\t\n',
        "sep=;\nage;speaker\n30;Åsa",
    ],
)
def test_tables_are_read_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    assert read_table(tmp_path / "a.csv", "speaker") == [{"speaker": "Åsa", "age": "30"}]


def test_models_hold_nested_arrays_and_other_files_are_refused(tmp_path):
    write_model(tmp_path / "a.model", "tiers", {"layers": [{"w": np.arange(6.0).reshape(2, 3).T}], "name": "ʃ"})
    kind, state = read_model(tmp_path / "a.model")
    assert (kind, state["name"], state["layers"][0]["w"].tolist()) == ("tiers", "ʃ", [[0, 3], [1, 4], [2, 5]])
    with pytest.raises(WorkbenchError, match="not a workbench model"):
        read_model(write_noise(tmp_path / "a.wav"))

"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
import soundfile

import workbench
from tests.helpers import run
from tests.recording.fake_device import device  # noqa: F401
from tests.virtual_audio import spoken_list
from workbench.cli.subcommands import app
from workbench.corpus.settings import Settings
from workbench.storage import DOCS

PAGES = [DOCS.parent / "README.md", DOCS.parent / "models/README.md", *sorted(DOCS.glob("*.md"))]


def examples(page):
    """Python, settings, and the shell's lines that call a subcommand."""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if language == "sh":
            yield from (("sh", line) for line in re.findall(r"^workbench ([a-z].*)", block, re.MULTILINE))
        elif language != "text":
            yield language, block


@pytest.fixture
def desk(tmp_path, monkeypatch, device):  # noqa: F811
    """What the examples take for granted: a word list, a take of it, a chapter's text, and a speaker."""
    monkeypatch.chdir(tmp_path)
    Path("words.txt").write_text("fish\ncoat\n")
    Path("1-2.trans.txt").write_text("1-2-3 SOME WORDS\n")
    soundfile.write("take.wav", samples := spoken_list(["fish", "coat"])[0], 16000)
    device.queue(samples)


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_examples_run(page, desk, request):
    if ("sh", "demo demo") not in examples(page):
        workbench.demo("demo")
    for language, example in examples(page):
        if language == "python":
            exec(example, {})
        elif language == "toml":
            Path("example.toml").write_text(example)
            assert Settings.read(Path("example.toml")) != Settings()
        else:
            if "--scheduler" in example:
                example = re.sub(r"tcp://\S+", request.getfixturevalue("cluster").scheduler_address, example)
            words = shlex.split(example, comments=True)
            if words[0] == "transcribe":
                request.getfixturevalue("whisper")
            assert run(*words) == 0, example
            assert "--out" not in words or Path(words[words.index("--out") + 1]).exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parent.name}/{page.name}")
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_every_page_and_command_is_listed():
    assert all(f"({page.name})" in (DOCS / "README.md").read_text() for page in DOCS.glob("[a-z]*.md"))
    commands = {command.callback.__name__ for command in app.registered_commands} - {"open_window"}
    assert commands == set(re.findall(r"^\| `(?!workbench)(\w+)", (DOCS / "commands.md").read_text(), re.MULTILINE))

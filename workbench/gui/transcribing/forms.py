"""The forms that ask how to transcribe, and what the speakers are called."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from workbench.corpus.settings import Settings
from workbench.gui.widgets.builders import label
from workbench.gui.widgets.dialogs import Form, choose_folder
from workbench.phonetics.languages import language_code, language_names
from workbench.transcription.published import DEFAULT, NO_WORDS, PHONES, WHISPERS, megabytes_to_fetch

SELECTION, RECORDING, CORPUS = "the selection", "this recording", "every recording that has no transcript"
_DETECT, _FOLDER = "(detect)", "a Whisper from a folder…"
_MODELS = {f"Whisper {size}: {each.advice}": size for size, each in WHISPERS.items()} | {
    "a draft in IPA, for any language": PHONES,
    "nobody: find the turns for me to type": NO_WORDS,
}


class Choices(NamedTuple):
    scope: str
    model: str
    language: str
    speakers: int | None
    names: tuple[str, ...]


def ask_how(
    parent: QWidget, settings: Settings, scopes: Sequence[str], model: str, start: Callable[[Choices], object]
) -> None:
    advice = "The result is model-labelled. Turns that you have corrected or checked stay as they are."
    form = Form(parent, "Transcribe", advice, "Transcribe")
    form.setMinimumWidth(520)
    models, codes = dict(_MODELS), {f"{name} – {code}": code for code, name in language_names().items()}
    scope = form.choice("Transcribe", scopes)
    usual = next((text for text, own in models.items() if own == model), None)
    chosen = form.choice("Words by", [*models, _FOLDER], usual or next(t for t in models if models[t] == DEFAULT))
    form.fields.addRow("", download := label(role="muted", wrap=True))
    given = next((text for text, code in codes.items() if code == language_code(settings.language)), settings.language)
    language = form.choice("Language", [_DETECT, *codes], given if settings.has_language else _DETECT, editable=True)
    speakers = form.choice("Speakers", ["(count them)", *map(str, range(1, 13))])
    names = form.text("Names", "", "to be spelt so, between commas")

    def describe() -> None:
        if chosen.currentText() == _FOLDER:
            if folder := choose_folder(form, "A folder with Whisper's model.safetensors"):
                models[str(folder)] = str(folder)
                chosen.addItem(str(folder))
            chosen.setCurrentIndex(chosen.count() - 1 if folder else 0)
            return
        size = megabytes_to_fetch(models[chosen.currentText()])
        fetching = f"This first downloads {size:,} MB from Hugging Face, once." if size else "Nothing is downloaded."
        download.setText(f"{fetching} No audio leaves this computer.")

    def accept() -> None:
        written = language.currentText().replace(_DETECT, "").strip()
        listed = tuple(filter(None, map(str.strip, names.text().split(","))))
        count = speakers.currentIndex() or None
        start(Choices(scope.currentText(), models[chosen.currentText()], codes.get(written, written), count, listed))

    chosen.currentIndexChanged.connect(lambda: describe())
    describe()
    form.ask(accept)


def ask_names(parent: QWidget, speakers: Sequence[str], rename: Callable[[dict[str, str]], object]) -> None:
    form = Form(parent, "Speakers", "Give two speakers the same name to merge them.")
    fields = {name: form.text(f"Ctrl+{n + 1}" if n < 9 else "", name, "a name") for n, name in enumerate(speakers)}
    form.ask(
        lambda: rename({old: new for old, field in fields.items() if (new := " ".join(field.text().split())) != old})
    )

"""The form that writes a corpus's workbench.toml."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from workbench.corpus.settings import FILE_NAME, Settings
from workbench.errors import UsageError
from workbench.gui.session.work_session import WorkSession
from workbench.gui.widgets.dialogs import Form
from workbench.phonetics.languages import AMERICAN, language_code, language_names
from workbench.phonetics.phone_sets import BUILT_IN
from workbench.storage import place_to_write

_GUESS = "(guess)"
_SPEAKERS = {
    "guess": "a guess",
    "folder": "its folder",
    "pattern": "a pattern in its name",
    "table": "a table",
    "tier": "its tiers' names",
}


def _pairs_text(pairs: dict[str, str] | dict[str, int], between: str = ", ") -> str:
    return between.join(f"{key} → {value}" for key, value in pairs.items())


def _pairs(text: str, between: str = ",") -> dict[str, str]:
    """Read pairs written as "a → b", "a > b" or "a b". With nothing on the right, a label maps to a blank."""
    pairs = {}
    for entry in filter(str.strip, text.split(between)):
        arrow = next((a for a in ("→", " -> ", " > ", " = ") if a in entry), None)
        if not arrow and len(entry.split()) != 2:
            raise UsageError(f"“{entry.strip()}” should be two labels with a space or → between them.")
        key, value = entry.split(arrow, 1)
        pairs[key.strip()] = value.strip()
    return {key: value for key, value in pairs.items() if value != "?"}


def edit_corpus_settings(session: WorkSession, parent: QWidget) -> Form:
    corpus = session.open_workspace().corpus
    old = corpus.catalogue.settings
    form = Form(
        parent,
        "Corpus settings",
        f"Kept in {corpus.catalogue.home / 'workbench.toml'}, which every command reads.",
    )
    form.setMinimumWidth(540)
    names = [_GUESS, *corpus.conventions.tier_names]
    form.tab("Labels")
    guessed = {
        "phone_tier": form.choice("Phone tier", names, old.phone_tier or _GUESS, editable=True),
        "word_tier": form.choice("Word tier", names, old.word_tier or _GUESS, editable=True),
        "phone_set": form.choice("Phone set (or a file)", [_GUESS, *BUILT_IN], old.phone_set or _GUESS, editable=True),
    }
    label_map = QPlainTextEdit(
        _pairs_text(old.label_map, "\n"), placeholderText="One a line: your label → the phone set's"
    )
    label_map.setFixedHeight(90)
    label_map.setTabChangesFocus(True)
    form.fields.addRow("Label map", label_map)
    made_by = form.choice("Labels were made by a", ["person", "model"], old.labelled_by)
    to_elan = form.check("Save into ELAN files, where recordings have them", old.save_to_elan)
    texts = {"tier_scheme": form.path("Tier scheme", old.tier_scheme, "huckvale, or a table")}
    vowels = form.text("Vowel categories", " ".join(old.vowels), "all that the corpus uses")
    merges = form.text("Merge vowels", _pairs_text(old.merge_vowels), "ix → ih, ux → uw")
    form.tab("Transcripts")
    codes = {f"{name} – {code}": code for code, name in language_names().items()}
    chosen = next((entry for entry, code in codes.items() if code == language_code(old.language)), old.language)
    language = form.choice("Language", list(codes), chosen, editable=True)
    texts["dictionary"] = form.path("Dictionary", old.dictionary, "optional")
    texts["spelling"] = form.path("Spelling table", old.spelling, "optional: columns spelling and ipa")
    spellings = form.text("Names", ", ".join(old.names), "for a transcriber to spell so, between commas")
    texts["encoding"] = form.text("Encoding", old.encoding, "of files that are not in Unicode: cp1251, shift_jis …")
    spoken = form.text(
        "Utterance tiers", ", ".join(old.utterance_tiers), "guessed; one for each speaker, between commas"
    )
    form.tab("Speakers")
    channel = form.number("Channel (0: mean of all)", old.channel, 0, 64)
    speaker_by = form.choice("Who speaks is told by", list(_SPEAKERS.values()), _SPEAKERS[old.speaker_by])
    texts["speaker_pattern"] = form.text("Pattern", old.speaker_pattern, r"such as ^([a-z]+)\d")
    texts["speaker_table"] = form.path("Table", old.speaker_table, "with columns file and speaker")
    channels = form.text("Speakers' channels", _pairs_text(old.speaker_channels), "A → 1, B → 2")
    texts["speaker_metadata"] = form.path("Speakers' metadata", old.speaker_metadata, "speakers.csv")

    def read() -> Settings:
        values = {name: box.currentText().replace(_GUESS, "") for name, box in guessed.items()}
        values |= {
            name: field.text().strip().removeprefix(f"{corpus.catalogue.home}/") for name, field in texts.items()
        }
        whole = Settings.model_validate(
            old.model_dump()
            | values
            | {"save_to_elan": to_elan.isChecked()}
            | {"tier_scheme": values["tier_scheme"] or "huckvale", "labelled_by": made_by.currentText()}
            | {
                "language": codes.get(language.currentText(), language.currentText().strip()) or AMERICAN,
                "utterance_tiers": [n.strip() for n in spoken.text().split(",") if n.strip()],
            }
            | {"label_map": _pairs(label_map.toPlainText(), "\n"), "merge_vowels": _pairs(merges.text())}
            | {"vowels": vowels.text().replace(",", " ").split(), "channel": channel.value()}
            | {"speaker_by": list(_SPEAKERS)[speaker_by.currentIndex()], "speaker_channels": _pairs(channels.text())}
            | {"names": [name.strip() for name in spellings.text().split(",") if name.strip()]}
        )
        return Settings.model_validate(whole.model_dump(exclude_defaults=True))  # This is how it will be read again.

    def list_unknown() -> None:
        trial = corpus.with_changes(read()).conventions
        unknown = sorted(text for text in trial.phone_labels if not trial.phone(text))
        label_map.setPlainText(_pairs_text(trial.settings.label_map | dict.fromkeys(unknown, "?"), "\n"))
        found = f"{len(trial.phone_labels)} labels, read as {trial.phone_set_name}"
        raise UsageError(f"{found}; {len(unknown)} unknown{': give each a meaning in place of ?' if unknown else ''}.")

    def apply() -> None:
        changed = corpus.with_changes(read())
        _ = (
            changed.conventions.phone_set,
            changed.conventions.tier_scheme,
            changed.catalogue.speakers.metadata,
            changed.conventions.lexicon,
            changed.catalogue.speaker(changed.catalogue.recordings[0]),
        )
        changed.catalogue.settings.write(place_to_write(changed.catalogue.home / FILE_NAME))
        session.change_settings(changed)

    form.add_button("List unknown labels", list_unknown)
    form.ask(apply)
    return form

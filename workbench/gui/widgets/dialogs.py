"""Messages, questions, file choosers and forms."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args

import pydantic
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QMessageBox,
    QTabWidget,
    QWidget,
)

from workbench.errors import WorkbenchError
from workbench.formats.toml_file import explained
from workbench.gui.widgets.builders import boxed, button, choice, column, configured, label, row

Model = TypeVar("Model", bound=pydantic.BaseModel)
MODEL_FILES = "Workbench model (*.model)"
FIGURE_FILES = "PDF (*.pdf);;SVG (*.svg);;PNG (*.png)"
TABLE_FILES = "CSV for R and pandas (*.csv);;Spreadsheet (*.xlsx)"


def ask(parent: QWidget | None, text: str, answers: Sequence[str] = ("OK",), details: str = "") -> str:
    """Return the answer given. The first is the default, and closing the box gives the last."""
    box = QMessageBox(parent, text=text, textFormat=Qt.TextFormat.PlainText, detailedText=details)
    box.setWindowTitle("Speech Workbench")
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.ActionRole) for answer in answers]
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(buttons[-1])
    box.exec()
    answer = next((a for a, each in zip(answers, buttons, strict=True) if each is box.clickedButton()), answers[-1])
    box.deleteLater()
    return answer


def choose_folder(parent: QWidget, title: str) -> Path | None:
    return Path(name) if (name := QFileDialog.getExistingDirectory(parent, title)) else None


def choose_file(parent: QWidget, title: str, kinds: str = "") -> Path | None:
    return Path(name) if (name := QFileDialog.getOpenFileName(parent, title, filter=kinds)[0]) else None


def choose_target(parent: QWidget, title: str, stem: str, kinds: str) -> Path | None:
    """Ask for a file to write. A name typed without an extension gets that of the chosen kind."""
    dialog = QFileDialog(parent, title, filter=kinds, acceptMode=QFileDialog.AcceptMode.AcceptSave)

    def use_kind(kind: str) -> None:
        dialog.setDefaultSuffix(kind.partition("*.")[2].rstrip(")"))

    dialog.filterSelected.connect(use_kind)
    use_kind(kinds.split(";;")[0])
    dialog.selectFile(stem)
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen


class Form(QDialog):
    """Labelled fields above OK and Cancel. `on_accept` may raise, and then its message shows and the form stays."""

    def __init__(self, parent: QWidget, title: str, advice: str = "", ok: str = "OK") -> None:
        super().__init__(parent)
        configured(self, windowTitle=title, minimumWidth=400)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fields, self.error = QFormLayout(), label(role="warning", wrap=True)
        self.on_accept: Callable[[], object] = lambda: None
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.buttons.addButton(ok, QDialogButtonBox.ButtonRole.AcceptRole)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        above = [label(advice, "muted", wrap=True)] if advice else []
        self._tabs = QTabWidget()
        self.setLayout(column(*above, self.fields, self._tabs, self.error, self.buttons, margin=14, spacing=10))
        self.error.hide()
        self._tabs.hide()

    def tab(self, title: str) -> None:
        """The fields that follow go on a tab of their own."""
        self.fields = QFormLayout()
        self._tabs.addTab(boxed(self.fields), title)
        self._tabs.show()

    def text(self, title: str, value: str = "", hint: str = "") -> QLineEdit:
        self.fields.addRow(title, field := QLineEdit(value, placeholderText=hint))
        return field

    def path(self, title: str, value: str = "", hint: str = "", folder: bool = False) -> QLineEdit:
        field = QLineEdit(value, placeholderText=hint)
        chooser = choose_folder if folder else choose_file
        self.fields.addRow(
            title, row(field, button("Choose…", lambda: field.setText(str(chooser(self, title) or field.text()))))
        )
        return field

    def choice(self, title: str, options: Sequence[str], value: str = "", editable: bool = False) -> QComboBox:
        self.fields.addRow(title, field := choice(options))
        field.setEditable(editable)
        field.setCurrentText(value)
        return field

    def number(self, title: str, value: float, low: float, high: float, decimals: int = 0) -> QDoubleSpinBox:
        field = configured(QDoubleSpinBox(), decimals=decimals, minimum=low, maximum=high, keyboardTracking=False)
        field.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        field.setValue(value)
        self.fields.addRow(title, field)
        return field

    def check(self, title: str, value: bool = False, heading: str = "") -> QCheckBox:
        self.fields.addRow(heading, field := configured(QCheckBox(title), checked=value))
        return field

    def fields_for(self, values: Model, changed: Callable[[Model], object] | None = None) -> Callable[[], Model]:
        """Add a field for each titled one of a model, and return the function that reads them."""
        readers: dict[str, Callable[[], Any]] = {}

        def read() -> Model:
            return values.model_validate(values.model_dump() | {name: each() for name, each in readers.items()})

        for name, info in type(values).model_fields.items():
            if not info.title:
                continue
            value = getattr(values, name)
            if options := get_args(info.annotation):
                box = self.choice(info.title, options, value)
                readers[name], signal = box.currentText, box.currentIndexChanged
            else:
                limits: Mapping[str, float] = {
                    k: getattr(m, k) for m in info.metadata for k in ("ge", "le") if hasattr(m, k)
                }
                spin = self.number(info.title, value, limits["ge"], limits["le"], 0 if info.annotation is int else 2)
                readers[name], signal = spin.value, spin.valueChanged
            if changed:
                signal.connect(lambda: changed(read()))
        return read

    def add_button(self, text: str, action: Callable[[], object]) -> None:
        """Add a further button, whose action may raise as `on_accept` may."""
        self.buttons.addButton(button(text, lambda: self.attempt(action)), QDialogButtonBox.ButtonRole.ResetRole)

    def accept(self) -> None:
        if self.attempt(self.on_accept):
            super().accept()

    def attempt(self, action: Callable[[], object]) -> bool:
        try:
            action()
        except (WorkbenchError, pydantic.ValidationError) as error:
            self.error.setText(explained(error) if isinstance(error, pydantic.ValidationError) else str(error))
            self.error.show()
            return False
        return True

    def ask(self, on_accept: Callable[[], object]) -> None:
        self.on_accept = on_accept
        self.open()

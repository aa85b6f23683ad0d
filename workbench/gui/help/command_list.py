"""The searchable list of commands, where their keys are changed too."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QDialog, QKeySequenceEdit, QLineEdit, QWidget

from workbench.gui.shell.commands import Command, Commands
from workbench.gui.widgets.builders import STRETCH, button, column, configured, label, row
from workbench.gui.widgets.item_table import ItemTable


class CommandList(QDialog):
    def __init__(self, parent: QWidget, commands: Commands) -> None:
        super().__init__(parent)
        configured(self, windowTitle="Commands and keys")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(640, 520)
        self._commands = commands
        self.filter, self.table = QLineEdit(placeholderText="Type part of a command or a key"), ItemTable()
        self.keys, self._status = QKeySequenceEdit(maximumSequenceLength=1), label(role="muted")
        self.keys.setFinishingKeyCombinations([])  # Tab can then be given to a command.
        self.keys.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.keys.editingFinished.connect(self._take_keys)
        self.filter.textChanged.connect(lambda: self._fill(0))
        self.filter.returnPressed.connect(self._run)
        self.table.doubleClicked.connect(self._run)
        buttons = button("No key", lambda: self._remap(QKeySequence())), button("Default", lambda: self._remap(None))
        keys = row(label("New key:"), self.keys, *buttons, STRETCH, button("Run", self._run, "primary"))
        self.setLayout(column(self.filter, self.table, keys, self._status, margin=12))
        self._fill(0)

    def _cells(self, command: Command) -> list[str]:
        keys = QKeySequence.listToString(self._commands.keys(command.name), QKeySequence.SequenceFormat.NativeText)
        return [command.text.rstrip("…"), keys, command.menu.replace("/", " › ")]

    def _fill(self, selected: int) -> None:
        words = self.filter.text().casefold().split()
        found = [c for c in self._commands.all.values() if all(w in " ".join(self._cells(c)).casefold() for w in words)]
        self.table.show_items(["Command", "Key", "Menu"], found, self._cells)
        self.table.choose(selected)

    def _take_keys(self) -> None:
        if not (keys := self.keys.keySequence()).isEmpty():
            self.keys.clear()
            self._remap(keys)
            self.filter.setFocus()

    def _remap(self, keys: QKeySequence | None) -> None:
        if command := self.table.current:
            losers = [
                c.text for c in self._commands.all.values() if c is not command and keys in self._commands.keys(c.name)
            ]
            self._status.setText(f"That key was taken from “{losers[0]}”." if losers else "")
            self._commands.remap(command.name, keys)
            self._fill(self.table.currentIndex().row())

    def _run(self) -> None:
        if command := self.table.current:
            self.accept()
            self._commands.run(command.name)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.table.step(1 if event.key() == Qt.Key.Key_Down else -1)
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

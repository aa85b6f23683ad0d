"""Commands, declared as data. Menus, the toolbar, keys and the searchable list are all made from them."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QKeyCombination, QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.shell.preferences import PreferenceStore
from workbench.gui.widgets import theme

_KEPT_BY_MACOS = ("Ctrl+H", "Ctrl+M")  # These hide and minimise. Qt's Ctrl is the Command key there.
# These say where a key lies, and not what is held down. macOS counts the arrows as part of the keypad.
_NOT_HELD = Qt.KeyboardModifier.KeypadModifier | Qt.KeyboardModifier.GroupSwitchModifier


@dataclass(frozen=True)
class Command:
    name: str  # It stays the same across releases, since remapped keys are stored under it.
    menu: str  # A slash leads to a submenu, as in "View/Theme".
    text: str
    run: Callable[[], object]
    keys: str = ""  # Alternatives are parted by "; ".
    icon: str = ""
    enabled: Callable[[], object] = lambda: True
    checked: Callable[[], bool] | None = None
    in_editor: bool = False  # If so, its keys work only while the editor has the keyboard.
    starts_group: bool = False
    detail: Callable[[], str] | None = None  # This follows its text, and says what it would act on just now.


class Commands(QObject):
    failed = Signal(object)

    def __init__(
        self, window: QMainWindow, editor: QWidget, preferences: PreferenceStore, menus: Iterable[str]
    ) -> None:
        super().__init__(window)
        self._window, self._editor, self._preferences = window, editor, preferences
        self.is_locked = False
        self.actions: dict[str, QAction] = {}
        self.all: dict[str, Command] = {}
        self._menus = {title: window.menuBar().addMenu(title) for title in menus}

    def menu(self, path: str) -> QMenu:
        if path not in self._menus:
            above, _, title = path.rpartition("/")
            self._menus[path] = self.menu(above).addMenu(title)
        return self._menus[path]

    def add(self, commands: Iterable[Command]) -> None:
        for command in commands:
            action = self.actions[command.name] = QAction(command.text, self, checkable=command.checked is not None)
            self.all[command.name] = command
            action.triggered.connect(lambda _=False, name=command.name: self.run(name))
            if command.in_editor:
                action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            (self._editor if command.in_editor else self._window).addAction(action)
            if command.starts_group:
                is_new = command.menu not in self._menus
                self.menu(command.menu.rpartition("/")[0] if is_new else command.menu).addSeparator()
            self.menu(command.menu).addAction(action)

    def run(self, name: str) -> None:
        try:
            if self.all[name].enabled():
                self.all[name].run()
        except WorkbenchError as error:
            self.failed.emit(error)
        self.refresh()

    def keys(self, name: str) -> list[QKeySequence]:
        text = self._preferences.values.keys.get(name, self.all[name].keys)
        kept = _KEPT_BY_MACOS if sys.platform == "darwin" else ()
        return [keys for keys in QKeySequence.listFromString(text) if keys.toString() not in ("", *kept)]

    def remap(self, name: str, keys: QKeySequence | None) -> None:
        """Give a command new keys, or with None its default ones. Any other command that had them loses them."""
        mapped = {key: value for key, value in self._preferences.values.keys.items() if key != name}
        wanted = QKeySequence.listFromString(self.all[name].keys) if keys is None else [keys]
        for other in self.all.keys() - {name}:
            if any(each in wanted for each in self.keys(other)):
                mapped[other] = QKeySequence.listToString([each for each in self.keys(other) if each not in wanted])
        self._preferences.set(keys=mapped if keys is None else mapped | {name: keys.toString()})

    def claims(self, event: QKeyEvent) -> bool:
        """Whether a key press belongs to a command."""
        held = QKeyCombination(event.modifiers() & ~_NOT_HELD, Qt.Key(event.key()))
        forms = QKeySequence(event.keyCombination()), QKeySequence(held)
        return any(keys in forms for action in self.actions.values() for keys in action.shortcuts())

    def restyle(self) -> None:
        for name, action in self.actions.items():
            action.setShortcuts(self.keys(name))
            self._name(name, action.text())
            if self.all[name].icon:
                action.setIcon(theme.icon(self.all[name].icon))

    def _name(self, name: str, text: str) -> None:
        action = self.actions[name]
        shown = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setText(text)
        action.setToolTip(f"{text.rstrip('…')} ({shown})" if shown else text.rstrip("…"))

    def refresh(self) -> None:
        for name, command in self.all.items():
            self.actions[name].setEnabled(bool(command.enabled()) and (not self.is_locked or name == "quit"))
            if command.detail:
                self._name(name, f"{command.text} {command.detail()}".strip())
            if command.checked:
                self.actions[name].setChecked(command.checked())


def toggle(
    preferences: PreferenceStore, name: str, menu: str, text: str, keys: str = "", icon: str = "", group: bool = False
) -> Command:
    """Return the command that switches a preference on and off."""

    def is_on() -> bool:
        return bool(getattr(preferences.values, name))

    return Command(
        name, menu, text, lambda: preferences.set(**{name: not is_on()}), keys, icon, checked=is_on, starts_group=group
    )


def options(preferences: PreferenceStore, name: str, menu: str, texts: dict[Any, str]) -> list[Command]:
    """Return a command for each value that a preference may take."""

    def option(value: object, text: str) -> Command:
        def is_chosen() -> bool:
            return bool(getattr(preferences.values, name) == value)

        return Command(f"{name}_{value}", menu, text, lambda: preferences.set(**{name: value}), checked=is_chosen)

    return [option(value, text) for value, text in texts.items()]

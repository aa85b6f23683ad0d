"""The list of a recording's earlier versions, from which one can be restored."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from workbench.commands.earlier_versions import ComparedVersion
from workbench.corpus.versions import MOST_BYTES, MOST_VERSIONS, Version
from workbench.gui.widgets.builders import STRETCH, button, column, configured, empty_state, label, row
from workbench.gui.widgets.item_table import ItemTable

_BOUND = (
    f"Whenever the workbench replaces a label file, it keeps the old one: up to {MOST_VERSIONS} versions or "
    f"{MOST_BYTES // 1_000_000} MB for each file, and always the first and the latest. "
    "Restoring one is an edit like any other: you can undo it, and nothing is written until you save."
)


def _cells(compared: ComparedVersion) -> list[str]:
    time = compared.version.replaced.astimezone()
    return [f"{time.day} {time:%b %Y, %H:%M:%S}", compared.version.reason, compared.differences]


class VersionsDialog(QDialog):
    def __init__(
        self, parent: QWidget, name: str, versions: Sequence[ComparedVersion], restore: Callable[[Version], object]
    ) -> None:
        super().__init__(parent)
        configured(self, windowTitle=f"Earlier versions of {name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(720, 400)
        self._restore = restore
        self.table, self.restore_button = ItemTable(), button("Restore", self._restore_chosen, "primary")
        self._differences = label(wrap=True)
        self.table.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.table.setTabKeyNavigation(False)
        self.table.show_items(["Replaced at", "By", "How it differs from the labels now"], versions, _cells)
        for place in (0, 1):
            self.table.setColumnWidth(place, self.table.columnWidth(place) + 20)
        self.table.selectionModel().currentRowChanged.connect(self._show_chosen)
        self.table.activated.connect(self._restore_chosen)
        empty = empty_state("No earlier versions", "This recording's labels have not been replaced yet.")
        shown = (self.table, self._differences) if versions else (empty,)
        buttons = row(STRETCH, button("Close", self.reject), self.restore_button)
        layout = column(*shown, label(_BOUND, "muted", wrap=True), buttons, margin=12, spacing=10)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.table.choose(0)
        self._show_chosen()

    def _show_chosen(self) -> None:
        """The differences are given in full below the table, which may have cut them short."""
        chosen = self.table.current
        self.restore_button.setEnabled(bool(chosen and chosen.is_readable))
        self._differences.setText(chosen.differences if chosen else "")

    def _restore_chosen(self) -> None:
        if (chosen := self.table.current) and chosen.is_readable:
            self.accept()
            self._restore(chosen.version)

"""Titled tables of figures, alone or in a dialog."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHeaderView, QPushButton, QScrollArea, QWidget

from workbench.evaluation.scores import Confusion
from workbench.evaluation.table import Table
from workbench.gui.widgets.builders import STRETCH, boxed, button, column, configured, label, row
from workbench.gui.widgets.confusion_view import ConfusionView
from workbench.gui.widgets.item_table import ItemTable


def table_widgets(table: Table, brief: bool = False) -> list[QWidget]:
    """A `brief` table has short headings, to fit a narrow panel."""
    view = ItemTable()
    columns = [
        name if not brief or len(name) < 8 else "95%" if "%" in name else f"{name[:5]}." for name in table.columns
    ]
    view.show_items(columns, table.rows)
    view.fit_height()
    if brief:
        view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    return [label(table.title, "heading"), view, *([label(table.caption, "muted", wrap=True)] if table.caption else [])]


def show_tables(
    parent: QWidget,
    title: str,
    tables: Sequence[Table],
    remarks: Sequence[str] = (),
    confusions: Mapping[str, Confusion] | None = None,
    buttons: Sequence[QPushButton] = (),
) -> QDialog:
    dialog = configured(QDialog(parent), windowTitle=title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.resize(820, 620)
    widgets: list[QWidget] = [label("\n".join(remarks[:200]), wrap=True)] if remarks else []
    widgets += [widget for table in tables for widget in table_widgets(table)]
    for name, confusion in (confusions or {}).items():
        matrix = ConfusionView()
        matrix.show_confusion(confusion)
        matrix.setFixedHeight(min(700, 40 + 22 * len(confusion.labels)))
        widgets += [label(name, "heading"), matrix]
    page = configured(QScrollArea(), widgetResizable=True, frameShape=QScrollArea.Shape.NoFrame)
    page.setWidget(boxed(column(*widgets, STRETCH, margin=4, spacing=8)))
    dialog.setLayout(column(page, row(STRETCH, *buttons, button("Close", dialog.accept)), margin=10))
    dialog.show()
    return dialog

"""The editor's context menu, which names what each group of its commands would act on."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from workbench.gui.editor.state import EditorState
from workbench.gui.widgets.builders import clipped, menu_text

_NEAR = {
    "play": "Play the selection",
    "add_boundary": "Add a boundary on {tier}",
    "remove_boundary": "Remove this boundary from {tier}",
    "mark_finished": "",
    "mark_unfinished": "",
    "accept_result": "",
    "explain": "",
}
_OF_THE_TIER = (
    "rename_tier duplicate_tier teach_tier legend fold_speaker fold_others hide_tier choose_lanes delete_tier"
)


def context_menu(state: EditorState, actions: Mapping[str, QAction], parent: QWidget) -> QMenu:
    """Commands on the whole tier lie in a menu of their own, so that none is taken for a boundary's."""
    menu, lane = QMenu(parent), state.result or state.lane
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    tier = f"“{menu_text(clipped(lane.name, 30))}”" if lane else ""
    is_at_boundary = bool(state.lane and not state.result and state.tier.boundary_at(state.selection[0]) is not None)
    for name, text in _NEAR.items():
        if (action := actions[name]).isEnabled() and (name != "remove_boundary" or is_at_boundary):
            keys = action.shortcut().toString(action.shortcut().SequenceFormat.NativeText)
            menu.addAction(f"{text.format(tier=tier) or action.text()}\t{keys}", action.trigger)
    menu.addSeparator()
    menu.addMenu(f"The tier {tier}" if lane else "Tiers").addActions([actions[name] for name in _OF_THE_TIER.split()])
    return menu

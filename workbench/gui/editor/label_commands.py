"""Commands that select and edit labels and boundaries, on Praat's keys."""

from functools import partial

from workbench.annotation import edits
from workbench.annotation.edits import EditError
from workbench.annotation.history import Step
from workbench.gui.editor.editor import Editor
from workbench.gui.editor.gestures import moving_with, zero_crossing
from workbench.gui.editor.label_field import IpaPalette
from workbench.gui.editor.state import EditorState
from workbench.gui.shell.commands import Command, toggle


def _add(state: EditorState, tier_indices: list[int]) -> None:
    """Add a boundary at the cursor, or at both ends of the selection."""
    annotation, times, refusal = state.annotation, state.selection, EditError("There is no such tier.")
    if state.preferences.values.snap_to_zero:
        times = zero_crossing(state, times[0]), zero_crossing(state, times[1])
    for index in (index for index in tier_indices if index < len(annotation.tiers)):
        try:
            annotation = annotation.with_tier(index, edits.add_boundaries(annotation.tiers[index], times))
        except EditError as error:
            refusal = error
    if annotation is state.annotation:
        raise refusal
    state.edit(annotation, "adding a boundary")
    state.select(*times, tier_indices[0] if len(tier_indices) == 1 else state.tier_index)


def _add_interval(state: EditorState, index: int) -> None:
    """As in Praat, with only a cursor the interval runs back to the boundary before it."""
    _add(state, [index])
    start, end = state.selection
    if start == end and not state.tier.is_points:
        state.select(state.tier.labels[max(0, state.tier.index_at(end) - 1)].start, end)


def _selected_boundary(state: EditorState) -> int:
    if (index := state.tier.boundary_at(state.selection[0])) is None:
        raise EditError("Select a boundary first.")
    return index


def _remove(state: EditorState) -> None:
    state.edit_tier(edits.remove_boundary(state.tier, _selected_boundary(state)), "removing a boundary")


def _move(state: EditorState, index: int, time: float) -> None:
    boundaries = moving_with(state, index)
    is_interval = state.selection[1] > state.selection[0]
    state.edit(
        edits.move_boundaries(state.annotation, boundaries, time), "moving a boundary", run=("nudge", *boundaries)
    )
    label = state.tier.labels[index]
    state.select(label.start, label.end if is_interval else label.start)
    state.boundary_moved.emit(label.start)


def _nudge(state: EditorState, seconds: float) -> None:
    """Move the selected boundary, or if there is none, the cursor or selection."""
    start, end = state.selection
    if (index := state.tier.boundary_at(start)) is None:
        state.select(start + seconds, end + seconds)
    else:
        _move(state, index, start + seconds)


def _to_zero(state: EditorState) -> None:
    start, end = state.selection
    if start == end and (index := state.tier.boundary_at(start)) is not None:
        _move(state, index, zero_crossing(state, start))
    else:
        state.select(zero_crossing(state, start), zero_crossing(state, end))


def _step(state: EditorState, by: int, extend: bool = False) -> None:
    tier, (start, end) = state.tier, state.selection
    if not tier.labels:
        return
    index = tier.index_at(end - 1e-9 if extend and by > 0 else start)
    is_between = tier.is_points and (tier.labels[index].start - start) * by > 0
    label = tier.labels[(index + by * (not is_between)) % len(tier.labels)]
    edges = (start, end, *label.span) if extend else label.span
    state.select(min(edges), max(edges), state.tier_index)
    state.reveal()


def _change_tier(state: EditorState, by: int) -> None:
    shown = [lane.index for lane in state.lanes if lane.index is not None]
    state.select(*state.selection, shown[(shown.index(state.tier_index) + by) % len(shown)])
    if state.selection[1] > state.selection[0] and not state.tier.is_points:
        state.select(*state.tier.labels[state.tier.index_at(state.selection[0] + 1e-9)].span)


def _history(state: EditorState, backwards: bool) -> None:
    """The view follows the change, so that nothing is undone unseen."""
    assert state.document
    history = state.document.history
    splices = (history.done[-1].backward if backwards else history.undone[-1].forward).splices
    if backwards:
        state.document.undo()
    else:
        state.document.redo()
    state.refresh()
    for splice in splices[:1]:
        if splice.labels and (splice.labels[-1].end < state.view[0] or splice.labels[0].start > state.view[1]):
            state.select(*splice.labels[0].span, splice.tier if state.tier_index != splice.tier else None)
            state.reveal()


def _last(steps: list[Step]) -> str:
    return steps[-1].description if steps else ""


def label_commands(editor: Editor) -> list[Command]:
    state, preferences = editor.state, editor.state.preferences
    palettes: list[IpaPalette] = []

    def show_palette() -> None:
        palettes[:] = palettes or [IpaPalette(editor.field, editor)]
        palettes[0].setVisible(not palettes[0].isVisible())

    def all_tiers() -> None:
        _add(state, [lane.index for lane in state.lanes if lane.index is not None])

    command = partial(Command, enabled=lambda: state.lane, in_editor=True)
    return [
        Command(
            "undo",
            "Edit",
            "Undo",
            partial(_history, state, True),
            "Ctrl+Z",
            "undo",
            lambda: state.document and state.document.history.done,
            detail=lambda: _last(state.document.history.done if state.document else []),
        ),
        Command(
            "redo",
            "Edit",
            "Redo",
            partial(_history, state, False),
            "Ctrl+Y; Ctrl+Shift+Z",
            "redo",
            lambda: state.document and state.document.history.undone,
            detail=lambda: _last(state.document.history.undone if state.document else []),
        ),
        command("complete", "Edit", "Complete the label", editor.field.complete, "Down", starts_group=True),
        toggle(preferences, "type_xsampa", "Edit", "Type IPA as X-SAMPA", "Ctrl+Shift+X"),
        command("ipa_palette", "Edit", "IPA palette", show_palette, "Ctrl+Shift+I"),
        command("previous_interval", "Select", "Previous interval", partial(_step, state, -1), "Alt+Left"),
        command("next_interval", "Select", "Next interval", partial(_step, state, 1), "Alt+Right"),
        command("extend_left", "Select", "Extend to the left", partial(_step, state, -1, True), "Alt+Shift+Left"),
        command("extend_right", "Select", "Extend to the right", partial(_step, state, 1, True), "Alt+Shift+Right"),
        command("tier_above", "Select", "Tier above", partial(_change_tier, state, -1), "Alt+Up"),
        command("tier_below", "Select", "Tier below", partial(_change_tier, state, 1), "Alt+Down"),
        command("add_boundary", "Boundary", "Add", lambda: _add(state, [state.tier_index]), "Return; Enter"),
        command("add_on_all", "Boundary", "Add on all tiers", all_tiers, "Ctrl+F9"),
        *(
            command(
                f"add_on_{n + 1}",
                "Boundary/Add on tier",
                f"Boundary on tier {n + 1}",
                partial(_add, state, [n]),
                f"Ctrl+F{n + 1}",
            )
            for n in range(8)
        ),
        *(
            command(
                f"interval_on_{n + 1}",
                "Boundary/Add interval",
                f"Interval on tier {n + 1}",
                partial(_add_interval, state, n),
                f"Ctrl+{n + 1}",
            )
            for n in range(8)
        ),
        command("remove_boundary", "Boundary", "Remove", partial(_remove, state), "Alt+Backspace"),
        command(
            "nudge_left",
            "Boundary",
            "Nudge 1 ms earlier",
            partial(_nudge, state, -0.001),
            "Ctrl+Left",
            starts_group=True,
        ),
        command("nudge_right", "Boundary", "Nudge 1 ms later", partial(_nudge, state, 0.001), "Ctrl+Right"),
        command("shove_left", "Boundary", "Nudge 10 ms earlier", partial(_nudge, state, -0.01), "Ctrl+Shift+Left"),
        command("shove_right", "Boundary", "Nudge 10 ms later", partial(_nudge, state, 0.01), "Ctrl+Shift+Right"),
        command("to_zero", "Boundary", "Move to the nearest zero crossing", partial(_to_zero, state), "Ctrl+0"),
        toggle(preferences, "snap_to_tiers", "Boundary", "Snap to other tiers", group=True),
        toggle(preferences, "snap_to_zero", "Boundary", "Snap to zero crossings"),
        toggle(preferences, "snap_to_landmarks", "Boundary", "Snap to acoustic landmarks"),
        toggle(preferences, "move_together", "Boundary", "Move coincident boundaries on all tiers together"),
        toggle(preferences, "plays_moves", "Boundary", "Play each side of a moved boundary"),
    ]

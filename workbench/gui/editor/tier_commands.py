"""Commands on whole tiers."""

from dataclasses import replace
from functools import partial

from workbench.annotation import edits
from workbench.annotation.edits import EditError
from workbench.annotation.label_array import Labels
from workbench.gui.editor.editor import Editor
from workbench.gui.editor.state import EditorState
from workbench.gui.shell.commands import Command
from workbench.gui.widgets.builders import menu_text
from workbench.gui.widgets.dialogs import Form
from workbench.phonetics.elements import meanings
from workbench.phonetics.phone_sets import BUILT_IN, built_in, guess_phone_set

NOTATIONS = {"ipa": "IPA", "sampa": "X-SAMPA", "arpabet": "ARPABET"}


def _add(editor: Editor, is_points: bool) -> None:
    state, form = editor.state, Form(editor, "Add a point tier" if is_points else "Add an interval tier")
    name, place = form.text("Name"), min(state.tier_index + 1, len(state.annotation.tiers))

    def add() -> None:
        state.edit(
            state.annotation.spliced(place, 0, [edits.blank_tier(state.annotation, name.text(), is_points)]),
            "adding a tier",
        )
        _reveal(state, place)

    form.ask(add)


def _reveal(state: EditorState, index: int) -> None:
    name = state.annotation.tiers[index].name
    state.preferences.set(hidden_tiers=[each for each in state.preferences.values.hidden_tiers if each != name])
    state.select(*state.selection, index)


def _rename(editor: Editor) -> None:
    state, form = editor.state, Form(editor, "Rename the tier")
    name = form.text("Name", state.tier.name)
    name.selectAll()
    form.ask(lambda: state.edit_tier(replace(state.tier, name=name.text()), "renaming a tier"))


def _duplicate(state: EditorState) -> None:
    copy = replace(state.tier, name=f"{state.tier.name} copy")
    state.edit(state.annotation.spliced(state.tier_index + 1, 0, [copy]), "duplicating a tier")
    _reveal(state, state.tier_index + 1)


def _delete(state: EditorState) -> None:
    if len(state.annotation.tiers) == 1:
        raise EditError("A TextGrid needs at least one tier.")
    state.edit(state.annotation.spliced(state.tier_index, 1, []), "deleting a tier")


def _move(state: EditorState, by: int) -> None:
    if (place := state.tier_index + by) in range(len(state.annotation.tiers)):
        state.edit(edits.move_tier(state.annotation, state.tier_index, place), "moving a tier")
        state.select(*state.selection, place)


def _hide(state: EditorState) -> None:
    if lane := state.result or state.lane:
        state.result = None
        state.preferences.set(hidden_tiers=[*state.preferences.values.hidden_tiers, lane.name])


def _choose_lanes(editor: Editor) -> None:
    state, form = editor.state, Form(editor, "Which lanes show")
    shown = {lane.name for lane in state.lanes}
    boxes = {
        name: form.check(menu_text(name), name in shown) for name in dict.fromkeys(a.name for a in state.every_lane)
    }
    here = {*boxes, *(lane.title for lane in state.every_lane)}
    elsewhere = [name for name in state.preferences.values.hidden_tiers if name not in here]
    form.ask(
        lambda: state.preferences.set(
            hidden_tiers=[*elsewhere, *(n for n, box in boxes.items() if not box.isChecked())]
        )
    )


def _show_legend(editor: Editor) -> None:
    from workbench.evaluation.table import Table
    from workbench.gui.widgets.tables import show_tables

    tables = [Table(tier.title(), ["code", "meaning"], [*map(list, own.items())]) for tier, own in meanings().items()]
    show_tables(editor, "What the tiers' codes mean", tables).resize(460, 620)


def _convert(editor: Editor) -> None:
    state = editor.state
    form = Form(
        editor, "Convert phones", "The converted labels go on a new tier. Any with no counterpart stay as they are."
    )
    source = form.choice("From", BUILT_IN, guess_phone_set([label.text for label in state.tier.labelled]))
    target = form.choice("To", list(NOTATIONS), "ipa")

    def converted(text: str) -> str:
        phone = built_in(source.currentText()).phone(text)
        spelt = built_in(target.currentText()).spell(phone) if phone else None
        return text if spelt is None else spelt

    def convert() -> None:
        labels = tuple(label._replace(text=converted(label.text)) for label in state.tier.labels)
        tier = replace(state.tier, name=f"{state.tier.name} ({target.currentText()})", labels=Labels.of(labels))
        state.edit(state.annotation.spliced(state.tier_index + 1, 0, [tier]), "converting phones")

    form.ask(convert)


def _accept_result(state: EditorState) -> None:
    assert state.result
    state.accept([state.result.accepted()], "accepting a result")


def tier_commands(editor: Editor) -> list[Command]:
    state, preferences = editor.state, editor.state.preferences
    anywhere = partial(Command, enabled=lambda: state.document)
    own = partial(Command, enabled=lambda: state.lane and not state.result)

    def speaker() -> str:
        return state.tier.speaker if state.lane else ""

    def fold() -> None:
        state.fold(state.folded ^ {speaker()})

    def fold_others() -> None:
        state.fold({tier.speaker for tier in state.annotation.tiers} - {"", speaker()})

    return [
        anywhere("add_interval_tier", "Tier", "Add an interval tier…", partial(_add, editor, False)),
        anywhere("add_point_tier", "Tier", "Add a point tier…", partial(_add, editor, True)),
        own("rename_tier", "Tier", "Rename…", partial(_rename, editor), starts_group=True),
        own("duplicate_tier", "Tier", "Duplicate", partial(_duplicate, state)),
        own("convert_tier", "Tier", "Convert phones…", partial(_convert, editor)),
        own("tier_up", "Tier", "Move up", partial(_move, state, -1), "Alt+Shift+Up"),
        own("tier_down", "Tier", "Move down", partial(_move, state, 1), "Alt+Shift+Down"),
        own("delete_tier", "Tier", "Delete", partial(_delete, state)),
        anywhere("hide_tier", "Tier", "Hide", partial(_hide, state), starts_group=True),
        anywhere("choose_lanes", "Tier", "Choose which lanes show…", partial(_choose_lanes, editor)),
        Command("fold_speaker", "Tier", "Fold or unfold this speaker", fold, enabled=speaker),
        Command("fold_others", "Tier", "Fold the other speakers", fold_others, enabled=speaker),
        Command("legend", "Tier", "What the codes mean", partial(_show_legend, editor)),
        Command(
            "show_tiers",
            "Tier",
            "Show hidden tiers",
            lambda: preferences.set(hidden_tiers=[]),
            enabled=lambda: preferences.values.hidden_tiers,
        ),
        Command(
            "accept_result",
            "Tier",
            "Accept this result as a tier",
            partial(_accept_result, state),
            enabled=lambda: state.result,
            starts_group=True,
        ),
    ]

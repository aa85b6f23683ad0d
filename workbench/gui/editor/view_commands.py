"""Commands that play, zoom and choose what is shown."""

from functools import partial

from workbench.gui.editor.editor import Editor
from workbench.gui.editor.tier_commands import NOTATIONS
from workbench.gui.shell.commands import Command, options, toggle
from workbench.gui.shell.preferences import Analysis
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets.dialogs import Form


def _analysis_settings(editor: Editor) -> None:
    """Changes show at once, and Cancel takes them back."""
    preferences, form = editor.state.preferences, Form(editor, "Analysis settings")
    before = preferences.values.analysis
    form.fields_for(before, lambda analysis: preferences.set(analysis=analysis))
    form.rejected.connect(lambda: preferences.set(analysis=before))

    def restore() -> None:
        form.accept()
        preferences.set(analysis=Analysis())

    form.add_button("Defaults", restore)
    form.open()


def _choose_channel(editor: Editor) -> None:
    state = editor.state
    form = Form(editor, "Channel", "To use one channel throughout, give it in the corpus settings.")
    names = ["Mean of all", *(f"Channel {n + 1}" for n in range(state.audio.channels))]
    chosen = form.choice("Analyse and play", names, names[state.audio.channel])
    form.ask(lambda: state.use_channel(chosen.currentIndex()))


def _slice(editor: Editor, tasks: Tasks) -> None:
    from workbench.gui.editor.spectral_slice import SpectralSlice

    (editor.findChild(SpectralSlice) or SpectralSlice(editor, tasks)).show()


def view_commands(editor: Editor, tasks: Tasks) -> list[Command]:
    state, preferences = editor.state, editor.state.preferences
    command = partial(Command, enabled=lambda: state.document, in_editor=True)

    def band(name: str, text: str, ms: float, group: bool = False) -> Command:
        def choose() -> None:
            preferences.set(analysis=preferences.values.analysis.model_copy(update={"window_ms": ms}))

        return Command(
            name, "View", text, choose, checked=lambda: preferences.values.analysis.window_ms == ms, starts_group=group
        )

    def play_interval() -> None:
        editor.play(*(state.label.span if state.label and state.label.duration else state.selection))

    def zoom_to_selection() -> None:
        if state.selection[1] > state.selection[0]:
            state.show(*state.selection, remember=True)

    return [
        command("play", "Play", "Play or stop", editor.play_or_stop, "Tab", "play"),
        command("play_interval", "Play", "Play the interval", play_interval, "Ctrl+Return"),
        command("play_view", "Play", "Play the view", lambda: editor.play(*state.view), "Shift+Tab; Shift+Backtab"),
        command("stop", "Play", "Stop", editor.stop, "Esc", "stop"),
        toggle(preferences, "loop", "Play", "Loop", icon="loop", group=True),
        *options(
            preferences,
            "speed",
            "Play/Speed",
            {1.0: "Full speed", 0.75: "Three-quarter speed", 0.5: "Half speed", 0.25: "Quarter speed"},
        ),
        command("show_all", "View", "Show all", lambda: state.show(*state.limits, remember=True), "Ctrl+A", "zoom-all"),
        command("zoom_in", "View", "Zoom in", partial(state.zoom, 0.5), "Ctrl+I", "zoom-in"),
        command("zoom_out", "View", "Zoom out", partial(state.zoom, 2), "Ctrl+O", "zoom-out"),
        command("zoom_selection", "View", "Zoom to the selection", zoom_to_selection, "Ctrl+N", "zoom-selection"),
        command("zoom_back", "View", "Zoom back", state.zoom_back, "Ctrl+B"),
        command("page_back", "View", "Scroll a page back", partial(state.scroll, -0.8), "PgUp"),
        command("page_forward", "View", "Scroll a page forward", partial(state.scroll, 0.8), "PgDown"),
        band("wide_band", "Wide-band spectrogram", 5, group=True),
        band("narrow_band", "Narrow-band spectrogram", 30),
        toggle(preferences, "show_pitch", "View", "Pitch", icon="pitch"),
        toggle(preferences, "show_formants", "View", "Formants", icon="formants"),
        toggle(preferences, "show_intensity", "View", "Intensity", icon="intensity"),
        toggle(preferences, "show_pulses", "View", "Pulses and voice quality"),
        command("spectral_slice", "View", "Spectral slice", partial(_slice, editor, tasks), "Ctrl+L"),
        Command(
            "analysis_settings", "View", "Analysis settings…", partial(_analysis_settings, editor), icon="settings"
        ),
        Command(
            "channel",
            "View",
            "Channel…",
            partial(_choose_channel, editor),
            enabled=lambda: state.document and state.audio.channels > 1,
        ),
        *options(preferences, "notation", "View/Show phones as", {"written": "As written", **NOTATIONS}),
        *options(preferences, "theme", "View/Theme", {"system": "As the desktop", "light": "Light", "dark": "Dark"}),
    ]

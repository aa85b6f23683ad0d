"""The one window: it lays out the parts and connects them."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QPoint, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QSizePolicy, QStackedWidget, QToolBar, QWidget

from workbench.annotation.edits import EditError
from workbench.errors import WorkbenchError
from workbench.gui.aligning.commands import Aligning
from workbench.gui.comparing.commands import Comparing
from workbench.gui.corpus.commands import corpus_commands
from workbench.gui.corpus.corpus_list import CorpusList
from workbench.gui.editor.context_menu import context_menu
from workbench.gui.editor.editor import Editor
from workbench.gui.editor.label_commands import label_commands
from workbench.gui.editor.mending import mending_commands
from workbench.gui.editor.navigator import Navigator
from workbench.gui.editor.tier_commands import tier_commands
from workbench.gui.editor.view_commands import view_commands
from workbench.gui.files.commands import Files, demo_corpus
from workbench.gui.files.exports import export_commands
from workbench.gui.help.commands import help_commands, show_manual
from workbench.gui.importing.commands import import_commands
from workbench.gui.learning.commands import LiveLearning
from workbench.gui.listening.commands import listening_commands
from workbench.gui.measuring.commands import Measuring
from workbench.gui.measuring.pitch_commands import PitchCorrecting
from workbench.gui.models.panel import ModelsPanel
from workbench.gui.pronunciations.panel import PronunciationPanel
from workbench.gui.recognition.commands import Recognition
from workbench.gui.review.panel import ReviewPanel
from workbench.gui.search.panel import SearchPanel
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell import side_panel
from workbench.gui.shell.commands import Command, Commands
from workbench.gui.shell.faults import Faults
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.preferences import PreferenceStore
from workbench.gui.shell.side_panel import SidePanel
from workbench.gui.shell.tasks import Tasks
from workbench.gui.studio.commands import Studio
from workbench.gui.training.commands import Training
from workbench.gui.transcribing.commands import Transcribing
from workbench.gui.widgets import theme
from workbench.gui.widgets.builders import button, configured, empty_state, menu_text
from workbench.playback.devices import DeviceError

_MENUS = "File Edit View Play Select Boundary Tier Corpus Record Align Recognise Measure Vowels Help"
_TOOLS = (
    "open_folder new_session save checked | undo redo | play stop loop | zoom_in zoom_out zoom_selection show_all | "
    "show_pitch show_formants show_intensity analysis_settings | find align_here measure"
)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        configured(self, acceptDrops=True)
        self.preferences = PreferenceStore(self)
        theme.apply(self.preferences.values.theme)
        self.session, self.messages = WorkSession(), Messages(self)
        self.tasks, self.editor, self.side = Tasks(self.messages), Editor(self.preferences), SidePanel()
        self.session.closing.connect(self.tasks.cancel)
        self.navigator = Navigator(self.session, self.editor, self.tasks, self.messages)
        self._add_features()
        self._lay_out()
        self.commands = Commands(self, self.editor, self.preferences, _MENUS.split())
        self._recent = self.commands.menu("File/Open recent")
        self.commands.add(self._all_commands())
        self._add_toolbar()
        self._connect()
        self._restyle()
        self.resize(1360, 740)
        self.restoreGeometry(QByteArray.fromBase64(self.preferences.values.geometry.encode()))
        self.restoreState(QByteArray.fromBase64(self.preferences.values.layout.encode()))

    def _add_features(self) -> None:
        session, navigator, side, tasks, messages = self.session, self.navigator, self.side, self.tasks, self.messages
        self.files = Files(session, navigator, tasks, messages)
        self.faults = Faults(self, self.files.save_all)
        self.corpus_list = CorpusList(session, navigator, tasks)
        self.training = Training(session, navigator, side, tasks, messages, partial(show_manual, self, "tutorial.md"))
        self.transcribing = Transcribing(session, navigator, side, tasks, messages)
        self.recognition = Recognition(session, self.editor.state, tasks, messages)
        self.measuring = Measuring(session, navigator, side, tasks, messages)
        self.pitch = PitchCorrecting(session, self.editor.state, tasks, messages, self.measuring.note_change)
        self.aligning = Aligning(session, self.editor, tasks, messages)
        self.comparing = Comparing(session, tasks, messages)
        self.studio = Studio(session, navigator, tasks, messages, self.files.open)
        self.review = ReviewPanel(session, navigator, tasks, self.training.suspects, partial(side.reveal, "Review"))
        self.search = SearchPanel(session, navigator, tasks, partial(side.reveal, "Search"))
        side.add("Review", self.review)
        side.add("Search", self.search)
        self.pronunciations = PronunciationPanel(session, navigator, tasks, partial(side.reveal, "Words"))
        side.add("Words", self.pronunciations)
        self.models = ModelsPanel(session, tasks, messages, partial(side.reveal, "Models"))
        side.add("Models", self.models)
        self.learning = LiveLearning(session, self.editor, tasks)

    def start(self, path: Path | None) -> None:
        """Offer any unsaved work back; else open `path`, or what was open last time, or the demo."""
        if self.preferences.problem:
            self.messages.say(f"Using the default preferences. {self.preferences.problem}")
        last = next((Path(each) for each in self.preferences.values.recent[:1] if Path(each).exists()), None)
        if not self.files.offer_recovery():
            self.files.open(path or last or demo_corpus())

    def _all_commands(self) -> Iterator[Command]:
        """Yield the commands in the order of the menus' entries."""
        session, editor, tasks, messages = self.session, self.editor, self.tasks, self.messages
        yield from (*self.files.commands(), *import_commands(session, editor.state, tasks, messages))
        yield from export_commands(editor, tasks, messages, self.files.save_to_elan)
        yield from (*label_commands(editor), *view_commands(editor, tasks), *tier_commands(editor))
        yield from mending_commands(session, self.navigator, tasks, messages)
        yield from (*self._own_commands(), *corpus_commands(session, self.corpus_list))
        for feature in (self.search, self.training, self.models, self.recognition, self.measuring, self.pitch):
            yield from feature.commands()
        yield from listening_commands(session, editor, tasks, messages)
        yield from self.transcribing.commands()
        yield from (*self.aligning.commands(), *self.learning.commands(), *self.review.commands())
        yield from self.pronunciations.commands()
        yield from self.studio.commands()
        yield from (*self.comparing.commands(), *help_commands(self, self.commands))

    def _lay_out(self) -> None:
        opener = button("Open a folder…", lambda: self.commands.run("open_folder"), "primary")
        demo = button("Open the demo corpus", lambda: self.commands.run("open_demo"))
        self._pages = QStackedWidget()
        self._hidden: list[QWidget] = []
        self._welcome = empty_state(
            "No recording is open", "Open a folder of recordings, or drop one here.", opener, demo
        )
        self._pages.addWidget(self._welcome)
        self._pages.addWidget(self.editor)
        self.setCentralWidget(self._pages)
        areas = Qt.DockWidgetArea
        self._docks = [
            self._dock("Corpus", self.corpus_list, areas.LeftDockWidgetArea),
            self._dock("Panels", self.side, areas.RightDockWidgetArea),
        ]
        self.resizeDocks(self._docks, [165, side_panel.WIDTH], Qt.Orientation.Horizontal)
        self.statusBar().addPermanentWidget(self.tasks)
        self.statusBar().setSizeGripEnabled(False)

    def _dock(self, name: str, content: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = configured(QDockWidget(name, self), objectName=name)
        dock.setTitleBarWidget(QWidget())
        dock.setWidget(content)
        self.addDockWidget(area, dock)
        return dock

    def _add_toolbar(self) -> None:
        bar = configured(QToolBar("Tools"), objectName="Tools", movable=False, iconSize=QSize(20, 20))
        bar.toggleViewAction().setVisible(False)
        self.addToolBar(bar)
        self._fill(bar, _TOOLS)
        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(spacer)
        bar.addWidget(button("Options…", partial(self.commands.run, "evaluate_options"), "quiet"))
        self.train_button = button("Train and evaluate", partial(self.commands.run, "evaluate"), "primary")
        self.commands.actions["evaluate"].enabledChanged.connect(self.train_button.setEnabled)
        bar.addWidget(self.train_button)

    def _fill(self, widget: QToolBar, names: str) -> None:
        for name in names.split():
            if name == "|":
                widget.addSeparator()
            else:
                widget.addAction(self.commands.actions[name])

    def _own_commands(self) -> list[Command]:
        def dock_toggle(name: str, text: str, dock: QDockWidget, keys: str) -> Command:
            return Command(
                name, "View", text, lambda: dock.setVisible(dock.isHidden()), keys, checked=lambda: not dock.isHidden()
            )

        return [
            Command("quit", "File", "Quit", self.close, "Ctrl+Q", starts_group=True),
            dock_toggle("show_corpus", "Corpus list", self._docks[0], "F9"),
            dock_toggle("show_panels", "Side panels", self._docks[1], "F10"),
        ]

    def _connect(self) -> None:
        self.editor.state.selected.connect(self._refresh)
        self.tasks.changed.connect(self._refresh)
        self.session.readiness_changed.connect(self._refresh)
        self.preferences.changed.connect(self._restyle)
        self.commands.failed.connect(self._failed)
        self.editor.failed.connect(self._failed)
        self.editor.field.is_command = self.commands.claims
        self.editor.view.menu_requested.connect(self._show_menu)
        self.editor.view.activated.connect(partial(self.commands.run, "explain"))
        self.studio.page_changed.connect(self._show_studio)
        self._recent.aboutToShow.connect(self._list_recent)

    def _restyle(self) -> None:
        theme.apply(self.preferences.values.theme)
        self.commands.restyle()
        self._refresh()

    def _refresh(self) -> None:
        document = self.editor.state.document
        self._pages.setCurrentWidget(self.studio.page or (self.editor if document else self._welcome))
        name = f"{document.recording.name}{' •' if document.is_modified else ''} — " if document else ""
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}Speech Workbench")
        self.commands.refresh()

    def _show_studio(self) -> None:
        """A session has the whole window, and all of its keys."""
        if page := self.studio.page:
            self._pages.addWidget(page)
            self._hidden = [part for part in (*self._docks, *self.findChildren(QToolBar)) if not part.isHidden()]
        for part in self._hidden:
            part.setVisible(not page)
        self.commands.is_locked = bool(page)
        self.setAcceptDrops(not page)
        self._recent.setEnabled(not page)
        self._refresh()
        (page or self.editor).setFocus()

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in self.preferences.values.recent:
            self._recent.addAction(menu_text(path), partial(self.files.open, Path(path)))

    def _show_menu(self, position: QPoint) -> None:
        context_menu(self.editor.state, self.commands.actions, self).popup(position)

    def _failed(self, error: Exception) -> None:
        """What would recur at every key press goes to the status bar, not into a box."""
        if isinstance(error, EditError | DeviceError):
            self.messages.say(str(error))
        else:
            self.messages.complain(error)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.files.notice_changes()
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        """Several files open their folder, unless they are one recording and its labels."""
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        self.files.open(paths[0] if len({path.with_suffix("") for path in paths}) == 1 else paths[0].parent)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.settle_edits():
            event.ignore()
            return
        self.studio.finish(then_open=False)
        geometry, layout = (
            bytes(saved.toBase64().data()).decode() for saved in (self.saveGeometry(), self.saveState())
        )
        self.preferences.set(geometry=geometry, layout=layout)
        try:
            self.preferences.save()
        except WorkbenchError as error:
            self.messages.complain(error)
        self.hide()  # A worker may take a moment to stop.
        self.session.open(None)
        self.tasks.shut_down()
        self.editor.shut_down()

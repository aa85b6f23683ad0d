"""The one window: it lays out the parts and connects them."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from textwrap import shorten

from PySide6.QtCore import QByteArray, QEvent, QPoint, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu, QSizePolicy, QStackedWidget, QToolBar, QWidget

from workbench.annotation.edits import EditError
from workbench.errors import WorkbenchError
from workbench.gui import dialogs, side_panel, theme
from workbench.gui.aligning import Aligning
from workbench.gui.commands import Command, Commands
from workbench.gui.comparing import comparing_commands
from workbench.gui.context import Context
from workbench.gui.editor.label_commands import label_commands
from workbench.gui.editor.tier_commands import tier_commands
from workbench.gui.editor.view_commands import view_commands
from workbench.gui.exports import export_commands
from workbench.gui.faults import Faults
from workbench.gui.files import Files, demo_corpus
from workbench.gui.help import help_commands, show_manual
from workbench.gui.panels.corpus_list import CorpusList
from workbench.gui.panels.corpus_settings import edit_corpus_settings
from workbench.gui.panels.review_panel import ReviewPanel
from workbench.gui.panels.search_panel import SearchPanel
from workbench.gui.recognition import Recognition
from workbench.gui.side_panel import SidePanel
from workbench.gui.studio.studio import Studio
from workbench.gui.tasks import Task
from workbench.gui.training import Training
from workbench.gui.vowel_studies import VowelStudies
from workbench.gui.widgets import button, configured, empty_state, menu_text
from workbench.playback.devices import DeviceError
from workbench.progress import Cancelled

_MENUS = "File Edit View Play Select Boundary Tier Corpus Record Align Recognise Vowels Help"
_TOOLS = (
    "open_folder new_session save checked | undo redo | play stop loop | zoom_in zoom_out zoom_selection show_all | "
    "show_pitch show_formants show_intensity analysis_settings | find align_here measure"
)
_CONTEXT_MENU = (
    "play add_boundary remove_boundary | accept_result explain | rename_tier duplicate_tier hide_tier delete_tier"
)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        configured(self, acceptDrops=True)
        self.context = context = Context(self)
        self.editor, self.preferences = context.editor, context.preferences
        theme.apply(self.preferences.values.theme)
        self.files, self.corpus_list, self.side = Files(context), CorpusList(context), SidePanel()
        self.training = Training(context, self.side, partial(show_manual, self, "tutorial.md"))
        self.recognition, self.vowel_studies = Recognition(context), VowelStudies(context, self.side)
        self.search, self.aligning = SearchPanel(context), Aligning(context)
        self.review = ReviewPanel(context, self.training.suspects, partial(self.side.reveal, "Review"))
        self.faults = Faults(self, self.files.save_all)
        self.studio = Studio(context, self.files)
        self.side.add("Review", self.review)
        self.side.add("Search", self.search)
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

    def start(self, path: Path | None) -> None:
        """Offer any unsaved work back; else open `path`, or what was open last time, or the demo."""
        if self.preferences.problem:
            self.context.say(f"Using the default preferences. {self.preferences.problem}")
        last = next((Path(each) for each in self.preferences.values.recent[:1] if Path(each).exists()), None)
        if not self.files.offer_recovery():
            self.files.open(path or last or demo_corpus())

    def _all_commands(self) -> Iterator[Command]:
        """In the order of the menus' entries."""
        yield from (*self.files.commands(), *export_commands(self.context))
        yield from (*label_commands(self.editor), *view_commands(self.editor), *tier_commands(self.editor))
        yield from self._own_commands()
        for part in (self.training, self.recognition, self.vowel_studies, self.aligning, self.review, self.studio):
            yield from part.commands()
        yield from (*comparing_commands(self.context), *help_commands(self, self.commands))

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
        self.statusBar().addPermanentWidget(self.context.tasks)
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

    def _fill(self, widget: QToolBar | QMenu, names: str) -> None:
        for name in names.split():
            if name == "|":
                widget.addSeparator()
            else:
                widget.addAction(self.commands.actions[name])

    def _own_commands(self) -> list[Command]:
        context = self.context

        def find() -> None:
            self.side.reveal("Search")
            self.search.pattern.setFocus()
            self.search.pattern.selectAll()

        def dock_toggle(name: str, text: str, dock: QDockWidget, keys: str) -> Command:
            return Command(
                name, "View", text, lambda: dock.setVisible(dock.isHidden()), keys, checked=lambda: not dock.isHidden()
            )

        opened = partial(Command, enabled=lambda: context.workspace)
        return [
            Command("quit", "File", "Quit", self.close, "Ctrl+Q", starts_group=True),
            Command("find", "Edit", "Find and replace…", find, "Ctrl+F", "search", starts_group=True),
            Command("find_next", "Edit", "Next hit", partial(self.search.table.step, 1), "Ctrl+G"),
            Command("find_previous", "Edit", "Previous hit", partial(self.search.table.step, -1), "Ctrl+Shift+G"),
            dock_toggle("show_corpus", "Corpus list", self._docks[0], "F9"),
            dock_toggle("show_panels", "Side panels", self._docks[1], "F10"),
            opened("next_recording", "Corpus", "Next recording", partial(self.corpus_list.step, 1), "Ctrl+PgDown"),
            opened(
                "previous_recording", "Corpus", "Previous recording", partial(self.corpus_list.step, -1), "Ctrl+PgUp"
            ),
            opened("rescan", "Corpus", "Look for new recordings", self.corpus_list.scan, "F5"),
            Command(
                "corpus_settings",
                "Corpus",
                "Corpus settings…",
                partial(edit_corpus_settings, context),
                enabled=lambda: context.is_ready,
            ),
        ]

    def _connect(self) -> None:
        context = self.context
        for signal in (context.state.selected, context.corpus_opened, context.documents_changed, context.tasks.changed):
            signal.connect(self._refresh)
        context.corpus_opened.connect(self.side.clear_all)
        context.tasks.ended.connect(self._task_ended)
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
        document = self.context.state.document
        self._pages.setCurrentWidget(self.studio.page or (self.editor if document else self._welcome))
        name = f"{document.recording.name}{' •' * document.is_modified} — " if document else ""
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
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._fill(menu, _CONTEXT_MENU)
        menu.popup(position)

    def _failed(self, error: Exception) -> None:
        """What would recur at every key press goes to the status bar, not into a box."""
        if isinstance(error, EditError | DeviceError):
            self.context.say(str(error))
        else:
            self.context.complain(error)

    def _task_ended(self, task: Task, error: Exception | None) -> None:
        problems = list(map(str, task.progress.problems))
        if isinstance(error, Cancelled):
            if not task.is_quiet and not self.context.tasks.is_running(task.title):
                self.context.say("Cancelled.")
        elif error or problems:
            heading = f"{task.title}: problems with {len(problems):,} of the files. The rest is done."
            text = str(error) if error else "\n\n".join([heading, *(shorten(problem, 400) for problem in problems[:3])])
            dialogs.ask(self, text, details="\n".join(problems[:5000]))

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
            self.context.complain(error)
        self.hide()  # a worker may take a moment to stop
        self.context.use(None)
        self.context.tasks.shut_down()
        self.editor.shut_down()

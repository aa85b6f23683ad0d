"""Starting the window, and saying what is missing if it cannot start."""

import ctypes
import os
import sys
import threading
from pathlib import Path

from workbench.cores import collect_garbage_rarely
from workbench.errors import FileError, WorkbenchError
from workbench.storage import RESOURCES

# Debian's and Ubuntu's package for each library that Qt needs but does not bring.
_PACKAGES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_X11_PACKAGES = {
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
}


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def check_linux_desktop() -> None:
    """Qt aborts the process when its X11 plugin lacks a library, so look first."""
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    needed = _PACKAGES | (_X11_PACKAGES if platform == "xcb" else {})
    if missing := [package for library, package in needed.items() if not _loads(library)]:
        raise WorkbenchError(f"Qt needs system libraries. On Debian or Ubuntu: sudo apt install {' '.join(missing)}")
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        raise WorkbenchError("There is no display for the window. The commands work without one: workbench --help")


def start(path: Path | None) -> int:
    if path and not path.exists():
        raise FileError(path, "no such file or folder")
    if sys.platform == "linux":
        check_linux_desktop()
    import shiboken6
    from PySide6.QtCore import QTimer
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from workbench.gui.main_window import MainWindow
    from workbench.gui.shell.faults import start_log
    from workbench.gui.widgets.builders import configured

    prepare_threads()
    application = configured(
        QApplication(sys.argv[:1]), applicationName="Speech Workbench", desktopFileName="speech-workbench"
    )
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    start_log()
    window = MainWindow()
    window.faults.watch()
    window.show()
    QTimer.singleShot(0, lambda: window.start(path))
    status = application.exec()
    shiboken6.delete(window)  # Left until the interpreter ends, its plots may be freed in an order that crashes Qt.
    return status


def prepare_threads() -> None:
    threading.stack_size(8 << 20)  # OpenBLAS overflows the default stack on macOS
    sys.setswitchinterval(0.0005)  # so that the window never waits long for a worker to let go of the interpreter
    collect_garbage_rarely()

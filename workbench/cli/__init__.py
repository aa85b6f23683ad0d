"""The command line. Exit status: 0 done, 1 some input failed, 2 wrong usage."""

import atexit
import gc
import io
import sys
from pathlib import Path

from workbench.cli.subcommands import app
from workbench.cores import collect_garbage_rarely


def _print_any_symbol() -> None:
    """Redirected output is UTF-8, where Windows would choose a code page that has no IPA. A terminal keeps its own."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def main() -> None:
    _print_any_symbol()
    collect_garbage_rarely()
    arguments = sys.argv[1:]
    commands = {command.name or command.callback.__name__ for command in app.registered_commands if command.callback}
    first = arguments[0] if arguments else "."
    # A lone word that is no command and no file is more likely a mistyped command than a mistyped path.
    is_path = first not in commands and not first.startswith("-") and (Path(first).exists() or not first.isalpha())
    atexit.register(gc.freeze)  # or the last collection takes longer than a small job
    app(["open", *arguments] if is_path else arguments, prog_name="workbench")

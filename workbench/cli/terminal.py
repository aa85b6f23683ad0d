"""Progress, tables and problems on the terminal."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

import typer

from workbench.errors import UsageError, WorkbenchError
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.evaluation.table import Table


@contextmanager
def working(bar: bool = True) -> Iterator[Progress]:
    """Show a progress bar, then say what went wrong and set the exit status."""
    from rich.console import Console
    from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
    from rich.progress import Progress as Bar

    console, status = Console(stderr=True), 0
    columns = BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    shown = Bar(*columns, console=console, transient=True, disable=not (bar and console.is_terminal))
    task = shown.add_task("Starting", total=1)
    progress = Progress(lambda fraction, message: shown.update(task, completed=fraction, description=message))
    failures = []
    try:
        with nullcontext() if shown.disable else shown:  # Older releases of rich print a blank line for a disabled bar.
            yield progress
    except WorkbenchError as error:
        failures, status = [error], 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        progress.cancel()
        typer.echo("Interrupted.", err=True)
        raise
    for line in [*progress.notes, *dict.fromkeys(f"error: {error}" for error in (*progress.problems, *failures))]:
        typer.echo(line, err=True)
    if status or progress.problems:
        raise typer.Exit(status or 1)


def show_tables(tables: Iterable["Table"]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200)
    for table in tables:
        shown = Table(*table.columns, title=table.title, title_justify="left", box=box.SIMPLE_HEAD)
        for row in table.rows:
            shown.add_row(*row)
        console.print(shown, *filter(None, [table.caption]))

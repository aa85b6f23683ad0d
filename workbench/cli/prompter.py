"""A recording session on the terminal: its prompts, its warnings, and the offer to rename takes that slipped."""

import sys
from itertools import groupby
from pathlib import Path

import typer

from workbench.commands.record import record, rename_slipped
from workbench.progress import Progress
from workbench.recording.recorder import Recorder
from workbench.recording.session import Session
from workbench.recording.slips import described


class _Prompter:
    """Prints each prompt when it is due, and each warning once, as soon as it is known."""

    def __init__(self, session: Session) -> None:
        self._session, self._line, self._slip_count = session, "", 0
        self._flags_shown: set[tuple[int, str]] = set()

    def show(self, recorder: Recorder) -> None:
        session = self._session
        has_warned = self.show_flags()
        slips = session.slips
        moves = {each.take.number: each.prompt - (each.take.prompt or 0) for each in slips}
        runs = groupby(moves.get(take.number) for take in session.accepted.values())
        slip_count = sum(1 for move, _ in runs if move)
        if slip_count > self._slip_count:
            advice = "Say what is prompted here. The takes can be renamed at the end, or now with Ctrl+C."
            typer.secho(f"{described(slips, session.setup.script)} {advice}", err=True, fg="red", bold=True)
            has_warned = True
        self._slip_count = slip_count
        if prompt := session.prompt:
            line = f"{session.position + 1}/{len(session.setup.script)}  {prompt.gloss or prompt.text}"
            line += f"  {recorder.message}"
            if recorder.is_ready and (line != self._line or (has_warned and sys.stdout.isatty())):
                self._line = line
                typer.echo(line)

    def show_flags(self) -> bool:
        """Print the flags that are new, and return whether there were any."""
        count = len(self._flags_shown)
        for take in self._session.accepted.values():
            if new := [flag for flag in take.flags if (take.number, flag) not in self._flags_shown]:
                self._flags_shown.update((take.number, flag) for flag in new)
                typer.secho(f"{take.name}: {'; '.join(new)}", err=True, fg="yellow")
        return len(self._flags_shown) > count


def record_in_terminal(session: Session, progress: Progress) -> None:
    """However the session ends, what is known to be wrong with it is said."""
    prompter = _Prompter(session)
    try:
        record(session, show=prompter.show, progress=progress)
    finally:
        prompter.show_flags()
        _offer_to_rename(session)


def _offer_to_rename(session: Session) -> None:
    if not (slips := session.slips):
        return
    typer.echo(described(slips, session.setup.script), err=True)
    for each in slips:
        typer.echo(f"  {each.take.name} -> {session.setup.script[each.prompt].name}", err=True)
    if sys.stdin.isatty() and typer.confirm("Rename them?", default=True, err=True):
        rename_in_terminal(session.folder)
    else:
        typer.echo(f'To rename them: workbench record "{session.folder}" --rename', err=True)


def rename_in_terminal(folder: Path) -> None:
    typer.echo(f"Renamed {len(rename_slipped(folder))} takes. The old files are in {folder / 'takes'}.", err=True)
    session = Session(folder)
    session.close()
    if session.prompt:
        typer.echo(f'To go on from “{session.prompt.target}”: workbench record "{folder}"', err=True)

"""Record a session from the terminal or from Python."""

import secrets
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pydantic

from workbench.commands.inputs import PathLike
from workbench.errors import UsageError, WorkbenchError
from workbench.formats.toml_file import explained
from workbench.progress import Progress
from workbench.recording.labeller import Labeller
from workbench.recording.prompts import Prompt, read_prompts, scripted
from workbench.recording.recorder import Recorder
from workbench.recording.session import Session, names_in_use
from workbench.recording.setup import Setup
from workbench.recording.take import Take


def new_session(
    corpus: PathLike,
    prompts: PathLike | Sequence[str] | None,
    *,
    carrier: str = "",
    repetitions: int = 1,
    shuffle: bool = False,
    **setup: Any,
) -> Session:
    """`setup` gives the fields of `Setup`. Only continuous recording does without `prompts`, a list or a file."""
    try:
        chosen = Setup.model_validate({"seed": secrets.randbelow(10**6) if shuffle else None} | setup)
    except pydantic.ValidationError as error:
        raise UsageError(explained(error)) from error
    if chosen.mode == "continuous":
        return Session.create(Path(corpus), chosen)
    if not prompts:
        raise UsageError("Give a list of prompts.")
    listed = read_prompts(Path(prompts)) if isinstance(prompts, str | Path) else list(map(Prompt.parse, prompts))
    script = scripted(listed, carrier, repetitions, chosen.seed, names_in_use(Path(corpus), chosen.speaker))
    return Session.create(Path(corpus), chosen.model_copy(update={"script": script}))


def record(
    session: Session | PathLike,
    *,
    show: Callable[[Recorder], object] = lambda recorder: None,
    progress: Progress | None = None,
) -> list[Take]:
    """Record a hands-free session, new or from its folder, to its end or until cancelled. Returns every take.

    `show` is called whenever the prompt, the ready light, the message, a take's flags or `session.slips` changes.
    """
    session = session if isinstance(session, Session) else Session(Path(session))
    progress, changed = progress or Progress(), threading.Event()
    try:
        if session.setup.mode != "hands-free":
            raise UsageError("Manual and continuous sessions are recorded in the window.")
        labeller = Labeller(session, changed.set)
        recorder = Recorder(session, changed.set, labeller.add)
        try:
            while session.prompt and recorder.is_running:
                if changed.wait(0.1):
                    changed.clear()
                    show(recorder)
                progress.check()
        finally:
            recorder.stop()
            labeller.finish()
    finally:
        session.close()
    if recorder.failure:
        raise WorkbenchError(recorder.failure)
    return list(session.takes.values())


def rename_slipped(session: PathLike) -> list[Take]:
    """File the takes of a session that slipped under the prompts that they say, and align them. Returns those takes.

    `session` is its folder, which keeps the files as they were. Resuming it asks for any prompt left without a take.
    """
    opened = Session(Path(session))
    try:
        Labeller(opened, lambda: None).finish()  # An earlier run may not have compared every take.
        renamed = opened.rename_slipped()
        Labeller(opened, lambda: None).finish()
    finally:
        opened.close()
    return [opened.takes[take.number] for take in renamed]

"""The bundle's program. It also stands in for Python when a batch starts worker processes."""

import math
import os
import runpy
import sys

from workbench.cli import main
from workbench.storage import user_folder


def after(option: str) -> str:
    return sys.argv[sys.argv.index(option) + 1] if option in sys.argv[:-1] else ""


os.environ.setdefault("NUMBA_CACHE_DIR", str(user_folder() / "compiled"))  # a signed bundle must not change
if sys.platform == "win32":
    from workbench import workers

    workers.SECONDS_A_PROCESS = math.inf  # loky cannot start a frozen program there, so batches keep to threads
    for name in ("stdout", "stderr"):  # which a program without a console lacks
        setattr(sys, name, getattr(sys, name) or open(os.devnull, "w"))  # noqa: PTH123, SIM115

if (module := after("-m")).startswith("loky."):
    del sys.argv[: sys.argv.index("-m") + 1]
    runpy.run_module(module, run_name="__main__")
elif (code := after("-c")).startswith(("from loky.", "from multiprocessing.")):
    exec(code)
else:
    main()

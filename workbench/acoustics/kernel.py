"""The one way in which inner loops are compiled: serial, cached on disk, and without the GIL."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    fast = {"reassoc", "contract", "arcp", "nsz"}  # lets sums vectorise, while infinities and NaN keep their meaning
    return cast(Function, numba.njit(nogil=True, cache=True, fastmath=fast, error_model="numpy")(function))

import numpy  # noqa: F401  (loads BLAS)
from threadpoolctl import threadpool_info, threadpool_limits

from workbench.cores import one_blas_thread


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_overlapping_scopes_hold_blas_to_one_thread_until_the_last_ends():
    with threadpool_limits(2, "blas"):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        during = blas_threads()
        second.__exit__(None, None, None)
        assert (during, blas_threads()) == ({1}, {2})

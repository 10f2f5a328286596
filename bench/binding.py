"""Times the Python package's calls beside scikit-learn's. Install the package first."""

import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel

import kexpr


def best(call: Callable[[], object], number: int) -> float:
    """Microseconds for a call, in the best of five runs."""
    return 1e6 * min(timeit.repeat(call, number=number, repeat=5)) / number


def main() -> None:
    kernel, rng = kexpr.Kernel("rbf(x, y)"), np.random.default_rng(0)
    for rows, number in (7, 500), (300, 50), (4000, 1):
        for dtype in np.float64, np.float32:
            x, y = rng.normal(size=(2, rows, 8)).astype(dtype)
            ours, theirs = best(partial(kernel, x, y), number), best(partial(rbf_kernel, x, y), number)
            print(f"{rows} × {rows}, {x.dtype}: kexpr {ours:.1f} µs, scikit-learn {theirs:.1f} µs")


if __name__ == "__main__":
    main()

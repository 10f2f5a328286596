"""Times the dense solves beside SciPy and scikit-learn, and prints a table for docs/performance.md.

kexpr's Cholesky factorisation is BenchmarkCholesky's, on the same matrix as SciPy's. `fit ridge` is
timed whole, with its files, and `KernelRidge.fit` on arrays in memory. The exit status is 1 if a target is missed.
"""

import re
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from compare import ROOT, against, arguments, describe_machine, milliseconds, print_table, run
from models import PENALTY, sample
from scipy.linalg import cho_factor, toeplitz
from sklearn.kernel_ridge import KernelRidge

CALLS = 3  # a time is the best of so many
ORDER = 4000
RIDGE_ROWS = 6000


class Race(NamedTuple):
    peer: str
    theirs: float  # milliseconds
    ours: float
    target: float | None


def once(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1e3


def cholesky(folder: Path) -> list[Race]:
    matrix = toeplitz(np.exp(-((np.arange(ORDER) / 1000) ** 2))) + 0.1 * np.eye(ORDER)

    def in_place() -> float:
        copy = matrix.T.copy(order="F")
        return once(lambda: cho_factor(copy, overwrite_a=True, check_finite=False))

    default, bare = min(once(lambda: cho_factor(matrix)) for _ in range(CALLS)), min(in_place() for _ in range(CALLS))
    time.sleep(0.5)  # the peer's idle threads spin for a while, and would take a core
    report = run(folder, "./linalg.test", "-test.run=^$", "-test.bench=Cholesky", f"-test.benchtime={CALLS}x")
    ours = float(re.findall(r"(\S+) best-ms", report)[0])
    return [Race("`cho_factor`", default, ours, 0.9), Race("`cho_factor` in place, unchecked", bare, ours, None)]


def ridge(folder: Path) -> list[Race]:
    rng = np.random.default_rng(1)
    (x, y), (new, _) = sample(rng, RIDGE_ROWS), sample(rng, 100)
    np.save(folder / "train.npy", np.column_stack([y, x]))
    np.save(folder / "new.npy", new)
    peer = KernelRidge(alpha=PENALTY, kernel="rbf")
    theirs = min(once(lambda: peer.fit(x, y)) for _ in range(CALLS))
    time.sleep(0.5)
    words = ["fit", "ridge", "rbf(x, y)", "train.npy", "--label", 0, "--lambda", PENALTY, "-o", "model.json"]
    ours = min(once(lambda: run(folder, "./kexpr", *words)) for _ in range(CALLS))
    run(folder, "./kexpr", "predict", "model.json", "new.npy", "-o", "values.npy")
    error = np.abs(np.load(folder / "values.npy").ravel() - peer.predict(new)).max()
    if not error < 1e-6:
        sys.exit(f"the predictions differ from scikit-learn's by {error:.1e}")
    return [Race("`KernelRidge.fit`", theirs, ours, 2)]


def main() -> int:
    known = {"cholesky": cholesky, "ridge": ridge}
    args = arguments(__doc__, list(known)).parse_args()
    rows: dict[str, list[str]] = {}
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        run(ROOT, "go", "build", "-o", scratch, "./cmd/kexpr")
        run(ROOT, "go", "test", "-c", "-o", scratch, "./internal/backend/linalg")
        version = run(Path(scratch), "./kexpr", "version")
        for name in args.names or known:
            print(f"timing {name}", file=sys.stderr)
            for races in zip(*(known[name](Path(scratch)) for _ in range(args.runs)), strict=True):
                ratio, target = median(r.theirs / r.ours for r in races), races[0].target
                times = [median(r.theirs for r in races), median(r.ours for r in races)]
                rows[f"{name}, beside {races[0].peer}"] = [*map(milliseconds, times), against(ratio, target)]
                missed |= ratio < (target or 0)
    print(describe_machine(version))
    print_table(["peer, ms", "kexpr, ms", "speed-up (target)"], rows)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())

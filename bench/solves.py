"""Times the dense solves beside SciPy and scikit-learn, and prints a table for docs/performance.md.

kexpr's Cholesky factorisation is BenchmarkCholesky's, on the same matrix as SciPy's. `fit ridge` is
timed whole, with its files, and `KernelRidge.fit` on arrays in memory. The exit status is 1 if a target is missed.
"""

import re
import sys
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from harness import ROOT, against, arguments, describe_machine, milliseconds, print_table, run, seconds, settle, workshop
from scipy.linalg import cho_factor, toeplitz
from sklearn.kernel_ridge import KernelRidge
from workloads import PENALTY, smooth_sample

CALLS = 3  # a time is the best of so many
ORDER = 4000
RIDGE_ROWS = 6000


class Race(NamedTuple):
    peer: str
    theirs: float  # seconds
    ours: float
    target: float | None


def cholesky(folder: Path) -> list[Race]:
    matrix = toeplitz(np.exp(-((np.arange(ORDER) / 1000) ** 2))) + 0.1 * np.eye(ORDER)

    def in_place() -> float:
        copy = matrix.T.copy(order="F")
        return seconds(lambda: cho_factor(copy, overwrite_a=True, check_finite=False))

    default, bare = min(seconds(lambda: cho_factor(matrix)) for _ in range(CALLS)), min(in_place() for _ in range(CALLS))
    settle()
    report = run(folder, "./linalg.test", "-test.run=^$", "-test.bench=Cholesky", f"-test.benchtime={CALLS}x")
    ours = float(re.findall(r"(\S+) best-ms", report)[0]) / 1e3
    return [Race("`cho_factor`", default, ours, 0.9), Race("`cho_factor` in place, unchecked", bare, ours, None)]


def ridge(folder: Path) -> list[Race]:
    rng = np.random.default_rng(1)
    (x, y), (new, _) = smooth_sample(rng, RIDGE_ROWS), smooth_sample(rng, 100)
    np.save(folder / "train.npy", np.column_stack([y, x]))
    np.save(folder / "new.npy", new)
    peer = KernelRidge(alpha=PENALTY, kernel="rbf")
    theirs = min(seconds(lambda: peer.fit(x, y)) for _ in range(CALLS))
    settle()
    words = ["fit", "ridge", "rbf(x, y)", "train.npy", "--label", 0, "--lambda", PENALTY, "-o", "model.json"]
    ours = min(seconds(lambda: run(folder, "./kexpr", *words)) for _ in range(CALLS))
    run(folder, "./kexpr", "predict", "model.json", "new.npy", "-o", "values.npy")
    error = np.abs(np.load(folder / "values.npy").ravel() - peer.predict(new)).max()
    if not error < 1e-6:
        sys.exit(f"the predictions differ from scikit-learn's by {error:.1e}")
    return [Race("`KernelRidge.fit`", theirs, ours, 2)]


def main() -> int:
    known = {"cholesky": cholesky, "ridge": ridge}
    args = arguments(__doc__, known).parse_args()
    rows: dict[str, list[str]] = {}
    missed = False
    with workshop() as folder:
        run(ROOT, "go", "test", "-c", "-o", folder, "./internal/backend/linalg")
        for name in args.names:
            print(f"timing {name}", file=sys.stderr)
            for races in zip(*(known[name](folder) for _ in range(args.runs)), strict=True):
                ratio, target = median(r.theirs / r.ours for r in races), races[0].target
                times = [1e3 * median(r.theirs for r in races), 1e3 * median(r.ours for r in races)]
                rows[f"{name}, beside {races[0].peer}"] = [*map(milliseconds, times), against(ratio, target)]
                missed |= ratio < (target or 0)
        print(describe_machine(folder))
    print_table(["peer, ms", "kexpr, ms", "speed-up (target)"], rows)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())

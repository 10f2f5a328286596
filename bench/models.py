"""Times `kexpr fit gp` and `kexpr fit ridge --centers` beside scikit-learn.

    python bench/models.py gp [--kexpr PATH] [--rows 2000]
    python bench/models.py centers [--kexpr PATH] [--rows 200000] [--centers 2000]

kexpr's time is that of the whole command: starting, reading a .npy file, fitting and writing
the model. scikit-learn's is of `fit` alone, on arrays in memory. With the default sizes,
`centers` needs about 7 GB for scikit-learn. The peak memory is read as Linux gives it.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

COLUMNS = 8
NOISE = 0.1
PROCESS = "param a = 1; param l vector = [1,1,1,1,1,1,1,1]; a*matern52(x, y, l)"
PENALTY = 0.001

Array = NDArray[np.float64]


def sample(rng: np.random.Generator, rows: int) -> tuple[Array, Array]:
    """Normal points, and a smooth function of all their columns plus noise."""
    x = rng.standard_normal((rows, COLUMNS))
    y = np.sin(x[:, 0]) + 0.5 * x[:, 1] * x[:, 2] + np.cos(x[:, 3] + x[:, 4]) + 0.3 * np.tanh(x[:, 5:]).sum(axis=1)
    return x, y + NOISE * rng.standard_normal(rows)


def kexpr(args: argparse.Namespace, words: list[str], x: Array, y: Array, new: Array) -> tuple[float, float, float, Array]:
    """The fit's median seconds, peak megabytes and log likelihood, and the predictions."""
    with tempfile.TemporaryDirectory() as scratch:
        names = "x.npy", "new.npy", "m.json", "r.json", "y.npy"
        train, test, model, report, values = (str(Path(scratch, name)) for name in names)
        np.save(train, np.column_stack([y, x]))
        np.save(test, new)
        times, peak = [], 0.0
        for _ in range(args.repeats):
            start = time.perf_counter()
            fit = subprocess.Popen([args.kexpr, "fit", *words, train, "--label", "0", "-o", model, "--report", report])
            _, status, usage = os.wait4(fit.pid, 0)
            if status != 0:
                raise SystemExit("the fit failed")
            times.append(time.perf_counter() - start)
            peak = max(peak, usage.ru_maxrss / 1024)
        subprocess.run([args.kexpr, "predict", model, test, "-o", values], check=True)
        likelihood = json.loads(Path(report).read_text()).get("log_likelihood", np.nan)
        return float(np.median(times)), peak, likelihood, np.load(values).ravel()


def process(x: Array, y: Array, new: Array) -> tuple[float, float, Array]:
    """scikit-learn's seconds, log likelihood and predictions."""
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

    peer = GaussianProcessRegressor(ConstantKernel() * Matern(np.ones(COLUMNS), nu=2.5) + WhiteKernel())
    start = time.perf_counter()
    peer.fit(x, y - y.mean())
    return time.perf_counter() - start, peer.log_marginal_likelihood_value_, peer.predict(new) + y.mean()


def nystroem(x: Array, y: Array, new: Array, centers: int) -> tuple[float, float, Array]:
    """The same for Nystroem and Ridge, which have no likelihood."""
    from sklearn.kernel_approximation import Nystroem
    from sklearn.linear_model import Ridge
    from sklearn.pipeline import make_pipeline

    peer = make_pipeline(Nystroem(n_components=centers, random_state=0), Ridge(alpha=PENALTY, fit_intercept=False, copy_X=False))
    start = time.perf_counter()
    peer.fit(x, y)
    return time.perf_counter() - start, np.nan, peer.predict(new)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=["gp", "centers"])
    parser.add_argument("--kexpr", default="kexpr", help="the command to time")
    parser.add_argument("--rows", type=int, help="2,000 for gp, and 200,000 for centers")
    parser.add_argument("--centers", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=3, help="of kexpr's command; scikit-learn runs once")
    parser.add_argument("--alone", action="store_true", help="leave scikit-learn out")
    args = parser.parse_args()

    rng, gp = np.random.default_rng(1), args.workload == "gp"
    (x, y), (new, truth) = sample(rng, args.rows or (2000 if gp else 200_000)), sample(rng, 10_000)

    def show(name: str, seconds: float, likelihood: float, values: Array) -> None:
        error = np.sqrt(np.mean((values - truth) ** 2))
        print(f"| {name} | {seconds:.2f} | {error:.4f} |" + (f" {likelihood:.3f} |" if gp else ""))

    words = ["gp", PROCESS] if gp else ["ridge", "rbf(x, y)", "--lambda", str(PENALTY), "--centers", str(args.centers)]
    ours, peak, likelihood, values = kexpr(args, words, x, y, new)
    print("| fit by | seconds | error on new rows |" + " log likelihood |" * gp + "\n| --- | ---: | ---: |" + " ---: |" * gp)
    show(f"kexpr, in {peak:.0f} MB", ours, likelihood, values)
    if not args.alone:
        theirs, likelihood, values = process(x, y, new) if gp else nystroem(x, y, new, args.centers)
        show("scikit-learn", theirs, likelihood, values)
        print(f"\nkexpr is {theirs / ours:.1f} times as fast.")


if __name__ == "__main__":
    main()

"""Times `kexpr fit svm` and `kexpr predict` beside scikit-learn's SVC, with the rbf kernel.

    python bench/svm.py [--kexpr PATH] [--rows 20000] [--columns 32]

kexpr's times are of whole commands: starting, reading .npy files and the model, and writing.
SVC's are of `fit` and `predict` alone, on arrays in memory.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.svm import SVC


def sample(rng: np.random.Generator, rows: int, columns: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Normal points, labelled by the sign of sin(x0) + x1·x2 plus noise."""
    x = rng.standard_normal((rows, columns))
    return x, np.sign(np.sin(x[:, 0]) + x[:, 1] * x[:, 2] + 0.3 * rng.standard_normal(rows))


def seconds(work: Callable[[], object], repeats: int) -> float:
    """The median time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kexpr", default="kexpr", help="the command to time")
    parser.add_argument("--rows", type=int, default=20_000, help="for training, and as many for prediction")
    parser.add_argument("--columns", type=int, default=32)
    parser.add_argument("--repeats", type=int, default=5, help="of kexpr's commands; SVC runs once")
    args = parser.parse_args()

    rng = np.random.default_rng(1)
    (x, y), (new, truth) = sample(rng, args.rows, args.columns), sample(rng, args.rows, args.columns)
    with tempfile.TemporaryDirectory() as scratch:
        train, test, model, labels = (str(Path(scratch, name)) for name in ("x.npy", "new.npy", "m.json", "labels.npy"))
        np.save(train, np.column_stack([y, x]))
        np.save(test, new)

        def kexpr(*words: str) -> float:
            return seconds(lambda: subprocess.run([args.kexpr, *words], check=True, capture_output=True), args.repeats)

        ours = kexpr("fit", "svm", "rbf(x, y)", train, "--label", "0", "-o", model), kexpr("predict", model, test, "-o", labels)
        our_labels = np.load(labels).ravel()

    svc, their_labels = SVC(gamma=1 / args.columns), []
    theirs = seconds(lambda: svc.fit(x, y), 1), seconds(lambda: their_labels.extend(svc.predict(new)), 1)

    print(f"{'':12}{'kexpr':>9}{'SVC':>9}{'ratio':>8}")
    for name, our, their in zip(("training", "prediction"), ours, theirs, strict=True):
        print(f"{name:12}{our:8.2f}s{their:8.2f}s{their / our:8.1f}")
    print(f"{'accuracy':12}{np.mean(our_labels == truth):9.2%}{np.mean(their_labels == truth):9.2%}")
    print(f"{np.sum(our_labels != their_labels)} of {args.rows} labels differ; SVC has {len(svc.support_)} support vectors")


if __name__ == "__main__":
    main()

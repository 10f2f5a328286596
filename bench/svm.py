"""Times `kexpr fit svm` and `kexpr predict` beside scikit-learn's SVC, with the rbf kernel.

    python bench/svm.py [--kexpr PATH] [--rows 20000] [--columns 32]

kexpr's times are of whole commands: starting, reading .npy files and the model, and writing.
SVC's are of `fit` and `predict` alone, on arrays in memory, and so is that of the PredictBatch
that `kexpr gen --model` writes. Building it needs Go.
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

TIMER = """package main

import (
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"time"
)

func main() {
	x, labels := make([]float64, ROWS*len(Model{}.Columns())), make([]string, ROWS)
	if err := binary.Read(os.Stdin, binary.NativeEndian, x); err != nil {
		log.Fatal(err)
	}
	start := time.Now()
	if err := (Model{}).PredictBatch(labels, x); err != nil {
		log.Fatal(err)
	}
	fmt.Println(time.Since(start).Seconds(), labels)
}
"""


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


def generated(kexpr: str, model: Path, x: NDArray[np.float64], repeats: int) -> tuple[float, NDArray[np.float64]]:
    """The median time of the compiled model's PredictBatch, and its labels."""
    folder = model.parent
    (folder / "go.mod").write_text("module timer\n\ngo 1.24\n")
    (folder / "main.go").write_text(TIMER.replace("ROWS", str(len(x))))
    subprocess.run([kexpr, "gen", "--model", model, "--name", "Model", "-o", folder / "model.go"], check=True)
    subprocess.run(["go", "build", "-o", "timer.exe", "."], cwd=folder, check=True)
    runs = [subprocess.check_output(folder / "timer.exe", input=x.tobytes()).split(maxsplit=1) for _ in range(repeats)]
    return float(np.median([float(run[0]) for run in runs])), np.array(runs[0][1].strip(b"[]\n").split(), dtype=np.float64)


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
        batch, batch_labels = generated(args.kexpr, Path(model), new, args.repeats)

    svc, their_labels = SVC(gamma=1 / args.columns), []
    theirs = seconds(lambda: svc.fit(x, y), 1), seconds(lambda: their_labels.extend(svc.predict(new)), 1)

    print("| job | kexpr, s | `SVC`, s | speed-up |\n| --- | ---: | ---: | ---: |")
    times = ("fit svm", ours[0], theirs[0]), ("predict", ours[1], theirs[1]), ("PredictBatch", batch, theirs[1])
    for name, our, their in times:
        print(f"| `{name}` | {our:.2f} | {their:.2f} | {their / our:.1f} |")
    print(f"\nkexpr is right on {np.mean(our_labels == truth):.2%}, and SVC on {np.mean(their_labels == truth):.2%}")
    print(f"{np.sum(our_labels != batch_labels)} labels differ between predict and PredictBatch")
    print(f"{np.sum(our_labels != their_labels)} of {args.rows} labels differ from those of SVC")
    print(f"SVC has {len(svc.support_)} support vectors")


if __name__ == "__main__":
    main()

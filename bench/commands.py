"""Times whole commands beside scikit-learn, compares their results, and prints a table for docs/performance.md.

kexpr's time includes starting, reading its files and writing the result. scikit-learn works on
arrays in memory, and runs once. For `centers` it needs about 7 GB.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from harness import arguments, describe_machine, print_table, run, seconds, settle, workshop
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.datasets import dump_svmlight_file
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.svm import SVC
from workloads import PENALTY, smooth_sample

Array = NDArray[np.float64]

# Linux counts a parent's memory in its child's peak, so a small process starts the command.
LAUNCHER = """import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
sys.exit(status != 0)
"""

BATCH_TIMER = """package main

import (
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"time"
)

func main() {
	data, err := os.ReadFile("new.in")
	x := make([]float64, len(data)/8)
	labels := make([]string, len(x)/len(Model{}.Columns()))
	if err == nil {
		_, err = binary.Decode(data, binary.NativeEndian, x)
	}
	start := time.Now()
	if err == nil {
		err = Model{}.PredictBatch(labels, x)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(time.Since(start).Seconds(), labels)
}
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float | None = None


class Row(NamedTuple):
    name: str
    ours: Cost
    theirs: float | None  # seconds
    check: str


@dataclass
class Bench:
    folder: Path
    runs: int
    scale: float

    def rows(self, count: int) -> int:
        return round(count * self.scale)

    def time(self, *words: object) -> Cost:
        """The median time and the peak memory of a command."""
        settle()
        reports = [run(self.folder, sys.executable, "-Sc", LAUNCHER, "./kexpr", *words).split()[-2:] for _ in range(self.runs)]
        return Cost(median(float(time) for time, _ in reports), max(float(peak) for _, peak in reports))

    def save(self, **arrays: Array) -> None:
        for name, values in arrays.items():
            np.save(self.folder / f"{name}.npy", values)

    def result(self) -> Array:
        values: Array = np.load(self.folder / "out.npy")
        return values

    def fit(self, x: Array, y: Array, *words: object) -> Cost:
        self.save(train=np.column_stack([y, x]))
        return self.time("fit", *words, "train.npy", "--label", 0, "-o", "model.json")

    def predict(self, new: Array) -> tuple[Cost, Array]:
        self.save(new=new)
        return self.time("predict", "model.json", "new.npy", "-o", "out.npy"), self.result().ravel()

    def predict_batch(self, new: Array) -> tuple[Cost, Array]:
        """Times the method alone, in the code that `gen --model` writes."""
        new.tofile(self.folder / "new.in")
        (self.folder / "go.mod").write_text("module timer\n\ngo 1.24\n")
        (self.folder / "main.go").write_text(BATCH_TIMER)
        run(self.folder, "./kexpr", "gen", "--model", "model.json", "--name", "Model", "-o", "model.go")
        run(self.folder, "go", "build", "-o", "timer", ".")
        reports = [run(self.folder, "./timer").split(maxsplit=1) for _ in range(self.runs)]
        return Cost(median(float(time) for time, _ in reports)), np.array(reports[0][1].strip("[]\n").split(), dtype=float)


def differing(ours: Array, theirs: Array) -> str:
    return f"{np.sum(ours != theirs)} of {len(ours):,} labels differ"


def errors(truth: Array, ours: Array, theirs: Array) -> str:
    return "error {:.4f} against {:.4f}".format(*(np.sqrt(np.mean((values - truth) ** 2)) for values in (ours, theirs)))


def svm(b: Bench) -> list[Row]:
    rng = np.random.default_rng(1)

    def sample() -> tuple[Array, Array]:
        x = rng.standard_normal((b.rows(20_000), 32))
        return x, np.sign(np.sin(x[:, 0]) + x[:, 1] * x[:, 2] + 0.3 * rng.standard_normal(len(x)))

    (x, y), (new, truth) = sample(), sample()
    fit, (predict, labels), (batch, batch_labels) = b.fit(x, y, "svm", "rbf(x, y)"), b.predict(new), b.predict_batch(new)
    peer, found = SVC(gamma=1 / 32), []
    fitting, predicting = seconds(lambda: peer.fit(x, y)), seconds(lambda: found.append(peer.predict(new)))
    return [
        Row("svm, `fit`", fit, fitting, f"{np.mean(labels == truth):.2%} right against {np.mean(found[0] == truth):.2%}"),
        Row("svm, `predict`", predict, predicting, differing(labels, found[0])),
        Row("svm, `PredictBatch`", batch, predicting, differing(batch_labels, found[0])),
    ]


def documents(rng: np.random.Generator, rows: int, columns: int, entries: int) -> csr_matrix:
    """Returns rows of length 1, whose columns follow Zipf's law."""
    draws = (float(columns) ** rng.random((rows, 4 * entries))).astype(np.int32)
    indices = np.concatenate([np.sort(list(dict.fromkeys(row))[:entries]) for row in draws])
    starts = np.arange(0, rows * entries + 1, entries)
    points: csr_matrix = normalize(csr_matrix((rng.random(len(indices)), indices, starts), shape=(rows, columns)))
    return points


def sparse(b: Bench) -> list[Row]:
    rng, new, columns = np.random.default_rng(0), 500, 50_000
    points = documents(rng, b.rows(4000) + new, columns, 80)
    scores = points @ rng.standard_normal(columns)
    labels = (scores > np.median(scores)).astype(int)
    # The model is as wide as the training file, so the new rows must not be wider.
    points = points[:, : points[new:].indices.max() + 1]
    dump_svmlight_file(points[new:], labels[new:], str(b.folder / "train.svm"), zero_based=False)
    dump_svmlight_file(points[:new], labels[:new], str(b.folder / "new.svm"), zero_based=False)
    ours = b.time("fit", "svm", "rbf(x, y, 0.5)", "train.svm", "-o", "model.json")
    run(b.folder, "./kexpr", "predict", "model.json", "new.svm", "-o", "out.npy")
    size = (b.folder / "model.json").stat().st_size / (b.folder / "train.svm").stat().st_size
    peer = SVC(gamma=0.5)
    theirs = seconds(lambda: peer.fit(points[new:], labels[new:]))
    check = differing(b.result().ravel(), peer.predict(points[:new]))
    return [Row("sparse", ours, theirs, f"{check}; the model is {size:.2f} of the data file")]


def gp(b: Bench) -> list[Row]:
    rng = np.random.default_rng(1)
    (x, y), (new, truth) = smooth_sample(rng, b.rows(2000)), smooth_sample(rng, 10_000)
    ours = b.fit(x, y, "gp", "param a = 1; param l vector = [1,1,1,1,1,1,1,1]; a*matern52(x, y, l)", "--report", "report.json")
    peer = GaussianProcessRegressor(ConstantKernel() * Matern(np.ones(8), nu=2.5) + WhiteKernel())
    theirs = seconds(lambda: peer.fit(x, y - y.mean()))
    likelihood = json.loads((b.folder / "report.json").read_text())["log_likelihood"]
    check = errors(truth, b.predict(new)[1], peer.predict(new) + y.mean())
    check += f"; log likelihood {likelihood:.2f} against {peer.log_marginal_likelihood_value_:.2f}"
    return [Row("gp", ours, theirs, check)]


def centers(b: Bench) -> list[Row]:
    rng, count = np.random.default_rng(1), b.rows(2000)
    (x, y), (new, truth) = smooth_sample(rng, b.rows(200_000)), smooth_sample(rng, 10_000)
    ours = b.fit(x, y, "ridge", "rbf(x, y)", "--lambda", PENALTY, "--centers", count)
    peer = make_pipeline(Nystroem(n_components=count, random_state=0), Ridge(alpha=PENALTY, fit_intercept=False, copy_X=False))
    theirs = seconds(lambda: peer.fit(x, y))
    return [Row("centers", ours, theirs, errors(truth, b.predict(new)[1], peer.predict(new)))]


def matern(b: Bench) -> list[Row]:
    x, y = np.random.default_rng(1).standard_normal((2, b.rows(3000), 8))
    b.save(x=x, y=y)
    ours, found = b.time("gram", "matern(x, y, nu, 2)", "-p", "nu=1.2", "x.npy", "y.npy", "-o", "out.npy"), []
    theirs = seconds(lambda: found.append(Matern(length_scale=2, nu=1.2)(x, y)))
    return [Row("matern", ours, theirs, f"entries differ by {np.max(np.abs(b.result() / found[0] - 1)):.1e}, relative")]


def million(b: Bench) -> list[Row]:
    rng, tolerance = np.random.default_rng(1), 1e-9
    x, v = rng.random((b.rows(1_000_000), 3)), rng.random(b.rows(1_000_000))  # weights of one sign, so that errors do not cancel
    b.save(x=x, v=v)
    ours = b.time("matvec", "gaussian(x, y, 1)", "x.npy", "--vec", "v.npy", "--tol", tolerance, "-o", "out.npy")
    got = b.result().ravel()
    worst = max(abs(got[i] - np.exp(-((x - x[i]) ** 2).sum(1) / 2) @ v) for i in rng.integers(len(x), size=50)) / v.sum()
    if not worst <= tolerance:
        sys.exit(f"the error of {worst:.1e} is over the tolerance")
    return [Row("million", ours, None, f"50 rows are within {worst:.0e}·‖v‖₁")]


def cells(row: Row) -> list[str]:
    ours, peak = row.ours
    peer = [f"{row.theirs:.2f}", f"{row.theirs / ours:.1f}"] if row.theirs else ["", ""]
    return [f"{ours:.2f}", f"{peak:.0f}" if peak else "", *peer, row.check]


def main() -> None:
    known = {job.__name__: job for job in (svm, sparse, gp, centers, matern, million)}
    parser = arguments(__doc__, known)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of rows")
    args, rows = parser.parse_args(), []
    with workshop() as folder:
        for name in args.names:
            print(f"timing {name}", file=sys.stderr)
            rows += known[name](Bench(folder, args.runs, args.scale))
        print(describe_machine(folder))
    print_table(["kexpr, s", "peak, MB", "scikit-learn, s", "speed-up", "result"], {row.name: cells(row) for row in rows})


if __name__ == "__main__":
    main()

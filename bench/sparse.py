"""Times `kexpr fit svm` beside scikit-learn's SVC on text-like sparse data.

    python bench/sparse.py [--kexpr PATH] [--rows 4000] [--columns 50000] [--entries 80]

kexpr's time is of the whole command, which reads a LIBSVM file and writes the model.
SVC's is of `fit` alone, on a matrix in memory. The labels are those of 500 new rows.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.datasets import dump_svmlight_file
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

NEW = 500


def documents(rng: np.random.Generator, rows: int, columns: int, entries: int) -> csr_matrix:
    """Returns rows of length 1, whose columns follow Zipf's law."""
    draws = (float(columns) ** rng.random((rows, 4 * entries))).astype(np.int32)
    indices = np.concatenate([np.sort(list(dict.fromkeys(row))[:entries]) for row in draws])
    starts = np.arange(0, rows * entries + 1, entries)
    points: csr_matrix = normalize(csr_matrix((rng.random(len(indices)), indices, starts), shape=(rows, columns)))
    return points


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kexpr", default="kexpr")
    parser.add_argument("--rows", type=int, default=4000)
    parser.add_argument("--columns", type=int, default=50000)
    parser.add_argument("--entries", type=int, default=80)
    args = parser.parse_args()
    rng = np.random.default_rng(0)
    points = documents(rng, args.rows + NEW, args.columns, args.entries)
    scores = points @ rng.standard_normal(args.columns)
    labels = (scores > np.median(scores)).astype(int)
    # The model is as wide as the training file, so the new rows must not be wider.
    points = points[:, : points[NEW:].indices.max() + 1]
    with tempfile.TemporaryDirectory() as folder:
        train, new, model = (Path(folder, name) for name in ("train.svm", "new.svm", "model.json"))
        dump_svmlight_file(points[NEW:], labels[NEW:], str(train), zero_based=False)
        dump_svmlight_file(points[:NEW], labels[:NEW], str(new), zero_based=False)
        start = time.perf_counter()
        child = subprocess.Popen([args.kexpr, "fit", "svm", "rbf(x,y,0.5)", train, "-o", model])
        _, status, usage = os.wait4(child.pid, 0)
        ours = time.perf_counter() - start
        if status != 0:
            raise SystemExit("kexpr fit failed")
        predicted = np.array(subprocess.check_output([args.kexpr, "predict", model, new]).split(), dtype=int)
        size = model.stat().st_size / train.stat().st_size
    start = time.perf_counter()
    peer = SVC(gamma=0.5).fit(points[NEW:], labels[NEW:])
    theirs = time.perf_counter() - start
    print(f"kexpr {ours:.2f} s, SVC {theirs:.2f} s: {theirs / ours:.1f} times as fast")
    print(f"at most {usage.ru_maxrss / 1e3:.0f} MB; the model is {size:.2f} times the data file")
    print(f"{(predicted == peer.predict(points[:NEW])).sum()} of {NEW} labels agree")


if __name__ == "__main__":
    main()

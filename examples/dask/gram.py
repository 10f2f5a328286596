"""Spreads one Gram matrix over a Dask cluster, a band of rows to each task.

    python gram.py 'rbf(x, y)' points.npy

Every worker needs kexpr on its PATH, and must see the points at the same path.
"""

import argparse
import io
import subprocess
from pathlib import Path

import dask.array as da
import numpy as np
from dask.delayed import delayed
from distributed import Client


def band(kernel: str, points: Path, lo: int, hi: int) -> np.ndarray:
    """Rows lo to hi of the matrix. Dask runs a task on each core, so each takes one thread."""
    command = ["kexpr", "gram", "--rows", f"{lo}:{hi}", "--threads", "1", "--format", "npy", "--", kernel, str(points)]
    done = subprocess.run(command, capture_output=True)
    if done.returncode:
        raise RuntimeError(done.stderr.decode())
    return np.asarray(np.load(io.BytesIO(done.stdout)))


def gram(kernel: str, points: Path, height: int) -> da.Array:
    """The matrix as a lazy Dask array."""
    n = len(np.load(points, mmap_mode="r"))
    ends = [(lo, min(lo + height, n)) for lo in range(0, n, height)]
    return da.concatenate([da.from_delayed(delayed(band)(kernel, points, lo, hi), (hi - lo, n), float) for lo, hi in ends])


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints the mean of a Gram matrix and its most typical point.")
    parser.add_argument("kernel")
    parser.add_argument("points", type=Path, help="a .npy file with a row for each point")
    parser.add_argument("--scheduler", help="the cluster's address; by default one starts on this machine")
    parser.add_argument("--height", type=int, default=500, help="rows in a task")
    args = parser.parse_args()

    with Client(args.scheduler) if args.scheduler else Client(dashboard_address=None):
        means = gram(args.kernel, args.points.resolve(), args.height).mean(axis=1).compute()
    print(f"mean {means.mean():.12f}; point {means.argmax()} is most like the others")


if __name__ == "__main__":
    main()

"""Spreads one Gram matrix over a Dask cluster. Every worker needs the package kexpr.

    python gram.py 'rbf(x, y)' points.npy
"""

import argparse
from pathlib import Path

import dask.array as da
import numpy as np
from distributed import Client

import kexpr.dask


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints the mean of a Gram matrix and its most typical point.")
    parser.add_argument("kernel")
    parser.add_argument("points", type=Path, help="a .npy file with a row for each point")
    parser.add_argument("--scheduler", help="the cluster's address; by default one starts on this machine")
    parser.add_argument("--height", type=int, default=500, help="rows in a chunk")
    args = parser.parse_args()

    points = da.from_array(np.load(args.points, mmap_mode="r"), chunks=(args.height, -1))
    shares = np.full(len(points), 1 / len(points))
    with Client(args.scheduler) if args.scheduler else Client(host="127.0.0.1", dashboard_address="127.0.0.1:0"):
        means = kexpr.dask.matvec(args.kernel, points, points, shares).compute()
    print(f"mean {means.mean():.12f}; point {means.argmax()} is most like the others")


if __name__ == "__main__":
    main()

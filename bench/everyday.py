"""Times the library on the jobs around a Gram matrix, beside tuned PyTorch, and checks its results.

It prints a table for docs/performance.md. The exit status is 1 if a target is missed.
"""

import math
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import torch
from harness import Run, against, arguments, best_ms, describe_machine, milliseconds, print_table, run, settle, workshop
from peers import BLOCK, matern52_into, sqdist_into
from torch import Tensor

LENGTH = 3  # every entry of the vector parameter l


class Job(NamedTuple):
    name: str
    call: str  # gram, mul or grad, as bench/timer names them
    expr: str
    rows: int
    cols: int
    dim: int
    peer: Callable[[Tensor, Tensor, Tensor], Run]  # from x, y and v
    target: float | None
    width: int = 1  # the columns of v in a product


def room(x: Tensor, y: Tensor) -> Tensor:
    return torch.zeros(len(x), len(y), dtype=x.dtype)


def gaussian(x: Tensor, y: Tensor, _: Tensor) -> Run:
    out = room(x, y)
    return lambda: sqdist_into(out, x, y, -1 / x.shape[1]).exp_()


def scaled_gaussian(x: Tensor, y: Tensor, _: Tensor) -> Run:
    out = room(x, y)
    return lambda: sqdist_into(out, x / LENGTH, y / LENGTH, -0.5).exp_()


def periodic(x: Tensor, y: Tensor, _: Tensor) -> Run:
    """Period 2, as a Gaussian of points on circles."""
    out = room(x, y)

    def circles(p: Tensor) -> Tensor:
        return torch.cat([(math.pi * p).cos(), (math.pi * p).sin()], 1)

    return lambda: sqdist_into(out, circles(x), circles(y), -0.5).exp_()


def arc_cosine(x: Tensor, y: Tensor, _: Tensor) -> Run:
    out = room(x, y)

    def fill() -> Tensor:
        nx, ny = x.norm(dim=1, keepdim=True), y.norm(dim=1)
        unit = y.T / ny
        for dst, rows, norms in zip(out.split(BLOCK), (x / nx).split(BLOCK), nx.split(BLOCK), strict=True):
            c = (rows @ unit).clamp_(-1, 1)
            torch.acos(-c, out=dst).mul_(c).add_(c.square_().neg_().add_(1).sqrt_()).mul_(ny).mul_(norms / math.pi)
        return out

    return fill


def matern_product(x: Tensor, y: Tensor, v: Tensor) -> Run:
    block = room(x[:BLOCK], y)

    def part(rows: Tensor) -> Tensor:
        matern52_into(block, rows, y)
        return block @ v

    return lambda: torch.cat([part(rows) for rows in x.split(BLOCK)])


def matern_slopes(x: Tensor, y: Tensor, w: Tensor) -> Run:
    """The derivatives of sum(w*K) by each length, worked out by hand."""
    block = room(x[:BLOCK], y)

    def slopes() -> Tensor:
        total, z = torch.zeros_like(x[0]), y / LENGTH
        for rows, weights in zip((x / LENGTH).split(BLOCK), w.split(BLOCK), strict=True):
            r = sqdist_into(block, rows, z, 5).clamp_min_(0).sqrt_()
            m = r.neg().exp_().mul_(weights).mul_(r.add_(1))
            total += m.sum(1) @ (rows * rows) + m.sum(0) @ (z * z) - 2 * (rows * (m @ z)).sum(0)
        return total * (5 / 3 / LENGTH)

    return slopes


ARC_COSINE = "let c = cosine(x,y); norm(x)*norm(y)*(sqrt(1 - c^2) + (pi - acos(c))*c)/pi"
JOBS = [
    Job("lengths-8", "grad", "param l vector; matern52(x,y,l)", 4096, 4096, 8, matern_slopes, 2.5),
    Job("lengths-32", "grad", "param l vector; matern52(x,y,l)", 4096, 4096, 32, matern_slopes, 1.8),
    Job("scaled-64", "gram", "param l vector; gaussian(x,y,l)", 4096, 4096, 64, scaled_gaussian, None),
    Job("periodic-6", "gram", "periodic(x,y,2)", 4096, 4096, 6, periodic, 2),
    Job("arccos-20", "gram", ARC_COSINE, 4096, 4096, 20, arc_cosine, 2),
    Job("gauss-200", "gram", "rbf(x,y)", 3001, 5003, 200, gaussian, 1.15),
    Job("product-16", "mul", "matern52(x,y,2)", 16384, 16384, 8, matern_product, 2.5, width=16),
    Job("product-64", "mul", "matern52(x,y,2)", 16384, 16384, 8, matern_product, 2, width=64),
]


def measure(job: Job, folder: Path, runs: int) -> list[tuple[float, float]]:
    """The peer's and the library's milliseconds in each run."""
    rng = np.random.default_rng(0)
    weights = (job.rows, job.cols) if job.call == "grad" else (job.cols, job.width)
    inputs = [rng.normal(size=shape) for shape in [(job.rows, job.dim), (job.cols, job.dim), weights]]
    for name, values in zip("xyv", inputs, strict=True):
        values.tofile(folder / f"{name}.in")
    peer = job.peer(*map(torch.from_numpy, inputs))
    want = np.asarray(peer())
    flags: dict[str, object] = {"job": job.call, "expr": job.expr, "rows": job.rows, "others": job.cols, "dim": job.dim}
    flags |= {"cols": want.shape[-1], "length": LENGTH}

    times: list[tuple[float, float]] = []
    for _ in range(runs):
        theirs = best_ms(peer)
        settle()
        _, ours = run(folder, "./timer", *(f"-{flag}={value}" for flag, value in flags.items()), "library").split()
        error = np.abs(np.fromfile(folder / "library.out") - want.ravel()).max() / np.abs(want).max()
        if not error < 1e-9:
            sys.exit(f"{job.name}: the library differs from PyTorch by {error:.1e}")
        times.append((theirs, float(ours)))
    return times


def main() -> int:
    known = {job.name: job for job in JOBS}
    args = arguments(__doc__, known).parse_args()
    rows: dict[str, list[str]] = {}
    missed = False
    with workshop("./bench/timer") as folder:
        for name in args.names:
            print(f"timing {name}", file=sys.stderr)
            times, target = measure(known[name], folder, args.runs), known[name].target
            ratio = median(theirs / ours for theirs, ours in times)
            rows[name] = [*(milliseconds(median(ms)) for ms in zip(*times, strict=True)), against(ratio, target)]
            missed |= ratio < (target or 0)
        print(describe_machine(folder))
    print_table(["PyTorch, ms", "library, ms", "speed-up (target)"], rows)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())

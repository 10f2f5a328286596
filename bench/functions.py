"""Times the Matérn kernel of a general order beside scikit-learn, and single functions beside PyTorch.

    bench/python bench/functions.py matern [--kexpr PATH] [--rows 3000] [--nu 1.2]
    bench/python bench/functions.py elements [--test PATH]

For `matern`, kexpr's time is of the whole command `gram`: starting, reading two .npy files of 8
columns and writing the matrix. scikit-learn's is of `Matern(...)(x, y)` alone, on arrays in memory.

For `elements`, both take one thread and write to memory that stays in cache. kexpr's times are
BenchmarkFunction's, and include the sum that is each function's argument. PATH is
the binary of `go test -c ./eval`.
"""

import argparse
import re
import subprocess
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np


def best(work: Callable[[], object], repeats: int) -> float:
    return min(timeit.repeat(work, number=1, repeat=repeats))


def matern(kexpr: str, rows: int, nu: float) -> None:
    from sklearn.gaussian_process.kernels import Matern

    x, y = np.random.default_rng(1).standard_normal((2, rows, 8))
    with tempfile.TemporaryDirectory() as folder:
        files = [str(Path(folder, name)) for name in ("x.npy", "y.npy", "k.npy")]
        np.save(files[0], x)
        np.save(files[1], y)
        command = [kexpr, "gram", "matern(x, y, nu, 2)", "-p", f"nu={nu}", *files[:2], "-o", files[2]]
        ours = best(lambda: subprocess.run(command, check=True), 3)
        got = np.load(files[2])
    results = []
    theirs = best(lambda: results.append(Matern(length_scale=2, nu=nu)(x, y)), 2)
    print("| kexpr, s | scikit-learn, s | speed-up | largest relative difference |\n| ---: | ---: | ---: | ---: |")
    print(f"| {ours:.3f} | {theirs:.2f} | {theirs / ours:.1f} | {np.max(np.abs(got / results[0] - 1)):.1e} |")


def elements(test: str | None) -> None:
    import torch

    command = [test] if test else ["go", "test", str(Path(__file__).parent.parent / "eval")]
    flags = ["-test.run=^$", "-test.bench=Function", "-test.benchtime=100ms"]
    report = subprocess.run(command + flags, check=True, capture_output=True, text=True).stdout
    torch.set_num_threads(1)
    t = (torch.rand(60, 1, dtype=torch.float64) + torch.rand(1, 1024, dtype=torch.float64)) / 2
    out = torch.empty_like(t)
    arguments = {"pow": (t, 3.7), "lgamma": (1 + t,)}
    print("| function | kexpr, ns | PyTorch, ns |\n| --- | ---: | ---: |")
    for name, ours in re.findall(r"Function/(\w+).* (\S+) best-ns", report):
        theirs = ""
        if name != "sum" and hasattr(torch, name):
            call = partial(getattr(torch, name), *arguments.get(name, (t,)), out=out)
            theirs = f"{best(call, 200) * 1e9 / t.numel():.2f}"
        print(f"| `{name}` | {float(ours):.2f} | {theirs} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=["matern", "elements"])
    parser.add_argument("--kexpr", default="kexpr")
    parser.add_argument("--test")
    parser.add_argument("--rows", type=int, default=3000)
    parser.add_argument("--nu", type=float, default=1.2)
    args = parser.parse_args()
    if args.job == "matern":
        matern(args.kexpr, args.rows, args.nu)
    else:
        elements(args.test)

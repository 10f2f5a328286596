"""Checks kexpr on an NVIDIA card, then times K·V beside PyTorch, torch.compile and KeOps.

    python3 bench/gpu.py [WORKLOAD...]

It needs Go and PyTorch with CUDA, and uses KeOps and compute-sanitizer if they are installed.
With workloads named, it skips the checks. Each time is the median of three calls, after a first.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

ROOT = Path(__file__).resolve().parent.parent
KERNELS = {"gauss": "rbf(x, y)", "matern": "matern52(x, y, 2)"}
BLOCK = 4096  # rows at a time, for the peers that hold a part of K


class Workload(NamedTuple):
    kernel: str  # of KERNELS
    dim: int
    columns: int
    points: int

    @property
    def name(self) -> str:
        return f"{self.kernel}-{self.dim}x{self.columns}"

    def profile(self, squared: Any) -> Any:
        if self.kernel == "gauss":
            return (squared * (-1 / self.dim)).exp()
        r = (squared * 1.25).sqrt()
        return (1 + r + squared * (1.25 / 3)) * (-r).exp()


WORKLOADS = [
    Workload("gauss", 3, 1, 1 << 18),
    Workload("matern", 8, 1, 1 << 18),
    Workload("matern", 8, 16, 1 << 18),
    Workload("gauss", 64, 1, 1 << 17),
    Workload("gauss", 784, 1, 1 << 16),
]


def median_ms(run: Callable[[], Tensor]) -> float:
    times = []
    for _ in range(3):
        torch.cuda.synchronize()
        start = time.perf_counter()
        run()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e3


def peers(w: Workload, x: Tensor, y: Tensor, v: Tensor) -> dict[str, Callable[[], Tensor]]:
    def by_norms(b: Tensor) -> Tensor:
        """Fast with many columns, but it cancels far from the origin."""
        k = w.profile(((b * b).sum(1)[:, None] + (y * y).sum(1) - 2 * (b @ y.T)).clamp_min(0))
        return (k * v[:, 0]).sum(1, keepdim=True) if w.columns == 1 else k @ v

    def by_differences(b: Tensor) -> Tensor:
        k = w.profile(sum((b[:, c, None] - yt[c]) ** 2 for c in range(w.dim)))
        return (k * v[:, 0]).sum(1, keepdim=True) if w.columns == 1 else k @ v

    def in_blocks(part: Callable[[Tensor], Tensor]) -> Callable[[], Tensor]:
        return lambda: torch.cat([part(b) for b in x.split(BLOCK)])

    def keops() -> Tensor:
        from pykeops.torch import LazyTensor

        return w.profile(LazyTensor(x[:, None]).sqdist(LazyTensor(y[None]))) @ v

    torch.compiler.reset()
    yt = y.T.contiguous()
    found = {"PyTorch": in_blocks(by_norms), "compiled norms": in_blocks(torch.compile(by_norms))}
    if w.dim <= 8:
        found["compiled differences"] = in_blocks(torch.compile(by_differences))
    return found | {"KeOps": keops}


def check(folder: str) -> None:
    tests = f"{folder}/tests"
    subprocess.run(["go", "test", "-c", "-o", tests, "./eval/cuda"], cwd=ROOT, check=True)
    subprocess.run([tests, "-card", "-test.skip", "Assemble|Spills"], env=os.environ | {"KEXPR_SLOW": "1"}, check=True)
    if not shutil.which("compute-sanitizer"):
        print("compute-sanitizer is not on PATH, so its checks are left out")
        return
    for tool in ("memcheck", "racecheck", "initcheck", "synccheck"):
        sanitizer = ["compute-sanitizer", "--tool", tool, "--error-exitcode", "1"]
        subprocess.run([*sanitizer, tests, "-card", "-test.run", "TestSuite$|Agrees"], check=True)


def compare(timer: str, w: Workload, dtype: torch.dtype) -> None:
    flags = [f"-kernel={KERNELS[w.kernel]}", f"-dim={w.dim}", f"-columns={w.columns}", f"-points={w.points}"]
    torch.cuda.empty_cache()
    own, ready, off = subprocess.check_output([timer, *flags, f"-float32={dtype == torch.float32}"], text=True).split()
    row, times = [f"kexpr {own} (first call {ready} s, error {off})"], []

    x, y, v = (torch.randn(w.points, n, dtype=dtype, device="cuda") for n in (w.dim, w.dim, w.columns))
    k = w.profile(((x[:4, None].double() - y.double()) ** 2).sum(2))
    want, size = k @ v.double(), k @ v.double().abs()
    for name, run in peers(w, x, y, v).items():
        try:
            start = time.perf_counter()
            error = ((run()[:4] - want).abs() / size).max().item()
            first = time.perf_counter() - start
            times.append(median_ms(run))
            row.append(f"{name} {times[-1]:.1f} (first call {first:.1f} s, error {error:.0e})")
        except Exception as failure:
            row.append(f"{name} failed: {str(failure)[:80]}")
    if times:
        row.append(f"fastest peer / kexpr = {min(times) / float(own):.2f}")
    print(f"{w.name} {dtype} ms: {'; '.join(row)}", flush=True)


def main(names: list[str]) -> None:
    if not torch.cuda.is_available():
        sys.exit("PyTorch sees no NVIDIA card")
    print(torch.cuda.get_device_name(0), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        if not names:
            check(folder)
        timer = f"{folder}/timer"
        subprocess.run(["go", "build", "-o", timer, "./bench/gpu"], cwd=ROOT, check=True)
        for w in WORKLOADS:
            for dtype in (torch.float32, torch.float64) if not names or w.name in names else ():
                compare(timer, w, dtype)


if __name__ == "__main__":
    main(sys.argv[1:])

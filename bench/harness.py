"""What the benchmarks share: running programs, timing calls, and printing the tables of docs/performance.md."""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from threadpoolctl import threadpool_info

ROOT = Path(__file__).resolve().parents[1]

Run = Callable[[], object]


def run(folder: Path, *command: object, **env: str) -> str:
    done = subprocess.run([str(word) for word in command], cwd=folder, env=os.environ | env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stderr}\n{command[0]} failed")
    return done.stdout


@contextmanager
def workshop(*programs: str) -> Iterator[Path]:
    """A scratch folder with the command kexpr, and these other programs of the checkout."""
    with tempfile.TemporaryDirectory() as folder:
        run(ROOT, "go", "build", "-o", folder, "./cmd/kexpr", *programs)
        yield Path(folder)


def seconds(work: Run) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_ms(work: Run) -> float:
    """The best of up to nine runs after a warm-up; slow peers get fewer."""
    work()
    times: list[float] = []
    while len(times) < 9 and (len(times) < 2 or sum(times) < 1.5):
        times.append(seconds(work))
    return min(times) * 1e3


def settle() -> None:
    """Waits out a peer's idle threads, which spin for a while and would take a core."""
    time.sleep(0.5)


def arguments(description: str | None, known: Iterable[str]) -> argparse.ArgumentParser:
    names = list(known)

    def name(text: str) -> str:
        if text not in names:
            raise argparse.ArgumentTypeError(f"{text} is none of {', '.join(names)}")
        return text

    def count(text: str) -> int:
        if int(text) < 1:
            raise argparse.ArgumentTypeError("give at least one run")
        return int(text)

    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("names", nargs="*", type=name, default=names, metavar="WORKLOAD", help=f"of {', '.join(names)}")
    parser.add_argument("--runs", type=count, default=3, help="runs to take the median of (default 3)")
    return parser


def against(ratio: float, target: float | None) -> str:
    if target is None:
        return f"{ratio:.2f}"
    return f"**{ratio:.2f}** ({target}, missed)" if ratio < target else f"{ratio:.2f} ({target})"


def milliseconds(ms: float) -> str:
    return f"{ms:.1f}" if ms < 100 else f"{ms:.0f}"


def print_table(heads: list[str], rows: dict[str, list[str]]) -> None:
    print()
    for cells in [["workload", *heads], ["---", *["---:"] * len(heads)], *([name, *row] for name, row in rows.items())]:
        print("| " + " | ".join(cells) + " |")


def vector_path(folder: Path) -> str:
    return run(folder, "./kexpr", "version").partition("vector path: ")[2].split()[0]


def describe_machine(folder: Path) -> str:
    cpuinfo = Path("/proc/cpuinfo")
    names = [line for line in cpuinfo.read_text().splitlines() if line.startswith("model name")] if cpuinfo.exists() else []
    processor = names[0].partition(": ")[2] if names else platform.processor()
    blas = sorted({f"{p['internal_api']} {p['version']}" for p in threadpool_info() if p["user_api"] == "blas"})
    go = run(ROOT, "go", "env", "GOVERSION").strip()
    software = [go, f"scikit-learn {version('scikit-learn')}", f"PyTorch {version('torch')}", *blas]
    return f"{processor}, {os.cpu_count()} cores, {vector_path(folder)}; {', '.join(software)}."

"""Times kexpr beside its peers, checks its results, and prints the tables of docs/performance.md.

Everyone gets every core. kexpr, the Go baselines and the tuned peers fill a matrix that is already
allocated; scikit-learn allocates its own, as it must. The exit status is 1 if a target is missed.
"""

import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

import numpy as np
from harness import (
    ROOT,
    against,
    arguments,
    best_ms,
    describe_machine,
    milliseconds,
    print_table,
    run,
    settle,
    vector_path,
    workshop,
)
from peers import peers
from workloads import FEATURE_COUNT, FEATURE_DEGREE, WORKLOADS, Workload

PATHS = ["avx512", "avx2", "portable"]
KEXPR = ["generated", "library"]
CALLS = {
    "gram": "Gram(w.dst, w.x, w.y, *dim)",
    "matvec": "MulVec(w.dst, w.x, w.y, w.v, *dim)",
    "features": "Features(w.dst, w.x, *dim)",
}

Times = dict[str, list[float]]  # milliseconds in each run, by way


def build_timer(w: Workload, kexpr: Path, folder: Path) -> None:
    """Builds bench/timer in a module of its own, with the workload's generated code."""
    shutil.copytree(ROOT / "bench" / "timer", folder, dirs_exist_ok=True)
    shutil.copy(ROOT / "go.sum", folder)
    module = "github.com/kexpr/kexpr"
    (folder / "go.mod").write_text(f'module timer\ngo 1.25\nrequire {module} v0.0.0\nreplace {module} => "{ROOT}"\n')
    flags = ["--float32"] * w.float32 + ["--degree", str(FEATURE_DEGREE)] * (w.job == "features")
    run(folder, kexpr, "gen", "--name", "K", "--package", "main", "--dim", w.dim, *flags, "-o", "k.go", w.expr)
    bits = 32 if w.float32 else 64
    call = f"generated{bits} = func(w workload[float{bits}]) error {{ return K{{}}.{CALLS[w.job]} }}"
    (folder / "call.go").write_text(f"package main\n\nfunc init() {{ {call} }}\n")
    run(folder, "go", "build", "-mod=mod", "-o", "timer", ".")


def time_go(w: Workload, folder: Path, ways: list[str], path: str, want: np.ndarray) -> dict[str, float]:
    cols = {"gram": w.rows, "matvec": 1, "features": FEATURE_COUNT}[w.job]
    flags = {"name": w.name, "job": w.job, "expr": w.expr, "rows": w.rows, "dim": w.dim, "cols": cols, "float32": w.float32}
    settle()
    lines = run(folder, "./timer", *(f"-{flag}={value}" for flag, value in flags.items()), *ways, KEXPR_CPU=path)
    times = {way: float(ms) for way, ms in map(str.split, lines.splitlines())}
    for way in times.keys() - {"symmetric"}:  # which has other points
        error = np.abs(np.fromfile(folder / f"{way}.out", want.dtype) - want).max() / np.abs(want).max()
        if not error < (1e-5 if w.float32 else 1e-11):
            sys.exit(f"{w.name}: {way} on {path} differs from scikit-learn by {error:.1e}")
    return times


def measure(w: Workload, folder: Path, paths: list[str], runs: int, quick: bool) -> Times:
    rng, dtype = np.random.default_rng(0), np.float32 if w.float32 else np.float64
    x, y, v = (rng.normal(size=shape).astype(dtype) for shape in [(w.rows, w.dim), (w.rows, w.dim), (w.rows,)])
    for name, values in zip("xyv", (x, y, v), strict=True):
        values.tofile(folder / f"{name}.in")
    (_, reference), (_, tuned) = peers(w, x, y, v).items()
    want = np.asarray(reference(), dtype).ravel()
    ways = ["generated"] if w.job == "features" else KEXPR

    times: Times = defaultdict(list)
    for _ in range(runs):
        times["scikit-learn"].append(best_ms(reference))
        times["tuned"].append(best_ms(tuned))
        for way, ms in time_go(w, folder, ways + ["symmetric"] * (w.job == "gram"), paths[0], want).items():
            times[way].append(ms)
    if not quick:  # these are slow, and no target rests on them
        times |= {way: [ms] for way, ms in time_go(w, folder, ["loop", "gonum"], paths[0], want).items()}
        for path in paths[1:]:
            times |= {f"{way}, {path}": [ms] for way, ms in time_go(w, folder, ways, path, want).items()}
    return times


def speedup(times: Times, way: str) -> float:
    """Over the fastest peer of the same run."""
    return median(min(a, b) / ms for a, b, ms in zip(times["scikit-learn"], times["tuned"], times[way], strict=True))


def missed(w: Workload, times: Times, way: str) -> bool:
    return speedup(times, way) < (getattr(w, way) or 0)


def verdict(w: Workload, times: Times, way: str) -> str:
    return against(speedup(times, way), getattr(w, way)) if way in times else ""


def duration(times: Times, way: str) -> str:
    return milliseconds(median(times[way])) if way in times else ""


def main() -> int:
    known = {w.name: w for w in WORKLOADS}
    parser = arguments(__doc__, known)
    parser.add_argument("--quick", action="store_true", help="leave out the Go baselines and the slower vector paths")
    args = parser.parse_args()

    results: dict[Workload, Times] = {}
    with workshop() as tools:
        best, machine = vector_path(tools), describe_machine(tools)
        paths = PATHS[PATHS.index(best) :] if best in PATHS else [best, "portable"]
        for name in args.names:
            print(f"timing {name}", file=sys.stderr)
            with tempfile.TemporaryDirectory() as folder:
                build_timer(known[name], tools / "kexpr", Path(folder))
                results[known[name]] = measure(known[name], Path(folder), paths, args.runs, args.quick)

    print(machine)
    ways = ["scikit-learn", "tuned", *KEXPR]
    print_table(
        [f"{way}, ms" for way in ways] + [f"{way} speed-up (target)" for way in KEXPR],
        {w.name: [duration(t, way) for way in ways] + [verdict(w, t, way) for way in KEXPR] for w, t in results.items()},
    )
    heads = {"symmetric": "library, one data set"}
    if not args.quick:
        heads |= {f"{way}, {path}": f"{way}, {path}" for path in paths[1:] for way in KEXPR}
        heads |= {"loop": "plain Go loop", "gonum": "gonum Mul"}
    print_table(
        [f"{head}, ms" for head in heads.values()],
        {w.name: [duration(t, way) for way in heads] for w, t in results.items()},
    )
    return int(any(missed(w, t, way) for w, t in results.items() for way in KEXPR if way in t))


if __name__ == "__main__":
    sys.exit(main())

"""Times single functions beside PyTorch's, and prints a table for docs/performance.md.

Both take one thread, and write to memory that stays in cache. kexpr's times are
BenchmarkFunction's, and include the sum that is each function's argument.
"""

import re
from functools import partial

import torch
from harness import ROOT, print_table, run, seconds


def main() -> None:
    report = run(ROOT, "go", "test", "./eval", "-run=^$", "-bench=Function", "-benchtime=100ms")
    torch.set_num_threads(1)
    t = (torch.rand(60, 1, dtype=torch.float64) + torch.rand(1, 1024, dtype=torch.float64)) / 2
    out = torch.empty_like(t)
    arguments = {"pow": (t, 3.7), "lgamma": (1 + t,)}
    rows = {}
    for name, ours in re.findall(r"Function/(\w+).* (\S+) best-ns", report):
        theirs = ""
        if name != "sum" and hasattr(torch, name):
            call = partial(getattr(torch, name), *arguments.get(name, (t,)), out=out)
            theirs = f"{min(seconds(call) for _ in range(200)) * 1e9 / t.numel():.2f}"
        rows[f"`{name}`"] = [f"{float(ours):.2f}", theirs]
    print_table(["kexpr, ns", "PyTorch, ns"], rows)


if __name__ == "__main__":
    main()

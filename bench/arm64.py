"""Estimates how busy the inner loops keep the floating-point pipes of arm64 processors.

    python bench/arm64.py

Needs Go, and llvm-objdump and llvm-mca of LLVM 19 or later first on PATH (conda-forge's llvm-tools). It builds generated
code and the library for arm64, cuts the loops out of the binary, and has llvm-mca schedule them.
The estimate assumes that every load hits the first-level cache.
"""

import os
import re
import subprocess
import tempfile
from pathlib import Path
from statistics import mean
from typing import NamedTuple

# LLVM's name for each processor, and for its floating-point pipes. It has no model of the M1, and
# takes that of the far smaller A7: three pipes, of which two multiply. The busier kind counts.
PROCESSORS = {"neoverse-v1": [r"V1UnitV\d"], "neoverse-v2": [r"V2UnitV\d"], "apple-m1": ["CyUnitV", "CyUnitVM"]}

# Generated code, by the name of its type: the kernel and its columns.
KERNELS = {"Gauss3": ("rbf(x,y)", 3), "Gauss16": ("rbf(x,y)", 16), "Poly64": ("(dot(x,y)/64 + 1)^3", 64)}

ROOT = Path(__file__).resolve().parent.parent
MODULE = "github.com/kexpr/kexpr"
MAIN = """package main

import "github.com/kexpr/kexpr/eval"

func main() { println(eval.Prepare[float64], %s) }
"""


class Instruction(NamedTuple):
    address: int
    text: str
    target: int | None  # of a branch


Loop = list[Instruction]


def run(*command: object, cwd: Path = ROOT, text: str | None = None, goarch: str = "") -> str:
    words, env = [str(word) for word in command], os.environ | {"GOARCH": goarch}
    return subprocess.run(words, cwd=cwd, env=env, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def build(folder: Path) -> Path:
    run("go", "build", "-o", folder / "kexpr", "./cmd/kexpr")
    for name, (kernel, dim) in KERNELS.items():
        run("./kexpr", "gen", "--name", name, "--package", "main", "--dim", dim, "-o", f"{name.lower()}.go", kernel, cwd=folder)
    (folder / "main.go").write_text(MAIN % ", ".join(f"{name}{{}}.Gram" for name in KERNELS))
    (folder / "go.sum").write_text((ROOT / "go.sum").read_text())
    (folder / "go.mod").write_text(f"module loops\ngo 1.26\nrequire {MODULE} v0.0.0\nreplace {MODULE} => {ROOT}\n")
    run("go", "build", "-mod=mod", "-o", "loops", ".", cwd=folder, goarch="arm64")
    return folder / "loops"


def disassemble(binary: Path, pattern: str) -> list[Instruction]:
    symbol = re.findall(rf"\S*{pattern}\S*NEON\.abi0", run("go", "tool", "nm", binary))[0]
    listing = run("llvm-objdump", "--no-show-raw-insn", f"--disassemble-symbols={symbol}", binary)
    code = []
    for address, text in re.findall(r"^ *([0-9a-f]+):\s+(.*)$", listing, re.MULTILINE):
        branch = re.match(r"(b|b\.\w+|[ct]bn?z)\s.*?(0x[0-9a-f]+) <.*", text)
        text, target = (text[: branch.start(2)] + ".", int(branch[2], 16)) if branch else (text, None)
        code.append(Instruction(int(address, 16), text, target))
    return code


def loops(code: list[Instruction]) -> list[Loop]:
    """Returns the usual path through each loop that has no other on that path."""
    at, found = {each.address: i for i, each in enumerate(code)}, []
    for end in code:
        if end.target is None or end.target > end.address:
            continue
        path, i = [], at[end.target]
        while code[i].address < end.address and (code[i].target or end.address) > code[i].address:
            step = code[i]
            path.append(step)
            # A test of a mask, through x17, skips a rare case. Other tests fall through to storing results.
            i = at[step.target] if step.target and re.match(r"b\s|cbz\s+x17", step.text) else i + 1
        if code[i] == end:
            found.append([*path, end])
    return found


def arithmetic(loop: Loop) -> int:
    return sum(bool(re.match(r"f(mla|mls|mul|add|sub)\s", each.text)) for each in loop)


def estimate(loop: Loop, processor: str) -> str:
    turns, pipes, code = 200, PROCESSORS[processor], "\n".join(each.text for each in loop)
    report = run("llvm-mca", "-mtriple=aarch64", f"-mcpu={processor}", f"-iterations={turns}", text=code)
    cycles = int(re.findall(r"Total Cycles:\s+(\d+)", report)[0]) / turns
    names = re.findall(r"^\[[\d.]+\]\s*-\s*(\w+)", report, re.MULTILINE)
    pressures = re.findall(r"Resource pressure per iteration:\n.*\n(.*)", report)[0].replace("-", "0").split()
    units = list(zip(names, map(float, pressures), strict=True))
    busy = max(mean(pressure for name, pressure in units if re.fullmatch(kind, name)) for kind in pipes)
    return f"{cycles:.1f}, {busy / cycles:.0%}"


def main() -> None:
    print("| loop | instructions | spills |", " | ".join(PROCESSORS), "|")
    print("| --- |" + " ---: |" * (2 + len(PROCESSORS)))
    with tempfile.TemporaryDirectory() as scratch:
        binary = build(Path(scratch))
        for title, function in {
            "library, inner product": r"tile\.dot64",
            "library, squared distance": r"tile\.sqdist64",
            "library, exponential": r"tile\.scaledDecay64",
            "dense solves": r"gemm\.tile6x4Float64",
            "generated, inner product": r"main\._Poly64",
            "generated, squared distance": r"main\._Gauss16",
            "generated, whole Gaussian on 3 columns": r"main\._Gauss3",
        }.items():
            loop = max(loops(disassemble(binary, function)), key=lambda each: (arithmetic(each), -len(each)))
            spills = sum("[sp" in each.text for each in loop)
            print(f"| {title} | {len(loop)} | {spills} |", " | ".join(estimate(loop, p) for p in PROCESSORS), "|", flush=True)


if __name__ == "__main__":
    main()

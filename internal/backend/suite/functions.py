"""Prints functions.txt: a line for each case, with an operation, its arguments and the exact result, rounded.

    python functions.py > functions.txt

An argument raises the number of random cases in each range, for a closer look.
"""

import math
import random
import sys
from collections.abc import Callable, Iterator

import mpmath  # type: ignore[import-untyped, unused-ignore]

mpmath.mp.prec = 1400  # enough to reduce the largest angle
Case = tuple[float, ...]


def evenly(lo: float, hi: float) -> Callable[[], float]:
    return lambda: random.uniform(lo, hi)


def by_exponent(lo: int, hi: int, signed: bool = True) -> Callable[[], float]:
    return lambda: math.ldexp(random.uniform(1, 2), random.randrange(lo, hi)) * random.choice([1, -1 if signed else 1])


def near(centre: float, side: int) -> Callable[[], float]:
    return lambda: centre + side * by_exponent(-52, -2, signed=False)()


def near_right_angle() -> float:
    return float(random.randrange(1, 2 ** random.randrange(1, 40)) * mpmath.pi / 2)


SMALL = [by_exponent(-1000, -30), by_exponent(-30, 0), evenly(-3, 3)]
GROWING = [*SMALL, evenly(-40, 40), evenly(-708, 709)]
ANGLES = [*SMALL, by_exponent(2, 56), by_exponent(56, 1024), near_right_angle]
UNIT = [by_exponent(-60, 0), evenly(-1, 1), near(1, -1), near(-1, 1)]
POSITIVE = [by_exponent(-1022, 1024, signed=False), by_exponent(-1070, -1022, signed=False), evenly(0.5, 2)]
RANGES: dict[str, list[Callable[[], float]]] = {
    "exp": [*GROWING, evenly(709.4, 709.78), evenly(-708.39, -708)],
    "expm1": [*GROWING, evenly(709.4, 709.78)],
    "log": [*POSITIVE, near(1, 1), near(1, -1)],
    "log1p": [*POSITIVE[:1], *UNIT, evenly(0, 4), by_exponent(1020, 1024, signed=False)],
    "sin": ANGLES,
    "cos": ANGLES,
    "sinpi": [*SMALL, by_exponent(2, 56), near(1, -1)],
    "cospi": [*SMALL, by_exponent(2, 56), near(0.5, 1)],
    "tanh": GROWING,
    "sinh": [*GROWING, evenly(709, 710.47)],
    "cosh": [*GROWING, evenly(709, 710.47)],
    "asin": UNIT,
    "acos": UNIT,
    "atan": [*SMALL, by_exponent(0, 60)],
    "erf": [*SMALL, evenly(0.9, 1.5), evenly(-7, 7)],
}


def powers() -> Iterator[Case]:
    """One case for each kind of base, with a result that is in range."""
    for base in [*POSITIVE, near(1, 1), near(1, -1), evenly(1.39, 1.44)]:
        a = base()
        yield a, random.uniform(-700, 700) / math.log(a)
    yield evenly(-9, -1)(), float(random.randrange(-200, 200))
    yield by_exponent(-300, 300, signed=False)(), random.uniform(-3, 3)


def main(count: int) -> None:
    random.seed(1)
    cases: dict[str, list[Case]] = {
        name: [(draw(),) for draw in draws for _ in range(count)] for name, draws in RANGES.items()
    }
    cases["pow"] = [case for _ in range(count) for case in powers()]
    for name, rows in cases.items():
        exact = getattr(mpmath, "power" if name == "pow" else name)
        for row in rows:
            print(name, *row, float(exact(*map(mpmath.mpf, row))))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 6)

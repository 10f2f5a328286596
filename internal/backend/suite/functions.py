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
    return lambda: centre + side * max(by_exponent(-52, -2, signed=False)(), math.ulp(centre))


def near_right_angle() -> float:
    return float(random.randrange(1, 2 ** random.randrange(1, 40)) * mpmath.pi / 2)


SMALL = [by_exponent(-1000, -30), by_exponent(-30, 0), evenly(-3, 3)]
GROWING = [*SMALL, evenly(-40, 40), evenly(-708, 709)]
ANGLES = [*SMALL, by_exponent(2, 56), by_exponent(56, 1024), near_right_angle]
UNIT = [by_exponent(-60, 0), evenly(-1, 1), near(1, -1), near(-1, 1)]
POSITIVE = [by_exponent(-1022, 1024, signed=False), by_exponent(-1070, -1022, signed=False), evenly(0.5, 2)]
POLES = [*SMALL, evenly(-20, 20), by_exponent(4, 40), by_exponent(40, 1000, signed=False), near(-3, 1)]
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
    "gamma": [*SMALL, evenly(-40, 40), evenly(-170, 171.6), near(-3, 1), near(-20, -1)],
    "lgamma": [*POLES, near(1, 1), near(1, -1), near(2, 1), near(2, -1)],
    "digamma": POLES,
    "trigamma": [by_exponent(-500, -30), *POLES[1:]],
}
ORDERS = [evenly(0, 0.2), evenly(0.1, 3), evenly(3, 100), near(1, 1)]
ARGUMENTS = [by_exponent(-60, -6, signed=False), evenly(0, 4), evenly(4, 40), evenly(40, 700)]
EXACT: dict[str, Callable[..., float]] = {
    "pow": mpmath.power,
    "lgamma": lambda x: mpmath.loggamma(x).real,
    "trigamma": lambda x: mpmath.psi(1, x) if x > 0 else (mpmath.pi / mpmath.sinpi(x)) ** 2 - mpmath.psi(1, 1 - x),
    "mod": lambda a, b: float(a) % float(b),
    "remainder": math.remainder,
    "dlogbesselk": lambda nu, z: mpmath.diff(lambda n: mpmath.log(mpmath.besselk(n, z)), nu, h=2**-70),
    "maternsq": lambda nu, s: 2 * (s / 4) ** (nu / 2) * mpmath.besselk(nu, mpmath.sqrt(s)) / mpmath.gamma(nu),
}


def bessel() -> Iterator[Case]:
    """One case for each kind of order and argument."""
    for order in ORDERS:
        for argument in ARGUMENTS:
            yield order(), argument()
    yield evenly(0, 0.05)(), by_exponent(-500, -60, signed=False)()
    yield by_exponent(7, 11, signed=False)(), evenly(0, 200)()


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
    sizes = [by_exponent(-9, 9), by_exponent(-1070, 1024)]
    cases["mod"] = [(a(), b()) for a in sizes for b in sizes for _ in range(count)]
    cases["remainder"] = [(by_exponent(-9, 9)(), by_exponent(-9, 9)()) for _ in range(count)]
    cases["besselk"] = cases["dlogbesselk"] = [case for _ in range(count // 2) for case in bessel()]
    cases["erfc"] = [(draw(),) for draw in [*SMALL, evenly(0.4, 1.5), evenly(-7, 9), evenly(9, 26.5)] for _ in range(count)]
    cases["maternsq"] = [(nu, z * z) for nu, z in cases["besselk"]]
    for name, rows in cases.items():
        exact = EXACT.get(name) or getattr(mpmath, name)
        mpmath.mp.prec = 1400 if name in ("sin", "cos") else 200
        for row in rows:
            if "gamma" in name and row[0] <= 0 and row[0].is_integer():
                continue  # a pole
            print(name, *row, float(exact(*map(mpmath.mpf, row))))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 6)

"""The benchmark's workloads, and the speed-up over the fastest peer that each must reach."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Workload(NamedTuple):
    name: str
    job: str  # gram, matvec or features
    expr: str
    dim: int
    rows: int
    generated: float  # target for the code that `kexpr gen` writes
    library: float | None  # target for package eval; None where there is none
    float32: bool = False


FEATURE_DEGREE = 4
FEATURE_COUNT = 495  # C(8 + 4, 4)

CO2 = (
    "66^2*gaussian(x,y,67) + 2.4^2*gaussian(x,y,90)*periodic(x,y,1,1.3)"
    " + 0.66^2*rq(x,y,1.2,0.78) + 0.18^2*gaussian(x,y,0.134)"
)

WORKLOADS = [
    Workload("gauss-3", "gram", "normalize(exp(2*dot(x,y)/3))", 3, 4096, 3, 2),
    Workload("gauss-16", "gram", "rbf(x,y,1/16)", 16, 4096, 2.2, 1.6),
    Workload("gauss-64", "gram", "rbf(x,y,1/64)", 64, 4096, 1.5, 1.3),
    Workload("gauss-784", "gram", "rbf(x,y,1/784)", 784, 4096, 1.1, 1.0),
    Workload("gauss-16-f32", "gram", "rbf(x,y,1/16)", 16, 4096, 2, None, float32=True),
    Workload("poly-64", "gram", "(dot(x,y)/64 + 1)^3", 64, 4096, 1.8, 1.5),
    Workload("matern-8", "gram", "matern52(x,y,2)", 8, 4096, 3, 2),
    Workload("laplace-32", "gram", "laplacian(x,y,1/32)", 32, 4096, 2.5, 2),
    Workload("co2-1", "gram", CO2, 1, 4096, 3, 2),
    Workload("matvec-3", "matvec", "rbf(x,y,1/3)", 3, 16384, 2.5, 2),
    Workload("features-8", "features", "gaussian(x,y,1)", 8, 32768, 1.5, None),
]

PENALTY = 0.001  # of ridge regression


def smooth_sample(rng: np.random.Generator, rows: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Normal points of 8 columns, and a smooth function of them all plus noise."""
    x = rng.standard_normal((rows, 8))
    y = np.sin(x[:, 0]) + 0.5 * x[:, 1] * x[:, 2] + np.cos(x[:, 3] + x[:, 4]) + 0.3 * np.tanh(x[:, 5:]).sum(axis=1)
    return x, y + 0.1 * rng.standard_normal(rows)

"""The peers of each workload, each written as an expert in that library would write it."""

import math
from collections.abc import Callable
from itertools import combinations_with_replacement

import numba
import numpy as np
import torch
from harness import Run
from sklearn.gaussian_process import kernels as gp
from sklearn.metrics import pairwise
from sklearn.preprocessing import PolynomialFeatures
from workloads import FEATURE_DEGREE, Workload

BLOCK = 64  # rows at a time, so that a peer's passes stay in cache


def sqdist_into(out: torch.Tensor, x: torch.Tensor, y: torch.Tensor, scale: float) -> torch.Tensor:
    """scale*|x-y|^2 as one matrix product. Fast, but it cancels on offset data."""
    xs = torch.cat([-2 * scale * x, scale * (x * x).sum(1, keepdim=True), torch.ones_like(x[:, :1])], 1)
    ys = torch.cat([y, torch.ones_like(y[:, :1]), scale * (y * y).sum(1, keepdim=True)], 1)
    return torch.mm(xs, ys.T, out=out)


def matern52_into(out: torch.Tensor, x: torch.Tensor, y: torch.Tensor) -> None:
    z = sqdist_into(out, x, y, 5 / 4).clamp_min_(0).sqrt_()
    decay = z.neg().exp_()
    z.addcmul_(z, z, value=1 / 3).add_(1).mul_(decay)


def co2_into(out: torch.Tensor, x: torch.Tensor, y: torch.Tensor) -> None:
    t = x - y.T
    r2 = t * t
    torch.mul(r2, -0.5 / 67**2, out=out).exp_().mul_(66**2)
    season = t.mul_(math.pi).sin_().square_().mul_(-2 / 1.3**2)
    out.add_(season.add_(r2, alpha=-0.5 / 90**2).exp_(), alpha=2.4**2)
    out.add_(torch.mul(r2, 1 / (2 * 0.78 * 1.2**2), out=t).add_(1).log_().mul_(-0.78).exp_(), alpha=0.66**2)
    out.add_(r2.mul_(-0.5 / 0.134**2).clamp_min_(-700).exp_(), alpha=0.18**2)


@numba.njit(parallel=True, fastmath=True)
def l1dist_into(out: np.ndarray, x: np.ndarray, yt: np.ndarray, scale: float) -> None:
    for i in numba.prange(x.shape[0]):
        row = out[i]
        row[:] = 0
        for c in range(0, x.shape[1], 4):
            a, b, d, e = x[i, c], x[i, c + 1], x[i, c + 2], x[i, c + 3]
            p, q, r, s = yt[c], yt[c + 1], yt[c + 2], yt[c + 3]
            for j in range(row.size):
                row[j] += scale * (abs(a - p[j]) + abs(b - q[j]) + abs(d - r[j]) + abs(e - s[j]))


def gaussian_features(x: np.ndarray) -> Run:
    monomials = PolynomialFeatures(FEATURE_DEGREE).fit(x)
    weights = np.array([math.prod(map(math.factorial, a)) ** -0.5 for a in monomials.powers_])

    def run() -> np.ndarray:
        phi: np.ndarray = monomials.transform(x)
        phi *= weights
        phi *= np.exp(-0.5 * (x * x).sum(1))[:, None]
        return phi

    return run


def gaussian_features_by_recurrence(x: np.ndarray) -> Run:
    """One multiplication a feature, written column by column."""
    terms = [t for p in range(FEATURE_DEGREE + 1) for t in combinations_with_replacement(range(x.shape[1]), p)]
    place = {t: i for i, t in enumerate(terms)}
    out = np.zeros((len(terms), len(x)))

    def run() -> np.ndarray:
        scaled = [np.ascontiguousarray(x.T) / math.sqrt(k) for k in range(1, FEATURE_DEGREE + 1)]
        out[0] = np.exp(-0.5 * (x * x).sum(1))
        for i, t in enumerate(terms[1:], 1):
            np.multiply(out[place[t[:-1]]], scaled[t.count(t[-1]) - 1][t[-1]], out=out[i])
        return out.T

    return run


def peers(w: Workload, x: np.ndarray, y: np.ndarray, v: np.ndarray) -> dict[str, Run]:
    """The peers by name. scikit-learn comes first: its result is the reference."""
    if w.job == "features":
        return {"scikit-learn": gaussian_features(x), "NumPy": gaussian_features_by_recurrence(x)}

    gamma = 1 / w.dim
    tx, ty, tv = map(torch.from_numpy, (x, y, v))

    if w.job == "matvec":
        block = torch.zeros(BLOCK, w.rows, dtype=tx.dtype)
        return {
            "scikit-learn": lambda: np.concatenate([pairwise.rbf_kernel(b, y) @ v for b in np.split(x, 32)]),
            "PyTorch": lambda: torch.cat([sqdist_into(block, b, ty, -gamma).exp_() @ tv for b in tx.split(BLOCK)]),
        }

    out = torch.from_numpy(np.zeros((w.rows, w.rows), x.dtype))

    def in_blocks(fill: Callable[[torch.Tensor, torch.Tensor, torch.Tensor], None]) -> Run:
        def run() -> torch.Tensor:
            for dst, rows in zip(out.split(BLOCK), tx.split(BLOCK), strict=True):
                fill(dst, rows, ty)
            return out

        return run

    def laplace() -> torch.Tensor:
        l1dist_into(out.numpy(), x, np.ascontiguousarray(y.T), -gamma)
        return out.exp_()

    mauna_loa = (
        66**2 * gp.RBF(67)
        + 2.4**2 * gp.RBF(90) * gp.ExpSineSquared(1.3, 1)
        + 0.66**2 * gp.RationalQuadratic(1.2, 0.78)
        + 0.18**2 * gp.RBF(0.134)
    )
    return {
        "gauss": {
            "scikit-learn": lambda: pairwise.rbf_kernel(x, y, gamma),
            "PyTorch": lambda: sqdist_into(out, tx, ty, -gamma).exp_(),
        },
        "poly": {
            "scikit-learn": lambda: pairwise.polynomial_kernel(x, y),
            "PyTorch": lambda: torch.mm(tx * gamma, ty.T, out=out).add_(1).pow_(3),
        },
        "matern": {"scikit-learn": lambda: gp.Matern(2, nu=2.5)(x, y), "PyTorch": in_blocks(matern52_into)},
        "laplace": {"scikit-learn": lambda: pairwise.laplacian_kernel(x, y), "Numba+PyTorch": laplace},
        "co2": {"scikit-learn": lambda: mauna_loa(x, y), "PyTorch": in_blocks(co2_into)},
    }[w.name.split("-")[0]]

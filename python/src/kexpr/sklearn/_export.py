"""Writes a fitted scikit-learn model in kexpr's format. Whatever cannot be written exactly is a ValueError."""

import inspect
import json
import os
import re
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection._search import BaseSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, NuSVC, NuSVR
from sklearn.utils.validation import check_is_fitted

from .._kernel import Kernel
from .._library import call
from . import _estimators as own
from ._gp_kernel import GPKernel

Fields = dict[str, object]

# The arguments of each pairwise kernel. kexpr's prelude has the same names and defaults.
ARGUMENTS = {
    "linear": [],
    "cosine": [],
    "rbf": ["gamma"],
    "laplacian": ["gamma"],
    "chi2": ["gamma"],
    "sigmoid": ["gamma", "coef0"],
    "polynomial": ["degree", "gamma", "coef0"],
}
MATERN = {0.5: "matern12", 1.5: "matern32", 2.5: "matern52", np.inf: "gaussian"}

OWN = own.SVC, own.SVR, own.OneClassSVM, own.Ridge, own.GaussianProcess, own.KernelPCA, own.FeatureMap
# The names of the methods that a prediction goes through, such as _dense_predict and _get_kernel.
PREDICTING = re.compile(r"(?!set_|fit_|inverse_).*(predict|transform|decision|_kernel)|_iter$|_new_points|__getattribute__")


def is_a(model: BaseEstimator, *kinds: type) -> bool:
    """Is isinstance, but refuses a model that predicts in a way of its own."""
    kind = next((kind for kind in kinds if isinstance(model, kind)), None)
    for name in filter(PREDICTING.match, dir(kind) if kind else ()):
        if inspect.getattr_static(model, name) is not inspect.getattr_static(kind, name):
            raise ValueError(f"cannot export a {type(model).__name__}, since it overrides {name}")
    return kind is not None


def dense(values: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(values.toarray() if issparse(values) else values, dtype=np.float64)


def number(value: ArrayLike) -> str:
    """A scalar or a vector in kexpr's language, with every digit."""
    return repr(dense(value).squeeze().tolist())


def pairwise(kernel: object, **values: float | None) -> str:
    if type(kernel) is Kernel:
        return f"({call('formula', source=kernel.source, params=kernel.params, fixed=list(kernel.params))[0]})"
    name = "polynomial" if kernel == "poly" else str(kernel)
    if name not in ARGUMENTS:
        raise ValueError(f"cannot export the kernel {kernel!r}")
    given = [f"{key} = {number(value)}" for key in ARGUMENTS[name] if (value := values[key]) is not None]
    return f"{name}({', '.join(['x', 'y', *given])})"


def covariance(k: kernels.Kernel) -> str:
    """A Gaussian process's kernel, between a new point and a training point."""
    if type(k) is GPKernel:
        return pairwise(k.kernel_)
    match type(k):  # not isinstance, since a subclass may compute anything
        case kernels.Sum:
            return f"({covariance(k.k1)} + {covariance(k.k2)})"
        case kernels.Product:
            return f"{covariance(k.k1)}*{covariance(k.k2)}"
        case kernels.Exponentiation:
            return f"({covariance(k.kernel)})^{number(k.exponent)}"
        case kernels.ConstantKernel:
            return number(k.constant_value)
        case kernels.WhiteKernel:
            return "0"  # the noise shaped the weights, and has no part in a prediction
        case kernels.DotProduct:
            return f"({number(k.sigma_0)}^2 + dot(x, y))"
        case kernels.RBF:
            return f"gaussian(x, y, {number(k.length_scale)})"
        case kernels.Matern if k.nu in MATERN:
            return f"{MATERN[k.nu]}(x, y, {number(k.length_scale)})"
        case kernels.Matern:
            return f"matern(x, y, {number(k.nu)}, {number(k.length_scale)})"
        case kernels.RationalQuadratic:
            return f"rq(x, y, {number(k.length_scale)}, {number(k.alpha)})"
        case kernels.ExpSineSquared:  # the prelude's periodic agrees in one dimension only
            return f"exp(-2*(sin(pi*dist(x, y)/{number(k.periodicity)})/{number(k.length_scale)})^2)"
        case kernels.PairwiseKernel:
            extra = {"degree": None, "coef0": None} | (k.pairwise_kernels_kwargs or {})
            return pairwise(k.metric, gamma=k.gamma, **extra)
    raise ValueError(f"cannot export the kernel {k!r}")


def sums(kind: str, kernel: str, points: ArrayLike, weights: ArrayLike, intercepts: ArrayLike) -> Fields:
    rows, columns = dense(points), dense(weights)
    if rows.ndim != 2:
        raise ValueError("cannot export a model whose points are not rows of numbers")
    if len(rows) == 0:  # an SVR whose tube holds every point is a constant
        rows, columns = np.zeros((1, rows.shape[1])), np.zeros(1)
    columns = columns.reshape(len(rows), -1)
    return {
        "kind": kind,
        "kernel": kernel,
        "columns": {"width": rows.shape[1]},
        "intercepts": (dense(intercepts).ravel() + np.zeros(columns.shape[1] if kind == "regression" else 1)).tolist(),
        "weights": columns.tolist(),
        "points": rows.tolist(),
    }


def support_vector_machine(m: SVC | NuSVC | SVR | NuSVR) -> Fields:
    kernel = pairwise(m.kernel, degree=m.degree, gamma=m._gamma, coef0=m.coef0)
    weights = dense(m.dual_coef_).T
    points = dense(m._BaseLibSVM__Xfit)[m.support_] if callable(m.kernel) else m.support_vectors_
    if isinstance(m, SVR | NuSVR):
        return sums("regression", kernel, points, weights, m.intercept_)
    if len(m.n_support_) != len(m.classes_) or not m.n_support_.all():
        raise ValueError("cannot export a classifier with a class that has no weight; fit it without that class's rows")
    if "" in map(str, m.classes_):
        raise ValueError("cannot export a classifier with an empty label")
    if m.break_ties and len(m.classes_) > 2:
        raise ValueError("cannot export break_ties=True: kexpr gives a tied vote to the first class")
    sign = -1 if len(m.classes_) == 2 else 1  # scikit-learn negates LIBSVM's values for two classes
    fields = sums("classifier", kernel, points, sign * weights, sign * m.intercept_)
    return {"classes": [str(label) for label in m.classes_], "counts": m.n_support_.tolist()} | fields


def own_fields(m: BaseEstimator) -> Fields:
    text = bytes(m.model_)
    if m._model._widens:
        raise ValueError("cannot export a model that was read from LIBSVM's format; save keeps it in that")
    return dict(json.loads(text))


def machine(m: BaseEstimator) -> Fields:
    if is_a(m, *OWN):
        return own_fields(m)
    if is_a(m, SVC, NuSVC, SVR, NuSVR):
        return support_vector_machine(m)
    if is_a(m, KernelRidge):
        if isinstance(m.kernel, kernels.Kernel):
            kernel = covariance(m.kernel)
        else:
            kernel = pairwise(m.kernel, degree=m.degree, gamma=m.gamma, coef0=m.coef0)
        return sums("regression", kernel, m.X_fit_, m.dual_coef_, 0)
    if is_a(m, GaussianProcessRegressor) and hasattr(m, "alpha_"):
        return sums("regression", covariance(m.kernel_), m.X_train_, m.alpha_ * m._y_train_std, m._y_train_mean)
    raise ValueError(f"cannot export {m!r}")


def scaling(s: BaseEstimator) -> Fields:
    if not is_a(s, StandardScaler):
        raise ValueError(f"cannot export the step {s!r}: only a StandardScaler may come first")
    check_is_fitted(s)
    mean = s.mean_ if s.with_mean else np.zeros(s.n_features_in_)
    scale = s.scale_ if s.with_std else np.ones(s.n_features_in_)
    return {"mean": dense(mean).tolist(), "scale": dense(scale).tolist()}


def steps_of(model: BaseEstimator) -> list[BaseEstimator]:
    """What a point goes through, with pipelines opened and searches replaced by their best."""
    if is_a(model, Pipeline):
        return [inner for _, step in model.steps if step not in (None, "passthrough") for inner in steps_of(step)]
    return steps_of(model.best_estimator_) if is_a(model, BaseSearchCV) and hasattr(model, "best_estimator_") else [model]


def export(model: BaseEstimator, path: str | os.PathLike[str]) -> None:
    """Writes the file that `kexpr predict` and `kexpr gen --model` take, for a fitted model or the best one of a search.

    It takes SVC, NuSVC, SVR, NuSVR, KernelRidge, GaussianProcessRegressor (its mean) and kexpr's own estimators, alone
    or in a Pipeline after a StandardScaler. Anything that it cannot export exactly is a ValueError.
    """
    steps = steps_of(model)
    if len(steps) not in (1, 2) or not isinstance(steps[-1], BaseEstimator):
        raise ValueError(f"cannot export {model!r}: it must be a model, alone or after a StandardScaler")
    check_is_fitted(steps[-1])
    fields, first = machine(steps[-1]), steps[0]
    head: Fields = {"version": 1}
    if len(steps) == 2:
        if "scaling" in fields:
            raise ValueError("cannot export a StandardScaler before a model that scales its points itself")
        head["scaling"] = scaling(first)
    if hasattr(first, "feature_names_in_"):
        fields["columns"] = {"width": len(first.feature_names_in_), "names": [str(name) for name in first.feature_names_in_]}
    text = json.dumps(head | fields, allow_nan=False)  # before the old file is touched
    Path(path).write_text(text + "\n", encoding="utf-8")

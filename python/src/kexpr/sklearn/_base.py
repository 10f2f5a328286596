"""What the estimators share: searchable kernel parameters, checks of the data, and the way to package learn."""

from __future__ import annotations

import json
import numbers
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from .._arrays import DOUBLE, Floats, Points, double, floats, points
from .._kernel import Kernel, program
from .._library import call, whole
from .._model import Model

if TYPE_CHECKING:
    from typing_extensions import Self

Params: TypeAlias = Mapping[str, ArrayLike] | None
Seed: TypeAlias = int | np.random.RandomState | None


class Estimator(BaseEstimator):
    _kind: ClassVar[str]  # package learn's
    _merges_rows: ClassVar[bool] = False

    kernel: Kernel | str
    params: Params
    threads: int | None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Also lists, if deep, each value of the kernel as `kernel__NAME`."""
        found: dict[str, Any] = super().get_params(deep)
        if deep and isinstance(self.params, Mapping | None):
            found |= {f"kernel__{name}": value for name, value in program(self.kernel, self.params)[1].items()}
        return found

    def set_params(self, **params: Any) -> Self:
        """Also takes `kernel__NAME` or `params__NAME` for a parameter of the kernel, so that a search can vary it."""
        nested = {key: params.pop(key) for key in list(params) if key.startswith(("kernel__", "params__"))}
        super().set_params(**params)
        if nested:
            self.params = {**(self.params or {}), **{key.split("__", 1)[1]: value for key, value in nested.items()}}
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _validated(self, *data: object, **checks: Any) -> Any:
        return validate_data(self, *data, accept_sparse="csr", dtype=np.float64, order="C", **checks)

    def _fit(self, X: Any, y: ArrayLike | None, weights: Floats | None, **options: float | None) -> None:
        """Fits the model to validated data."""
        target = None if y is None else floats("y", y, DOUBLE)
        rows = None
        if self._merges_rows:
            rows, weights = _distinct(X, target, weights)
            X, target = X[rows], None if target is None else target[rows]
        source, params = program(self.kernel, self.params)
        names = [str(name) for name in getattr(self, "feature_names_in_", ())]
        self._model, self.report_ = Model._fit(
            "fit", self.threads, kind=self._kind, source=source, params=params, names=names, options=options,
            x=double(points("X", X)), target=target, weights=weights, rows=rows,
        )  # fmt: skip

    def _new_points(self, X: Points, dtype: object = np.float64) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, accept_sparse="csr", dtype=dtype, reset=False)

    @property
    def kernel_(self) -> Kernel:
        """The fitted kernel."""
        check_is_fitted(self)
        return self._model.kernel

    @property
    def model_(self) -> Model:
        """The fitted model as it is saved, which needs no scikit-learn."""
        check_is_fitted(self)
        return self._model

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file that `kexpr predict`, `kexpr gen --model` and `kexpr.sklearn.load` take."""
        self.model_.save(path)


def _distinct(X: Any, target: Floats | None, weights: Floats | None) -> tuple[NDArray[np.int64], Floats]:
    """Returns the distinct rows that count, sorted by target and then by value, with their total weights.

    The solver of the support vector machines stops within a gap of the optimum, at a place that depends on the order of
    the rows. This way their order does not matter, and a weight of 2 is exactly a repeated row, as scikit-learn demands.
    """
    ranks = np.empty(X.shape[0], np.int64)
    call("rank", out=ranks, x=double(points("X", X)), target=target)
    rows, totals = np.unique(ranks, return_index=True)[1], np.bincount(ranks, weights).astype(DOUBLE)
    return rows[totals > 0].astype(np.int64), totals[totals > 0]


def row_weights(sample_weight: ArrayLike | None, X: Any) -> Floats:
    weights = floats("sample_weight", _check_sample_weight(sample_weight, X, ensure_non_negative=True), DOUBLE)
    if not weights.any():
        raise ValueError("every sample_weight is zero")
    return weights


def seed(random_state: Seed) -> int | None:
    if isinstance(random_state, numbers.Integral):
        return whole("random_state", int(random_state))
    return int(check_random_state(random_state).randint(2**31 - 1))


def edited(model: Model, **fields: object) -> Model:
    """Returns the model with other values for some keys of its file."""
    return Model(json.dumps(json.loads(bytes(model)) | fields).encode())

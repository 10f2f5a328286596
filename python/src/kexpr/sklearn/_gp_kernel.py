"""A kexpr formula as a kernel of scikit-learn's Gaussian processes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.gaussian_process import kernels

from .._arrays import DOUBLE, Floats, Points, Value, floats, parameter_value
from .._kernel import Kernel, program
from .._library import call
from ._base import Params

if TYPE_CHECKING:
    from typing_extensions import Self

Bounds: TypeAlias = ArrayLike | Literal["fixed"]

_WIDE = (1e-5, 1e5)  # scikit-learn's default


class GPKernel(kernels.Kernel):
    """A formula whose parameters scikit-learn learns, starting from params or the formula's defaults.

    bounds is (low, high) or "fixed" for all parameters, or a dict of those for some. theta has the logarithm of every
    entry that is not fixed, in the order of `Kernel.params`. So a parameter with an entry that is not positive is fixed.
    """

    def __init__(self, kernel: Kernel | str, params: Params = None, bounds: Bounds | Mapping[str, Bounds] = _WIDE) -> None:
        self.kernel, self.params, self._bounds = kernel, params, bounds

    @property
    def kernel_(self) -> Kernel:
        """The kernel with its present values."""
        source, params = program(self.kernel, self.params)
        return _compiled(source, params, ())

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Also lists, if deep, each parameter's value as NAME and its bounds as NAME_bounds."""
        own = {"kernel": self.kernel, "params": self.params, "bounds": self._bounds}
        if not deep:
            return own
        values = self.kernel_.params
        return {**values, **{f"{name}_bounds": self._bounds_of(name) for name in values}, **own}

    def set_params(self, **params: Any) -> Self:
        self.kernel, self.params = params.pop("kernel", self.kernel), params.pop("params", self.params)
        self._bounds = params.pop("bounds", self._bounds)
        names = self.kernel_.params if params else {}
        for key, value in params.items():
            if key in names:
                self.params = {**(self.params or {}), key: value}
            elif key.removesuffix("_bounds") in names:
                self._bounds = {name: self._bounds_of(name) for name in names} | {key.removesuffix("_bounds"): value}
            else:
                raise ValueError(f"{self} has no parameter {key}")
        return self

    def _bounds_of(self, name: str) -> Bounds:
        return self._bounds.get(name, _WIDE) if isinstance(self._bounds, Mapping) else self._bounds

    @property
    def hyperparameters(self) -> list[kernels.Hyperparameter]:
        values = self.kernel_.params
        if isinstance(self._bounds, Mapping) and (strays := set(self._bounds) - set(values)):
            raise ValueError(f"bounds names {sorted(strays)}, and the kernel's parameters are {list(values)}")
        return [
            kernels.Hyperparameter(name, "numeric", self._bounds_of(name) if np.min(value) > 0 else "fixed", np.size(value))
            for name, value in values.items()
        ]

    def _free(self) -> dict[str, Value]:
        values = self.kernel_.params
        return {h.name: values[h.name] for h in self.hyperparameters if not h.fixed}

    @property
    def theta(self) -> Floats:
        return np.asarray(np.log(np.concatenate([np.empty(0), *map(np.ravel, self._free().values())])))

    @theta.setter
    def theta(self, theta: ArrayLike) -> None:
        entries, free = np.exp(floats("theta", theta, DOUBLE)), self._free()
        if entries.shape != (size := sum(map(np.size, free.values())),):
            raise ValueError(f"theta has the shape {entries.shape}, and needs {size} entries")
        for name, old in free.items():
            free[name], entries = entries[: np.size(old)].reshape(np.shape(old)).tolist(), entries[np.size(old) :]
        self.params = {**(self.params or {}), **free}

    def __call__(self, X: Points, Y: Points | None = None, eval_gradient: bool = False) -> Any:
        """Returns the Gram matrix and, with eval_gradient, its derivatives by theta along a third axis."""
        X, Y = _double(X), None if Y is None else _double(Y)
        if not eval_gradient:
            return self.kernel_(X, Y)
        values, free = self.kernel_.params, self._free()
        kernel = _compiled(self.kernel_.source, values, tuple(name for name in values if name not in free))
        gram, derivatives = kernel.gradient(X, Y)
        by_theta, at = np.empty((sum(map(np.size, free.values())), *gram.shape)), 0
        for name, value in free.items():
            size = np.size(value)
            np.multiply(
                derivatives[name].reshape(size, *gram.shape), np.reshape(value, (size, 1, 1)), out=by_theta[at : at + size]
            )
            at += size
        return gram, np.moveaxis(by_theta, 0, -1)

    def diag(self, X: Points) -> Floats:
        return self.kernel_.diag(_double(X))

    def is_stationary(self) -> bool:
        """Reports whether the kernel is proved to depend on x - y alone."""
        k = self.kernel_
        return bool(call("stationary", source=k.source, params=k.params))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GPKernel) and (self.kernel_, self.hyperparameters) == (other.kernel_, other.hyperparameters)

    def __repr__(self) -> str:
        k = self.kernel_
        shown = {
            name: np.array2string(np.array(value), separator=", ", formatter={"all": "{:.3g}".format})
            for name, value in k.params.items()
        }
        return f"GPKernel({k.source!r}, {{{', '.join(f'{name!r}: {text}' for name, text in shown.items())}}})"


def _double(X: Any) -> Any:
    """A process's factors need all the digits, whatever the points have."""
    return X.astype(DOUBLE, copy=False) if hasattr(X, "tocsr") else np.atleast_2d(floats("X", X, DOUBLE))


# An optimiser clones the kernel at every step, so compiled code is kept here, by formula and constants.
_recent: dict[tuple[str, str], Kernel] = {}


def _compiled(source: str, params: Mapping[str, ArrayLike], constants: tuple[str, ...]) -> Kernel:
    most_kept = 64
    key = source, repr([(name, np.shape(value), name in constants and value) for name, value in sorted(params.items())])
    if (kernel := _recent.get(key)) is None:
        if len(_recent) >= most_kept:
            _recent.clear()
        kernel = _recent[key] = Kernel(source, **params)._with_constants(constants)
    values = {name: parameter_value(name, value) for name, value in params.items() if name not in constants}
    if not values.items() <= kernel.params.items():
        kernel = _recent[key] = kernel.with_params(**values)
    return kernel

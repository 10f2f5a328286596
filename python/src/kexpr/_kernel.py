"""Kernels, and what they compute."""

import copy
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import DOUBLE, SINGLE, Floats, Matrix, Points, Rows, Value, double, floats, is_sparse, points, rounded
from ._library import Handle, KexprError, call, library, whole

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator

# Up to so many coordinates of pairs, a Gram matrix takes too short a time to need Ctrl-C.
_SMALL = 1 << 18


class Kernel:
    """A formula with a value for each parameter, as in `Kernel("a*matern52(x, y, l)", a=2, l=[1, 3])`.

    Points are rows: of an array, a list, a data frame or a sparse matrix. A result is float32 if all
    inputs are, and otherwise float64. A kernel never changes, and any number of threads may share it.
    """

    def __init__(self, source: str, /, **params: ArrayLike) -> None:
        self._source, self._threads = source, 0
        self._fixed: Sequence[str] = ()
        self._compile("compile", None, params)

    def _compile(self, op: str, of: Handle | None, params: Mapping[str, ArrayLike]) -> None:
        handle = Handle()
        listed = call(
            op, of, keep=handle, source=self._source, params=params, fixed=self._fixed, options={"threads": self._threads}
        )
        self._params: dict[str, Value] = {param["name"]: param["value"] for param in listed}
        self._handle: Handle | None = handle

    def _compiled(self) -> Handle:
        # A kernel that was unpickled waits until it is used. Then a fault reaches the caller, and does not kill a pool's worker.
        if self._handle is None:
            self._compile("compile", None, self._params)
        assert self._handle is not None
        return self._handle

    @property
    def source(self) -> str:
        """The formula as it was typed."""
        return self._source

    @property
    def params(self) -> dict[str, Value]:
        """The value of every parameter, in the order of the derivatives."""
        return copy.deepcopy(self._params)

    @property
    def threads(self) -> int | None:
        """The most threads that one call uses, or None for one on each core."""
        return self._threads or None

    def with_params(self, /, **params: ArrayLike) -> "Kernel":
        """Returns a copy with other values, which shares the compiled code."""
        other = copy.copy(self)
        other._compile("with", self._compiled(), params)
        return other

    def with_threads(self, threads: int | None) -> "Kernel":
        """Returns a copy that uses at most so many threads. Results do not depend on it."""
        other = copy.copy(self)  # which drops the handle, as pickling does
        other._threads = whole("threads", threads, 1) or 0
        return other

    def _with_constants(self, names: Sequence[str]) -> "Kernel":
        """Returns a copy in which these are no longer parameters. It cannot be pickled."""
        other = copy.copy(self)
        other._fixed = names
        other._compile("compile", None, self._params)
        return other

    def __call__(self, X: Points, Y: "Points | None" = None) -> Floats:
        """Returns the Gram matrix of the rows of X and Y, or of X with itself. For two vectors it is one number."""
        if Y is not None and _is_vector(X) and _is_vector(Y):  # as scikit-learn's pairwise_kernels calls it
            value: Floats = self(np.asanyarray(X)[None], np.asanyarray(Y)[None])[0, 0]
            return value
        x, y = _pair(X, Y)
        rows, dim = x.shape
        cols = y.shape[0]
        handle = self._handle or self._compiled()
        if isinstance(x, Rows) or isinstance(y, Rows) or x.dtype != y.dtype:
            out = np.empty((rows, cols))
            call("gram", handle, out=out, **_doubles(x, y))
            return rounded(out, x, y)
        out = np.empty((rows, cols), x.dtype)
        if rows * cols * dim <= _SMALL:
            first = x.ctypes.data
            second = first if y is x else y.ctypes.data
            if library().kexprSmallGram(handle.number, x.itemsize == 4, out.ctypes.data, first, second, rows, cols, dim):
                return out
        call("gram", handle, out=out, x=x, y=y)
        return out

    def diag(self, X: Points) -> Floats:
        """Returns k(x, x) for each row of X."""
        x = points("X", X)
        out = np.empty(x.shape[0])
        call("diag", self._compiled(), out=out, x=double(x))
        return rounded(out, x)

    def gradient(self, X: Points, Y: "Points | None" = None) -> tuple[Floats, dict[str, Floats]]:
        """Returns the Gram matrix, and its derivative by each parameter. A vector's or a matrix's axes come first."""
        x, y = _pair(X, Y)
        out = np.empty((1 + self._size(), x.shape[0], y.shape[0]))
        call("grad", self._compiled(), out=out.reshape(-1, y.shape[0]), **_doubles(x, y))
        matrices = rounded(out, x, y)
        return matrices[0], self._by_name(matrices[1:])

    def weighted_gradient(self, X: Points, Y: "Points | None", W: ArrayLike) -> dict[str, Floats]:
        """Returns the derivative of `(W * k(X, Y)).sum()` by each parameter, and never holds those of the matrix."""
        x, y = _pair(X, Y)
        w, out = floats("W", W), np.empty(self._size())
        if w.shape != (x.shape[0], y.shape[0]):
            raise KexprError(f"W has the shape {w.shape}, and the Gram matrix {(x.shape[0], y.shape[0])}")
        call("weighted", self._compiled(), out=out, w=double(w), **_doubles(x, y))
        return self._by_name(rounded(out, x, y, w))

    def _size(self) -> int:
        return sum(np.size(value) for value in self._params.values())

    def _by_name(self, stack: Floats) -> dict[str, Floats]:
        parts = {}
        for name, value in self._params.items():
            parts[name] = stack[: np.size(value)].reshape(np.shape(value) + stack.shape[1:])
            stack = stack[np.size(value) :]
        return parts

    def matvec(self, X: Points, Y: "Points | None", V: ArrayLike, *, tol: float | None = None) -> Floats:
        """Returns `k(X, Y) @ V` for a vector or a matrix, and never holds the Gram matrix.

        With tol, each kernel value may be off by so much, and a feature map is used if that is quicker.
        """
        return _product(self._compiled(), *_pair(X, Y), V, tol)

    def operator(self, X: Points, Y: "Points | None" = None, *, tol: float | None = None) -> "LinearOperator[np.floating[Any]]":
        """Returns the Gram matrix as a SciPy LinearOperator, whose products are those of `matvec`."""
        from ._operator import GramOperator

        return GramOperator(self, *_pair(X, Y), tol)

    def _transposed(self) -> Handle:
        handle = Handle()
        call("transposed", keep=handle, source=self._source, params=self._params, options={"threads": self._threads})
        return handle

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_handle": None}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Kernel) and (self._source, self._params) == (other._source, other._params)

    def __hash__(self) -> int:
        return hash(self._source)

    def __repr__(self) -> str:
        return f"Kernel({', '.join([repr(self._source), *(f'{name}={value}' for name, value in self._params.items())])})"

    def _repr_latex_(self) -> str:
        return f"$k(x, y) = {call('formula', source=self._source)[1]}$"


def _is_vector(values: Any) -> bool:
    return bool(np.ndim(values) == 1) and not is_sparse(values)


def _pair(X: Points, Y: "Points | None") -> tuple[Matrix, Matrix]:
    x = points("X", X)
    y = x if Y is None or Y is X else points("Y", Y)
    if x.shape[1] != y.shape[1]:
        raise KexprError(f"X has {x.shape[1]} columns and Y has {y.shape[1]}")
    return x, y


def _doubles(x: Matrix, y: Matrix) -> dict[str, Any]:
    wide = double(x)
    return {"x": wide, "y": wide if y is x else double(y)}


def _product(kernel: Handle, x: Matrix, y: Matrix, V: ArrayLike, tol: float | None) -> Floats:
    v = floats("V", V)
    if v.ndim not in (1, 2) or len(v) != y.shape[0]:
        raise KexprError(f"V has the shape {v.shape}, and needs a row for each of {y.shape[0]} points")
    single = tol is None and all(isinstance(m, np.ndarray) and m.dtype == SINGLE for m in (x, y, v))
    out = np.empty((x.shape[0], *v.shape[1:]), SINGLE if single else DOUBLE)
    if out.size:
        arrays: dict[str, Any] = {"x": x, "y": y, "v": v} if single else _doubles(x, y) | {"v": double(v)}
        call("mul", kernel, out=out, options={"tol": tol}, **arrays)
    return rounded(out, x, y, v)


def as_kernel(kernel: Kernel | str) -> Kernel:
    return kernel if isinstance(kernel, Kernel) else Kernel(kernel)


def program(kernel: Kernel | str, params: Mapping[str, ArrayLike] | None) -> tuple[str, dict[str, ArrayLike]]:
    """Returns a kernel's formula, and its values overridden by params."""
    if not isinstance(params, Mapping | None):
        raise TypeError(f"params must be a dict of values, not {type(params).__name__}")
    if isinstance(kernel, Kernel):
        return kernel.source, {**kernel.params, **(params or {})}
    return kernel, dict(params or {})

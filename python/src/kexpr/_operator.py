"""The Gram matrix for SciPy's solvers. It is apart since SciPy is optional."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator

from ._arrays import Matrix
from ._kernel import Kernel, _product
from ._library import Handle


class GramOperator(LinearOperator):
    def __init__(self, kernel: Kernel, x: Matrix, y: Matrix, tol: float | None) -> None:
        super().__init__(np.result_type(x.dtype, y.dtype), (x.shape[0], y.shape[0]))  # type: ignore[call-arg]  # the stubs omit it
        self._kernel, self._x, self._y, self._tol = kernel, x, y, tol
        self._swapped: Handle | None = None

    def _times(self, kernel: Handle, x: Matrix, y: Matrix, v: NDArray[Any]) -> NDArray[Any]:
        if np.iscomplexobj(v):
            return self._times(kernel, x, y, v.real) + 1j * self._times(kernel, x, y, v.imag)
        return _product(kernel, x, y, v, self._tol)

    def _matmat(self, v: NDArray[Any]) -> NDArray[Any]:
        return self._times(self._kernel._compiled(), self._x, self._y, v)

    def _rmatmat(self, v: NDArray[Any]) -> NDArray[Any]:
        self._swapped = self._swapped or self._kernel._transposed()  # a formula need not be symmetric
        return self._times(self._swapped, self._y, self._x, v)

    _matvec, _rmatvec = _matmat, _rmatmat

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_swapped": None}

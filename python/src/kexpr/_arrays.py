"""Brings what users hold into the layouts that Go reads, with no copy where it is in one already."""

import sys
from typing import TYPE_CHECKING, Any, Final, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

if TYPE_CHECKING:
    from scipy.sparse import sparray, spmatrix

Floats: TypeAlias = NDArray[np.floating[Any]]
Points: TypeAlias = "ArrayLike | sparray | spmatrix"
Value: TypeAlias = float | list[float] | list[list[float]]

SINGLE, DOUBLE = np.dtype(np.float32), np.dtype(np.float64)
_PLAIN: Final = ("C_CONTIGUOUS", "ALIGNED")


class Rows(NamedTuple):
    """A sparse matrix as compressed rows, in which columns ascend."""

    shape: tuple[int, int]
    starts: NDArray[np.int64]
    columns: NDArray[np.int64]
    values: Floats

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.values.dtype

    @property
    def ndim(self) -> int:
        return 2


Matrix: TypeAlias = NDArray[Any] | Rows


def floats(name: str, values: object, dtype: DTypeLike | None = None) -> Floats:
    """Returns a C-ordered array of dtype. By default float32 stays, and all else becomes float64."""
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries")
    array = np.asarray(values)
    if array.dtype.kind not in "fiubO":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    if dtype is None:
        dtype = SINGLE if array.dtype.type is np.float32 else DOUBLE
    try:
        return np.require(array, dtype, _PLAIN)
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(f"{name} must hold real numbers: {error}") from None


def is_sparse(values: object) -> bool:
    sparse = sys.modules.get("scipy.sparse")  # unless it is loaded, nothing is one of its matrices
    return sparse is not None and bool(sparse.issparse(values))


def points(name: str, values: Points) -> Matrix:
    """Returns a matrix with a row for each point, and at least one."""
    if type(values) is np.ndarray and (values.dtype is DOUBLE or values.dtype is SINGLE) and values.flags.carray:
        matrix: Matrix = values
    else:
        matrix = _compressed(name, values) if is_sparse(values) else floats(name, values)
    if len(matrix.shape) != 2:
        raise ValueError(
            f"{name} must have a row for each point, but its shape is {matrix.shape}; one column is {name}.reshape(-1, 1)"
        )
    if 0 in matrix.shape:
        raise ValueError(f"{name} is empty: its shape is {matrix.shape}")
    return matrix


def _compressed(name: str, values: Any) -> Rows:
    if hasattr(values, "check_format"):
        values.check_format()  # Go would follow a damaged index anywhere
    rows = values.tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return Rows(
        rows.shape, np.require(rows.indptr, np.int64, _PLAIN), np.require(rows.indices, np.int64, _PLAIN), floats(name, rows.data)
    )


def double(matrix: Matrix) -> Matrix:
    if isinstance(matrix, Rows):
        return matrix._replace(values=matrix.values.astype(DOUBLE, copy=False))
    return matrix.astype(DOUBLE, copy=False)


def rounded(result: Floats, *inputs: Matrix) -> Floats:
    """Returns a result in float32 if all its inputs are."""
    if any(matrix.dtype != SINGLE for matrix in inputs):
        return result
    try:
        with np.errstate(over="raise", under="ignore"):
            return result.astype(SINGLE, copy=False)
    except FloatingPointError:
        raise ValueError("the result overflows float32; give the points as float64") from None


def describe(matrix: Matrix) -> dict[str, int]:
    """Says where an array lies. One with one axis is a column."""
    rows, cols = (*matrix.shape, 1)[:2]
    shape = {"rows": rows, "cols": cols, "single": matrix.dtype == SINGLE}
    if isinstance(matrix, Rows):
        return shape | {
            "data": matrix.values.ctypes.data,
            "starts": matrix.starts.ctypes.data,
            "columns": matrix.columns.ctypes.data,
        }
    return shape | {"data": matrix.ctypes.data}


def parameter_value(name: str, value: ArrayLike) -> Value:
    array = floats(f"parameter {name}", value, DOUBLE)
    if array.ndim > 2 or array.size == 0 or not np.isfinite(array).all():
        raise ValueError(f"parameter {name} must be a finite number, or a vector or matrix of them, not {value!r}")
    plain: Value = array.tolist()
    return plain

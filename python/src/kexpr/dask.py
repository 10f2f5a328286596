"""Kernels on Dask arrays, for data that no one machine holds. Results are lazy, and every worker needs kexpr.

A task uses one thread, since Dask runs one on each core, unless the kernel comes from `with_threads`.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import dask.array as da
import numpy as np
from dask.delayed import Delayed, delayed
from numpy.typing import ArrayLike, NDArray

from ._arrays import DOUBLE, SINGLE, Floats, double, floats, points
from ._kernel import Kernel, as_kernel
from ._library import KexprError, call, whole
from ._model import Model

if TYPE_CHECKING:
    from .sklearn._base import Estimator

__all__ = ["gram", "matvec", "predict", "ridge"]

Chunked: TypeAlias = da.Array | ArrayLike


def _for_tasks(kernel: Kernel | str) -> Kernel:
    k = as_kernel(kernel)
    return k.with_threads(k.threads or 1)


def _bands(name: str, values: Chunked, axes: tuple[int, ...] = (2,), like: da.Array | None = None) -> da.Array:
    """Returns the array in chunks of whole rows, none empty, which are those of `like` if it is given."""
    array = da.asarray(values)
    if np.isnan(array.shape).any():
        raise KexprError(f"the sizes of the chunks of {name} are unknown; call {name}.compute_chunk_sizes() first")
    if array.ndim not in axes or array.size == 0 or like is not None and len(array) != len(like):
        each = "point" if like is None else f"of {len(like)} points"
        raise KexprError(f"{name} has the shape {array.shape}, and needs a row for each {each}")
    heights = tuple(height for height in (array if like is None else like).chunks[0] if height)
    bands: da.Array = array.rechunk((heights, *array.shape[1:]))
    return bands


def _pair(X: Chunked, Y: Chunked | None) -> tuple[da.Array, da.Array]:
    x = _bands("X", X)
    y = x if Y is None else _bands("Y", Y)
    if x.shape[1] != y.shape[1]:
        raise KexprError(f"X has {x.shape[1]} columns and Y has {y.shape[1]}")
    return x, y


def _tops(bands: da.Array) -> NDArray[np.int64]:
    return np.cumsum([0, *bands.chunks[0][:-1]])


def _blockwise(compute: Callable[..., Floats], axes: str, x: da.Array, y: da.Array, *more: Any, **options: Any) -> da.Array:
    """Applies compute to each pair of a band of x, on axis i, and one of y, on axis j."""
    empty = np.empty((0,) * len(axes), SINGLE if all(a.dtype == SINGLE for a in (x, y, *more[::2])) else DOUBLE)
    places = da.from_array(_tops(x), chunks=1), "i", da.from_array(_tops(y), chunks=1), "j"
    sizes = {"i": x.chunks[0], "j": y.chunks[0]} | options.pop("adjust_chunks", {})
    result: da.Array = da.blockwise(
        partial(_located, compute), axes, *places, x, "ia", y, "jb", *more,
        adjust_chunks=sizes, align_arrays=False, concatenate=True, meta=empty, **options,
    )  # fmt: skip
    return result


def _located(compute: Callable[..., Floats], top: NDArray[np.int64], left: NDArray[np.int64], *blocks: Floats) -> Floats:
    try:
        return compute(*blocks)
    except KexprError as error:
        raise KexprError(f"counting from row {top[0]} of X and row {left[0]} of Y: {error}") from None


def gram(kernel: Kernel | str, X: Chunked, Y: Chunked | None = None) -> da.Array:
    """Returns the Gram matrix, with a block for each pair of chunks of rows."""
    return _blockwise(_for_tasks(kernel), "ij", *_pair(X, Y), token="kexpr-gram")


def matvec(kernel: Kernel | str, X: Chunked, Y: Chunked | None, V: Chunked) -> da.Array:
    """Returns `gram(kernel, X, Y) @ V` for a vector or a matrix. No block of the Gram matrix is ever held."""
    x, y = _pair(X, Y)
    v = _bands("V", V, (1, 2), like=y)
    shares = _blockwise(
        partial(_share_of_product, _for_tasks(kernel)), "ijk"[: v.ndim + 1], x, y, v, "jk"[: v.ndim],
        adjust_chunks={"j": 1}, token="kexpr-matvec",
    )  # fmt: skip
    total: da.Array = shares.sum(axis=1)
    return total


def _share_of_product(kernel: Kernel, x: Floats, y: Floats, v: Floats) -> Floats:
    return kernel.matvec(x, y, v)[:, None]


def ridge(
    kernel: Kernel | str,
    X: Chunked,
    y: Chunked,
    centers: int | ArrayLike,
    *,
    alpha: float = 1.0,
    fit_intercept: bool = False,
    sample_weight: Chunked | None = None,
    random_state: int = 0,
) -> Delayed:
    """Returns ridge regression on centres, which computes to a `kexpr.Model`. Each chunk adds its share to the normal equations.

    centers is the points themselves, or how many rows to draw: those that `kexpr.sklearn.Ridge` draws with that random_state.
    """
    k, x = _for_tasks(kernel), _bands("X", X)
    if np.ndim(centers) == 0:
        count: Any = centers
        draw = {"rows": len(x), "centers": whole("centers", count, 1), "seed": whole("random_state", random_state)}
        centers = x[call("centers", options=draw)]
    chosen = _bands("centers", centers)
    if chosen.shape[1] != x.shape[1]:
        raise KexprError(f"X has {x.shape[1]} columns and centers has {chosen.shape[1]}")
    weights = da.ones(len(x), chunks=x.chunks[:1]) if sample_weight is None else sample_weight
    arrays = x, _bands("y", y, (1,), like=x), _bands("sample_weight", weights, (1,), like=x)
    options = {"alpha": alpha, "fit_intercept": bool(fit_intercept)}
    setting = delayed(_setting)(k, chosen.rechunk(-1).to_delayed()[0, 0], options)
    chunks = zip(_tops(x), *(array.to_delayed().ravel() for array in arrays), strict=True)
    shares = [delayed(_share_of_equations)(setting, *chunk) for chunk in chunks]
    while len(shares) > 1:
        shares = [delayed(sum)(shares[at : at + 4]) for at in range(0, len(shares), 4)]
    model: Delayed = delayed(_solve)(setting, shares[0])
    return model


def _setting(kernel: Kernel, centers: Floats, options: dict[str, float]) -> dict[str, Any]:
    options = {"threads": kernel.threads or 1, **options}
    return {"source": kernel.source, "params": kernel.params, "options": options, "centers": double(points("centers", centers))}


def _share_of_equations(setting: dict[str, Any], top: int, x: Floats, y: Floats, weights: Floats) -> Floats:
    request = setting | {"options": setting["options"] | {"top": top}}
    target, weights = floats("y", y, DOUBLE), floats("sample_weight", weights, DOUBLE)
    return np.frombuffer(call("sum", raw=True, x=double(points("X", x)), target=target, weights=weights, **request))


def _solve(setting: dict[str, Any], sums: Floats) -> Model:
    return Model._fit("solve", None, sums=floats("sums", sums), **setting)[0]


def predict(fitted: "Model | Estimator", X: Chunked) -> da.Array:
    """Returns the predictions of a model, or of an estimator's `model_`, chunk by chunk."""
    model = fitted if isinstance(fitted, Model) else fitted.model_
    x = _bands("X", X)
    empty: NDArray[Any] = np.empty(0, SINGLE if x.dtype == SINGLE else DOUBLE) if model.classes is None else model.classes[:0]
    shape: dict[str, Any] = {"drop_axis": 1}
    if model.classes is None and (model.kind != "regression" or model.outputs > 1):
        empty, shape = empty.reshape(0, 0), {"chunks": (x.chunks[0], model.outputs)}
    one_thread = delayed(Model)(bytes(model), threads=1)
    result: da.Array = da.map_blocks(_predict, x, one_thread, meta=empty, **shape)
    return result


def _predict(x: Floats, model: Model) -> NDArray[Any]:
    return model.predict(x)

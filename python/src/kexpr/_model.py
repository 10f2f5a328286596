"""Fitted models, and their files."""

import os
import warnings
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats, Matrix, Points, Value, double, points, rounded
from ._kernel import Kernel
from ._library import FitWarning, Handle, KexprError, call, whole


class Model:
    """A fitted model, as `kexpr fit` writes it. It comes from `kexpr.load`, an estimator or `kexpr.dask.ridge`.

    It takes points unscaled. If both it and a data frame name their columns, they are matched by name.
    """

    kind: Literal["classifier", "regression", "pca", "features"]
    dim: int  # the columns of a point; a LIBSVM model also takes more
    columns: list[str] | None
    classes: NDArray[Any] | None  # sorted; numbers if every label is one
    outputs: int  # for each point: values, components, features or a classifier's decisions
    has_probabilities: bool
    has_deviations: bool

    def __init__(self, text: bytes, *, threads: int | None = None) -> None:
        """Reads the contents of a model's file."""
        self._open("load", threads, text=np.frombuffer(text, np.uint8))

    @classmethod
    def _fit(cls, op: str, threads: int | None, **request: Any) -> tuple["Model", Any]:
        """Returns the model that an operation fits, and its report."""
        model = cls.__new__(cls)
        reply = model._open(op, threads, **request)
        for warning in reply["warnings"]:
            warnings.warn(warning, FitWarning, stacklevel=4)
        return model, reply.get("report")

    def _open(self, op: str, threads: int | None, options: dict[str, float | None] | None = None, **request: Any) -> Any:
        handle = Handle()
        reply = call(op, keep=handle, options={"threads": whole("threads", threads, 1), **(options or {})}, **request)
        facts = reply["model"]
        self.kind, self.dim, self.columns, self.outputs = facts["kind"], facts["dim"], facts["names"], facts["outputs"]
        self.classes = facts["classes"] and _labels(facts["classes"])
        self.has_probabilities, self.has_deviations = facts["has_probabilities"], facts["has_deviations"]
        self._source: str = facts["source"]
        self._params: dict[str, Value] = {param["name"]: param["value"] for param in facts["params"]}
        self._widens: bool = facts["widens"]
        self._intercepts: list[float] | None = facts["intercepts"]
        self._threads = threads
        self._state: Handle | bytes = handle
        return reply

    def _opened(self) -> Handle:
        if isinstance(text := self._state, bytes):  # unpickled: see Kernel._compiled
            self._open("load", self._threads, text=np.frombuffer(text, np.uint8))
        assert isinstance(self._state, Handle)
        return self._state

    @property
    def kernel(self) -> Kernel:
        """The kernel, with the values that were given or learned."""
        return Kernel(self._source, **self._params)

    def _points(self, X: Points) -> Matrix:
        frame: Any = X
        names = list(getattr(frame, "columns", ()))
        if self.columns and names and names != self.columns and all(isinstance(name, str) for name in names):
            if missing := [name for name in self.columns if name not in names]:
                raise KexprError(f"X lacks the model's columns {missing}")
            X = frame[self.columns]
        return points("X", X)

    def _apply(self, op: str, X: Points, *cols: int) -> Floats:
        x = self._points(X)
        out = np.empty((x.shape[0], *cols))
        call(op, self._opened(), out=out, x=double(x))
        return rounded(out, x)

    def _places(self, X: Points) -> NDArray[np.int64]:
        x = self._points(X)
        out = np.empty(x.shape[0], np.int64)
        call("classify", self._opened(), out=out, x=double(x))
        return out

    def predict(self, X: Points) -> NDArray[Any]:
        """Returns each row's label, value, components or features."""
        if self.classes is not None:
            return self.classes[self._places(X)]
        return self._apply("predict", X) if self.kind == "regression" and self.outputs == 1 else self.values(X)

    def values(self, X: Points) -> Floats:
        """Returns a matrix of the outputs. A classifier's are its decisions for the pairs of classes (0, 1), (0, 2), ...,
        each positive for the second of its pair."""
        return self._apply("predict", X, self.outputs)

    def probabilities(self, X: Points) -> Floats:
        """Returns the probability of each of the classes at each row."""
        return self._apply("probabilities", X, 1 if self.classes is None else len(self.classes))

    def deviations(self, X: Points) -> Floats:
        """Returns the standard deviation that a Gaussian process gives a new observation at each row, noise included."""
        return self._apply("deviations", X)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file that `kexpr predict` and `kexpr gen --model` take. An old one is replaced whole or not at all."""
        model = self._opened()
        try:
            call("save", model, path=np.frombuffer(os.fsencode(path), np.uint8))
        except KexprError as error:
            raise OSError(str(error)) from None

    def __bytes__(self) -> bytes:
        """The contents of the model's file."""
        return self._state if isinstance(self._state, bytes) else bytes(call("encode", self._state, raw=True))

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_state": bytes(self)}

    def __repr__(self) -> str:
        return f"<kexpr.Model: {self.kind} with the kernel {self._source!r} on {self.dim} columns>"


def _labels(texts: list[str]) -> NDArray[Any]:
    """A file's labels are text. They become numbers if no spelling is lost that way."""
    try:
        numbers = [int(text) if text.lstrip("-").isdigit() else float(text) for text in texts]
    except ValueError:
        return np.array(texts)
    labels = np.array(numbers)
    kept = list(map(str, numbers)) == texts and labels.tolist() == numbers and len(set(numbers)) == len(texts)
    return labels if kept and labels.dtype.kind != "O" and np.isfinite(labels).all() else np.array(texts)


def load(path: str | os.PathLike[str], *, threads: int | None = None) -> Model:
    """Reads any model file that `kexpr predict` takes, LIBSVM's too."""
    try:
        return Model(Path(path).read_bytes(), threads=threads)
    except KexprError as error:
        raise KexprError(f"{os.fspath(path)}: {error}") from None

"""Calls into the Go library. Its side of the protocol is in python/bridge."""

import ctypes
import itertools
import json
import math
import numbers
import os
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from ._arrays import Matrix, describe, parameter_value


class KexprError(ValueError):
    """A fault in a formula, in data or in a model's file. In a formula, `line` and `column` place it, from 1."""

    line: int | None = None
    column: int | None = None


class ForkError(RuntimeError):
    """kexpr was called in a process that was forked after its parent had used kexpr."""


class FitWarning(UserWarning):
    """A reason to doubt a fitted model."""


_library: ctypes.CDLL | None = None
_process = 0  # that loaded it
_numbers = itertools.count(1)
_in_use: dict[int, object] = {}  # what a running call points into, so that no interrupt frees it early


def library() -> ctypes.CDLL:
    """Loads the library on first use, so that a program may still fork after the import. Its calls release the GIL."""
    global _library, _process
    if _library is None:
        _process = os.getpid()
        _library = _load()
    if _process != os.getpid():
        raise ForkError(
            "kexpr cannot run in a process that was forked after its parent used kexpr, since Go does not survive fork; "
            'start workers with multiprocessing.get_context("spawn"), or use threads or joblib'
        )
    return _library


def _load() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(Path(__file__).with_name("libkexpr.dll" if sys.platform == "win32" else "libkexpr.so")))
    number, size, address, flag = ctypes.c_uint64, ctypes.c_ssize_t, ctypes.c_void_p, ctypes.c_bool
    signatures: dict[str, tuple[type | None, list[type]]] = {
        "kexprStart": (None, [number, ctypes.c_char_p, size]),
        "kexprWait": (size, [number]),
        "kexprRead": (flag, [number, address]),
        "kexprRelease": (None, [number]),
        "kexprSmallGram": (flag, [number, flag, address, address, address, size, size, size]),
    }
    for name, signature in signatures.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = signature
    return loaded


class Handle:
    """The number of an object in Go, which lives as long as this does."""

    def __init__(self) -> None:
        self.number = next(_numbers)

    def __del__(self) -> None:
        if _library is not None and _process == os.getpid():
            _library.kexprRelease(self.number)


def call(
    op: str,
    of: Handle | None = None,
    *,
    keep: Handle | None = None,
    source: str = "",
    params: Mapping[str, ArrayLike] | None = None,
    fixed: Sequence[str] = (),
    kind: str = "",
    names: Sequence[str] = (),
    options: Mapping[str, float | None] | None = None,
    raw: bool = False,
    **arrays: Matrix | None,
) -> Any:
    """Runs an operation, on the object `of` if it needs one, and returns its JSON or, if raw, its bytes."""
    if not isinstance(source, str):
        raise TypeError(f"a formula is a str, not {type(source).__name__}")
    request = {
        "op": op,
        "object": of and of.number,
        "keep": keep and keep.number,
        "source": source,
        "params": {name: parameter_value(name, value) for name, value in (params or {}).items()},
        "fixed": fixed,
        "kind": kind,
        "names": names,
        "options": {name: _option(name, value) for name, value in (options or {}).items() if value is not None},
        "arrays": {name: describe(array) for name, array in arrays.items() if array is not None},
    }
    text, go, number = json.dumps(request).encode(), library(), next(_numbers)

    def release() -> None:
        go.kexprRelease(number)
        _in_use.pop(number, None)

    try:
        _in_use[number] = arrays, keep
        go.kexprStart(number, text, len(text))
        while (length := go.kexprWait(number)) < 0:
            pass  # Python acts on Ctrl-C here
        reply = ctypes.create_string_buffer(length)
        succeeded = go.kexprRead(number, reply)
        release()
    except BaseException:
        # A few steps in Go cannot stop half way. They end in the background, and nobody waits long.
        stopping = threading.Thread(target=release, daemon=True)
        stopping.start()
        stopping.join(0.5)
        raise
    if not succeeded:
        raise _exception(**json.loads(reply.raw))
    return reply.raw if raw else json.loads(reply.raw)


def _option(name: str, value: float) -> float:
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise KexprError(f"{name} must be a finite number, not {value!r}")
    return float(value)


def whole(name: str, value: int | None, least: int = 0) -> int | None:
    """Checks an optional count, which must cross to Go as a float."""
    if value is not None and not (isinstance(value, numbers.Integral) and least <= int(value) <= 2**53):
        raise KexprError(f"{name} must be a whole number from {least} to 2^53, not {value!r}")
    return value


def _exception(message: str, line: int, column: int, errno: int, bug: bool) -> Exception:
    if bug:
        return RuntimeError(message)
    if errno:
        return OSError(errno, message)
    error = KexprError(message)
    if line:
        error.line, error.column = line, column
    return error

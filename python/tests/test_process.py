"""Threads, signals, handles and other processes."""

import gc
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kexpr
from kexpr._library import call

X = np.random.default_rng(0).normal(size=(50, 3))


def test_ctrl_c_stops_a_call_that_released_the_gil():
    x = np.zeros((4_000_000, 1)) + np.arange(4_000_000)[:, None]  # hours of work
    k, main = kexpr.Kernel("rq(x, y, 1, 0.3)").with_threads(1), threading.get_ident()
    assert k([[1]]) == 1
    gc.collect()
    held = call("count")
    others = set(threading.enumerate())
    timer = threading.Timer(0.3, signal.pthread_kill, (main, signal.SIGINT))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell ignores it in a background job
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            k.matvec(x, x, x)
    finally:
        signal.signal(signal.SIGINT, before)
    for thread in set(threading.enumerate()) - others:
        thread.join(60)
    assert call("count") == held


def test_handles_are_freed():
    gc.collect()
    held = call("count")
    kernels = [kexpr.Kernel("a*dot(x, y)", a=1).with_params(a=2) for _ in range(10)]
    with pytest.raises(kexpr.KexprError):
        kexpr.Kernel("a*dot(x, y)")
    assert call("count") == held + 10
    del kernels
    assert call("count") == held


def test_a_panic_is_an_exception():
    with pytest.raises(RuntimeError, match="a bug in kexpr"):
        call("no such operation")


def test_threads_and_joblib():
    k = kexpr.Kernel("rbf(x, y, g)", g=0.5)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(k, [X] * 40))
    for result in results + joblib.Parallel(2)(joblib.delayed(k)(X) for _ in range(2)):
        assert_array_equal(result, k(X))


def test_fork_and_spawn(script, root):
    printed = script(f"""
import multiprocessing, sys
import kexpr

def run(method, function, argument):
    with multiprocessing.get_context(method).Pool(1) as pool:
        try:
            print(pool.apply(function, [argument]))
        except kexpr.ForkError as error:
            print("spawn" in str(error))

if __name__ == "__main__":
    run("fork", kexpr.simplify, "2")  # the parent has not used it yet
    k, model = kexpr.Kernel("dot(x, y)"), kexpr.load({str(root / "testdata/models/ridge.json")!r})
    run("fork", k, [[2]])
    run("fork", model.predict, [[2]])
    run("spawn", k, [[2]])
    print([name for name in ("scipy", "sklearn", "dask", "pandas") if name in sys.modules])
""")
    assert printed.splitlines() == ["2", "True", "True", "[[4.]]", "[]"]

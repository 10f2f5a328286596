import os
import subprocess
import sys

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from numpy.testing import assert_allclose, assert_array_equal

import kexpr
import kexpr.dask as kd
from kexpr.sklearn import SVC, Ridge

rng = np.random.default_rng(0)
X, Y, V = rng.normal(size=(600, 3)), rng.normal(size=(70, 3)), rng.normal(size=(70, 2))
TARGET, WEIGHT = np.sin(X[:, 0]) + X[:, 1] + 2, rng.uniform(0, 2, len(X))
k = kexpr.Kernel("a*matern52(x, y, l)", a=2, l=[1, 3, 2])
x, y = da.from_array(X, ((100, 0, 250, 1, 249), (2, 1))), da.from_array(Y, (30, 3))


@pytest.fixture(scope="module")
def client():
    # Loopback only: the scheduler's HTTP server would otherwise listen on every address.
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=3, threads_per_worker=1, processes=True, **local) as cluster, Client(cluster) as client:
        yield client


def test_gram_and_product(client):
    assert kd.gram(k, x, y).chunks == ((100, 250, 1, 249), (30, 30, 10))
    assert_allclose(kd.gram(k, x, y).compute(), k(X, Y), rtol=1e-12)
    assert_allclose(kd.gram("rbf(x, y)", y).compute(), kexpr.Kernel("rbf(x, y)")(Y), rtol=1e-12)
    assert_allclose(kd.matvec(k, x, y, da.from_array(V, (11, 1))).compute(), k(X, Y) @ V, atol=1e-12)
    assert_allclose(kd.matvec(k, y, None, V[:, 0]).compute(), k(Y) @ V[:, 0], atol=1e-12)


@pytest.mark.parametrize("fit_intercept", [False, True])
def test_ridge(client, fit_intercept):
    options = {"alpha": 0.1, "fit_intercept": fit_intercept, "random_state": 3}
    model = kd.ridge(k, x, TARGET, 80, sample_weight=WEIGHT, **options).compute()
    want = Ridge(k, centers=80, **options).fit(X, TARGET, WEIGHT).predict(Y)
    assert_allclose(model.predict(Y), want, atol=1e-8)
    assert_allclose(kd.predict(model, y).compute(), want, atol=1e-8)


def test_example(client, root, tmp_path):
    np.save(tmp_path / "points.npy", Y)
    line = [sys.executable, root / "examples/dask/gram.py", "rbf(x, y)", tmp_path / "points.npy", "--height", "30"]
    printed = subprocess.check_output([*line, "--scheduler", client.scheduler.address], text=True)
    assert printed.startswith(f"mean {kexpr.Kernel('rbf(x, y)')(Y).mean():.12f}")


class Crash(WorkerPlugin):
    """Ends the first worker to finish a few of the job's tasks, with their results."""

    def __init__(self, mark, prefix):
        self.mark, self.prefix, self.finished = mark, prefix, 0

    def transition(self, key, start, finish, **_):
        self.finished += start == "executing" and self.prefix in str(key)
        if self.finished == 4:
            try:
                self.mark.mkdir()
            except FileExistsError:
                return
            os._exit(1)


def test_worker_lost_half_way(client, tmp_path):
    client.register_plugin(Crash(tmp_path / "crashed", "share_of"))
    before = set(client.run(os.getpid).values())
    bands = da.from_array(X, (25, 3))
    model, product = dask.compute(kd.ridge(k, bands, TARGET, 80), kd.matvec(k, y, bands, TARGET))
    client.wait_for_workers(3)  # a cluster cannot close cleanly while the replacement is starting
    assert (tmp_path / "crashed").exists() and before - set(client.run(os.getpid).values())
    assert_allclose(model.predict(Y), Ridge(k, centers=80).fit(X, TARGET).predict(Y), atol=1e-8)
    assert_allclose(product, k(Y, X) @ TARGET, rtol=1e-11)


@pytest.fixture
def here():
    with dask.config.set(scheduler="threads"):
        yield


def test_nothing_runs_until_asked(here):
    def unreadable():
        raise OSError("read too early")

    huge = da.from_delayed(dask.delayed(unreadable)(), (10**6, 3), np.float32).rechunk((10**5, 3))
    assert (kd.gram(k, huge).shape, kd.gram(k, huge).dtype) == ((10**6, 10**6), np.float32)
    assert kd.matvec(k, huge, huge, huge).shape == (10**6, 3)
    with pytest.raises(OSError, match="too early"):
        kd.ridge(k, huge, huge[:, 0], 5).compute()


def test_kernels_with_other_values_are_other_tasks(here):
    assert_allclose((kd.gram(k.with_params(a=4), y) / kd.gram(k, y)).compute(), 2)


def test_own_centres_and_labels(here):
    model = kd.ridge(k, y, V[:, 0], Y).compute()
    assert_allclose(model.predict(X), Ridge(k).fit(Y, V[:, 0]).predict(X), atol=1e-8)
    classifier = SVC().fit(Y, np.where(V[:, 0] > 0, "yes", "no"))
    assert_array_equal(kd.predict(classifier, x).compute(), classifier.predict(X))


@pytest.mark.parametrize(
    "run, message",
    [
        (lambda: kd.gram(k, x, y[:, :2]), "X has 3 columns and Y has 2"),
        (lambda: kd.gram(k, x[x[:, 0] > 0]), "compute_chunk_sizes"),
        (lambda: kd.matvec(k, x, y, TARGET), "each of 70 points"),
        (lambda: kd.gram(k, y, da.where(x == X[400, 1], np.nan, x)).compute(), "row 351 of Y: y has NaN in row 49"),
        (lambda: kd.ridge(k, x, np.where(TARGET == TARGET[400], np.nan, TARGET), 5).compute(), "row 400: the label"),
        (lambda: kd.ridge(k, x, TARGET, 5, alpha=-1).compute(), "alpha must be"),
    ],
)
def test_bad_input(here, run, message):
    with pytest.raises(kexpr.KexprError, match=message):
        run()

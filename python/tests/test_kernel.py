import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.linalg import cg
from sklearn.gaussian_process.kernels import ConstantKernel, Matern
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from kexpr import Kernel, KexprError

rng = np.random.default_rng(0)
X, Y = rng.integers(0, 4, (9, 2)).astype(float), rng.integers(0, 4, (5, 2)).astype(float)
k = Kernel("a*matern52(x, y, l)", a=2, l=[1, 3])
peer = ConstantKernel(2) * Matern([1, 3], nu=2.5)


@pytest.mark.parametrize("rows", [1, 7, 600])  # the last is past the small call's path
@pytest.mark.parametrize("dtype, tol", [(np.float64, 1e-12), (np.float32, 1e-5)])
def test_gram(rows, dtype, tol):
    x, y = rng.normal(size=(rows, 2)).astype(dtype), rng.normal(size=(rows + 1, 2)).astype(dtype)
    for got, want in (k(x), peer(x.astype(float))), (k(x, y), peer(x.astype(float), y.astype(float))), (k.diag(x), 2):
        assert got.dtype == dtype
        assert_allclose(got, want, rtol=tol)
    assert_array_equal(k(x), k(x).T)
    assert_array_equal(k(x, x.copy()), k(x))


def unaligned(a):
    return np.frombuffer(b"\0" + a.tobytes(), offset=1).reshape(a.shape)


def with_duplicates(a):
    halves = sparse.csr_array(np.hstack([a, a]) / 2)
    return sparse.csr_array((halves.data, halves.indices % a.shape[1], halves.indptr), a.shape)


LAYOUTS = {
    "fortran": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 2, axis=1)[:, ::2],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "big-endian": lambda a: a.astype(">f8"),
    "unaligned": unaligned,
    "read-only": lambda a: np.frombuffer(a.tobytes()).reshape(a.shape),
    "int": lambda a: a.astype(np.uint8),
    "half": lambda a: a.astype(np.float16),
    "object": lambda a: a.astype(object),
    "list": np.ndarray.tolist,
    "frame": pd.DataFrame,
    "nullable frame": lambda a: pd.DataFrame(a).astype("Int64"),
    "csr": sparse.csr_matrix,
    "csc": sparse.csc_array,
    "coo of ints": lambda a: sparse.coo_array(a.astype(int)),
    "lil": sparse.lil_matrix,
    "duplicates": with_duplicates,
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts_give_the_same_values(layout):
    x, y, v = layout(X), layout(Y), np.arange(5.0)
    assert_allclose(k(x), peer(X), rtol=1e-12)
    assert_allclose(k(x, y), peer(X, Y), rtol=1e-12)
    assert_allclose(k(X.astype(np.float32), y), peer(X, Y), rtol=1e-12)
    assert_allclose(k.diag(x), 2)
    assert_allclose(k.operator(x, y) @ v, peer(X, Y) @ v, rtol=1e-12)
    assert_allclose(k.gradient(x, y)[1]["l"], k.gradient(X, Y)[1]["l"], rtol=1e-12)


def test_sparse_rows_stay_compressed():
    wide = sparse.csr_array(([1.0, 2.0], ([0, 1], [5, 10**9 - 1])), shape=(3, 10**9))
    assert_allclose(Kernel("rbf(x, y, 1)")(wide), np.exp(-np.array([[0, 5, 1], [5, 0, 4], [1, 4, 0]])))


def test_float32_stays():
    x = X.astype(np.float32)
    results = (
        k(np.asfortranarray(x)),
        k(sparse.csr_array(x)),
        k.gradient(x)[1]["a"],
        k.operator(x) @ x,
        k.matvec(x, x, x[:, 0], tol=1e-3),
    )
    assert {result.dtype for result in results} == {np.dtype(np.float32)}
    with pytest.raises(ValueError, match="overflows float32"):
        Kernel("exp(100*dot(x, y))").diag(np.ones((1, 1), np.float32))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_no_copy(dtype):
    x, rbf = np.ones((2000, 500), dtype), Kernel("rbf(x, y)")
    tracemalloc.start()
    rbf(x, x[:2]), rbf.matvec(x[:2], x, x[:, 0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 20


def test_derivatives():
    gram, by = k.gradient(X)
    want, by_log = peer(X, eval_gradient=True)
    assert_allclose(gram, want)
    assert_allclose(by["a"] * 2, by_log[..., 0])
    assert_allclose(np.moveaxis(by["l"], 0, -1) * [1, 3], by_log[..., 1:], atol=1e-14)
    w = rng.normal(size=gram.shape)
    for name, total in k.weighted_gradient(X, None, w).items():
        assert_allclose(total, (by[name] * w).sum(axis=(-2, -1)))
    assert Kernel("dot(x, y)").gradient(X)[1] == {}


def test_parameters():
    assert k.with_params(a=4).params == {"a": 4, "l": [1, 3]}
    assert_allclose(k.with_params(a=4)(X), 2 * k(X))
    assert k.params == {"a": 2, "l": [1, 3]}
    assert_array_equal(k.with_threads(1)(X), k(X))
    assert Kernel("param s = 3; s*source*self*dot(x, y)", source=1, self=2).params == {"s": 3, "source": 1, "self": 2}
    assert eval(repr(k)) == k
    again = pickle.loads(pickle.dumps(k))
    assert again == k
    assert_array_equal(again(X), k(X))


def test_matrix_parameter():
    a = np.array([[1, 2], [0, -1], [3, 1]])
    mapped = Kernel("param A real matrix(3); dot(A @ x, A @ y)", A=a)
    assert_allclose(mapped(X), X @ a.T @ a @ X.T)
    assert mapped.gradient(X)[1]["A"].shape == (3, 2, 9, 9)
    with pytest.raises(KexprError, match=r"matrix\(2\)"):
        mapped.with_params(A=a.T)


def test_operator():
    lopsided = Kernel("exp(x[0] - 2*y[1])*c", c=3)
    op, gram, v = lopsided.operator(X, Y), lopsided(X, Y), rng.normal(size=(9, 3))
    assert op.shape == (9, 5)
    assert_allclose(op @ v[:5], gram @ v[:5])
    assert_allclose(op @ (1j * v[:5, 0]), gram @ (1j * v[:5, 0]))
    assert_allclose(op.T @ v, gram.T @ v)
    assert_allclose(pickle.loads(pickle.dumps(op)).rmatvec(v[:, 0]), v[:, 0] @ gram)
    solution, failed = cg(k.operator(Y), k(Y) @ v[:5, 0], rtol=1e-12)
    assert not failed
    assert_allclose(k(Y) @ solution, k(Y) @ v[:5, 0])


def test_is_a_callable_kernel_for_scikit_learn():
    rbf, labels = Kernel("rbf(x, y, 0.5)"), X[:, 0] > 1
    assert rbf(X[0], X[1]) == pytest.approx(rbf_kernel(X[:1], X[1:2], 0.5)[0, 0])
    assert_allclose(SVC(kernel=rbf).fit(X, labels).decision_function(Y), SVC(gamma=0.5).fit(X, labels).decision_function(Y))
    assert_allclose(KernelRidge(kernel=rbf).fit(X, X).predict(Y), KernelRidge(kernel="rbf", gamma=0.5).fit(X, X).predict(Y))


def test_error_has_a_caret():
    with pytest.raises(KexprError) as caught:
        Kernel("exp(x +* y)")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.line, error.column) == (1, 8)
    assert str(error).splitlines()[-1].index("^") == str(error).splitlines()[-2].index("*")


def damaged():
    m = sparse.csr_array(X)
    m.indptr[1] = 10**6
    return m


@pytest.mark.parametrize(
    "run, error, message",
    [
        (lambda: Kernel("a*dot(x, y)"), KexprError, "parameter a has no value"),
        (lambda: Kernel("dot(x, y)", b=1), KexprError, "b"),
        (lambda: Kernel(None), TypeError, "a formula is a str"),
        (lambda: Kernel(""), KexprError, "1:1"),
        (lambda: Kernel("dot(x,\0\ud800 y)"), KexprError, "1:7"),
        (lambda: Kernel("(" * 100_000), KexprError, "1:"),
        (lambda: k.with_params(a=np.nan), ValueError, "parameter a must be a finite"),
        (lambda: k.with_params(a=[]), ValueError, "parameter a"),
        (lambda: k.with_params(a="2"), TypeError, "parameter a"),
        (lambda: k.with_threads(-1), KexprError, "threads"),
        (lambda: k(X[0]), ValueError, "reshape"),
        (lambda: k(None), ValueError, "a row for each point"),
        (lambda: k(X[:0]), ValueError, "X is empty"),
        (lambda: k(X, Y[:, :1]), KexprError, "X has 2 columns and Y has 1"),
        (lambda: k(np.ones((2, 3))), KexprError, "3"),
        (lambda: k(X * 1j), TypeError, "complex"),
        (lambda: k([["1", "2"]]), TypeError, "real numbers"),
        (lambda: k(np.ma.masked_equal(X, 1)), ValueError, "masked"),
        (lambda: k(X, [[0, 1], [2, np.inf]]), KexprError, r"y has \+Inf in row 1, column 1"),
        (lambda: k(np.full((1, 2), np.nan, np.float32)), KexprError, "x has NaN in row 0"),
        (lambda: k(damaged()), ValueError, "indptr|index pointer"),
        (lambda: k.matvec(X, Y, np.ones(4)), KexprError, "each of 5 points"),
        (lambda: k.weighted_gradient(X, Y, np.ones(4)), KexprError, "W has the shape"),
        (lambda: Kernel("1/dot(x, y)")([[1], [0]]), KexprError, r"the pair \(0, 1\)"),
        (lambda: k(np.ones((10**7, 2))), MemoryError, "allocate"),
    ],
)
def test_bad_input(run, error, message):
    with pytest.raises(error, match=message):
        run()

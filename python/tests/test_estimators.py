import pickle
import subprocess

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import decomposition, svm
from sklearn.base import clone
from sklearn.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import kexpr
from kexpr.sklearn import SVC, SVR, FeatureMap, GaussianProcess, GPKernel, KernelPCA, OneClassSVM, Ridge, load

pytestmark = pytest.mark.filterwarnings("ignore::kexpr.FitWarning")

rng = np.random.default_rng(0)
X, NEW = rng.normal(size=(80, 2)), rng.normal(size=(30, 2))
VALUE = np.sin(2 * X[:, 0]) + 0.3 * X[:, 1] + 0.1 * rng.normal(size=len(X))
LABEL = np.array(["9", "10", "b c"])[np.digitize(VALUE, [-0.4, 0.4])]  # a model file sorts these in another order
WEIGHT = rng.uniform(0.5, 2, len(X))


@pytest.mark.parametrize(
    "estimator",
    [SVC(), SVR(), Ridge(), OneClassSVM(), KernelPCA(), GaussianProcess(restarts=0), FeatureMap("exp(dot(x, y))", degree=2)],
    ids=lambda estimator: type(estimator).__name__,
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_check_estimator(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []
    assert {r["check_name"] for r in results if r["status"] != "passed"} <= {"check_array_api_input"}  # needs SCIPY_ARRAY_API


@pytest.mark.parametrize(
    "options, labels",
    [({}, VALUE > 0), ({}, LABEL), ({"decision_function_shape": "ovo"}, LABEL), ({"class_weight": {"b c": 3}}, LABEL)],
)
def test_svc_agrees(options, labels):
    got = SVC("rbf(x, y)", C=3, tol=1e-8, **options).fit(X, labels, WEIGHT)
    want = svm.SVC(gamma="auto", C=3, tol=1e-8, **options).fit(X, labels, WEIGHT)
    assert_array_equal(got.predict(NEW), want.predict(NEW))
    assert_allclose(got.decision_function(NEW), want.decision_function(NEW), atol=1e-4)


def test_notes_name_the_classes():
    notes = SVC("dot(x, y)").fit([[0.0], [2.0], [4.0]], [7, 20, 1]).report_["notes"]
    assert notes[0] == "3 support vectors: 1 of class 1, 1 of class 7, 1 of class 20"
    assert notes[1].startswith("1 against 7: margin 1/|w| = 2") and "> 0 for 7, " in notes[2]


def test_balanced():
    got, want = SVC(class_weight="balanced", tol=1e-8), svm.SVC(gamma="auto", class_weight="balanced", tol=1e-8)
    assert_allclose(got.fit(X, LABEL).decision_function(NEW), want.fit(X, LABEL).decision_function(NEW), atol=1e-4)


@pytest.mark.parametrize(
    "got, want, method",
    [
        (SVR(tol=1e-8), svm.SVR(gamma="auto", tol=1e-8), "predict"),
        (Ridge(alpha=0.1), KernelRidge(alpha=0.1, kernel="rbf"), "predict"),
        (OneClassSVM(nu=0.2, tol=1e-8), svm.OneClassSVM(gamma="auto", nu=0.2, tol=1e-8), "score_samples"),
        (KernelPCA(n_components=3), decomposition.KernelPCA(3, kernel="rbf"), "transform"),
    ],
)
def test_others_agree(got, want, method):
    assert_allclose(getattr(got.fit(X, VALUE), method)(NEW), getattr(want.fit(X, VALUE), method)(NEW), atol=1e-4)


def test_sparse_rows_fit_as_dense_ones():
    x = np.where(rng.random((80, 40)) < 0.05, rng.normal(size=(80, 40)), 0)
    dense, thin = SVR().fit(x, VALUE), SVR().fit(sparse.csc_array(x), VALUE)
    assert_allclose(thin.predict(sparse.csr_array(x)), dense.predict(x), atol=2e-3)


def test_class_with_no_weight_is_left_out():
    fitted = SVC(probability=True).fit(X, LABEL, LABEL != "10")
    assert fitted.classes_.tolist() == ["9", "b c"]
    assert np.mean(fitted.classes_[fitted.predict_proba(NEW).argmax(axis=1)] == fitted.predict(NEW)) > 0.9


@pytest.mark.parametrize(
    "options, tol",
    [
        ({"degree": 14}, 1e-6),
        ({"tol": 1e-4}, 1e-4),
        ({"method": "nystrom"}, 1e-5),
        ({"method": "fourier", "n_components": 4000}, 0.1),
    ],
)
def test_feature_map(options, tol):
    phi = FeatureMap("gaussian(x, y, s)", {"s": 2}, **options).fit_transform(X)
    assert_allclose(phi @ phi.T, kexpr.Kernel("gaussian(x, y, 2)")(X), atol=tol)


@pytest.mark.parametrize("kernel", ["rbf(x, y, g)", kexpr.Kernel("rbf(x, y, g)", g=1)])
def test_search_over_the_kernel(kernel):
    grid = {"svc__kernel__g": [1e-4, 0.5, 1e4], "svc__C": [1, 10]}
    search = GridSearchCV(make_pipeline(StandardScaler(), SVC(kernel)), grid, cv=3).fit(X, LABEL)
    best = search.best_estimator_[-1]
    assert best.kernel_.params == {"g": 0.5} and best.get_params()["kernel__g"] == 0.5
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict(NEW), search.predict(NEW))


@pytest.mark.parametrize(
    "estimator, message",
    [
        (GaussianProcess("rbf"), r"write 'rbf\(x, y\)'"),
        (SVC(C=-1), "C must be positive"),
        (SVC(C="1"), "C must be a finite number"),
        (SVC(tol=0), "tol must be above 0"),
        (SVC(class_weight={0: -1}), "class_weight"),
        (SVC("rbf(x, y, g)"), "parameter g has no value"),
        (SVC().set_params(kernel__h=1), "h"),
        (Ridge(alpha=-1), "alpha must be"),
        (Ridge(centers=2.5), "centers must be a whole number"),
        (FeatureMap("rbf(x, y)"), "needs a degree"),
        (FeatureMap(method="taylor"), "method is"),
    ],
)
def test_bad_settings(estimator, message):
    with pytest.raises(kexpr.KexprError, match=message):
        estimator.fit(X, (VALUE > 0).astype(int))


def test_error_names_the_users_row():
    with pytest.raises(kexpr.KexprError, match="row 2"):
        SVC("domain nonnegative; dot(x, y)").fit([[3], [2], [-1], [1]], [0, 1, 0, 1])


def test_doubts_are_warnings():
    with pytest.warns(kexpr.FitWarning, match="fit_intercept"):
        Ridge().fit(X, VALUE + 100)
    with pytest.warns(kexpr.FitWarning, match="degree 1 is far too low"):
        FeatureMap("rbf(x, y)", degree=1).fit(X)
    with pytest.warns(kexpr.FitWarning, match="not a valid .* kernel: .*domain nonnegative"):
        Ridge("intersection(x, y)").fit(abs(X), VALUE)


def test_gp_kernel_is_scikit_learns_own():
    ours, theirs = GPKernel("a*matern52(x, y, l)", {"a": 2, "l": [1, 3]}), ConstantKernel(2) * Matern([1, 3], nu=2.5)
    assert_allclose(ours.theta, theirs.theta)
    assert_allclose(ours.bounds, theirs.bounds)
    for got, want in zip(ours(X, eval_gradient=True), theirs(X, eval_gradient=True), strict=True):
        assert_allclose(got, want, atol=1e-13)
    got, want = (GaussianProcessRegressor(k + WhiteKernel()).fit(X, VALUE) for k in (ours, theirs))
    assert got.log_marginal_likelihood_value_ == pytest.approx(want.log_marginal_likelihood_value_, abs=1e-6)
    assert_allclose(pickle.loads(pickle.dumps(got)).predict(NEW, return_std=True), want.predict(NEW, return_std=True), atol=1e-5)
    assert ours.params == {"a": 2, "l": [1, 3]} and clone(ours) == ours != got.kernel_.k1
    assert GaussianProcessClassifier(ours).fit(X, VALUE > 0).score(X, VALUE > 0) > 0.9

    own = GaussianProcess("param l vector; a*matern52(x, y, l)").fit(X, VALUE)
    centred = GaussianProcessRegressor(theirs + WhiteKernel()).fit(X, VALUE - VALUE.mean())
    assert own.log_marginal_likelihood_value_ == pytest.approx(centred.log_marginal_likelihood_value_, abs=1e-3)
    assert_allclose(own.predict(NEW, return_std=True)[1], centred.predict(NEW, return_std=True)[1], rtol=1e-2)


def test_gp_kernel_fixed_parameters():
    k = GPKernel("param b = 2; (b*dot(x, y) + c)^d + s*dot(x, y)", {"c": 1, "d": 2, "s": 0}, {"d": "fixed", "c": (0.1, 10)})
    assert_allclose(np.exp(k.theta), [2, 1])
    assert_allclose(np.exp(k.bounds), [[1e-5, 1e5], [0.1, 10]])
    for d in 2, 3:
        gradient = k.set_params(d=d)(X, eval_gradient=True)[1]
        assert_allclose(gradient[..., 1], d * (2 * X @ X.T + 1) ** (d - 1), atol=1e-10)
    assert clone(k).set_params(b_bounds="fixed", c_bounds="fixed")(X, eval_gradient=True)[1].shape == (80, 80, 0)
    assert not k.is_stationary() and GPKernel("matern32(x, y, l)", {"l": 2}).is_stationary()
    assert repr(GPKernel("rbf(x, y, g)", {"g": 1 / 3})) == "GPKernel('rbf(x, y, g)', {'g': 0.333})"


@pytest.mark.parametrize(
    "estimator, target",
    [
        (SVC(probability=True), LABEL),
        (SVC(), np.sign(VALUE)),
        (Ridge(trend=1), VALUE),
        (GaussianProcess(), VALUE),
        (KernelPCA(), None),
        (FeatureMap(), None),
    ],
)
def test_saved_model_serves_the_command(estimator, target, command, tmp_path):
    estimator.fit(pd.DataFrame(X, columns=["u", "v"]), target).save(tmp_path / "model.json")
    new = pd.DataFrame(NEW, columns=["u", "v"])
    new[["v", "u"]].to_csv(tmp_path / "new.csv", index=False)
    method = "predict" if hasattr(estimator, "predict") else "transform"
    want, again = getattr(estimator, method)(new), load(tmp_path / "model.json")
    assert type(again) is type(estimator)
    assert_array_equal(getattr(again, method)(new), want)
    assert_array_equal(kexpr.load(tmp_path / "model.json").predict(new[["v", "u"]]), want)
    lines = subprocess.check_output([command, "predict", "model.json", "new.csv"], cwd=tmp_path, text=True).splitlines()
    if isinstance(estimator, SVC):
        assert lines == [str(label) for label in want]
    else:
        assert_allclose(np.loadtxt(lines, delimiter=","), want, atol=1e-12)


def test_every_stored_model_loads(root, tmp_path):
    folder = root / "testdata/models"
    new = pd.read_csv(folder / "new.csv")
    paths = [path for path in folder.iterdir() if path.suffix in (".json", ".model") and "sparse" not in path.name]
    assert len(paths) >= 18
    for path in paths:
        model, estimator = pickle.loads(pickle.dumps(kexpr.load(path))), load(path)
        x = new[model.columns] if model.columns else new.to_numpy()[:, : model.dim].astype(float)
        got = estimator.predict(x) if hasattr(estimator, "predict") else estimator.transform(x)
        assert_array_equal(got, model.predict(x))
        lines = path.with_suffix(".want").read_text().splitlines()
        if model.classes is not None:
            assert [str(label) for label in got] == lines, path
        else:
            assert_allclose(got, np.loadtxt(lines, delimiter=","), atol=1e-8, err_msg=path.name)
        estimator.save(tmp_path / "again")
        assert bytes(kexpr.load(tmp_path / "again")) == bytes(model)


def test_bad_files(root, tmp_path):
    (tmp_path / "cut.json").write_bytes((root / "testdata/models/ridge.json").read_bytes()[:200])
    with pytest.raises(kexpr.KexprError, match="cut.json"):
        kexpr.load(tmp_path / "cut.json")
    with pytest.raises(kexpr.KexprError):
        kexpr.Model(b"")
    with pytest.raises(OSError, match="no such folder"):
        Ridge().fit(X, VALUE).save(tmp_path / "no such folder" / "model.json")

import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as gp
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, SVR

import kexpr
import kexpr.sklearn as ks

sys.path.append(str(Path(__file__).resolve().parents[2] / "examples/sklearn"))

from check import NEW, TARGETS, VALUE, X, cases  # noqa: E402


class Refitted(SVR):
    def fit(self, X, y):
        return super().fit(X, y + 1)


FORMULA = ks.GPKernel("let s = a/3; s*matern32(x, y, l) + 1", {"a": 0.1, "l": [1, 2, 1 / 3]})
MORE = [
    *(
        (GaussianProcessRegressor(k, alpha=0.1, optimizer=None, normalize_y=True), target)
        for k in (gp.WhiteKernel(), gp.ConstantKernel(2) + gp.WhiteKernel(), FORMULA * gp.RBF(), gp.Matern([1, 2, 3], nu=1.2))
        for target in ("a value", "two values")
    ),
    (SVC(kernel=kexpr.Kernel("rq(x, y, l)", l=2)), "two classes"),
    (Refitted(), "a value"),
    (ks.SVC(decision_function_shape="ovo"), "five classes"),
    (ks.Ridge(trend=1), "a value"),
]


@pytest.mark.parametrize("estimator, target", cases() + MORE)
def test_exported_model_predicts_the_same(estimator, target, tmp_path):
    for steps in [], [StandardScaler()], [StandardScaler(with_mean=False)]:
        model = (make_pipeline(*steps, clone(estimator)) if steps else estimator).fit(X, TARGETS[target])
        ks.export(model, tmp_path / "model.json")
        exported = kexpr.load(tmp_path / "model.json")
        got, want = exported.predict(NEW), model.predict(NEW)
        if hasattr(model, "classes_"):
            assert_array_equal(got, want)
            # With more than two classes, scikit-learn's values are positive for the first of a pair.
            got, want = exported.values(NEW).squeeze(), model.decision_function(NEW) * (1 if len(model.classes_) == 2 else -1)
        assert_allclose(got, want, rtol=1e-9, atol=1e-9)


def overriding(parent, name):
    return type("Own", (parent,), {name: lambda self, *args, **options: getattr(parent, name)(self, *args, **options)})


FIVE = TARGETS["five classes"]


@pytest.mark.parametrize(
    "fit, message",
    [
        (lambda: SVC().fit(X, FIVE, FIVE != 1), "no weight"),
        (lambda: SVC(break_ties=True).fit(X, FIVE), "break_ties"),
        (lambda: SVC().fit(X, np.where(FIVE, "", "a")), "empty label"),
        (lambda: overriding(SVC, "predict")().fit(X, FIVE), "overrides predict"),
        (lambda: overriding(SVC, "decision_function")().fit(X, FIVE), "overrides decision_function"),
        (lambda: overriding(KernelRidge, "_get_kernel")().fit(X, FIVE), "overrides _get_kernel"),
        (lambda: overriding(ks.SVR, "predict")().fit(X, FIVE), "overrides predict"),
        (lambda: make_pipeline(overriding(StandardScaler, "transform")(), SVR()).fit(X, FIVE), "overrides transform"),
        (lambda: overriding(Pipeline, "predict")([("svr", SVR())]).fit(X, FIVE), "overrides predict"),
        (lambda: overriding(GridSearchCV, "predict")(SVR(), {"C": [1]}).fit(X, FIVE), "overrides predict"),
        (lambda: GaussianProcessRegressor(overriding(gp.RBF, "__call__")(), alpha=1, optimizer=None).fit(X, FIVE), "the kernel"),
        (lambda: make_pipeline(MinMaxScaler(), SVR()).fit(X, FIVE), "only a StandardScaler"),
        (lambda: SVR(kernel=lambda a, b: a @ b.T).fit(X, FIVE), "the kernel"),
        (SVR, "not fitted"),
        (dict, "must be a model"),
    ],
)
def test_what_is_not_exact_is_refused(fit, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        ks.export(fit(), tmp_path / "model.json")
    assert not (tmp_path / "model.json").exists()


def test_script(root, tmp_path):
    model = SVR().fit(X, VALUE)
    joblib.dump(model, tmp_path / "model.joblib")
    subprocess.run([sys.executable, root / "examples/sklearn/export.py", "model.joblib", "model.json"], cwd=tmp_path, check=True)
    assert_allclose(kexpr.load(tmp_path / "model.json").predict(NEW), model.predict(NEW))

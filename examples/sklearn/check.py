"""Checks export.py: each kind of model must predict in kexpr as it does in scikit-learn.

    python examples/sklearn/check.py [PATH-OF-KEXPR]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from export import export
from sklearn.base import BaseEstimator, clone
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as gp
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, NuSVC, NuSVR

rng = np.random.default_rng(1)
X, NEW = (rng.uniform(0.1, 2, (rows, 3)) * [1, 2, 0.5] for rows in (90, 400))
VALUE = np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] + 0.1 * rng.standard_normal(len(X))
TARGETS = {
    "two classes": np.where(VALUE > 1.5, "high", "low"),
    "two numbers": np.where(VALUE > 1.5, 10, 9),
    "five classes": rng.integers(0, 5, len(X)),  # at random, so that many votes tie
    "a value": VALUE,
    "two values": np.column_stack([VALUE, X[:, 0] ** 2]),
}
SVM_KERNELS = ("linear", "poly", "rbf", "sigmoid")
COVARIANCES = (
    2.0 * gp.RBF([1, 2, 3]) + gp.WhiteKernel(0.1),
    gp.Matern(1.5, nu=0.5) * gp.Matern(2, nu=1.5) + gp.Matern([1, 2, 1], nu=2.5) + gp.Matern(nu=np.inf),
    (gp.DotProduct(0.5) + gp.RationalQuadratic(1.2, 0.7)) ** 2,
    gp.ExpSineSquared(2, 30) + gp.PairwiseKernel(0.3, metric="laplacian"),
)


def cases() -> list[tuple[BaseEstimator, str]]:
    classes, values = ("two classes", "two numbers", "five classes"), ("a value", "two values")
    ridge_kernels = (*SVM_KERNELS, "laplacian", "cosine", gp.Matern())
    return [
        *((SVC(kernel=k, coef0=-0.5, decision_function_shape="ovo"), t) for k in SVM_KERNELS for t in classes),
        *((NuSVC(nu=0.3, gamma="auto", decision_function_shape="ovo"), t) for t in classes),
        *((kind(kernel=k), "a value") for kind in (SVR, NuSVR) for k in SVM_KERNELS),
        (SVR(epsilon=100), "a value"),
        *((KernelRidge(kernel=k, alpha=10), t) for k in ridge_kernels for t in values),
        (KernelRidge(kernel="rbf", gamma=0.7), "a value"),
        (GridSearchCV(make_pipeline(SVR()), {"svr__C": [1, 10]}), "a value"),
        *(
            (GaussianProcessRegressor(k, alpha=0.1, optimizer=None, normalize_y=normalize), t)
            for k in COVARIANCES
            for normalize in (False, True)
            for t in values
        ),
    ]


def predict(kexpr: str, folder: Path, *flags: str) -> list[str]:
    command = [kexpr, "predict", "model.json", "new.npy", *flags]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()


def agrees(kexpr: str, folder: Path, model: BaseEstimator) -> bool:
    export(model, folder / "model.json")
    lines, want = predict(kexpr, folder), model.predict(NEW)
    if hasattr(model, "classes_"):
        if lines != [str(label) for label in want]:
            return False
        # With more than two classes, scikit-learn's values are positive for the first of a pair.
        lines, want = predict(kexpr, folder, "--decision"), model.decision_function(NEW) * (1 if len(model.classes_) == 2 else -1)
    return bool(np.allclose(np.loadtxt(lines, delimiter=","), want, rtol=1e-9, atol=1e-9))


def main(kexpr: str = "kexpr") -> int:
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        np.save(Path(scratch, "new.npy"), NEW)
        for estimator, target in cases():
            for steps in ([], [StandardScaler()], [StandardScaler(with_mean=False)]):
                model = (make_pipeline(*steps, clone(estimator)) if steps else estimator).fit(X, TARGETS[target])
                results.append(agrees(kexpr, Path(scratch), model))
                if not results[-1]:
                    print(f"differs on {target}: {model}")
    print(f"{sum(results)} of {len(results)} models agree")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main(*(str(Path(path).resolve()) for path in sys.argv[1:])))

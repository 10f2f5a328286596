"""The estimators. Each takes a formula or a Kernel, `params` for its values, and `threads` for the most that it uses."""

from __future__ import annotations

import os
import re
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, ClassNamePrefixFeaturesOutMixin, OutlierMixin, RegressorMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import _ovr_decision_function, check_classification_targets

from .._arrays import Floats, Points
from .._kernel import Kernel
from .._library import KexprError, whole
from .._model import Model
from .._model import load as load_model
from ._base import Estimator, Params, Seed, edited, row_weights, seed

if TYPE_CHECKING:
    from typing_extensions import Self

# Where the notes of a fit name a class.
_PLACE = re.compile(r"(?<=of class )\d+|\d+(?= against \d)|(?<=\d against )\d+|(?<=> 0 for )\d+")


class SVC(ClassifierMixin, Estimator):
    """A support vector classifier. The other arguments mean what they do for scikit-learn's SVC."""

    _kind, _merges_rows = "svm", True

    def __init__(
        self,
        kernel: Kernel | str = "rbf(x, y)",
        params: Params = None,
        *,
        C: float = 1.0,
        class_weight: Mapping[Hashable, float] | Literal["balanced"] | None = None,
        probability: bool = False,
        decision_function_shape: Literal["ovr", "ovo"] = "ovr",
        tol: float = 1e-3,
        cache_size: int = 512,
        random_state: Seed = 0,
        threads: int | None = None,
    ) -> None:
        self.kernel, self.params, self.threads = kernel, params, threads
        self.C, self.class_weight, self.tol, self.cache_size = C, class_weight, tol, cache_size
        self.probability, self.decision_function_shape, self.random_state = probability, decision_function_shape, random_state

    def fit(self, X: Points, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fits the classifier. A class whose rows all weigh 0 is left out of `classes_`."""
        if self.decision_function_shape not in ("ovr", "ovo"):
            raise KexprError(f'decision_function_shape is "ovr" or "ovo", not {self.decision_function_shape!r}')
        X, y = self._validated(X, y)
        check_classification_targets(y)
        classes, places = np.unique(np.asarray(y), return_inverse=True)
        weights = row_weights(sample_weight, X)
        if self.class_weight == "balanced":
            totals = np.bincount(places, weights)
            weights = weights * (totals.sum() / np.count_nonzero(totals)) / np.where(totals > 0, totals, 1)[places]
        else:
            weights = weights * compute_class_weight(self.class_weight, classes=classes, y=y)[places]
        if not (np.isfinite(weights).all() and weights.min() >= 0):
            raise KexprError(f"class_weight must be finite and not negative, not {self.class_weight!r}")
        present = np.unique(places[weights > 0])
        if len(present) < 2:
            raise KexprError(f"a classifier needs two or more classes with weight, and there is {len(present)} class")
        # The model's labels are places in classes_, which may hold anything. They get their names when it is saved.
        self._fit(
            X, np.searchsorted(present, places), weights,
            C=self.C, tol=self.tol, cache_size=self.cache_size, probability=bool(self.probability), seed=seed(self.random_state),
        )  # fmt: skip
        self.classes_: NDArray[Any] = classes[present]
        notes = self.report_["notes"]
        notes[:] = [_PLACE.sub(lambda place: str(self.classes_[int(place[0])]), note) for note in notes]
        self._loaded = False
        return self

    def predict(self, X: Points) -> NDArray[Any]:
        X = self._new_points(X)
        return self.classes_[self._model._places(X)]

    def decision_function(self, X: Points) -> Floats:
        X = self._new_points(X)
        decisions = self._model.values(X)
        if len(self.classes_) == 2:
            return decisions[:, 0]
        if self.decision_function_shape == "ovo":
            return -decisions  # scikit-learn's are positive for the first of a pair
        scores: Floats = _ovr_decision_function(decisions >= 0, decisions, len(self.classes_))
        return scores

    @available_if(lambda self: self.probability)
    def predict_proba(self, X: Points) -> Floats:
        X = self._new_points(X)
        return self._model.probabilities(X)

    @property
    def model_(self) -> Model:
        model = super().model_
        return model if self._loaded else edited(model, classes=[str(label) for label in self.classes_])


class OneClassSVM(OutlierMixin, Estimator):
    """Finds the region of the data, labelled 1, against outliers, -1. About the share nu of the rows become outliers."""

    _kind, _merges_rows = "oneclass", True

    def __init__(
        self,
        kernel: Kernel | str = "rbf(x, y)",
        params: Params = None,
        *,
        nu: float = 0.5,
        tol: float = 1e-3,
        cache_size: int = 512,
        threads: int | None = None,
    ) -> None:
        self.kernel, self.params, self.threads = kernel, params, threads
        self.nu, self.tol, self.cache_size = nu, tol, cache_size

    def fit(self, X: Points, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        X = self._validated(X)
        self._fit(X, None, row_weights(sample_weight, X), nu=self.nu, tol=self.tol, cache_size=self.cache_size)
        self.offset_ = -np.array(self._model._intercepts)
        return self

    def predict(self, X: Points) -> NDArray[np.int64]:
        X = self._new_points(X)
        return self._model.predict(X)

    def decision_function(self, X: Points) -> Floats:
        X = self._new_points(X)
        return self._model.values(X)[:, 0]

    def score_samples(self, X: Points) -> Floats:
        return np.asarray(self.decision_function(X) + self.offset_)


class _Regressor(RegressorMixin, Estimator):
    def predict(self, X: Points) -> Floats:
        X = self._new_points(X)
        return self._model.predict(X)


class SVR(_Regressor):
    """Support vector regression. The other arguments mean what they do for scikit-learn's SVR."""

    _kind, _merges_rows = "svr", True

    def __init__(
        self,
        kernel: Kernel | str = "rbf(x, y)",
        params: Params = None,
        *,
        C: float = 1.0,
        epsilon: float = 0.1,
        tol: float = 1e-3,
        cache_size: int = 512,
        threads: int | None = None,
    ) -> None:
        self.kernel, self.params, self.threads = kernel, params, threads
        self.C, self.epsilon, self.tol, self.cache_size = C, epsilon, tol, cache_size

    def fit(self, X: Points, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        X, y = self._validated(X, y, y_numeric=True)
        self._fit(X, y, row_weights(sample_weight, X), C=self.C, epsilon=self.epsilon, tol=self.tol, cache_size=self.cache_size)
        return self


class Ridge(_Regressor):
    """Kernel ridge regression with the penalty alpha, as scikit-learn's KernelRidge, for one target.

    fit_intercept adds a constant that is not penalised, and trend a polynomial of that degree.
    centers builds the model on so many seeded rows, and still fits it to all.
    """

    _kind = "ridge"

    def __init__(
        self,
        kernel: Kernel | str = "rbf(x, y)",
        params: Params = None,
        *,
        alpha: float = 1.0,
        fit_intercept: bool = False,
        trend: int | None = None,
        centers: int | None = None,
        random_state: Seed = 0,
        threads: int | None = None,
    ) -> None:
        self.kernel, self.params, self.threads = kernel, params, threads
        self.alpha, self.fit_intercept, self.trend = alpha, fit_intercept, trend
        self.centers, self.random_state = centers, random_state

    def fit(self, X: Points, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        X, y = self._validated(X, y, y_numeric=True)
        self._fit(
            X, y, None if sample_weight is None else row_weights(sample_weight, X),
            alpha=self.alpha, fit_intercept=bool(self.fit_intercept), trend=whole("trend", self.trend),
            centers=whole("centers", self.centers, 1), seed=seed(self.random_state),
        )  # fmt: skip
        return self


class GaussianProcess(_Regressor):
    """kexpr's own Gaussian process. It learns every parameter that params or a Kernel does not bind, and the noise
    variance unless noise gives it. It needs no starting values: a formula's defaults or the data's scale supply them.

    restarts is how many seeded starts it tries beside its own, and centers is as for Ridge.
    """

    _kind = "gp"

    def __init__(
        self,
        kernel: Kernel | str = "a*gaussian(x, y, l)",
        params: Params = None,
        *,
        noise: float | None = None,
        restarts: int = 5,
        centers: int | None = None,
        random_state: Seed = 0,
        threads: int | None = None,
    ) -> None:
        self.kernel, self.params, self.threads = kernel, params, threads
        self.noise, self.restarts, self.centers, self.random_state = noise, restarts, centers, random_state

    def fit(self, X: Points, y: ArrayLike) -> Self:
        X, y = self._validated(X, y, y_numeric=True, ensure_min_samples=2)
        self._fit(
            X, y, None, noise=self.noise, restarts=whole("restarts", self.restarts),
            centers=whole("centers", self.centers, 1), seed=seed(self.random_state),
        )  # fmt: skip
        self.noise_: float = self.report_["settings"]["noise"]
        self.log_marginal_likelihood_value_: float = self.report_.get("log_likelihood", 0.0)
        return self

    def predict(self, X: Points, return_std: bool = False) -> Any:
        """Returns the mean and, if asked, the deviation of a new observation, noise included."""
        X = self._new_points(X)
        mean = self._model.predict(X)
        return (mean, self._model.deviations(X)) if return_std else mean


class _Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    def transform(self, X: Points) -> Floats:
        X = self._new_points(X, [np.float64, np.float32])
        return self._model.values(X)

    @property
    def _n_features_out(self) -> int:
        return self._model.outputs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class KernelPCA(_Transformer):
    """Kernel principal components, with the values and signs of scikit-learn's KernelPCA."""

    _kind = "pca"

    def __init__(
        self, kernel: Kernel | str = "rbf(x, y)", params: Params = None, *, n_components: int = 2, threads: int | None = None
    ) -> None:
        self.kernel, self.params, self.threads, self.n_components = kernel, params, threads, n_components

    def fit(self, X: Points, y: None = None) -> Self:
        X = self._validated(X, ensure_min_samples=2)
        self._fit(X, None, None, n_components=whole("n_components", self.n_components, 1))
        return self


class FeatureMap(_Transformer):
    """Features whose inner products equal or approach the kernel.

    The method "series" cuts the power series off after degree, or where no kernel value on the data is off by more
    than tol. A polynomial needs neither. renormalize scales each vector to the length √k(x, x).
    "fourier", "nystrom" and "sketch" draw n_components random features instead.
    """

    _kind = "features"

    def __init__(
        self,
        kernel: Kernel | str = "polynomial(x, y, 2)",
        params: Params = None,
        *,
        degree: int | None = None,
        tol: float | None = None,
        renormalize: bool = False,
        method: Literal["series", "fourier", "nystrom", "sketch"] = "series",
        n_components: int = 100,
        random_state: Seed = 0,
        threads: int | None = None,
    ) -> None:
        self.kernel, self.params, self.threads = kernel, params, threads
        self.degree, self.tol, self.renormalize = degree, tol, renormalize
        self.method, self.n_components, self.random_state = method, n_components, random_state

    def fit(self, X: Points, y: None = None) -> Self:
        options: dict[str, float | None]
        if self.method == "series":
            if self.degree is not None and self.tol is not None:
                raise KexprError("give degree or tol, not both")
            options = {"degree": whole("degree", self.degree), "map_tol": self.tol, "renormalize": bool(self.renormalize)}
        elif self.method not in ("fourier", "nystrom", "sketch"):
            raise KexprError(f'method is "series", "fourier", "nystrom" or "sketch", not {self.method!r}')
        elif self.degree is not None or self.tol is not None or self.renormalize:
            raise KexprError(f"the method {self.method} takes n_components; degree, tol and renormalize are for a series")
        else:
            options = {self.method: whole("n_components", self.n_components, 1), "seed": seed(self.random_state)}
        self._fit(self._validated(X), None, None, **options)
        return self


def load(path: str | os.PathLike[str]) -> SVC | Ridge | GaussianProcess | KernelPCA | FeatureMap:
    """Reads any model file that `kexpr predict` takes as a fitted estimator.

    A file keeps what predictions need, and not how it was fitted. So any classifier loads as an SVC, any regression
    but a process as a Ridge, and settings such as C have their defaults.
    """
    model = load_model(path)
    estimator: SVC | Ridge | GaussianProcess | KernelPCA | FeatureMap
    if model.classes is not None:
        estimator = SVC(model.kernel, probability=model.has_probabilities)
        estimator.classes_, estimator._loaded = model.classes, True
    elif model.kind == "regression":
        estimator = GaussianProcess(model.kernel) if model.has_deviations else Ridge(model.kernel)
    else:
        estimator = KernelPCA(model.kernel, n_components=model.outputs) if model.kind == "pca" else FeatureMap(model.kernel)
    estimator._model = model
    if not model._widens:
        estimator.n_features_in_ = model.dim
    if model.columns:
        estimator.feature_names_in_ = np.array(model.columns, object)
    return estimator

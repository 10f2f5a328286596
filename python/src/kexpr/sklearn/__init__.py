"""kexpr for scikit-learn: estimators with any kernel, a kernel for its Gaussian processes, and the export of its models."""

from ._estimators import SVC, SVR, FeatureMap, GaussianProcess, KernelPCA, OneClassSVM, Ridge, load
from ._export import export
from ._gp_kernel import GPKernel

__all__ = ["SVC", "SVR", "FeatureMap", "GPKernel", "GaussianProcess", "KernelPCA", "OneClassSVM", "Ridge", "export", "load"]

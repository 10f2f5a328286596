"""Kernels as formulas: prove things about them, and compute with them at compiled speed.

`kexpr.sklearn` has estimators for scikit-learn, and `kexpr.dask` spreads the work over a cluster.
"""

from ._answers import (
    Counterexample,
    Expansion,
    Feature,
    Formula,
    Proof,
    Simplified,
    Step,
    Validity,
    Witness,
    check,
    expand,
    prove,
    simplify,
)
from ._kernel import Kernel
from ._library import FitWarning, ForkError, KexprError
from ._model import Model, load

__all__ = [
    "Counterexample",
    "Expansion",
    "Feature",
    "FitWarning",
    "ForkError",
    "Formula",
    "Kernel",
    "KexprError",
    "Model",
    "Proof",
    "Simplified",
    "Step",
    "Validity",
    "Witness",
    "check",
    "expand",
    "load",
    "prove",
    "simplify",
]

"""Writes a fitted scikit-learn model in kexpr's format, for `kexpr predict` and `kexpr gen --model`.

    python export.py model.joblib model.json

The model was saved with joblib or pickle, so load only files that you trust. In a program, call kexpr.sklearn.export.
"""

import sys
from pathlib import Path

import joblib

# The export of scikit-learn's own models needs no Go, so the checkout serves where kexpr is not installed.
sys.path.append(str(Path(__file__).resolve().parent / "../../python/src"))

from kexpr.sklearn import export  # noqa: E402

__all__ = ["export"]

if __name__ == "__main__":
    if len(sys.argv) != 3 or Path(sys.argv[1]).resolve() == Path(sys.argv[2]).resolve():
        sys.exit("usage: python export.py MODEL.joblib MODEL.json")
    try:
        export(joblib.load(sys.argv[1]), sys.argv[2])
    except (OSError, ValueError) as error:
        sys.exit(f"export.py: {error}")

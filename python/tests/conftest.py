import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def command(tmp_path_factory):
    """The path of the kexpr command: $KEXPR, or one built from the checkout."""
    if "KEXPR" in os.environ:
        return Path(os.environ["KEXPR"])
    path = tmp_path_factory.mktemp("bin") / "kexpr"
    subprocess.run(["go", "build", "-o", path, "./cmd/kexpr"], cwd=ROOT, check=True)
    return path


@pytest.fixture
def script(tmp_path):
    """Runs a program in an interpreter of its own, and returns what it printed."""

    def run(text):
        (tmp_path / "script.py").write_text(text)
        done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run

"""Builds the Go library into the wheel, and puts the Go sources into the sdist."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_ext import build_ext
from setuptools.command.sdist import sdist
from setuptools.errors import CompileError

HERE = Path(__file__).resolve().parent
# The Go module is the parent in a checkout, and a folder of its own in an sdist.
MODULE = HERE / "go" if (HERE / "PKG-INFO").exists() else HERE.parent
PACKAGES = ("ast", "grammar", "simplify", "expand", "eval", "learn", "internal", "python/bridge")


class BuildGo(build_ext):
    def get_ext_filename(self, fullname: str) -> str:
        # ctypes loads it, so no version of Python is in its name.
        return os.path.join(*fullname.split(".")) + (".dll" if sys.platform == "win32" else ".so")

    def build_extension(self, ext: Extension) -> None:
        if shutil.which("go") is None:
            raise CompileError("building kexpr needs Go (https://go.dev/dl) and a C compiler, and there is no go on the PATH")
        library = Path(self.get_ext_fullpath(ext.name)).resolve()
        command = ["go", "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s", "-o", str(library)]
        if subprocess.run([*command, "./python/bridge"], cwd=MODULE, env=os.environ | {"CGO_ENABLED": "1"}).returncode:
            raise CompileError("go build failed, as shown above; it needs a C compiler too")
        library.with_suffix(".h").unlink(missing_ok=True)


class WheelForEveryPython(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


class SdistWithGo(sdist):
    def make_release_tree(self, base_dir: str | os.PathLike[str], files: list[str]) -> None:
        super().make_release_tree(base_dir, files)
        module = Path(base_dir, "go")
        for package in PACKAGES:
            shutil.copytree(MODULE / package, module / package, ignore=shutil.ignore_patterns("*_test.go", "testdata"))
        for name in ("go.mod", "go.sum"):
            shutil.copy(MODULE / name, module)


setup(
    ext_modules=[Extension("kexpr.libkexpr", sources=[])],
    package_data={"kexpr": ["py.typed"]},
    cmdclass={"build_ext": BuildGo, "bdist_wheel": WheelForEveryPython, "sdist": SdistWithGo},
)

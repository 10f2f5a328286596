"""Questions about formulas, and their answers, which show as LaTeX in a notebook."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, Value
from ._kernel import Kernel, program
from ._library import KexprError, call, whole


class Formula(str):
    """An expression's text, which parses again, with its `latex`."""

    latex: str

    def _repr_latex_(self) -> str:
        return f"${self.latex}$"


def _formula(forms: list[str]) -> Formula:
    formula = Formula(forms[0])
    formula.latex = forms[1]
    return formula


def _words(text: str) -> str:
    # A notebook's \text knows none of LaTeX's escapes, so special characters are set outside it.
    special = {"\\": r"\backslash", "^": r"\hat{\ }", "~": r"\sim", "<": r"\lt", ">": r"\gt"}
    parts = re.split(r"([\\^~<>{}_%#&$])", text)
    return "".join(special.get(part, "\\" + part) if at % 2 else rf"\text{{{part}}}" for at, part in enumerate(parts) if part)


# A line of an answer is words and formulas.
_Line = tuple[str, ...]


class _Answer:
    def _lines(self) -> Iterable[_Line]:
        raise NotImplementedError

    def __str__(self) -> str:
        return "\n".join("".join(line) for line in self._lines())

    def _repr_latex_(self) -> str:
        rows = ("& " + " ".join(p.latex if isinstance(p, Formula) else _words(p) for p in line) for line in self._lines())
        return "$$\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}$$"


_EQUALS = _formula(["  = ", r"\quad ="])


@dataclass(frozen=True)
class Step:
    """One line of a derivation. The rule is for people to read."""

    rule: str
    before: Formula
    after: Formula


@dataclass(frozen=True)
class _Derivation(_Answer):
    assumptions: tuple[str, ...]
    steps: tuple[Step, ...]

    def _chains(self) -> Iterator[_Line]:
        last = None
        for step in self.steps:
            if step.before != last:
                yield (step.before,)
            yield _EQUALS, step.after, f"   [{step.rule}]"
            last = step.after

    def _assuming(self) -> Iterator[_Line]:
        return ((f"assuming {assumption}",) for assumption in self.assumptions)


def _headline(verdict: str, reason: str) -> _Line:
    return (f"{verdict}: {reason}" if reason else verdict,)


@dataclass(frozen=True)
class Simplified(_Derivation):
    """A kernel's shortest form, and the named kernel that it is, if any."""

    expression: Formula
    kernel: Formula | None

    def _lines(self) -> Iterator[_Line]:
        yield from self._chains() if self.steps else [(self.expression,)]
        if self.kernel:
            yield "kernel: ", self.kernel
        yield from self._assuming()


@dataclass(frozen=True)
class Counterexample:
    """A place where the two sides of a claim differ."""

    x: list[float]
    y: list[float]
    params: dict[str, Value]
    left: float
    right: float


@dataclass(frozen=True)
class Proof(_Derivation):
    """The answer to a claim. It is true only if the claim is proved."""

    verdict: Literal["proved", "disproved", "unknown"]
    reason: str
    counterexample: Counterexample | None

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def _lines(self) -> Iterator[_Line]:
        yield _headline(self.verdict, self.reason)
        yield from self._chains()
        if e := self.counterexample:
            yield ("at " + ", ".join(f"{name} = {value}" for name, value in {"x": e.x, "y": e.y, **e.params}.items()),)
            yield (f"the left side is {e.left:.12g} and the right side is {e.right:.12g}",)
        yield from self._assuming()


@dataclass(frozen=True, eq=False)
class Witness:
    """Points on which a kernel fails. Their Gram matrix has NaN where it is not defined."""

    points: Floats
    params: dict[str, Value]
    gram: Floats


@dataclass(frozen=True)
class Validity(_Derivation):
    """The answer to whether a formula is a valid kernel. It is true only if that is proved.

    `conditional` is the order to which it is proved conditionally positive semi-definite, if any: 0 for a valid kernel.
    """

    verdict: Literal["psd", "not-psd", "unknown"]
    reason: str
    conditional: int | None
    witness: Witness | None

    def __bool__(self) -> bool:
        return self.verdict == "psd"

    def _lines(self) -> Iterator[_Line]:
        yield _headline(self.verdict, self.reason)
        for step in self.steps:
            yield step.before, *([_EQUALS, step.after] if step.after != step.before else []), f"   is {step.rule}"
        if w := self.witness:
            yield from ((f"point {i} is {point}",) for i, point in enumerate(w.points.tolist(), 1))
            yield from ((f"{name} is {value}",) for name, value in w.params.items())
        if self.conditional:
            yield (f"conditionally positive semi-definite of order {self.conditional}",)
        yield from self._assuming()


@dataclass(frozen=True)
class Feature:
    """A feature's multi-index, and its formula in x."""

    index: tuple[int, ...]
    expression: Formula


@dataclass(frozen=True)
class Expansion(_Answer):
    """A feature map as formulas. If a radius was given, `bound` limits the error of kernel values within it."""

    features: tuple[Feature, ...]
    exact: bool
    degree: int
    bound: float | None

    @property
    def count(self) -> int:
        return len(self.features)

    def _lines(self) -> Iterator[_Line]:
        most_shown = 100  # a notebook takes seconds to set more
        cut = "exact" if self.exact else f"not exact: cut off after degree {self.degree}"
        yield (f"{self.count} feature{'s' * (self.count != 1)}, {cut}",)
        if self.bound is not None:
            yield (f"error bound: {self.bound}",)
        for i, feature in enumerate(self.features[:most_shown]):
            yield _formula([f"{list(feature.index)}  ", rf"\varphi_{{{i}}}(x) ="]), feature.expression
        if self.count > most_shown:
            yield (f"and {self.count - most_shown} more",)


def _ask(op: str, kernel: Kernel | str, dim: int | None, params: dict[str, ArrayLike], **options: float | None) -> Any:
    source, params = program(kernel, params)
    answer = call(op, source=source, params=params, options={"dim": whole("dim", dim, 1), **options})
    if "steps" in answer:
        answer["assumptions"] = tuple(answer["assumptions"])
        answer["steps"] = tuple(Step(s["rule"], _formula(s["before"]), _formula(s["after"])) for s in answer["steps"])
    return answer


def simplify(kernel: Kernel | str, /, dim: int | None = None, **params: ArrayLike) -> Simplified:
    """Finds a kernel's shortest form, for any number of columns or for dim. Keywords bind parameters."""
    answer = _ask("simplify", kernel, dim, params)
    named = answer.pop("kernel", None)
    return Simplified(expression=_formula(answer.pop("expression")), kernel=named and _formula(named), **answer)


def prove(claim: str, /, dim: int | None = None, **params: ArrayLike) -> Proof:
    """Proves or refutes "LEFT == RIGHT", for any number of columns or for dim. Keywords bind parameters."""
    answer = _ask("prove", claim, dim, params)
    place = answer.pop("counterexample", None)
    return Proof(counterexample=place and Counterexample(**place), **answer)


def check(kernel: Kernel | str, /, dim: int | None = None, **params: ArrayLike) -> Validity:
    """Decides whether a kernel is valid, for any number of columns or for dim. Keywords bind parameters."""
    answer = _ask("check", kernel, dim, params)
    w = answer.pop("witness", None)
    return Validity(witness=w and Witness(np.array(w["points"], float), w["params"], np.array(w["gram"], float)), **answer)


def expand(
    kernel: Kernel | str,
    /,
    dim: int,
    degree: int | None = None,
    *,
    tol: float | None = None,
    radius: float | None = None,
    **params: ArrayLike,
) -> Expansion:
    """Derives the feature map for points of dim columns. Parameters stay symbolic, unless keywords bind them.

    The series is cut off after degree, or where no kernel value is off by more than tol for points within
    radius of the origin. A polynomial needs neither.
    """
    if tol is not None and (radius is None or degree is not None):
        raise KexprError("tol needs a radius, and picks the degree itself")
    answer = _ask("expand", kernel, dim, params, degree=whole("degree", degree), map_tol=tol, radius=radius)
    features = tuple(Feature(tuple(index or ()), _formula(forms)) for index, forms in answer["features"])
    return Expansion(features, answer["exact"], answer["degree"], float(answer["bound"]) if "bound" in answer else None)

import pickle
import re

import numpy as np
import pytest

import kexpr


def test_check():
    assert kexpr.check("rbf(x, y) + dot(x, y)").verdict == "psd"
    assert kexpr.check(kexpr.Kernel("c*dot(x, y)", c=-1)).verdict == "not-psd"
    assert kexpr.check("exp(-2*sin(pi*dist(x, y))^2)", dim=1)
    answer = kexpr.check("sigmoid(x, y)")
    assert answer.verdict == "not-psd" and not answer
    gram = kexpr.Kernel("sigmoid(x, y)")(answer.witness.points)
    np.testing.assert_allclose(gram, answer.witness.gram)
    assert np.linalg.eigvalsh(gram)[0] < 0
    assert kexpr.check("thinplate(x, y)").conditional == 2 and answer.conditional is None
    assert np.isnan(kexpr.check("sqrt(x[0])*sqrt(y[0])").witness.gram).any()


def test_prove():
    assert kexpr.prove("normalize(exp(dot(x, y))) == gaussian(x, y)").verdict == "proved"
    assert kexpr.prove("rbf(x, y, g) == gaussian(x, y)", g=0.5)
    answer = kexpr.prove("rbf(x, y, g) == gaussian(x, y)")
    place = answer.counterexample
    assert answer.verdict == "disproved" and not answer
    assert kexpr.Kernel("rbf(x, y, g)", **place.params)(place.x, place.y) == pytest.approx(place.left)


def test_simplify():
    answer = kexpr.simplify("normalize(exp(dot(x, y)))")
    assert (answer.expression, answer.kernel) == ("exp(-sqdist(x, y)/2)", "gaussian(x, y, 1)")
    assert answer.steps[-1].after == answer.expression
    assert pickle.loads(pickle.dumps(answer)).expression.latex == answer.expression.latex


def test_expand():
    square = kexpr.expand("(dot(x, y) + c)^2", dim=2)
    assert (square.count, square.exact, square.features[4].index) == (6, True, (1, 1))
    assert square.features[4].expression == "sqrt(2)*x[0]*x[1]"
    assert 0 < kexpr.expand("gaussian(x, y)", 2, tol=1e-3, radius=1).bound <= 1e-3
    assert str(kexpr.expand("gaussian(x, y)", 4, 5)).endswith("and 26 more")
    for options, message in (
        ({}, "needs a degree"),
        ({"tol": 1}, "radius"),
        ({"degree": 1.5}, "whole"),
        ({"degree": 10**6}, "degree"),
    ):
        with pytest.raises(kexpr.KexprError, match=message):
            kexpr.expand("gaussian(x, y)", 2, **options)


@pytest.mark.parametrize(
    "make, shown",
    [
        (lambda: kexpr.check("a_1*rbf(x, y)"), r"\text{psd}"),
        (lambda: kexpr.check("sigmoid(x, y)"), r"\text{point 1 is"),
        (lambda: kexpr.prove("a_1*dot(x, y) == 1"), r"\text{disproved}"),
        (lambda: kexpr.simplify("normalize(exp(dot(x, y)))"), r"\text{kernel: }"),
        (lambda: kexpr.expand("exp(dot(x, y))", 1, 2), r"\varphi_{2}(x) ="),
        (lambda: kexpr.Kernel("sqrt(2)*dot(x, y)"), r"\sqrt{2}"),
    ],
)
def test_latex(make, shown):
    latex = make()._repr_latex_()
    assert shown in latex
    assert latex[0] == latex[-1] == "$" and latex.count("{") == latex.count("}")
    assert not re.search(r"\\text\{[^}]*[_^\\$&#%]", latex)

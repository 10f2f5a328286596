package estimator

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/files/model"
)

func TestDescribeKernelFillsInArguments(t *testing.T) {
	for source, want := range map[string]string{
		"gaussian(x, y)":                     "exp(-sqdist(x, y)/2), which is gaussian(x, y, 1)",
		"laplacian(x, y)":                    "exp(-1/4*l1dist(x, y)), which is laplacian(x, y, 1/4)",
		"polynomial(x, y, 1, 1, 0)":          "dot(x, y), which is linear(x, y)",
		"param a = 3; a*matern12(x, y) + 1":  "a*exp(-dist(x, y)) + 1, a = 3",
		"sqnorm(x - 1)*sqnorm(y - 1) + x[0]": "sqnorm(x - 1)*sqnorm(y - 1) + x[0]",
	} {
		if got := DescribeKernel(t.Context(), bound(t, source), 4); got != want {
			t.Errorf("%s is shown as %s, want %s", source, got, want)
		}
	}
}

func bound(t *testing.T, source string) *ast.Program {
	t.Helper()
	p, err := grammar.Parse(source)
	if err == nil {
		p, err = model.BindDefaults(p)
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestPastableKeepsTheFormulaAsTyped(t *testing.T) {
	for source, want := range map[string]string{
		"param a = 3 # height\nparam l vector = [1, 2]; a*gaussian(x, y, l)": "param a = 3; param l vector = [1, 2]; a*gaussian(x, y, l)",
		"param l real vector = [1,\n2]\ndot(x*l, y*l)":                       "param l real vector = [1, 2]; dot(x*l, y*l)",
	} {
		if got := Pastable(bound(t, source)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestMakeup(t *testing.T) {
	for source, want := range map[string]makeup{
		"dot(x, y)":           {bilinear: true},
		"polynomial(x, y, 1)": {bilinear: true, constant: true},
		"2*dot(x/3, y/3) + x[0]*y[0] + matern32(x[1:], y[1:])": {bilinear: true, stationary: true},
		"periodic(x, y, 2)*laplacian(2*x, 2*y)":                {stationary: true},
		"rbf(x, y)*dot(x, y)":                                  {other: true},
		"dot(x, y) + rbf(x^2, y^2)":                            {bilinear: true, other: true},
		"dot(x, y)^2":                                          {other: true},
		"cosine(x, y)":                                         {other: true},
		"exp(-(x[0] - y[1])^2)":                                {other: true},
	} {
		if got := makeupOf(bound(t, source)); got != want {
			t.Errorf("%s is %+v, want %+v", source, got, want)
		}
	}
}

func TestScalingKeepsFarAndConstantColumns(t *testing.T) {
	s := standardScaling(mat.NewDense(3, 3, []float64{0.1, 1.7e9 - 3, -3e200, 0.1, 1.7e9, 0, 0.1, 1.7e9 + 3, 3e200}))
	if want := []float64{0.1, 1.7e9, 0, 1, math.Sqrt(6), math.Sqrt(6) * 1e200}; !floats.EqualApprox(slices.Concat(s.Mean, s.Scale), want, 1e-15) {
		t.Errorf("got %v, want %v", s, want)
	}
}

func TestFoldsHoldOutEachRowOnceAndShareTheClasses(t *testing.T) {
	labels := append(slices.Repeat([]string{"rare"}, 4), slices.Repeat([]string{"common"}, 36)...)
	train, test := Settings{}.Split(len(labels), labels, 4)
	for fold := range test {
		if rare, _ := slices.BinarySearch(test[fold], 4); rare != 1 || len(train[fold]) != 30 {
			t.Errorf("fold %d holds %v, and trains on %v", fold, test[fold], train[fold])
		}
	}
	if held := slices.Compact(slices.Sorted(slices.Values(slices.Concat(test...)))); len(held) != len(labels) {
		t.Errorf("only %v are held out", held)
	}
}

func TestSigmoidIsScikitLearns(t *testing.T) {
	slope, offset := sigmoid([]float64{2, 0.5, -0.2, 1.1, -1, 0.3, -2, -0.7, -1.5}, 4)
	if math.Abs(slope+1.089279) > 1e-4 || math.Abs(offset-0.069889) > 1e-4 {
		t.Errorf("the slope is %v and the offset %v", slope, offset)
	}
}

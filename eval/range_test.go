package eval_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/eval/internal/operands"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/release/slow"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

var (
	rangeFor  = flag.Duration("range", 0, "run TestWholeRange for so long")
	rangeSeed = flag.Uint64("range.seed", 1, "the seed of TestWholeRange")
)

// In a form, K stands for a kernel and N for a power.
var (
	rangeLeaves = []string{
		"dot(x,y)", "(1 + dot(x,y))", "x[0]*y[0]", "sqdist(x,y)", "(1 + sqdist(x,y))", "dist(x,y)", "norm(x)*norm(y)", "cosine(x,y)",
		"gaussian(x,y)", "matern32(x,y)", "rq(x,y,1,0.25)", "laplacian(x,y)", "periodic(x,y,24)", "cos(x[0] - y[0])", "polynomial(x,y)",
		"exp(dot(x,y))", "exp(dot(x,y)/4)", "cosh(dot(x,y))", "sinh(dot(x,y))", "exp(-sqnorm(x)/2 - sqnorm(y)/2)", "(exp(sqnorm(x)) + exp(sqnorm(y)))", "1", "3",
		"sum(exp(x*y))", "sum(cosh(x*y))",
	}
	rangeForms = []string{
		"(K + K)", "(K + K)", "(K*K)", "(K/K)", "(K)^N", "normalize(K)", "normalize(K + K)", "sqrt(K)", "log(1 + K)", "log(K)", "tanh(K)", "exp(-K)", "min(K, K)",
	}
)

// exponentials finds the forms that are computed with one.
var exponentials = regexp.MustCompile("exp|cosh|sinh|gaussian|matern|rq|laplacian|periodic|normalize")

func drawKernel(r *rand.Rand, depth int) string {
	if depth == 0 || r.IntN(6) == 0 {
		return rangeLeaves[r.IntN(len(rangeLeaves))]
	}
	form := strings.ReplaceAll(rangeForms[r.IntN(len(rangeForms))], "N", []string{"2", "5", "20", "-1", "0.25"}[r.IntN(5)])
	for strings.Contains(form, "K") {
		form = strings.Replace(form, "K", drawKernel(r, depth-1), 1)
	}
	return form
}

// drawPair returns float32 or float64 points whose size is ordinary or anywhere in the range, close together or not.
func drawPair(r *rand.Rand, single bool) (x, y []float64) {
	reach := []float64{5, 5, 30, 1000}[r.IntN(4)]
	if single {
		reach = min(reach, 120)
	}
	point := func(size float64) []float64 { return []float64{r.NormFloat64() * size, r.NormFloat64() * size} }
	size := func() float64 { return math.Exp2(reach * (2*r.Float64() - 1)) }
	s := size()
	switch x, y = point(s), point(s); r.IntN(4) {
	case 0:
		y = point(size())
	case 1:
		gap := math.Exp2(-20 * r.Float64())
		y = []float64{x[0] + gap*y[0], x[1] + gap*y[1]}
	}
	if single {
		return widen(narrow(x)), widen(narrow(y))
	}
	return x, y
}

// TestWholeRange wants a value within the bound or an error, for points of every size.
func TestWholeRange(t *testing.T) {
	sequential(t)
	r, start := rand.New(rand.NewPCG(*rangeSeed, 0)), time.Now()
	var right, refused int
	for i := 0; i < 30 || time.Since(start) < *rangeFor; i++ {
		source := drawKernel(r, 2)
		p, err := grammar.Parse(source)
		must(t, err)
		k, err := eval.Compile(p)
		if err != nil { // a constant such as log(-1)
			continue
		}
		tree := term.SpelledOut(p.Body())
		algebraic := !exponentials.MatchString(source)
		for j := range 24 {
			single := j%2 == 1
			x, y := drawPair(r, single)
			got, err := valueAt(k, x, y)
			bound, ulp, faint := 1e-12, 0x1p-53, 1e-148
			if single {
				got, err = valueAt(k, narrow(x), narrow(y))
				bound, ulp, faint = 1e-5, 0x1p-24, 1e-15
			}
			if both := slices.Concat(x, y); algebraic && single && operands.Extreme(rt.Dense(narrow(both), 2, 2)) {
				faint = 1e-31
			} else if algebraic && !single && operands.Extreme(rt.Dense(both, 2, 2)) {
				faint = 1e-277
			}
			if _, ok := errors.AsType[*eval.NotFiniteError](err); ok {
				refused++
				continue
			}
			must(t, err)
			want, doubt, ok := exactly(tree, x, y, ulp)
			if !ok {
				continue
			}
			if right++; !(math.Abs(got-want) <= bound*math.Abs(want)+4*doubt+faint) {
				t.Errorf("%s at %v, %v (float32: %v) = %v, want %v ± %.1g", source, x, y, single, got, want, doubt)
				break
			}
		}
	}
	if t.Log(right, "values were compared, and", refused, "were errors"); right < 2*refused {
		t.Error("too many errors")
	}
}

func valueAt[T float32 | float64](k *eval.Kernel, x, y []T) (float64, error) {
	p, err := eval.Prepare(k, y, len(x))
	if err != nil {
		return 0, err
	}
	var value [1]T
	err = p.Gram(context.Background(), value[:], x)
	return float64(value[0]), err
}

func numbers(t *testing.T, text string) (values []float64) {
	for field := range strings.FieldsSeq(text) {
		v, err := strconv.ParseFloat(field, 64)
		must(t, err)
		values = append(values, v)
	}
	return values
}

func TestPartsOutOfRange(t *testing.T) {
	sequential(t)
	table, err := os.ReadFile("testdata/range.txt")
	must(t, err)
	for _, line := range slow.Rows(slices.Collect(strings.Lines(string(table)))[1:]) {
		fields := strings.Split(line, " | ")
		x, y := numbers(t, fields[1]), numbers(t, fields[2])
		t.Run(fields[0], func(t *testing.T) {
			k := compile(t, fields[0])
			relative(t, "in float64", row(t, k, x, y), numbers(t, fields[3]), 1e-12)
			if len(fields) > 4 {
				relative(t, "in float32", row(t, k, narrow(x), narrow(y)), numbers(t, fields[4]), 1e-5)
			}
		})
	}
}

func TestLostRangeIsAnError(t *testing.T) {
	sequential(t)
	for source, at := range map[string][2][]float64{
		"dot(x,y)/(1 + sqdist(x,y))":                                {{1e155}, {1e150}},
		"dot(x,y)^30/(1 + sqnorm(x)^31)":                            {{1e5}, {1e5}},
		"div0(dot(x,y), sqnorm(x)+sqnorm(y))":                       {{1e-170, 0}, {1e-170, 1e-170}},
		"rq(x, y, 1, 0.5)":                                          {{1e200}, {0}},
		"cosine(x,y)/sqnorm(x)^0.01":                                {{1e200, 1}, {1, 1}},
		"log(normalize(gaussian(x,y) + sum(cosh(x*y))))":            {{19.56, 37.65}, {0.074, -0.165}},
		"normalize(sum(exp(x*y))/sinh(dot(x,y)) + exp(dot(x,y)/4))": {{-49.31, 1.67}, {0.026, 0.109}},
		"x[0]^2*y[0]^2":                                             {{1e-170}, {1e70}},
		"rq(x, y, 1, 0.01)":                                         {{1e200}, {0}},
		"x[0]^200*y[0]^200":                                         {{0.01}, {30}},
		"sqdist(x,y)^0.01":                                          {{1e-170, 0}, {0, 1e-170}},
		"normalize(dot(x,y)^2 + dot(x,y)^3)":                        {{1e-100}, {1e-100}},
		"tanh(dot(x,y))":                                            {{1e200, 1e200}, {1e190, -1e200}},
		"normalize(sinh(dot(x,y)))":                                 {{1e-200}, {1e-200}},
		"normalize(min(dot(x,y), 3))":                               {{1e14}, {1e-265}},
		"sqrt(x[0]*y[0] - x[1]*y[1])":                               {{1e-200, 0}, {1e-200, 1}},
		"normalize(dot(x,y) + sqdist(x,y)/cos(x[0] - y[0]))":        {{1e-296, 2e-296}, {1, 3}},
	} {
		got, err := valueAt(compile(t, source), at[0], at[1])
		if _, ok := errors.AsType[*eval.NotFiniteError](err); !ok {
			t.Errorf("%s = %v, %v; want an error", source, got, err)
		}
	}
}

func TestLostRangeOfFloat32IsAnError(t *testing.T) {
	sequential(t)
	for source, at := range map[string][2][]float32{
		"1/log(1 + polynomial(x,y))":                           {{9.3e12, 1.3e13}, {1e13, 8.2e12}},
		"log(normalize(1 + dot(x,y) + cosh(dot(x,y))))":        {{10.24, -7.79}, {3.78, 4.48}},
		"sqrt(normalize(1 + exp(dot(x,y))))":                   {{14}, {0}},
		"normalize(sinh(dot(x,y)))/exp(dot(x,y)/4)":            {{-0.43, 29.48}, {13.11, -21.31}},
		"normalize(exp(-sum(cosh(x*y))) + periodic(x,y,24)/3)": {{2.52, -0.09}, {0.09, -0.14}},
		"1/normalize(sinh(dot(x,y)))":                          {{-1.4e-12, 3.3e-14}, {11.9, -1.6}},
	} {
		got, err := valueAt(compile(t, source), at[0], at[1])
		if _, ok := errors.AsType[*eval.NotFiniteError](err); !ok {
			t.Errorf("%s = %v, %v; want an error", source, got, err)
		}
	}
}

// The lifted form is accurate only for lengths that are not tiny, so a copy with a tiny one must not share it.
func TestPeriodicAfterShrinking(t *testing.T) {
	k := compile(t, "param l = 1; periodic(x, y, 86400, l)")
	x, y := []float64{1700000000}, []float64{1700000000.03125}
	for _, l := range []float64{1, 1e-6} {
		k, err := k.With(eval.Param("l", l))
		must(t, err)
		want := math.Exp(-2 * math.Pow(math.Sin(math.Pi*0.03125/86400)/l, 2))
		relative(t, fmt.Sprint("length ", l), row(t, k, x, y), []float64{want}, 1e-13)
	}
}

// The code for ordinary points would lose these distances, so every way in must notice that a point is extreme.
func TestExtremePointsGetCarefulCode(t *testing.T) {
	const cols = 1000
	k, ctx := compile(t, "dist(x,y)"), t.Context()
	for _, size := range []float64{1e-200, 0x1p-1060, 1e200} {
		x, origin, one := mat.NewDense(1, cols, nil), mat.NewDense(1, cols, nil), []float64{1}
		x.Set(0, 3, 3*size)
		x.Set(0, 700, -4*size)
		compressed, err := eval.Sparse(cols, []int{0, 2}, []int{3, 700}, []float64{3 * size, -4 * size})
		must(t, err)
		prepared, err := eval.PrepareSparse(k, origin)
		must(t, err)
		value, err := k.Eval(data(x), data(origin))
		var product, length mat.VecDense
		must(t, err)
		must(t, k.MulVec(ctx, &product, origin, x, mat.NewVecDense(1, one)))
		must(t, prepared.Gram(ctx, one, compressed))
		must(t, compile(t, "dist(x, -y)/2").Diag(ctx, &length, x))
		got := slices.Concat([]float64{value, product.AtVec(0), length.AtVec(0)}, one, data(gram(t, k, x, origin)), data(gram(t, k, origin, compressed)),
			row(t, k, data(x), data(origin)), row(t, k, data(origin), data(x)))
		relative(t, fmt.Sprint("at ", size), got, slices.Repeat([]float64{5 * size}, len(got)), 1e-15)
	}
}

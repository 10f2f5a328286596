package tile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/backend/tile/primitive"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/termtest"
)

// A subject is a program with its parameters bound, on one path and in one precision.
type subject[T rt.Float] struct {
	*rt.Kernel[T]
	program *ast.Program
	code    *Program[T]
	values  map[string][]float64
}

func newSubject[T rt.Float](source string, dim int, path rt.Path) (s subject[T], err error) {
	if s.program, err = grammar.Parse(source); err != nil {
		return s, err
	}
	s.values = map[string][]float64{}
	var params [][]float64
	for _, p := range s.program.Params() {
		value := termtest.Params[p.Name]
		if p.Name == "w" { // a weight for each column
			for i := range dim {
				value = append(value, 0.5+float64(i%7)/4)
			}
		}
		s.values[p.Name], params = value, append(params, value)
	}
	if s.program, err = s.program.Bind(s.values); err != nil {
		return s, err
	}
	t, err := lower.Kernel(s.program, lower.Options{Dim: dim, Float32: single[T]()})
	if err != nil {
		return s, err
	}
	if s.code, err = Compile[T](t, dim, params, path); err != nil {
		return s, err
	}
	s.Kernel, err = s.code.Bind(params)
	return s, err
}

func single[T rt.Float]() bool { return float64(T(0.1)) != 0.1 }

func onEveryPath(t *testing.T, double, single func(*testing.T, rt.Path)) {
	for path := range rt.Supported() + 1 {
		t.Run(fmt.Sprint(path, "/float64"), func(t *testing.T) { double(t, path) })
		t.Run(fmt.Sprint(path, "/float32"), func(t *testing.T) { single(t, path) })
	}
}

func randomPoints[T rt.Float](r termtest.Source, rows, dim int) rt.Matrix[T] {
	var data []T
	for range rows {
		for _, v := range r.Point(dim) {
			data = append(data, T(v))
		}
	}
	return rt.Dense(data, rows, dim)
}

// widen fills the low bits of a float32, or the reference would find its products exact.
func widen[T rt.Float](point []T) (wide []float64) {
	for _, v := range point {
		if wide = append(wide, float64(v)); single[T]() {
			wide[len(wide)-1] *= 1 + 1e-12*math.Pi
		}
	}
	return wide
}

func (s subject[T]) gram(t *testing.T, x, y rt.Matrix[T]) (rt.Matrix[T], error) {
	dst := rt.Dense(make([]T, x.Rows*y.Rows), x.Rows, y.Rows)
	return dst, s.Gram(t.Context(), x, s.Pack(y), dst)
}

// compare holds an entry to the reference's bound, which grows where the formula
// is ill-conditioned, and reports whether there was a bound to hold it to.
func (s subject[T]) compare(t *testing.T, got T, x, y []T) bool {
	t.Helper()
	want, err := reference.Eval(s.program.Body(), reference.Values{X: widen(x), Y: widen(y), Params: s.values})
	tolerance, smallest, largest := 4*want.Rad+0x1p-48*math.Abs(want.Mid), 1e-300, 1e300
	if single[T]() {
		tolerance, smallest, largest = tolerance*0x1p29, 1e-30, 1e10
	}
	if err != nil || !want.Defined() || math.Abs(want.Mid) > largest || tolerance > 0.01*max(1, math.Abs(want.Mid)) {
		return false
	}
	if !(math.Abs(float64(got)-want.Mid) <= tolerance+smallest) {
		t.Fatalf("%s\nat %v and %v is %v, want %v ± %.1e", s.program.Source(), x, y, got, want.Mid, tolerance)
	}
	return true
}

// kernels reach every primitive, and every way of combining them.
var kernels = []string{
	"2", "x[0]", "y[1]*a", "x[1] - y[0]", "dot(x, y)", "sum(x*y*w)", "sum(x*y + w)", "rbf(x, y)", "gaussian(x, y, w)",
	"sum(w*(x - y)^2)", "sum((y - x)^2/w)", "laplacian(x, y)", "l1dist(x*w, y*w)", "sum(abs((x - y)*(w - 1)))", "sum(w*abs(x - y))",
	"intersection(x, y)", "sum(max(x, y))", "chi2(abs(x), abs(y), 1/dim(x))", "cosine(x, y)", "polynomial(x, y)", "polynomial(x, y, 3, a, b)", "div0(x[0], y[1])", "sigmoid(x, y)",
	"matern12(x, y, w)", "matern32(x, y, a)", "matern52(x, y, 2)", "rq(x, y, a, b)", "periodic(x, y, w, 9)", "periodic(x[0], y[0], a, b)",
	"a*rbf(x, y) + b*laplacian(x, y) + 1", "a*rbf(x, y)", "prod(1 + x*y/4)", "sum(sin(x - y*dot(x, y)))*sum(cos(x - y))",
	"sum(tanh(x[1:] + y[:2][0]*y[1:]))", "x[0]*dot(x[1:], y[1:])*y[2]", "exp(dot(x, y)/dim(x)) - 1", "log(1 + sqdist(x, y))", "log(3 + x[0]*y[1])",
	"(2 + x[0]*y[0])^(y[1] + x[1])", "cos(pi*(x[0] - y[0]))", "sinh(x[0] - y[0])/cosh(x[1] + y[1])", "asin(x[0]*y[0]) + acos(x[1]*y[1]) + atan(dot(x, y))",
	"-abs(x[0] - y[0])", "min(x[0], y[0])", "normalize(tanh(1 + dot(x, y)^2))", "exp(x[0]*y[0] + x[1])", "sqrt(1 + sqdist(x, y))",
	"66^2*gaussian(x,y,67) + 2.4^2*gaussian(x,y,90)*periodic(x[0],y[0],1,1.3) + 0.66^2*rq(x,y,1.2,0.78) + 0.18^2*gaussian(x,y,0.134)",
}

func TestKernels(t *testing.T) { onEveryPath(t, testKernels[float64], testKernels[float32]) }

func testKernels[T rt.Float](t *testing.T, path rt.Path) {
	r, unused := termtest.New(1), slices.Clone(primitive.All)
	for _, source := range kernels {
		for _, shape := range [][3]int{{13, 1100, 3}, {9, 70, 1024 + 7}} {
			s, err := newSubject[T](source, shape[2], path)
			if err != nil {
				t.Fatal(source, err)
			}
			for _, step := range slices.Concat(s.code.direct.steps, s.code.withNorms.steps) {
				unused[step.primitive].Name = ""
			}
			x, y := randomPoints[T](r, shape[0], shape[2]), randomPoints[T](r, shape[1], shape[2])
			got, err := s.gram(t, x, y)
			if err != nil {
				t.Fatal(source, err)
			}
			for range 3000 / (shape[2] + 30) {
				i, j := r.IntN(x.Rows), r.IntN(y.Rows)
				s.compare(t, got.Row(i)[j], x.Row(i), y.Row(j))
			}
			s.checkParts(t, r, got, x, y)
		}
	}
	for i, p := range unused {
		if p.Name != "" && primitives[T](path).Funcs[i] != nil {
			t.Errorf("no kernel uses the primitive %s", p.Name)
		}
	}
}

// checkParts checks that an entry's bits do not depend on its place in a tile.
func (s subject[T]) checkParts(t *testing.T, r termtest.Source, whole, x, y rt.Matrix[T]) {
	t.Helper()
	for rows := 1; rows <= primitive.FewRows; rows++ {
		top, left := r.IntN(x.Rows-rows), r.IntN(y.Rows/2)
		part, _ := s.gram(t, x.Slice(top, top+rows), y.Slice(left, y.Rows))
		for i := range rows {
			if !slices.Equal(part.Row(i), whole.Row(top + i)[left:]) {
				t.Fatalf("%s: row %d differs when computed among %d", s.program.Source(), top+i, rows)
			}
		}
	}
}

func TestRandomPrograms(t *testing.T) {
	onEveryPath(t, testRandomPrograms[float64], testRandomPrograms[float32])
}

func testRandomPrograms[T rt.Float](t *testing.T, path rt.Path) {
	const programs = 250
	r, compared := termtest.New(2), 0
	for range programs {
		dim := termtest.MinDim + r.IntN(3)
		source, x, y := r.Scalar(3), randomPoints[T](r, 1+r.IntN(6), dim), randomPoints[T](r, 1+r.IntN(8), dim)
		s, err := newSubject[T](source, dim, path)
		if err != nil {
			continue // an undefined constant, say
		}
		got, err := s.gram(t, x, y)
		first := slices.IndexFunc(got.Data, func(v T) bool { return v-v != 0 })
		if bad, _ := errors.AsType[*rt.NotFiniteError](err); (bad == nil) != (first < 0) || bad != nil && bad.Row*y.Rows+bad.Col != first {
			t.Fatalf("%s: the first entry that is not finite is %d, but the error is %v", source, first, err)
		}
		for at, v := range got.Data {
			if s.compare(t, v, x.Row(at/y.Rows), y.Row(at%y.Rows)) {
				compared++
			}
		}
	}
	if compared < 8*programs {
		t.Errorf("only %d entries could be compared", compared)
	}
}

func TestStreamedResult(t *testing.T) {
	onEveryPath(t, testStreamedResult[float64], testStreamedResult[float32])
}

// A large result bypasses the cache where its rows are aligned, and only there.
func testStreamedResult[T rt.Float](t *testing.T, path rt.Path) {
	s, err := newSubject[T]("x[0] - y[0]", 1, path)
	if err != nil {
		t.Fatal(err)
	}
	for _, cols := range []int{2048, 2051} {
		r := termtest.New(3)
		x, y := randomPoints[T](r, 1030, 1), randomPoints[T](r, cols, 1)
		got, err := s.gram(t, x, y)
		for at, v := range got.Data {
			if want := x.Data[at/cols] - y.Data[at%cols]; v != want || err != nil {
				t.Fatalf("entry %d of %d columns is %v (%v), want %v", at, cols, v, err, want)
			}
		}
	}
}

func TestShortcut(t *testing.T) { onEveryPath(t, testShortcut[float64], testShortcut[float32]) }

// Among scattered points, the few that are close must not lose digits.
func testShortcut[T rt.Float](t *testing.T, path rt.Path) {
	for _, source := range []string{"sqdist(x, y)", "l1dist(x, y)", "dist(x, y)*l1dist(y, x)"} {
		for _, dim := range []int{70, 1024 + 1} {
			s, err := newSubject[T](source, dim, path)
			if err != nil {
				t.Fatal(err)
			}
			r, y := termtest.New(4), rt.Dense(make([]T, 600*dim), 600, dim)
			for i := range y.Data {
				y.Data[i] = T(r.NormFloat64())
			}
			x := rt.Dense(slices.Clone(y.Data[589*dim:]), 11, dim)
			for i := range x.Rows {
				x.Row(i)[i] += T(i) / 1024
			}
			tile, used := s.Tile, false
			s.Threads, s.Tile = 1, func(job *rt.Job[T]) bool {
				used = job.XNorms != nil
				return tile(job)
			}
			got, err := s.gram(t, x, y)
			if err != nil || used != (path != rt.Portable) {
				t.Fatalf("%s: the error is %v, and norms were used: %v", source, err, used)
			}
			for i := range x.Rows {
				alone, _ := s.gram(t, x.Slice(i, i+1), y)
				if !slices.Equal(alone.Data, got.Row(i)) {
					t.Errorf("%s: row %d differs when computed alone", source, i)
				}
				for _, j := range []int{589 + i, r.IntN(600), r.IntN(600)} {
					s.compare(t, got.Row(i)[j], x.Row(i), y.Row(j))
				}
			}
		}
	}
}

func TestLongSumNeedsFewTiles(t *testing.T) {
	s, err := newSubject[float64]("series(cos(n*x[0] - y[1])*x[1]*rbf(x, y, n), n, 1, 200)", 3, rt.Portable)
	if err != nil {
		t.Fatal(err)
	}
	if own := s.code.direct; own.scratch > 8*primitive.Rows*own.panels*s.Right.Width {
		t.Errorf("it takes %d numbers for tiles of %d panels", own.scratch, own.panels)
	}
}

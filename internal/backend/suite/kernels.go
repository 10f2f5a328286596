package suite

import (
	_ "embed"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/termtest"
	"github.com/kexpr/kexpr/internal/tape"
)

//go:embed kernels.txt
var chosen string

// A trial is a kernel and its points. Those of x are the first of y.
type trial[T rt.Float] struct {
	program   *ast.Program
	symmetric bool
	values    map[string][]float64
	x, y      rt.Matrix[T]
}

// A shape fills no tile evenly, until shift points are left out of y. With 517
// points and enough columns, a distance takes its cheaper form.
type shape struct{ rows, cols, dim int }

const shift = 5

func kernels[T rt.Float](t *testing.T, random int) (cases []Case[T]) {
	r := termtest.New(1)
	add := func(source string, dim int, extreme bool, shapes ...shape) error {
		if strings.Contains(source, "w") {
			source = "param w vector; " + source
		}
		program, err := grammar.Parse(source)
		if err != nil {
			return err
		}
		code, err := lower.Kernel(program, lower.Options{Dim: dim, Float32: single[T]()})
		if err != nil {
			return err
		}
		name := fmt.Sprint("kernel_", len(cases))
		for _, s := range shapes {
			cases = append(cases, newCase[T](name, program, code, s, extreme))
		}
		return nil
	}
	for line := range strings.Lines(chosen) {
		columns, source, _ := strings.Cut(strings.TrimSpace(line), " ")
		dim, comment := strconv.Atoi(columns)
		shapes := []shape{{9, 517, dim}}
		if dim == 0 {
			shapes = []shape{{15, 517, 3}, {7, 517, 65}, {7, 13, 1024 + 7}}
		}
		if comment == nil {
			if err := add(source, dim, true, shapes...); err != nil {
				t.Fatal(source, err)
			}
		}
	}
	for want := len(cases) + random; len(cases) < want; {
		dim := termtest.MinDim + r.IntN(3)
		_ = add(r.Scalar(3), dim, false, shape{7, 9, dim}) // some have an undefined constant
	}
	return cases
}

func newCase[T rt.Float](name string, program *ast.Program, code *tape.Tape, s shape, extreme bool) Case[T] {
	c, values := Case[T]{Name: name, Tape: code, Dim: s.dim}, map[string][]float64{}
	for _, p := range code.Params {
		if values[p.Name] = termtest.Params[p.Name]; p.Vector {
			values[p.Name] = slices.Repeat([]float64{0.5, 0.75, 1.25, 2}, s.dim)[:s.dim]
		}
		c.Params = append(c.Params, values[p.Name])
	}
	k := trial[T]{program: program, symmetric: code.RoundsSymmetrically(), values: values}
	prepare := sync.OnceValue(func() []answer {
		k.y = points[T](s, extreme)
		k.x = k.y.Slice(0, s.rows)
		return k.answers()
	})
	c.check = func(t *testing.T, r Runner[T]) {
		t.Logf("%s on %d columns", program.Source(), s.dim)
		answers := prepare()
		if extreme && len(answers) < 5 {
			t.Errorf("the reference can judge only %d entries", len(answers))
		}
		k.check(t, r, answers)
	}
	return c
}

// points returns scattered points. Among the first are the origin, near-duplicates
// and, if extreme, close points far from the origin.
func points[T rt.Float](s shape, extreme bool) rt.Matrix[T] {
	r, y := termtest.New(2), rt.Dense(make([]T, s.cols*s.dim), s.cols, s.dim)
	for i := range y.Data {
		y.Data[i] = T(2*r.Float64() - 1)
	}
	for c, v := range y.Row(0) {
		if y.Row(1)[c], y.Row(s.rows - 1)[c] = 0, v*1.001; extreme {
			y.Row(2)[c], y.Row(3)[c] = v+1e5, v+1e5+0.125
		}
	}
	return y
}

// An answer is the reference's value of an entry, with a bound that grows where
// the formula is ill-conditioned.
type answer struct {
	row, col        int
	want, tolerance float64
}

func (k *trial[T]) answers() (all []answer) {
	// Unless the low bits of a float32 are filled, the reference finds its products exact.
	fill, scale, smallest, largest := 1.0, 1.0, 1e-300, 1e300
	if single[T]() {
		fill, scale, smallest, largest = 1+1e-12*math.Pi, 0x1p29, 1e-30, 1e10
	}
	r, last := termtest.New(3), k.x.Rows-1
	pairs := [][2]int{{0, 0}, {0, 1}, {1, 1}, {0, last}, {last, 0}, {2, 3}, {3, 3}, {0, 2}, {last, k.y.Rows - 1}}
	for range 5 + 1500/(k.x.Cols+30) {
		pairs = append(pairs, [2]int{r.IntN(k.x.Rows), r.IntN(k.y.Rows)})
	}
	for _, p := range pairs {
		want, err := reference.Eval(k.program.Body(), reference.Values{X: widen(k.x.Row(p[0]), fill), Y: widen(k.y.Row(p[1]), fill), Params: k.values})
		size := math.Abs(want.Mid)
		if tolerance := scale * (4*want.Rad + 0x1p-48*size); err == nil && want.Defined() && size <= largest && tolerance <= 0.01*max(1, size) {
			all = append(all, answer{p[0], p[1], want.Mid, tolerance + smallest})
		}
	}
	return all
}

func (k *trial[T]) check(t *testing.T, r Runner[T], answers []answer) {
	x, y := k.x, k.y
	got, finite := r.gram(t, x, y)
	for _, a := range answers {
		if v := got.Row(a.row)[a.col]; !(math.Abs(float64(v)-a.want) <= a.tolerance) {
			t.Fatalf("entry (%d, %d) is %v, want %v ± %.1e", a.row, a.col, v, a.want, a.tolerance)
		}
	}
	same := func(a, b T) bool { return a == b || a != a && b != b }
	for at := 0; at < x.Rows*x.Rows && k.symmetric; at++ {
		if i, j := at/x.Rows, at%x.Rows; !same(got.Row(i)[j], got.Row(j)[i]) {
			t.Fatalf("entry (%d, %d) changes when the points are swapped", i, j)
		}
	}
	if !finite { // go on without the points that may be at fault
		x, y = x.Slice(4, x.Rows), y.Slice(4, y.Rows)
		if got, finite = r.gram(t, x, y); !finite || y.Rows <= shift {
			return
		}
	}
	for _, top := range []int{1, x.Rows - 3, x.Rows - 2, x.Rows - 1} {
		moved, _ := r.gram(t, x.Slice(top, x.Rows), y.Slice(shift, y.Rows))
		for i := range moved.Rows {
			if !slices.Equal(moved.Row(i), got.Row(top + i)[shift:]) {
				t.Fatalf("row %d changes when it is computed among %d", top+i, moved.Rows)
			}
		}
	}
	if r.MulVec != nil {
		checkProduct(t, r, x, y, got)
	}
	// An error must name a NaN in the last, short panel of rows and in a whole one.
	x = rt.Dense(slices.Clone(x.Data[:x.Rows*x.Cols]), x.Rows, x.Cols)
	for _, row := range []int{x.Rows - 1, 1} {
		copy(x.Row(row), slices.Repeat([]T{T(math.NaN())}, x.Cols))
		r.gram(t, x, y.Slice(0, min(y.Rows, 64)))
	}
}

// checkProduct compares K·v with the sums of the entries, and with its own rows computed elsewhere.
func checkProduct[T rt.Float](t *testing.T, r Runner[T], x, y, gram rt.Matrix[T]) {
	v, got, moved := points[T](shape{2, y.Rows, 1}, false), make([]T, x.Rows), make([]T, x.Rows-2)
	if r.MulVec(rt.Dense(got, x.Rows, 1), x, y, v) != nil || r.MulVec(rt.Dense(moved, x.Rows-2, 1), x.Slice(2, x.Rows), y, v) != nil {
		t.Fatal("the product fails although its entries are finite")
	}
	for i := range got {
		var want, size float64
		for j, entry := range widen(gram.Row(i), 1) {
			want, size = want+entry*float64(v.Data[j]), size+math.Abs(entry)
		}
		if ULPs(T(size+math.Abs(float64(got[i])-want)), size) > 64 || i >= 2 && got[i] != moved[i-2] {
			t.Fatalf("row %d of the product is %v, want %v and the same bits in every place", i, got[i], want)
		}
	}
}

// This program declares names that generated code also needs, and prints each
// call of the kernels beside it that does not end as documented.
package main

import (
	f "fmt"
	m "math"
	"slices"
	"strings"
	s "sync"
)

var fmt, math, stdmath, sync, errors, os, rt, any, gaussKernel int

func min() {}
func max() {}

func copy()  {}
func clear() {}

func fails(want string, err error) {
	if err == nil || !strings.Contains(err.Error(), want) {
		f.Printf("got the error %v, want %s\n", err, want)
	}
}

func panics(want string, call func()) {
	defer func() { fails(want, f.Errorf("%v", recover())) }()
	call()
}

func same[T float32 | float64](got []T, want ...T) {
	if !slices.EqualFunc(got, want, func(a, b T) bool { return m.Abs(float64(a-b)) < 1e-12 }) {
		f.Printf("got %v, want %v\n", got, want)
	}
}

func works(err error) {
	if err != nil {
		f.Println(err)
	}
}

func main() {
	g, x, dst := NewGauss(), []float64{1, 2, 2, 4}, []float64{7, 7, 7, 7}
	fails("dst has 3 elements but needs 2×2", g.Gram(dst[1:], x, x, 2))
	fails("y has 3 elements", g.Gram(dst, x, x[1:], 2))
	fails("at least 1 column, not 0", g.GramSym(dst, x, 0))
	fails("length 1 meets one of length 2", g.Diag(dst, x, 1))
	fails("dst has 4 elements but needs 2×1", g.Diag(dst, x, 2))
	fails("v has 4 elements but needs 2×1", g.MulVec(dst[2:], x, x, x, 2))
	fails("Gauss.L has no elements", Gauss{}.Gram(dst, x, x, 2))
	fails("Gauss.L[1] must be positive and finite, not 0", Gauss{L: []float64{1, 0}}.GramSym(dst, x, 2))
	fails("Gauss.C must be finite, not NaN", Gauss{L: g.L, C: m.NaN()}.Validate())
	fails("generated for points of 2 columns, not 1", newGauss().Diag(dst, x, 1))
	fails("point 1 of y has -1 in column 0", gauss{}.Gram(dst, x, []float64{1, 1, -1, 1}, 2))
	fails("converges only where", Σ{Q: 1, W: []float64{0.5}}.Gram(dst, x, x, 2))
	fails("converges only where", Σ{Q: 0.5, W: []float64{0.5, 1}}.Validate())
	same(dst, 7, 7, 7, 7)

	panics("x has 2 columns but y has 4", func() { g.Eval(x[:2], x) })
	panics("dst has 4 elements but needs 3", func() { g.Grad(dst, x[:2], x[2:]) })
	fails("+Inf at the pair (0, 1)", gauss{}.Gram(dst, x, []float64{1, 1, 1, 0}, 2))
	fails("+Inf at the pair (1, 1)", gauss{}.Diag(dst[2:], []float64{1, 1, 1, 0}, 2))
	if v := (gauss{}).Eval([]float64{-1, 1}, x[:2]); !m.IsNaN(v) {
		f.Printf("got %v outside the domain\n", v)
	}

	works(g.Gram(nil, nil, x, 2))
	works(g.GramSym(nil, nil, 2))
	works(g.MulVec(dst[2:], x, nil, nil, 2))
	same(dst[2:], 0, 0)
	works(Text{Build: 3}.Gram(dst, x, x, 2))
	same(dst, 16, 31, 31, 61)
	works(Σ{Q: 0.5, W: []float64{0.5, 0.75}}.Diag(dst, x, 1))
	same(dst, 8, 14, 14, 38)
	named := k{Range: 2, Math: 1, Len: 2, EvalParam: 3, X_a: 4, X核: 5, Σ: 6, Rt: 7, K: 8}
	same([]float32{named.Eval([]float32{2}, []float32{3})}, 48)

	var calls s.WaitGroup
	for range 4 {
		calls.Add(1)
		go func() {
			defer calls.Done()
			dst := make([]float64, 4)
			works(g.GramSym(dst, x, 2))
			same(dst, 0.5, m.Exp(-1)-0.5, m.Exp(-1)-0.5, 0.5)
		}()
	}
	calls.Wait()
}

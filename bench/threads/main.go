// Threads times the library's main jobs on 1, 2, 4, ... threads, and prints a
// table for docs/performance.md: the best time on one, and the speed-up on more.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"runtime"
	"strings"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/backend/linalg"
)

var (
	most  = flag.Int("most", min(16, runtime.NumCPU()), "the most threads")
	calls = flag.Int("calls", 5, "calls to take the best of")
)

const n = 4096

// A job makes its inputs, and returns the call to time.
type job struct {
	name  string
	setUp func() func() error
}

func main() {
	flag.Parse()
	var counts []int
	heads := "| job | 1 thread, ms |"
	for threads := 2; threads <= *most; threads *= 2 {
		counts, heads = append(counts, threads), heads+fmt.Sprintf(" speed-up on %d |", threads)
	}
	fmt.Printf("%s\n| --- |%s\n", heads, strings.Repeat(" ---: |", 1+len(counts)))
	for _, j := range jobs(context.Background()) {
		alone := j.best(1)
		fmt.Printf("| %s | %.1f |", j.name, alone*1e3)
		for _, threads := range counts {
			fmt.Printf(" %.2f |", alone/j.best(threads))
		}
		fmt.Println()
	}
}

func jobs(ctx context.Context) []job {
	room := make([]float64, n*n)
	result := func(rows, cols int) *mat.Dense { return mat.NewDense(rows, cols, room[:rows*cols]) }
	rbf, matern := compile("rbf(x,y)"), compile("param l vector = [1,2,3,4,5,6,7,8]; matern52(x,y,l)")
	narrow, wide, many, v := normal(n, 8), normal(n, 200), normal(1<<20, 8), normal(n, 16)
	weights := mat.NewDense(n, n, nil)
	weights.Mul(v, v.T())
	ready := func(call func() error) func() func() error { return func() func() error { return call } }
	return []job{
		{"`Gram`, Gaussian, 8 columns", ready(func() error { return rbf.Gram(ctx, result(n, n), narrow, narrow) })},
		{"`Gram`, Gaussian, 200 columns", ready(func() error { return rbf.Gram(ctx, result(n, n), wide, wide) })},
		{"`GramSym`, the same", ready(func() error { return rbf.GramSym(ctx, mat.NewSymDense(n, room), wide) })},
		{"`Gram`, 4 points against a million", ready(func() error { return rbf.Gram(ctx, result(4, 1<<20), narrow.Slice(0, 4, 0, 8), many) })},
		{"`Mul`, Matérn, 16 vectors", ready(func() error { return matern.Mul(ctx, result(n, 16), narrow, narrow, v) })},
		{"`WeightedGrad`, Matérn, 8 lengths", ready(func() error { return matern.WeightedGrad(ctx, room[:8], narrow, narrow, weights) })},
		{"Cholesky", func() func() error {
			a := mat.NewSymDense(n, room)
			must(rbf.GramSym(ctx, a, wide))
			return func() error {
				_, err := linalg.Threads(0).Cholesky(ctx, a)
				return err
			}
		}},
	}
}

// best returns the seconds of the quickest call.
func (j job) best(threads int) float64 {
	runtime.GOMAXPROCS(threads)
	least := time.Hour
	for range *calls {
		call := j.setUp()
		start := time.Now()
		must(call())
		least = min(least, time.Since(start))
	}
	return least.Seconds()
}

func compile(formula string) *eval.Kernel {
	program, err := grammar.Parse(formula)
	must(err)
	k, err := eval.Compile(program)
	must(err)
	return k
}

func normal(rows, cols int) *mat.Dense {
	r, values := rand.New(rand.NewPCG(1, 0)), make([]float64, rows*cols)
	for i := range values {
		values[i] = r.NormFloat64()
	}
	return mat.NewDense(rows, cols, values)
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

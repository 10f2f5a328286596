// The driver runs every method of the generated kernels beside it, on the
// inputs that it reads, and writes what they return. The test adds a file that
// registers the kernels.
package main

import (
	"encoding/gob"
	"errors"
	"log"
	"os"
	"testing"
)

type Input struct {
	Dim     int
	X, Y, V []float64
	Own     int // how many of the last points of Y go to GramSym and Diag
}

type Report struct {
	Values map[string][]float64
	Errors map[string]string
	Allocs float64
}

type float interface{ float32 | float64 }

type kernel[T float] interface {
	Eval(x, y []T) T
	Gram(dst, x, y []T, dim int) error
	GramSym(dst, x []T, dim int) error
	Diag(dst, x []T, dim int) error
	MulVec(dst, x, y, v []T, dim int) error
}

var kernels = map[string]func(Input) Report{}

func register[T float](name string, k kernel[T], derivatives int) {
	kernels[name] = func(in Input) Report { return run(k, in, derivatives) }
}

func run[T float](k kernel[T], in Input, derivatives int) Report {
	r := Report{Values: map[string][]float64{}, Errors: map[string]string{}}
	x, y, v, dim := fenced(convert[T](in.X), true), fenced(convert[T](in.Y), true), fenced(convert[T](in.V), true), in.Dim
	n, m := len(x)/dim, len(y)/dim
	record := func(method string, size int, call func(dst []T) error) {
		for _, atEnd := range []bool{false, true} {
			dst := fenced(make([]T, size), atEnd)
			if err := call(dst); err != nil {
				r.Errors[method] = err.Error()
			}
			r.Values[method] = convert[float64](dst)
		}
	}
	eachPair := func(width int, call func(dst, x, y []T)) func([]T) error {
		return func(dst []T) error {
			r.Allocs += testing.AllocsPerRun(1, func() {
				for p := range n * m {
					call(dst[p*width:][:width], x[p/m*dim:][:dim], y[p%m*dim:][:dim])
				}
			})
			return nil
		}
	}
	record("Eval", n*m, eachPair(1, func(dst, x, y []T) { dst[0] = k.Eval(x, y) }))
	record("Gram", n*m, func(dst []T) error { return k.Gram(dst, x, y, dim) })
	own := y[(m-in.Own)*dim:]
	record("GramSym", in.Own*in.Own, func(dst []T) error { return k.GramSym(dst, own, dim) })
	record("Diag", in.Own, func(dst []T) error { return k.Diag(dst, own, dim) })
	record("MulVec", n, func(dst []T) error { return k.MulVec(dst, x, y, v, dim) })
	if k, ok := k.(interface{ Grad(dst, x, y []T) T }); ok {
		width := 1 + derivatives
		record("Grad", n*m*width, eachPair(width, func(dst, x, y []T) { dst[0] = k.Grad(dst[1:], x, y) }))
	}
	return r
}

func convert[To, From float](from []From) []To {
	to := make([]To, len(from))
	for i, v := range from {
		to[i] = To(v)
	}
	return to
}

func main() {
	var inputs map[string]Input
	err := gob.NewDecoder(os.Stdin).Decode(&inputs)
	reports := map[string]Report{}
	for name, in := range inputs {
		reports[name] = kernels[name](in)
	}
	if err := errors.Join(err, gob.NewEncoder(os.Stdout).Encode(reports)); err != nil {
		log.Fatal(err)
	}
}

// Timer times one workload for bench/compare.py, which builds it beside the
// workload's generated code, or for bench/everyday.py. It reads the points and
// weights from x.in, y.in and v.in. For each way named on the command line it prints
// the name and the best time in milliseconds, and writes the result to WAY.out.
package main

import (
	"cmp"
	"context"
	"encoding/binary"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/grammar"
)

var (
	name   = flag.String("name", "", "the workload")
	job    = flag.String("job", "gram", "gram, matvec, mul, grad or features")
	source = flag.String("expr", "", "the kernel")
	rows   = flag.Int("rows", 0, "points in x")
	others = flag.Int("others", 0, "points in y, if not as many")
	length = flag.Float64("length", 1, "each entry of the vector parameter l")
	dim    = flag.Int("dim", 0, "columns of x and y")
	cols   = flag.Int("cols", 0, "columns of the result")
	single = flag.Bool("float32", false, "compute in float32")
)

// A workload holds the inputs, and room for the result.
type workload[T float32 | float64] struct{ dst, x, y, v []T }

// The file that compare.py adds sets one of these to a call of the generated code.
var (
	generated64 func(workload[float64]) error
	generated32 func(workload[float32]) error
)

func main() {
	flag.Parse()
	program, err := grammar.Parse(*source)
	must(err)
	*others = cmp.Or(*others, *rows)
	var options []eval.Option
	if _, ok := program.Param("l"); ok {
		options = append(options, eval.Param("l", slices.Repeat([]float64{*length}, *dim)...))
	}
	k, err := eval.Compile(program, options...)
	must(err)
	if *single {
		measureAll(map[string]func(workload[float32]) error{"generated": generated32, "library": prepared(k)})
		return
	}
	ways := map[string]func(workload[float64]) error{"generated": generated64, "library": library(k), "symmetric": symmetric(k)}
	ways["loop"], ways["gonum"] = baselines()
	measureAll(ways)
}

func library(k *eval.Kernel) func(workload[float64]) error {
	return func(w workload[float64]) error {
		x, y := mat.NewDense(*rows, *dim, w.x), mat.NewDense(*others, *dim, w.y)
		switch *job {
		case "grad":
			return k.WeightedGrad(context.Background(), w.dst, x, y, mat.NewDense(*rows, *others, w.v))
		case "mul":
			return k.Mul(context.Background(), mat.NewDense(*rows, *cols, w.dst), x, y, mat.NewDense(*others, *cols, w.v))
		case "matvec":
			return k.MulVec(context.Background(), mat.NewVecDense(*rows, w.dst), x, y, mat.NewVecDense(*others, w.v))
		}
		return k.Gram(context.Background(), mat.NewDense(*rows, *cols, w.dst), x, y)
	}
}

func symmetric(k *eval.Kernel) func(workload[float64]) error {
	return func(w workload[float64]) error {
		return k.GramSym(context.Background(), mat.NewSymDense(*rows, w.dst), mat.NewDense(*rows, *dim, w.x))
	}
}

func prepared(k *eval.Kernel) func(workload[float32]) error {
	return func(w workload[float32]) error {
		y, err := eval.Prepare(k, w.y, *dim)
		if err != nil {
			return err
		}
		return y.Gram(context.Background(), w.dst, w.x)
	}
}

// measureAll skips the ways that do not apply to the workload.
func measureAll[T float32 | float64](ways map[string]func(workload[T]) error) {
	w := workload[T]{make([]T, *rows**cols), read[T]("x.in"), read[T]("y.in"), read[T]("v.in")}
	if *job == "grad" {
		w.dst = w.dst[:*cols]
	}
	for _, way := range flag.Args() {
		if run := ways[way]; run != nil {
			clear(w.dst)
			fmt.Println(way, best(func() { must(run(w)) }).Seconds()*1e3)
			data, err := binary.Append(nil, binary.LittleEndian, w.dst)
			must(err)
			must(os.WriteFile(way+".out", data, 0o644))
		}
	}
}

// best returns the best time of ten runs; slow ways get fewer, as slow peers do.
func best(run func()) time.Duration {
	least, begin := time.Hour, time.Now()
	for i := 0; i < 10 && time.Since(begin) < 2*time.Second; i++ {
		start := time.Now()
		run()
		least = min(least, time.Since(start))
	}
	return least
}

func read[T float32 | float64](path string) []T {
	data, err := os.ReadFile(path)
	must(err)
	values := make([]T, len(data)/binary.Size(T(0)))
	_, err = binary.Decode(data, binary.LittleEndian, values)
	must(err)
	return values
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Gpu times K·V on the first NVIDIA card, for bench/gpu.py. It prints the median
// of three calls in milliseconds, the first call in seconds, and the error.
//
// The points of y stay on the card. Unlike the peers' times, these include
// sending x and v and fetching the result.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/eval/cuda"
	"github.com/kexpr/kexpr/grammar"
)

var (
	source  = flag.String("kernel", "rbf(x, y)", "the program")
	dim     = flag.Int("dim", 3, "columns of a point")
	columns = flag.Int("columns", 1, "columns of v")
	points  = flag.Int("points", 1<<18, "rows of x and of y")
	single  = flag.Bool("float32", false, "compute in float32")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	card := must(cuda.Open(0))
	defer card.Close()
	if k := must(eval.Compile(must(grammar.Parse(*source)))); *single {
		measure[float32](card, k)
	} else {
		measure[float64](card, k)
	}
}

func must[V any](v V, err error) V {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// normal returns the same numbers in both precisions.
func normal[T float32 | float64](seed uint64, cols int) []T {
	r, all := rand.New(rand.NewPCG(seed, 0)), make([]T, *points*cols)
	for i := range all {
		all[i] = T(float32(r.NormFloat64()))
	}
	return all
}

func measure[T float32 | float64](card *cuda.Device, k *eval.Kernel) {
	x, v, product := normal[T](1, *dim), normal[T](2, *columns), make([]T, *points**columns)
	p := must(cuda.Prepare(card, k, normal[T](3, *dim), *dim))
	var times []time.Duration
	for range 4 {
		start := time.Now()
		err := p.Mul(context.Background(), product, x, v)
		times = append(times, must(time.Since(start), err))
	}
	slices.Sort(times[1:])
	fmt.Printf("%.1f %.1f %.0e\n", times[2].Seconds()*1e3, times[0].Seconds(), worstError(k, product))
}

// worstError compares some rows with the processor's, relative to the sum of the terms' sizes.
func worstError[T float32 | float64](k *eval.Kernel, product []T) (worst float64) {
	x, v, row := normal[float64](1, *dim), normal[float64](2, *columns), make([]float64, *points)
	exact := must(eval.Prepare(k, normal[float64](3, *dim), *dim))
	for _, i := range []int{0, *points / 3, *points / 2, *points - 1} {
		must(row, exact.Gram(context.Background(), row, x[i**dim:][:*dim]))
		for c := range *columns {
			var want, size float64
			for j, value := range row {
				term := value * v[j**columns+c]
				want, size = want+term, size+math.Abs(term)
			}
			worst = max(worst, math.Abs(float64(product[i**columns+c])-want)/size)
		}
	}
	return worst
}

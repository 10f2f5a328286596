// Survey times the library on kernels from the literature, each beside the least
// that its operations need, and prints a table for docs/performance.md. Arguments
// pick the kernels whose names contain them.
//
// It takes one thread, and the results stay in cache. An operation's price is what
// it costs in the same library, alone, so a large ratio shows work that is not needed.
package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/grammar"
)

//go:embed kernels.txt
var kernels string

const rows, cols = 24, 2048

func main() {
	prices := newPrices()
	fmt.Println("| kernel | columns | ns a point | ns a pair | least | ratio |\n| --- | ---: | ---: | ---: | ---: | ---: |")
	for line := range strings.Lines(kernels) {
		fields := strings.Split(line, " | ")
		picks := func(word string) bool { return strings.Contains(fields[0], word) }
		if line[0] == '#' || len(os.Args) > 1 && !slices.ContainsFunc(os.Args[1:], picks) {
			continue
		}
		point, pair := measure(fields[3], must(strconv.Atoi(fields[1])))
		least := prices.least(fields[2])
		fmt.Printf("| %s | %s | %.0f | %.2f | %.2f | %.1f |\n", fields[0], fields[1], point, pair, least, pair/least)
	}
}

// prices are in nanoseconds a pair.
type prices struct {
	result, arithmetic float64
	functions          map[string]float64
}

func newPrices() prices {
	pair := func(formula string, dim int) float64 {
		_, ns := measure(formula, dim)
		return ns
	}
	p := prices{result: pair("x[0] + y[0]", 1), arithmetic: (pair("dot(x,y)", 32) - pair("dot(x,y)", 8)) / 24, functions: map[string]float64{}}
	formulas := map[string]string{"div": "1/t", "pow": "t^3.7"}
	for _, name := range strings.Fields("sqrt exp log sin tanh asin acos atan") {
		formulas[name] = name + "(t)"
	}
	for name, formula := range formulas {
		p.functions[name] = pair("let t = x[0]/2 + y[0]/2; "+formula, 1) - p.result
	}
	return p
}

// least prices a list of needs, such as "41 8*div exp".
func (p prices) least(needs string) float64 {
	words := strings.Fields(needs)
	ns := p.result + p.arithmetic*float64(must(strconv.Atoi(words[0])))
	for _, word := range words[1:] {
		if count, name, ok := strings.Cut(word, "*"); ok {
			ns += float64(must(strconv.Atoi(count))) * p.functions[name]
		} else {
			ns += p.functions[word]
		}
	}
	return ns
}

// measure returns the nanoseconds for preparing a point of the unit cube, and for a pair.
func measure(formula string, dim int) (point, pair float64) {
	r, points := rand.New(rand.NewPCG(1, 0)), make([]float64, (rows+cols)*dim)
	for i := range points {
		points[i] = r.Float64()
	}
	x, y, dst := points[:rows*dim], points[rows*dim:], make([]float64, rows*cols)
	k := must(eval.Compile(must(grammar.Parse(formula)), eval.Threads(1)))
	prepared := must(eval.Prepare(k, y, dim))
	point = best(3, func() { must(eval.Prepare(k, y, dim)) }) / cols
	all := best(60, func() { must(0, prepared.Gram(context.Background(), dst, x)) })
	return point, (all - rows*point) / (rows * cols)
}

func best(runs int, run func()) float64 {
	least := time.Hour
	for range runs {
		start := time.Now()
		run()
		least = min(least, time.Since(start))
	}
	return float64(least)
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

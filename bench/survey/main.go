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

// rounds are so many that each kernel meets a shared processor at its best.
const rounds = 20

func main() {
	prices := newPrices()
	var report []func()
	for line := range strings.Lines(kernels) {
		fields := strings.Split(line, " | ")
		picks := func(word string) bool { return strings.Contains(fields[0], word) }
		if line[0] == '#' || len(os.Args) > 1 && !slices.ContainsFunc(os.Args[1:], picks) {
			continue
		}
		t := newTrial(fields[3], must(strconv.Atoi(fields[1])))
		report = append(report, func() {
			least := prices.least(fields[2])
			fmt.Printf("| %s | %s | %.0f | %.2f | %.2f | %.1f |\n", fields[0], fields[1], t.point(), t.pair(), least, t.pair()/least)
		})
	}
	for range rounds {
		for _, t := range trials {
			t.run()
		}
	}
	fmt.Println("| kernel | columns | ns a point | ns a pair | least | ratio |\n| --- | ---: | ---: | ---: | ---: | ---: |")
	for _, row := range report {
		row()
	}
}

// prices has the trials that tell what each operation costs.
type prices struct {
	result, short, long *trial
	functions           map[string]*trial
}

func newPrices() prices {
	p := prices{newTrial("x[0] + y[0]", 1), newTrial("dot(x,y)", 8), newTrial("dot(x,y)", 32), map[string]*trial{}}
	formulas := map[string]string{"div": "x[0]/t", "pow": "t^3.7"}
	for _, name := range strings.Fields("sqrt exp log sin tanh asin acos atan") {
		formulas[name] = name + "(t)"
	}
	for name, formula := range formulas {
		p.functions[name] = newTrial("let t = x[0]/2 + y[0]/2; "+formula, 1)
	}
	return p
}

// least returns the nanoseconds for a list of needs, such as "41 8*div exp".
func (p prices) least(needs string) float64 {
	words := strings.Fields(needs)
	ns := p.result.pair() + (p.long.pair()-p.short.pair())/(32-8)*float64(must(strconv.Atoi(words[0])))
	for _, name := range words[1:] {
		calls := 1
		if count, rest, ok := strings.Cut(name, "*"); ok {
			calls, name = must(strconv.Atoi(count)), rest
		}
		ns += float64(calls) * (p.functions[name].pair() - p.result.pair())
	}
	return ns
}

// A trial keeps the best times of one kernel, on points in the unit cube.
type trial struct {
	kernel        *eval.Kernel
	x, y          []float64
	prepare, gram time.Duration
}

var (
	trials []*trial
	result = make([]float64, rows*cols)
)

func newTrial(formula string, dim int) *trial {
	r, points := rand.New(rand.NewPCG(1, 0)), make([]float64, (rows+cols)*dim)
	for i := range points {
		points[i] = r.Float64()
	}
	k := must(eval.Compile(must(grammar.Parse(formula)), eval.Threads(1)))
	trials = append(trials, &trial{k, points[:rows*dim], points[rows*dim:], time.Hour, time.Hour})
	return trials[len(trials)-1]
}

func (t *trial) run() {
	start := time.Now()
	y := must(eval.Prepare(t.kernel, t.y, len(t.y)/cols))
	t.prepare = min(t.prepare, time.Since(start))
	for range 8 {
		start = time.Now()
		must(0, y.Gram(context.Background(), result, t.x))
		t.gram = min(t.gram, time.Since(start))
	}
}

func (t *trial) point() float64 { return float64(t.prepare) / cols }
func (t *trial) pair() float64  { return (float64(t.gram) - rows*t.point()) / (rows * cols) }

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

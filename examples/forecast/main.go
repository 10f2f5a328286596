// Forecast fits a Gaussian process to a week of made-up temperatures, at Unix
// times, and forecasts three more days. It uses kexpr's public packages and gonum.
//
//	go run ./examples/forecast forecast.png
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/grammar"
)

// The defaults are where the fit starts. Times stay in seconds since 1970, since
// kexpr subtracts them before it squares.
const covariance = `
param trend = 1            # degrees
param trendLength = 259200 # seconds
param cycle = 1            # degrees
param period = 85000       # seconds; a rough guess at a day
param sharpness = 1
trend^2*gaussian(x, y, trendLength) + cycle^2*periodic(x, y, period, 1/sharpness)
`

const (
	day   = 24 * 60 * 60
	start = 1_767_225_600 // 1 January 2026
	now   = start + 7*day
	end   = now + 3*day
)

// temperature is the truth: a trend and a daily cycle.
func temperature(t float64) float64 {
	days := (t - start) / day
	return 8 + 0.5*days + math.Sin(days/1.3) - 3*math.Cos(2*math.Pi*days) + math.Sin(4*math.Pi*days)
}

// observe returns readings at irregular times, with noise of deviation 0.5.
func observe(count int) (times, readings []float64) {
	random := rand.New(rand.NewPCG(1, 2))
	for range count {
		t := math.Round(start + (now-start)*random.Float64())
		times, readings = append(times, t), append(readings, temperature(t)+0.5*random.NormFloat64())
	}
	return times, readings
}

// A forecast has the mean and variance of a reading at each of its times.
type forecast struct{ times, mean, variance []float64 }

// learn fits the process, prints its parameters, and forecasts from start to end.
func learn(ctx context.Context, out io.Writer, times, readings []float64) (*forecast, error) {
	program, err := grammar.Parse(covariance)
	if err != nil {
		return nil, err
	}
	kernel, err := eval.Compile(program)
	if err != nil {
		return nil, err
	}
	level, centred := stat.Mean(readings, nil), mat.VecDenseCopyOf(column(readings))
	floats.AddConst(-level, centred.RawVector().Data)
	p := &process{kernel: kernel, noise: 1, x: column(times), y: centred}
	if err := p.fit(ctx); err != nil {
		return nil, err
	}
	for i, param := range p.kernel.Params() {
		fmt.Fprintf(out, "%-12s %.6g\n", param.Name, p.kernel.Values()[i])
	}
	fmt.Fprintf(out, "%-12s %.6g\n", "noise", math.Sqrt(p.noise))

	at := floats.Span(make([]float64, 481), start, end)
	mean, variance, err := p.predict(ctx, column(at))
	if err != nil {
		return nil, err
	}
	floats.AddConst(level, mean.RawVector().Data)
	return &forecast{at, mean.RawVector().Data, variance.RawVector().Data}, nil
}

func column(values []float64) *mat.VecDense { return mat.NewVecDense(len(values), values) }

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: forecast PICTURE.png")
	}
	times, readings := observe(150)
	f, err := learn(context.Background(), os.Stdout, times, readings)
	if err != nil {
		log.Fatal(err)
	}
	if err := f.draw(os.Args[1], times, readings); err != nil {
		log.Fatal(err)
	}
}

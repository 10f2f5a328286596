// Forecast fits a Gaussian process to a week of made-up temperatures, at Unix
// times, and forecasts three more days. It uses package learn.
//
//	go run ./examples/forecast forecast.png
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/learn"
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

// A forecast has the mean and deviation of a reading at each of its times.
type forecast struct{ times, mean, deviation []float64 }

// predict fits the process, prints its parameters, and forecasts from start to end.
func predict(ctx context.Context, out io.Writer, times, readings []float64) (*forecast, error) {
	kernel, err := grammar.Parse(covariance)
	if err != nil {
		return nil, err
	}
	model, report, err := learn.Fit(ctx, learn.GP, kernel, learn.Data{X: column(times), Values: readings})
	if err != nil {
		return nil, err
	}
	for _, param := range model.Kernel().Params() {
		fmt.Fprintf(out, "%-12s %.6g\n", param.Name, param.Value[0])
	}
	fmt.Fprintf(out, "%-12s %.6g\n", "noise", math.Sqrt(report.Settings["noise"]))

	at := floats.Span(make([]float64, 481), start, end)
	var mean mat.Dense
	var deviation mat.VecDense
	err = errors.Join(model.Predict(ctx, &mean, column(at)), model.Deviations(ctx, &deviation, column(at)))
	return &forecast{at, mean.RawMatrix().Data, deviation.RawVector().Data}, err
}

func column(values []float64) *mat.VecDense { return mat.NewVecDense(len(values), values) }

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: forecast PICTURE.png")
	}
	times, readings := observe(150)
	f, err := predict(context.Background(), os.Stdout, times, readings)
	if err != nil {
		log.Fatal(err)
	}
	if err := f.draw(os.Args[1], times, readings); err != nil {
		log.Fatal(err)
	}
}

package main

import (
	"math"
	"runtime"
	"strings"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A formula is a kernel as a Go programmer would write it: a function of one
// sum over the coordinates.
type formula struct {
	sum    func(x, y []float64) float64
	finish func(sum float64) float64

	// fromDot works out the sum from inner products; it is nil if nothing can.
	fromDot func(xx, xy, yy float64) float64
}

// baselines returns the workload as a plain loop, and on gonum's matrix
// product. Both use every core. Either may be nil.
func baselines() (loop, gonum func(workload[float64]) error) {
	gamma := 1 / float64(*dim)
	decay := func(sum float64) float64 { return math.Exp(-gamma * sum) }
	distance := func(xx, xy, yy float64) float64 { return max(0, xx-2*xy+yy) }
	cubic := func(dot float64) float64 { base := gamma*dot + 1; return base * base * base }
	kind, _, _ := strings.Cut(*name, "-")
	f, ok := map[string]formula{
		"gauss":   {sqdist, decay, distance},
		"matvec":  {sqdist, decay, distance},
		"poly":    {dot, cubic, func(_, xy, _ float64) float64 { return xy }},
		"matern":  {sqdist, matern, distance},
		"laplace": {l1dist, decay, nil},
		"co2":     {sqdist, co2, nil},
	}[kind]
	if ok {
		loop = f.loop
	}
	if f.fromDot != nil {
		gonum = f.gonum
	}
	return loop, gonum
}

func dot(x, y []float64) (sum float64) {
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

func sqdist(x, y []float64) (sum float64) {
	for i, v := range x {
		sum += (v - y[i]) * (v - y[i])
	}
	return sum
}

func l1dist(x, y []float64) (sum float64) {
	for i, v := range x {
		sum += math.Abs(v - y[i])
	}
	return sum
}

func matern(sqdist float64) float64 {
	r := math.Sqrt(5.0 / 4 * sqdist)
	return (1 + r + r*r/3) * math.Exp(-r)
}

func co2(sqdist float64) float64 {
	season := math.Sin(math.Pi*math.Sqrt(sqdist)) / 1.3
	return 66*66*math.Exp(-sqdist/(2*67*67)) + 2.4*2.4*math.Exp(-sqdist/(2*90*90)-2*season*season) +
		0.66*0.66*math.Pow(1+sqdist/(2*0.78*1.2*1.2), -0.78) + 0.18*0.18*math.Exp(-sqdist/(2*0.134*0.134))
}

func point(points []float64, i int) []float64 { return points[i**dim:][:*dim] }

func (f formula) loop(w workload[float64]) error {
	inBands(w, func(band *mat.Dense, top int) {
		for i := range bandRows {
			x, row := point(w.x, top+i), band.RawRowView(i)
			for j := range row {
				row[j] = f.finish(f.sum(x, point(w.y, j)))
			}
		}
	})
	return nil
}

func (f formula) gonum(w workload[float64]) error {
	xx, yy, y := make([]float64, *rows), make([]float64, *rows), mat.NewDense(*rows, *dim, w.y)
	for i := range *rows {
		xx[i], yy[i] = dot(point(w.x, i), point(w.x, i)), dot(point(w.y, i), point(w.y, i))
	}
	inBands(w, func(band *mat.Dense, top int) {
		band.Mul(mat.NewDense(bandRows, *dim, w.x[top**dim:][:bandRows**dim]), y.T())
		for i := range bandRows {
			row := band.RawRowView(i)
			for j, xy := range row {
				row[j] = f.finish(f.fromDot(xx[top+i], xy, yy[j]))
			}
		}
	})
	return nil
}

// bandRows divides the number of points of every workload.
const bandRows = 64

// inBands has fill compute the Gram matrix a band of rows at a time, on every
// core. For a product, it multiplies each band and keeps none.
func inBands(w workload[float64], fill func(band *mat.Dense, top int)) {
	var group sync.WaitGroup
	cores := runtime.GOMAXPROCS(0)
	for core := range cores {
		group.Go(func() {
			band := mat.NewDense(bandRows, *rows, nil)
			for top := core * bandRows; top < *rows; top += cores * bandRows {
				if *job == "gram" {
					fill(mat.NewDense(bandRows, *rows, w.dst[top**rows:][:bandRows**rows]), top)
					continue
				}
				fill(band, top)
				for i := range bandRows {
					w.dst[top+i] = floats.Dot(band.RawRowView(i), w.v)
				}
			}
		})
	}
	group.Wait()
}

//go:build unix

// Matvec times `kexpr matvec 'gaussian(x, y, 1)' --tol 1e-9` on random points in
// the unit cube, and checks sampled rows against direct sums.
//
//	go run ./bench/matvec [-kexpr PATH] [-points 1000000] [-samples 50]
//
// The time and the peak memory are those of the whole command, with the reading
// and writing of .npy files.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/kexpr/kexpr/internal/files/datafile"
	"github.com/kexpr/kexpr/internal/files/dataset"
)

const (
	dim       = 3
	tolerance = 1e-9
)

func main() {
	kexpr := flag.String("kexpr", "", "the command to time; by default it is built from this checkout")
	points := flag.Int("points", 1_000_000, "the number of points")
	samples := flag.Int("samples", 50, "the number of rows to check")
	flag.Parse()
	if err := run(*kexpr, *points, *samples); err != nil {
		log.Fatal(err)
	}
}

func run(kexpr string, points, samples int) error {
	if points < 1 || samples < 1 {
		return errors.New("-points and -samples must be at least 1")
	}
	dir, err := os.MkdirTemp("", "kexpr-matvec")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if kexpr == "" {
		kexpr = filepath.Join(dir, "kexpr")
		if err := command("go", "build", "-o", kexpr, "github.com/kexpr/kexpr/cmd/kexpr").Run(); err != nil {
			return err
		}
	}

	// The weights have one sign, so that errors do not cancel.
	rng := rand.New(rand.NewPCG(1, 2))
	x, v := uniform(rng, points*dim), uniform(rng, points)
	pathX, pathV, pathProduct := filepath.Join(dir, "x.npy"), filepath.Join(dir, "v.npy"), filepath.Join(dir, "kv.npy")
	if err := errors.Join(save(pathX, x, dim), save(pathV, v, 1)); err != nil {
		return err
	}

	matvec := command(kexpr, "matvec", "gaussian(x, y, 1)", pathX, "--vec", pathV, "--tol", fmt.Sprint(tolerance), "-o", pathProduct)
	start := time.Now()
	if err := matvec.Run(); err != nil {
		return err
	}
	seconds := time.Since(start).Seconds()

	product, err := datafile.Read(context.Background(), pathProduct, dataset.Options{})
	if err != nil {
		return err
	}
	worst := 0.0
	for range samples {
		row := rng.IntN(points)
		worst = max(worst, math.Abs(product.X.At(row, 0)-directSum(x, v, row))/floats.Norm(v, 1))
	}
	fmt.Printf("| points | seconds | peak memory, MB | largest error in %d rows, over ‖v‖₁ |\n| ---: | ---: | ---: | ---: |\n", samples)
	fmt.Printf("| %d | %.2f | %.0f | %.0e |\n", points, seconds, peakBytes(matvec.ProcessState)/1e6, worst)
	if !(worst <= tolerance) {
		return fmt.Errorf("the error is over the tolerance of %v", tolerance)
	}
	return nil
}

func command(name string, args ...string) *exec.Cmd {
	c := exec.Command(name, args...)
	c.Stderr = os.Stderr
	return c
}

func uniform(rng *rand.Rand, count int) []float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = rng.Float64()
	}
	return values
}

func save(path string, values []float64, cols int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w, err := datafile.NewWriter(file, datafile.Spec{Format: datafile.NPY, Rows: len(values) / cols, Cols: cols})
	if err == nil {
		err = errors.Join(datafile.Write(w, values), w.Close())
	}
	return errors.Join(err, file.Close())
}

func peakBytes(state *os.ProcessState) float64 {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" { // the others count in KiB
		return peak
	}
	return peak * 1024
}

// directSum uses none of kexpr's code.
func directSum(x, v []float64, row int) (sum float64) {
	for j, weight := range v {
		square := 0.0
		for c := range dim {
			d := x[row*dim+c] - x[j*dim+c]
			square += d * d
		}
		sum += weight * math.Exp(-square/2)
	}
	return sum
}

// Package bridge lets eval/cuda at the insides of an eval.Kernel, which are promised to nobody else.
package bridge

import (
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A Kernel is what another back end needs of an eval.Kernel.
type Kernel struct {
	Values      [][]float64 // of the parameters
	Nonnegative bool        // the domain is
	Threads     int

	// Tape returns the same tape for all values of the parameters that it suits.
	Tape func(lower.Options) (*tape.Tape, error)

	// Points checks two sets of points, and reports whether they are the same.
	Points func(x, y mat.Matrix) (xs, ys rt.Matrix[float64], same bool, err error)

	// Explain turns an error of the run time into one of package eval.
	Explain func(*tape.Tape, error) error
}

// Open takes an *eval.Kernel, which this package cannot name. Package eval sets it.
var Open func(kernel any) (*Kernel, error)

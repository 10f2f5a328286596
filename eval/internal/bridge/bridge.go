// Package bridge lets eval/cuda at the insides of an eval.Kernel, which are promised to nobody else.
package bridge

import (
	"github.com/kexpr/kexpr/eval/internal/operands"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A Kernel is what another back end needs of an eval.Kernel.
type Kernel struct {
	*operands.Checker
	Values [][]float64 // of the parameters

	// Tape returns the same tape for all values of the parameters that it suits.
	// It asks whether the points are extreme only if that matters.
	Tape func(o lower.Options, extreme func() bool) (*tape.Tape, error)

	// Explain turns an error of the run time into one of package eval.
	Explain func(*tape.Tape, error) error
}

// Open takes an *eval.Kernel, which this package cannot name. Package eval sets it.
var Open func(kernel any) (*Kernel, error)

// FromRow corrects an error about a slice of x that starts at row top.
func FromRow(top int, err error) error {
	if bad, ok := err.(*rt.NotFiniteError); ok {
		bad.Row += top
	}
	return err
}

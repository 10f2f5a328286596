package examine

import (
	"errors"
	"fmt"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/prove/witness"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/sample"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Valid tries the claim that k is defined, symmetric and positive semi-definite.
//
// At a kink the rules read a derivative as a value between the two slopes. A verdict
// must not rest on that, so it is an error, though no contradiction, if a derivative
// is missing at some place or is certain at none.
func (e *Examiner) Valid(k *ast.Node) error {
	const every = 4 // places, for one whole Gram matrix
	derived := term.Find(k, term.IsDerivative) != nil
	value := func(at reference.Values) reference.Ball { return e.Value(k, at) }
	earlier, count := map[int][][]float64{}, 0 // by their length
	for at := range e.Places() {
		set := sample.Set{Points: [][]float64{at.X}, Params: at.Params}
		if count++; count%every == 0 || value(at).Undefined() {
			set.Points = append([][]float64{at.X, at.Y}, earlier[len(at.X)]...)
		}
		earlier[len(at.X)] = [][]float64{at.Y, at.X}
		switch w := witness.At(set, value); {
		case w == nil:
		case w.Fault == witness.Undefined && derived:
			return fmt.Errorf("a derivative does not exist at %s", Place(w.Gap()))
		default:
			return Report(e.ctx, &Refutation{w})
		}
	}
	if derived && !e.Defined {
		return errors.New("no point was found where the derivative certainly exists")
	}
	return nil
}

package cuda

import (
	"cmp"
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/eval/internal/operands"
	"github.com/kexpr/kexpr/internal/backend/dense"
	"github.com/kexpr/kexpr/internal/backend/ptx"
	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// WeightedGrad is [eval.Kernel.WeightedGrad] on the card: it sets grad[p] to the sum over
// all pairs of w[i,j] times the derivative of K[i,j] by entry p of the kernel's values.
func (d *Device) WeightedGrad(ctx context.Context, k *eval.Kernel, grad []float64, x, y, w mat.Matrix) error {
	p, err := d.newPairs(k, x, y)
	if err != nil {
		return err
	}
	weights := dense.View(w)
	if err := cmp.Or(operands.Derivatives(len(grad), len(k.Values())), operands.Weights(weights, p.X.Rows, p.Y.Rows), operands.Finite(p.Checker, "w", weights)); err != nil {
		return err
	}
	sums, err := p.weighParts(ctx, weights)
	if sums == nil && err == nil {
		sums, err = p.weighWhole(ctx, weights)
	}
	copy(grad, sums)
	return err
}

// weighParts returns nil where the parts of the derivatives are not to be trusted.
func (p pairs) weighParts(ctx context.Context, w matrix) ([]float64, error) {
	t, err := p.Tape(lower.Options{Dim: p.X.Cols, Grad: true}, p.Extreme)
	if err != nil {
		return nil, err
	}
	split, parts, err := schedule.Split(t)
	if err != nil {
		return nil, err
	}
	e, err := newEngine[float64](p.device, split, p.X.Cols, p.Values, p.Threads)
	if err != nil {
		return nil, err
	}
	e.source = t
	totals := schedule.NewTotals(split, parts, p.X.Cols, p.Values)
	sums := make([]sum, totals.Count)
	err = e.with(ctx, p.Y, func(y *pointSet[float64]) error {
		return weigh(ctx, e, totals, p.X, y, w, func(_, total int, v float64) { sums[total].add(v) })
	})
	if err != nil {
		return nil, err
	}
	return totals.Gradient(values(sums), p.Values, func(id tape.ID, element int) float64 { return e.host.Uniform[e.plan.Place(id)+element] }), nil
}

// weighWhole is the slow way, which bears extreme scales and names what is not
// finite. Each derivative is computed whole for each pair.
func (p pairs) weighWhole(ctx context.Context, w matrix) ([]float64, error) {
	e, err := engineFor[float64](p.device, p.Kernel, lower.Options{Dim: p.X.Cols, Grad: true, Unroll: true}, p.Extreme)
	if err != nil {
		return nil, err
	}
	totals := &schedule.Totals{Count: len(e.plan.Outputs)}
	for _, out := range e.plan.Outputs {
		totals.Distinct = append(totals.Distinct, schedule.Part{Adjoint: out.Value, Term: out.Value})
	}
	sums, badRow := make([]sum, totals.Count), -1
	var suspects []int // the outputs whose sums are not finite in the first row that has any
	err = e.with(ctx, p.Y, func(y *pointSet[float64]) error {
		err := weigh(ctx, e, totals, p.X, y, w, func(row, output int, v float64) {
			if sums[output].add(v); !rt.Finite(v) && (badRow < 0 || badRow == row) {
				badRow, suspects = row, append(suspects, output)
			}
		})
		if err != nil {
			return err
		}
		return firstFault(ctx, e, p.X, badRow, y, suspects)
	})
	if err != nil {
		return nil, p.Explain(e.source, err)
	}
	return operands.Gradient(values(sums[1:]))
}

// firstFault returns the error for the first pair in a row at which one of the outputs is not finite.
func firstFault(ctx context.Context, e *engine[float64], x matrix, row int, y *pointSet[float64], outputs []int) (first error) {
	col := y.Rows
	for _, output := range outputs {
		err := e.checkRow(ctx, x, row, y, output)
		if bad, ok := errors.AsType[*rt.NotFiniteError](err); !ok && err != nil {
			return err
		} else if ok && bad.Col < col {
			first, col = bad, bad.Col
		}
	}
	return first
}

// weigh passes take each total of each row, in order.
func weigh(ctx context.Context, e *engine[float64], totals *schedule.Totals, x matrix, y *pointSet[float64], w matrix, take func(row, total int, v float64)) error {
	s := sweep[float64]{engine: e, spec: ptx.Spec{Kind: ptx.Weigh, Sums: totals.Count, Totals: totals}, x: x, y: y}
	var block []float64
	s.weights = func(rows, cols span, stride int) []float64 {
		block = resize(block, rows.len()*stride)
		for i := range rows.len() {
			to := block[i*stride:][:stride]
			clear(to[copy(to, w.Row(rows.lo + i)[cols.lo:cols.hi]):])
		}
		return block
	}
	s.band = func(rows span, sums matrix) error {
		for i := range rows.len() {
			for total := range sums.Rows {
				take(rows.lo+i, total, sums.Row(total)[i])
			}
		}
		return nil
	}
	return s.run(ctx)
}

// A sum keeps what rounding takes from it, so that its error does not grow with the rows.
type sum struct{ value, lost float64 }

func (s *sum) add(v float64) {
	next := s.value + v
	if math.Abs(s.value) < math.Abs(v) {
		s.value, v = v, s.value
	}
	if rt.Finite(next) {
		s.lost += s.value - next + v
	}
	s.value = next
}

func values(sums []sum) (all []float64) {
	for _, s := range sums {
		all = append(all, s.value+s.lost)
	}
	return all
}

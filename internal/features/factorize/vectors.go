package factorize

import (
	"cmp"
	"fmt"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
	"github.com/kexpr/kexpr/internal/symbolic/calculus"
	"github.com/kexpr/kexpr/internal/symbolic/sample"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Vectors takes the vectors of a kernel apart, for points of Dim columns. A parameter
// with no value is as long as the kernel demands, or else as its default, or else as a point.
type Vectors struct {
	Program *ast.Program
	Dim     int
	lengths *shape.System // all settled; each walk takes a clone, so that goroutines may share it
}

// Prepare returns the kernel of p without diff, series, dim and bound parameters.
func Prepare(p *ast.Program, dim int) (v Vectors, k *ast.Node, err error) {
	if k, _, err = calculus.Resolve(p, p.Body()); err != nil {
		return v, nil, err
	}
	k = term.SetParams(p, k)
	lengths, err := shape.Of(p, dim, k)
	if err != nil {
		return v, nil, err
	}
	for _, param := range p.Params() {
		if param.Vector && param.Default != nil {
			lengths = lengths.Preferring(ast.NewParam(param.Name, true), len(param.Default))
		}
	}
	v = Vectors{p, dim, lengths.Settled(dim)}
	for n := range term.All(k) {
		if n.Op() == ast.OpParam && v.lengths.Len(n) == 0 {
			return v, nil, term.Errorf(p, n, "the length of %v does not follow from the kernel; give it a value or a default", n)
		}
	}
	k, err = v.Plain(k)
	return v, k, err
}

// Plain is Prepare for a formula that has no diff, infinite series or bound parameter.
func (v Vectors) Plain(k *ast.Node) (_ *ast.Node, err error) {
	v.lengths = v.lengths.Clone()
	k = term.Transform(k, func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch {
		case err != nil:
			return n
		case n.Op() == ast.OpDim:
			return v.lengths.WithDims(n.Map(recur))
		case n.Op() == ast.OpIndex || n.Op() == ast.OpSlice:
			return v.fromStart(n.Map(recur))
		case n.Op() != ast.OpSeries:
			return v.withoutEvenAbs(term.Folded(n.Map(recur)))
		}
		terms, failure := term.Terms(v.Program, ast.New(ast.OpSeries, n.Arg(0), n.Arg(1), recur(n.Arg(2)), recur(n.Arg(3))).At(n.Pos()))
		if failure != nil {
			err = failure
		}
		total := term.Zero
		for _, t := range terms {
			total = term.Add(total, recur(t))
		}
		return total
	})
	if err == nil && k.Size() > term.MaxSize {
		return nil, fmt.Errorf("written out, the kernel is over the limit of %d operations", term.MaxSize)
	}
	return k, cmp.Or(err, v.lengths.Add(k))
}

// fromStart counts a selection from the start, so that x[-1] and the last column have one name.
func (v Vectors) fromStart(selection *ast.Node) *ast.Node {
	if _, plain := shape.RangeOf(selection); !plain {
		if r, known := v.lengths.Range(selection); known {
			return r.Of(selection.Arg(0)).At(selection.Pos())
		}
	}
	return term.Folded(selection)
}

// Equal reports whether a and b are proved equal in this dimension.
func (v Vectors) Equal(a, b *ast.Node) bool { return v.equal(a, b, v.probe()) }

func (v Vectors) equal(a, b *ast.Node, at *sample.Probe) bool {
	if a.Equal(b) || a.Op() == ast.OpNumber && b.Op() == ast.OpNumber || isColumn(a) && isColumn(b) {
		return a.Equal(b)
	}
	if at.Differ(a, b) {
		return false
	}
	return algebra.Equal(v.Program, a, b) || algebra.Equal(v.Program, v.WrittenOut(a), v.WrittenOut(b))
}

// WrittenOut returns the scalar n with its reductions written out, if that is within the limits.
func (v Vectors) WrittenOut(n *ast.Node) *ast.Node {
	if written, err := shape.AtDim(v.Program, n, v.Dim); err == nil {
		return written
	}
	return n
}

func (v Vectors) probe() *sample.Probe {
	return sample.NewProbe(v.Program, v.Dim, v.lengths.Lengths(v.Dim))
}

// Asymmetric reports whether swapping some pair of points certainly changes k.
func (v Vectors) Asymmetric(k *ast.Node) bool { return v.probe().Asymmetric(k) }

// SampleParams returns some allowed value for each parameter.
func (v Vectors) SampleParams() map[string][]float64 { return v.probe().Params }

// WithSampleParams returns n with some allowed value in place of each parameter.
func (v Vectors) WithSampleParams(n *ast.Node) *ast.Node {
	values := v.SampleParams()
	return term.Rewrite(n, func(n *ast.Node) *ast.Node {
		if n.Op() == ast.OpParam {
			return term.Value(values[n.Name()], n.IsVector()).At(n.Pos())
		}
		return n
	})
}

// Column returns x[i].
func Column(i int) *ast.Node { return shape.At(i).Of(term.X) }

func isColumn(n *ast.Node) bool {
	_, ok := powerseries.ColumnOf(n)
	return ok
}

// Columns returns the column that each lift stands for, or nil unless each has
// one of its own. That is the only column that it names, as in x[0]/norm(x).
func Columns(lifts []*ast.Node) []int {
	columns, taken := make([]int, len(lifts)), map[int]bool{}
	for i, lift := range lifts {
		named := 0
		for n := range term.All(lift) {
			if isColumn(n) {
				columns[i], _ = term.Whole(n.Arg(1))
				named++
			}
		}
		if named != 1 || taken[columns[i]] {
			return nil
		}
		taken[columns[i]] = true
	}
	return columns
}

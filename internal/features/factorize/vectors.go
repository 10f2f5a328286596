package factorize

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/symbolic/algebra"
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

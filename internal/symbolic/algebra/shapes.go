package algebra

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Shapes is what some expressions demand of the number of columns and of the
// lengths of their vector parameters. It may miss a demand but never adds one.
type Shapes struct {
	vectors []*ast.Node // x, then the parameters: the unknown lengths, from 1
	solved  []form      // each unknown in terms of the free ones, and itself if it is free
	demands []form      // none of these is negative
	lengths map[ast.Key]form
	clash   *ast.Node // where the demands first contradicted each other
}

// A form is a constant, then a coefficient for each unknown length.
type form []int

// ShapesOf works out the demands of nodes, at dim columns unless that is 0.
func ShapesOf(p *ast.Program, dim int, nodes ...*ast.Node) (*Shapes, error) {
	s := &Shapes{vectors: []*ast.Node{nil, term.X}, lengths: map[ast.Key]form{}}
	for _, param := range p.Params() {
		if param.Vector {
			s.vectors = append(s.vectors, ast.NewParam(param.Name, true))
		}
	}
	for i := range s.vectors {
		s.solved = append(s.solved, make(form, len(s.vectors)))
		s.solved[i][i] = 1
	}
	for _, length := range s.solved[1:] {
		s.demand(length, 1, nil)
	}
	if dim > 0 {
		s.equate(s.solved[1], s.constant(dim), nil)
	}
	for _, n := range nodes {
		s.length(p, n)
	}
	switch {
	case s.clash != nil && dim > 0:
		return s, term.Errorf(p, s.clash, "with %d columns, an index runs past the end here, or vectors of different lengths meet", dim)
	case s.clash != nil:
		return s, term.Errorf(p, s.clash, "whatever the number of columns, an index runs past the end here, or vectors of different lengths meet")
	}
	return s, nil
}

// Dim returns the least number of columns allowed, and whether it is the only one.
func (s *Shapes) Dim() (least int, only bool) {
	_, only = s.known(s.solved[1])
	return s.least(s.solved[1]), only
}

// Lengths returns a length for each vector parameter at dim columns. A length
// that is free is dim too, or the least allowed if that is more.
func (s *Shapes) Lengths(dim int) map[string]int { return s.LengthsWithFree(dim, dim) }

// LengthsWithFree is Lengths with another choice for the lengths that are free.
func (s *Shapes) LengthsWithFree(dim, free int) map[string]int {
	lengths := map[string]int{}
	for i, v := range s.vectors[2:] {
		length := s.solved[i+2][0] + s.solved[i+2][1]*dim
		for j, k := range s.solved[i+2][2:] {
			length += k * max(free, s.lowerBound(j+2))
		}
		lengths[v.Name()] = max(1, length)
	}
	return lengths
}

func (s *Shapes) constant(c int) form {
	f := make(form, len(s.vectors))
	f[0] = c
	return f
}

func (f form) plus(k int, g form) form {
	sum := slices.Clone(f)
	for i := range sum {
		sum[i] += k * g[i]
	}
	return sum
}

// resolved returns f in terms of the free unknowns.
func (s *Shapes) resolved(f form) form {
	result := s.constant(0)
	for i, k := range f {
		if k != 0 {
			result = result.plus(k, s.solved[i])
		}
	}
	return result
}

func (f form) unknowns() []int {
	var unknowns []int
	for i, k := range f[1:] {
		if k != 0 {
			unknowns = append(unknowns, i+1)
		}
	}
	return unknowns
}

func (s *Shapes) known(f form) (int, bool) {
	if f == nil {
		return 0, false
	}
	f = s.resolved(f)
	return f[0], len(f.unknowns()) == 0
}

func (s *Shapes) lowerBound(unknown int) int {
	least := 1
	for _, f := range s.demands {
		if f = s.resolved(f); f[unknown] > 0 && len(f.unknowns()) == 1 {
			least = max(least, (f[unknown]-1-f[0])/f[unknown])
		}
	}
	return least
}

// least returns a lower bound on a length.
func (s *Shapes) least(f form) int {
	f = s.resolved(f)
	least := f[0]
	for _, i := range f.unknowns() {
		if f[i] < 0 {
			return 1
		}
		least += f[i] * s.lowerBound(i)
	}
	return max(1, least)
}

func (s *Shapes) demand(f form, least int, at *ast.Node) {
	f = f.plus(-1, s.constant(least))
	if spare, ok := s.known(f); ok && spare < 0 {
		s.fail(at)
	}
	if i := slices.IndexFunc(s.demands, func(g form) bool { return slices.Equal(f[1:], g[1:]) }); i < 0 {
		s.demands = append(s.demands, f)
	} else if f[0] < s.demands[i][0] {
		s.demands[i] = f
	}
}

func (s *Shapes) fail(at *ast.Node) {
	if s.clash == nil {
		s.clash = at
	}
}

// equate solves a = b for the last unknown whose coefficient divides the others.
func (s *Shapes) equate(a, b form, at *ast.Node) {
	gap := s.resolved(a.plus(-1, b))
	unknowns := gap.unknowns()
	for _, i := range slices.Backward(unknowns) {
		if slices.ContainsFunc(gap, func(k int) bool { return k%gap[i] != 0 }) {
			continue
		}
		unit := make(form, len(gap))
		for j := range unit {
			unit[j] = gap[j] / gap[i]
		}
		for j, f := range s.solved {
			s.solved[j] = f.plus(-f[i], unit)
		}
		for _, f := range slices.Clone(s.demands) {
			s.demand(f, 0, at)
		}
		return
	}
	if len(unknowns) <= 1 && gap[0] != 0 {
		s.fail(at)
	}
}

// length returns the length of n, and notes the demands within it. A scalar has
// length 1, and nil is a length that depends on the index of a series.
func (s *Shapes) length(p *ast.Program, n *ast.Node) form {
	f, seen := s.lengths[n.Key()]
	if !seen {
		if f = s.measure(p, n); !n.IsVector() {
			f = s.solved[0]
		}
		s.lengths[n.Key()] = f
	}
	return f
}

func (s *Shapes) measure(p *ast.Program, n *ast.Node) form {
	switch n.Op() {
	case ast.OpX, ast.OpY:
		return s.solved[1]
	case ast.OpParam:
		if i := slices.IndexFunc(s.vectors[1:], n.Equal); i >= 0 {
			return s.solved[i+1]
		}
	case ast.OpSeries:
		if written := writtenOut(p, n); written != nil {
			return s.length(p, written)
		}
		return nil
	case ast.OpIndex, ast.OpSlice:
		return s.selected(s.length(p, n.Arg(0)), n)
	case ast.OpVector, ast.OpConcat:
		total := s.constant(0)
		for _, arg := range n.Args() {
			if length := s.length(p, arg); length != nil && total != nil {
				total = total.plus(1, length)
			} else {
				total = nil
			}
		}
		return total
	}
	var common form
	for _, arg := range n.Args() {
		switch length := s.length(p, arg); {
		case !arg.IsVector() || length == nil:
		case common == nil:
			common = length
		default:
			s.equate(common, length, n)
		}
	}
	return common
}

func (s *Shapes) selected(whole form, n *ast.Node) form {
	from, to, ok := selection(n)
	switch {
	case !ok || whole == nil:
		return nil
	case to == toEnd:
		s.demand(whole, from+1, n)
		return whole.plus(-1, s.constant(from))
	}
	s.demand(whole, to, n)
	return s.constant(to - from)
}

// cases splits the shapes so that each free length is either at its lower bound
// or above it. Then the elements that indices can reach are followed by none, or by some.
func (s *Shapes) cases() []*Shapes {
	const most = 8
	all := []*Shapes{s}
	for i := 1; i < len(s.vectors) && len(all) < most; i++ {
		if s.solved[i][i] == 0 {
			continue
		}
		var split []*Shapes
		for _, c := range all {
			at, above, least := c.clone(), c.clone(), c.lowerBound(i)
			if at.equate(c.solved[i], c.constant(least), term.X); at.clash == nil {
				split = append(split, at)
			}
			above.demand(c.solved[i], least+1, term.X)
			split = append(split, above)
		}
		all = split
	}
	return all
}

func (s *Shapes) clone() *Shapes {
	return &Shapes{vectors: s.vectors, solved: slices.Clone(s.solved), demands: slices.Clone(s.demands), lengths: map[ast.Key]form{}}
}

// same reports whether both allow the same lengths, as far as they can tell.
func (s *Shapes) same(t *Shapes) bool {
	return slices.EqualFunc(s.solved, t.solved, func(f, g form) bool { return slices.Equal(f, g) && s.least(f) == t.least(g) })
}

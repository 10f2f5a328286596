// Package shape works out the lengths of vectors, and takes vectors apart.
//
// The unknowns are the number of columns and the length of each vector
// parameter, or of a row of each matrix. Every length is linear in them. Vectors that meet give an equation,
// which is solved at once, and a selection gives a lower bound. A new operation
// on vectors needs a case in measure, for its length, and one in Select, for its elements.
package shape

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A System is what some expressions demand of the unknown lengths. It may miss a
// demand but never adds one. It remembers its answers, so goroutines need a Clone each.
type System struct {
	// WriteOut returns a series without its counter, or nil. The default takes short ones only.
	WriteOut func(s *System, series *ast.Node) *ast.Node

	program   *ast.Program
	unknowns  []*ast.Node // the vectors whose lengths they are, from 1: x, then the parameters
	solved    []Length    // each unknown in terms of the free ones, and itself if it is free
	equations []Constraint
	bounds    []Constraint // the strongest of each kind
	lengths   map[ast.Key]Length
	written   map[ast.Key]*ast.Node
	listed    map[ast.Key][]*ast.Node
	place     *ast.Node // the innermost node being measured that has a place in the text
	err       error     // where the demands first contradicted each other
}

// A Constraint demands that Have equals Want, or is at least Want.
type Constraint struct {
	Have, Want Length
	AtLeast    bool
	Pos        ast.Pos
	Message    string // for when it fails, with a %d for Have and one for Want; "" if it says only that no vector is empty
}

// Of works out the demands of nodes, at dim columns unless that is 0. Bound values are not read.
func Of(p *ast.Program, dim int, nodes ...*ast.Node) (*System, error) {
	s := &System{
		WriteOut: shortSum, program: p, place: term.X, unknowns: []*ast.Node{nil, term.X},
		lengths: map[ast.Key]Length{}, written: map[ast.Key]*ast.Node{}, listed: map[ast.Key][]*ast.Node{},
	}
	for _, param := range p.Params() {
		if param.Vector && param.Rows == 0 {
			s.unknowns = append(s.unknowns, ast.NewParam(param.Name, true))
		}
	}
	for _, param := range p.Params() { // last, so that they are solved for first
		if param.Rows > 0 {
			s.unknowns = append(s.unknowns, ast.NewParam(param.Name, true).Row(0, param.Rows))
		}
	}
	for i := range s.unknowns {
		s.solved = append(s.solved, make(Length, len(s.unknowns)))
		s.solved[i][i] = 1
	}
	for _, length := range s.solved[1:] {
		s.demand(length, 1, "")
	}
	if dim > 0 {
		s.Fix(term.X, dim)
	}
	return s, s.Add(nodes...)
}

// Fix gives a point or a vector parameter a length.
func (s *System) Fix(vector *ast.Node, length int) {
	s.solve(s.Length(vector), s.Fixed(length), differentLengths)
}

// Add notes the demands of nodes, and returns the first contradiction so far.
func (s *System) Add(nodes ...*ast.Node) error {
	for _, n := range nodes {
		s.Length(n)
	}
	return s.err
}

// Constraints returns what is left to check once the unknowns have values, in the order to check it.
func (s *System) Constraints() []Constraint {
	bounds := slices.DeleteFunc(slices.Clone(s.bounds), func(c Constraint) bool { return c.Message == "" })
	return slices.Concat(s.equations, bounds)
}

// Length returns the length of n, and notes the demands within it. A scalar has
// length 1, and nil is a length that depends on the index of a series.
func (s *System) Length(n *ast.Node) Length {
	length, seen := s.lengths[n.Key()]
	if !seen {
		outer := s.place
		if n.Pos().Line > 0 {
			s.place = n
		}
		if length = s.measure(n); !n.IsVector() {
			length = s.solved[0]
		}
		s.lengths[n.Key()], s.place = length, outer
	}
	return length
}

// Measured returns the number of distinct subtrees seen so far.
func (s *System) Measured() int { return len(s.lengths) }

// Len returns the number of elements of n, or 0 if that is not known.
func (s *System) Len(n *ast.Node) int {
	if !n.IsVector() {
		return 1
	}
	if count, known := s.Known(s.Length(n)); known {
		return max(0, count)
	}
	return 0
}

func (s *System) measure(n *ast.Node) Length {
	switch n.Op() {
	case ast.OpX, ast.OpY:
		return s.solved[1]
	case ast.OpParam:
		for i, unknown := range s.unknowns[1:] {
			if param, rows := Owner(unknown); param.Equal(n) {
				return s.Fixed(0).Plus(rows, s.solved[i+1])
			}
		}
	case ast.OpSeries:
		if sum := s.Sum(n); sum != nil {
			return s.Length(sum)
		}
		return nil
	case ast.OpIndex, ast.OpSlice:
		return s.selected(n)
	case ast.OpVector, ast.OpConcat:
		total := s.Fixed(0)
		for _, arg := range n.Args() {
			if length := s.Length(arg); length != nil && total != nil {
				total = total.Plus(1, length)
			} else {
				total = nil
			}
		}
		return total
	}
	var common Length
	var first *ast.Node
	for _, arg := range n.Args() {
		switch length := s.Length(arg); {
		case !arg.IsVector() || length == nil:
		case common == nil:
			common, first = length, arg
		default:
			s.equate(first, arg)
		}
	}
	return common
}

// Owner returns the point or parameter whose length is so many times an unknown's.
func Owner(unknown *ast.Node) (vector *ast.Node, times int) {
	if matrix, _, rows := unknown.AsRow(); matrix != nil {
		return matrix, rows
	}
	return unknown, 1
}

// MaxWritten is the weight of the largest series that is written out by default.
const MaxWritten = 10_000

// Sum returns a series as WriteOut gives it.
func (s *System) Sum(series *ast.Node) *ast.Node {
	if s.written[series.Key()] == nil {
		s.written[series.Key()] = s.WriteOut(s, series)
	}
	return s.written[series.Key()]
}

// shortSum returns a short series with known ends as a sum, and otherwise nil.
func shortSum(s *System, series *ast.Node) *ast.Node {
	if series = s.WithDims(series); term.Weight(series) > MaxWritten {
		return nil
	}
	terms, err := term.Terms(s.program, series)
	if err != nil || len(terms) == 0 && series.IsVector() {
		return nil
	}
	return term.Join(ast.OpAdd, terms)
}

package featuremap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"gonum.org/v1/gonum/floats"
)

// A savedSketch is a map of Count features that stand in for the monomials of a series, by the
// TensorSketch of Pham and Pagh. Each block of the series has Widths features of
// its own, in order, and any that are left over are 0. Its hashes follow from the Seed.
type savedSketch struct {
	Count  int       `json:"count"`
	Seed   uint64    `json:"seed,string"`
	Centre []float64 `json:"centre,omitempty"` // taken from each point first
	Series *Series   `json:"series"`
	Widths []int     `json:"widths"`
}

// maxSketchDegree is far beyond use: a sketch's variance can double with each degree.
const maxSketchDegree = 256

// newSketch cuts the series off where the rest is well below the sketch's own error on the
// rows of x, and gives most features to the degrees that weigh most there.
// The parameters must all be bound.
func newSketch(ctx context.Context, p *ast.Program, x matrix, count int, seed uint64, threads int) (*savedSketch, error) {
	if count < 1 || count > maxFeatures {
		return nil, fmt.Errorf("the count of sketched features must be from 1 to the limit of %d, not %d", maxFeatures, count)
	}
	e, centre, err := expandAround(ctx, p, x)
	if err != nil {
		return nil, err
	}
	degree := e.degree()
	if degree > maxSketchDegree {
		bounds, err := e.boundsOn(ctx, centre, threads, x)
		if err != nil {
			return nil, err
		}
		if degree, err = bounds.sketchDegree(0.1 / math.Sqrt(float64(count))); err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	cut, err := e.blocks(ctx, degree, Numeric)
	if err != nil {
		return nil, err
	}
	if len(cut.Parts) == 0 {
		return nil, cut.Empty()
	}
	if err := cut.finish(ctx); err != nil {
		return nil, err
	}
	s := &savedSketch{Count: count, Seed: seed, Centre: centre, Series: cut.Series}
	m, err := newSketchMap(s, p, e.Dim)
	if err != nil {
		return nil, err
	}
	if len(m.blocks) > count {
		return nil, fmt.Errorf("the series has %d terms up to degree %d, and each needs a feature at least; raise the count from %d", len(m.blocks), degree, count)
	}
	s.Widths = m.apportion(x)
	return s, nil
}

// apportion returns the widths that about minimise the variance on the rows of x. A block
// of degree 0 or 1 is exact with a feature for each coordinate, and takes no more.
func (m *sketchMap) apportion(x matrix) []int {
	const mostRows = 1000
	logs := slices.Repeat([]float64{math.Inf(-1)}, len(m.blocks)) // of each block's share of k(x,x), squared and summed
	w := m.worker()
	for i := 0; i < x.Rows; i += 1 + x.Rows/mostRows {
		if w.look(x.Row(i)) != "" {
			continue
		}
		for j, size := range w.sizes {
			logs[j] = logAdd(logs[j], 4*size.Abs().Log())
		}
	}
	widths, needs, left := slices.Repeat([]int{1}, len(logs)), make([]float64, len(logs)), m.Count-len(logs)
	top := slices.Max(logs)
	for j, block := range m.blocks {
		// A block that these points do not use keeps a little, for other points.
		if needs[j] = 1e-3; top > math.Inf(-1) {
			needs[j] += math.Exp((logs[j] - top) / 2)
		}
		needs[j] *= math.Sqrt(float64(len(block.factors)))
	}
	room := func(j int) int { return m.blocks[j].mostWidth() - widths[j] }
	for left > 0 {
		total := 0.0
		for j := range needs {
			if room(j) == 0 {
				needs[j] = 0
			}
			total += needs[j]
		}
		if total == 0 {
			break
		}
		round := float64(left)
		for j, need := range needs {
			more := min(room(j), left, int(round*need/total))
			widths[j], left = widths[j]+more, left-more
		}
		if left == int(round) { // every share was less than one
			j := floats.MaxIdx(needs)
			widths[j], needs[j], left = widths[j]+1, needs[j]/2, left-1
		}
	}
	return widths
}

func (s *savedSketch) validate(dim int) error {
	if s.Series == nil || s.Count < 1 || s.Count > maxFeatures || s.Centre != nil && len(s.Centre) != dim {
		return errors.New("its sketch has no series, or a count or centre that is out of range")
	}
	if err := s.Series.validateParts(maxSketchDegree); err != nil {
		return err
	}
	blocks, left := 0, s.Count
	for _, part := range s.Series.Parts {
		blocks += len(part.Blocks)
	}
	misfit := slices.ContainsFunc(s.Widths, func(width int) bool {
		left -= width
		return width < 1 || left < 0
	})
	if misfit || blocks == 0 || blocks != len(s.Widths) {
		return errors.New("its widths do not fit its count and series")
	}
	return nil
}

// examine tries the series. The hashes stand in for its monomials whatever the kernel.
func (s *savedSketch) examine(ctx context.Context, p *ast.Program, dim int) error {
	return s.Series.examine(ctx, s.centred(p), dim)
}

// centred returns the kernel for the points that the series sees. Less a centre, they may be negative.
func (s *savedSketch) centred(p *ast.Program) *ast.Program {
	if s.Centre != nil {
		return anywhere(p)
	}
	return p
}

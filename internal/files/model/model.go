// Package model reads and writes fitted kernel machines: kexpr's own JSON,
// which docs/models.md describes, and LIBSVM's model files.
//
// Users keep these files. A later release may add keys and kinds under a new
// version, but must read every earlier version as it was meant.
package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/files/columns"
)

// Version is the newest version of the format.
const Version = 2

// A Kind says what a model predicts.
type Kind string

// The kinds of model.
const (
	Classifier Kind = "classifier" // a label, by the vote of a decision for each pair of classes
	Regression Kind = "regression"
	PCA        Kind = "pca"
	Features   Kind = "features"
)

// A Model is a fitted machine. But for a feature map, each of its outputs is
// Σ weight·k(x, point) + intercept.
type Model struct {
	Version int                `json:"version"`
	Kind    Kind               `json:"kind"`
	Kernel  string             `json:"kernel"`
	Params  map[string]Numbers `json:"params,omitempty"`
	Columns columns.Layout     `json:"columns"`
	Scaling *Scaling           `json:"scaling,omitempty"`

	// Classes are in the order that breaks ties. Their points lie in the same
	// order, and Counts says how many each has.
	Classes []string `json:"classes,omitempty"`
	Counts  []int    `json:"counts,omitempty"`

	Map json.RawMessage `json:"map,omitempty"` // package expand's saved form

	Intercepts Numbers `json:"intercepts,omitempty"` // one for each output

	// Version 2 added these.
	Trend       *Trend       `json:"trend,omitempty"`
	Process     *Process     `json:"process,omitempty"`
	Probability *Probability `json:"probability,omitempty"`

	// The keys "weights" and "points" bypass package json; see cutMatrices.
	Weights Matrix `json:"-"` // a row a point; see Pair for a classifier's columns
	Points  Matrix `json:"-"` // already scaled
}

// A Scaling takes coordinate j to (x[j] − Mean[j]) / Scale[j].
type Scaling struct {
	Mean  Numbers `json:"mean"`
	Scale Numbers `json:"scale"`
}

// Program returns the kernel with its parameters bound.
func (m *Model) Program() (*ast.Program, error) {
	p, err := grammar.Parse(m.Kernel)
	if err != nil {
		return nil, fmt.Errorf("in the model's kernel: %w", err)
	}
	values := map[string][]float64{}
	for name, value := range m.Params {
		values[name] = value
	}
	if p, err = p.Bind(values); err != nil {
		return nil, err
	}
	return BindDefaults(p)
}

// SetProgram stores a kernel with its values. It keeps the text as it was typed,
// unless a program has none or was changed since.
func (m *Model) SetProgram(p *ast.Program) {
	m.Kernel, m.Params = p.Source(), map[string]Numbers{}
	for _, param := range p.Params() {
		m.Params[param.Name] = param.Value
	}
	if read, err := m.Program(); err != nil || !read.Body().Equal(p.Body()) || read.Nonnegative() != p.Nonnegative() {
		m.Kernel = p.String()
	}
}

// BindDefaults returns p with a value for every parameter, as a model needs.
func BindDefaults(p *ast.Program) (*ast.Program, error) {
	defaults := map[string][]float64{}
	for _, param := range p.Params() {
		if param.Value == nil {
			defaults[param.Name] = param.Default
		}
	}
	return p.Bind(defaults)
}

// AtWidth returns the model for points of the given width. A LIBSVM model takes
// more columns than it mentions, and its own points are 0 in them.
func (m *Model) AtWidth(width int) (*Model, error) {
	switch own := m.Columns.Width; {
	case width == own:
		return m, nil
	case width < own || !m.Columns.MayWiden:
		return nil, fmt.Errorf("the model takes %d columns, not %d", own, width)
	}
	wide := *m
	wide.Columns.Width, wide.Points = width, m.Points.widened(width)
	return &wide, nil
}

// check finds the faults that would otherwise give a panic or wrong predictions.
func (m *Model) check() error {
	width, columnFault := m.Columns.Width, m.Columns.Check()
	switch {
	case !slices.Contains([]Kind{Classifier, Regression, PCA, Features}, m.Kind):
		return fmt.Errorf(`"kind" is %q, not classifier, regression, pca or features`, m.Kind)
	case m.Kernel == "":
		return errors.New(`"kernel" is missing`)
	case columnFault != nil:
		return columnFault
	case m.Scaling != nil && (len(m.Scaling.Mean) != width || len(m.Scaling.Scale) != width):
		return fmt.Errorf(`"scaling" needs a "mean" and a "scale" for each of %d columns`, width)
	case m.Scaling != nil && slices.Min(m.Scaling.Scale) <= 0:
		return errors.New(`"scaling" has a scale that is not positive`)
	case m.Kind != Classifier && len(m.Classes)+len(m.Counts) > 0:
		return fmt.Errorf(`the kind is %q, but only a classifier has "classes" and "counts"`, m.Kind)
	case (m.Kind == Features) != (m.Map != nil):
		return errors.New(`the kind "features", and no other, has a "map"`)
	case m.Kind == Features:
		return m.checkExtras()
	case m.Kind == Classifier:
		return cmp.Or(m.checkClasses(), m.checkExtras())
	}
	return cmp.Or(m.checkShapes(len(m.Intercepts), len(m.Intercepts)), m.checkExtras())
}

func (m *Model) checkShapes(outputs, weights int) error {
	switch {
	case m.Points.Rows == 0 || len(m.Intercepts) == 0:
		return errors.New(`"points" or "intercepts" is missing`)
	case m.Points.Cols != m.Columns.Width:
		return fmt.Errorf(`"points" has %d columns, but the width is %d`, m.Points.Cols, m.Columns.Width)
	case len(m.Intercepts) != outputs:
		return fmt.Errorf(`there are %d "intercepts", not %d`, len(m.Intercepts), outputs)
	case m.Weights.Rows != m.Points.Rows || m.Weights.Cols != weights:
		return fmt.Errorf(`"weights" is %d by %d, not %d by %d`, m.Weights.Rows, m.Weights.Cols, m.Points.Rows, weights)
	}
	return nil
}

func (m *Model) checkClasses() error {
	n := len(m.Classes)
	if n < 2 || len(slices.Compact(slices.Sorted(slices.Values(m.Classes)))) < n {
		return errors.New("a classifier needs two or more classes, all different")
	}
	if slices.Contains(m.Classes, "") {
		return errors.New(`"classes" has a label that is empty or null`)
	}
	if err := m.checkShapes(n*(n-1)/2, n-1); err != nil {
		return err
	}
	total := 0
	for _, count := range m.Counts {
		total += count
	}
	if len(m.Counts) != n || total != m.Points.Rows || slices.Min(m.Counts) < 0 || slices.Max(m.Counts) > total {
		return fmt.Errorf("the counts of support vectors do not share %d points among %d classes", m.Points.Rows, n)
	}
	return nil
}

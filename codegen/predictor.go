package codegen

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"slices"

	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/files/model"
)

// A predictor is what the templates need to write the type of a model.
type predictor struct {
	*model.Model
	Type    string
	Kernel  *kernel
	Merged  *merged  // nil if the kernel runs on tiles
	Names   []string // of the columns; nil if the code makes them
	Sorted  []string // the classes
	Pairs   []model.Pair
	Groups  []int // how many points each set of sums runs over
	Outputs int

	Monomials   []model.Monomial // of the trend
	Process     *model.Process   // these two are nil unless they are asked for
	Probability *model.Probability

	File     string // the companion with the numbers
	Skip     int    // the length of its first line
	Checksum uint32
}

// Value reports whether the model predicts one number.
func (p *predictor) Value() bool { return p.Kind == model.Regression && p.Outputs == 1 }

// Thin reports whether the companion holds only the entries of the points.
func (p *predictor) Thin() bool { return p.Points.Sparse != nil }

// Fields returns the cells of a row of text, each with a name.
func (p *predictor) Fields() []columns.Field {
	fields := p.Columns.Fields()
	for i, f := range fields {
		fields[i].Name = cmp.Or(f.Name, fmt.Sprint("column ", f.Position))
	}
	return fields
}

// Has reports whether a field is of this kind.
func (p *predictor) Has(kind columns.Kind) bool {
	return slices.ContainsFunc(p.Columns.Fields(), func(f columns.Field) bool { return f.Kind == kind })
}

func (g *generator) newPredictor(m *model.Model) *predictor {
	p := &predictor{Model: m, Type: g.name, Groups: []int{m.Points.Rows}, Outputs: len(m.Intercepts)}
	if !p.Thin() || len(m.Columns.Names)+len(m.Columns.Coded) > 0 {
		for j := range m.Columns.Width {
			p.Names = append(p.Names, m.Columns.Name(j))
		}
	}
	if m.Kind == model.Classifier {
		p.Groups, p.Pairs = m.Counts, m.Pairs()
		for _, class := range m.ClassOrder() {
			p.Sorted = append(p.Sorted, m.Classes[class])
		}
	}
	if g.probability {
		p.Probability = m.Probability
	}
	if g.std {
		p.Process = m.Process
	}
	return p
}

func (g *generator) addPredictor(m *model.Model) error {
	p := g.newPredictor(m)
	if err := g.addModelKernel(p); err != nil {
		return err
	}
	if m.Trend != nil {
		p.Monomials, _ = model.Monomials(m.Columns.Width, m.Trend.Degree) // reading the model has checked their number
	}
	header := g.target.dataHeader()
	data, err := binary.Append([]byte(header), binary.LittleEndian, p.numbers())
	if err != nil {
		return err
	}
	g.data, p.File, p.Skip, p.Checksum = data, filepath.Base(g.target.companion(dataFile)), len(header), crc32.ChecksumIEEE(data)
	for _, part := range []struct {
		wanted   bool
		draft    *string
		template string
	}{
		{true, &g.draft.Main, "model.go.tmpl"},
		{len(m.Columns.Coded) > 0, &g.draft.Main, "model_cells.go.tmpl"},
		{p.Thin(), &g.draft.Main, "model_sparse.go.tmpl"},
		{true, &g.draft.Support, "model_support.go.tmpl"},
		{p.Merged == nil, &g.draft.Support, "model_tiled.go.tmpl"},
		{p.Merged != nil, &g.draft.Support, "model_merged.go.tmpl"},
		{p.Thin(), &g.draft.Support, "model_entries.go.tmpl"},
		{g.std, &g.draft.Support, "model_process.go.tmpl"},
		{g.probability, &g.draft.Support, "model_probability.go.tmpl"},
	} {
		if part.wanted {
			err = cmp.Or(err, render(part.draft, p, part.template))
		}
	}
	return err
}

// addModelKernel decides how the kernel is computed, and writes its tiles if it needs them.
func (g *generator) addModelKernel(p *predictor) error {
	program, err := p.Program()
	if err != nil {
		return err
	}
	name := g.draft.Prefix + "kernel"
	if p.Merged, err = g.mergedKernel(p.Model, program); err != nil || p.Merged != nil {
		p.Kernel = g.describe(program, name)
		return err
	}
	// The kernel is specialised to the model, but the header shows the flags as given.
	defer func(given int) { g.dim = given }(g.dim)
	g.dim = p.Columns.Width
	if p.Kernel, err = g.newKernel(program, name); err != nil {
		return err
	}
	return g.addTiles(p.Kernel)
}

// numbers returns those of the companion, in the order in which model_support.go.tmpl reads them.
func (p *predictor) numbers() (all []float64) {
	if p.Scaling != nil {
		all = slices.Concat(p.Scaling.Mean, p.Scaling.Scale)
	}
	if p.Kind != model.Classifier {
		all = append(all, p.Intercepts...)
	}
	all = slices.Concat(all, p.Weights.Data, p.Points.Data)
	for i := 0; p.Thin() && i < p.Points.Rows; i++ {
		row := p.Points.Sparse.Row(i)
		all = append(all, float64(len(row.Columns)))
		for _, column := range row.Columns {
			all = append(all, float64(column))
		}
		all = append(all, row.Values...)
	}
	if p.Trend != nil {
		all = slices.Concat(all, p.Trend.Center, p.Trend.Scale, p.Trend.Coefficients)
	}
	if p.Process != nil {
		all = slices.Concat(all, p.Process.RowWeights, p.Process.Precision)
	}
	return all
}

package codegen

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/model"
)

// GenerateModel is [Generate] for a fitted machine: data is the text of a model
// file from "kexpr fit" or from LIBSVM. The type predicts for one point or a
// batch, and its numbers go in a companion that the code embeds. Sparse points
// stay compressed where the kernel allows, and the type then takes such points too.
//
// A LIBSVM model does not record how many columns it takes, so [Dim] may give
// more than its support vectors mention.
func GenerateModel(ctx context.Context, data []byte, name, path string, opts ...Option) (*Output, error) {
	g, err := newGenerator(name, path, opts)
	if err != nil {
		return nil, err
	}
	if g.float32 || g.grad || g.hasDegree {
		return nil, fault.Errorf("%v, %v and %v are for kernels, not for %v",
			fault.Option{Name: "Float32"}, fault.Option{Name: "Grad"}, fault.Degree, fault.Option{Name: "Model"})
	}
	m, err := g.readModel(data)
	if err != nil {
		if g.source != "" {
			err = fmt.Errorf("%s: %w", g.source, err)
		}
		return nil, err
	}
	if err := cmp.Or(g.addPredictor(m), ctx.Err()); err != nil {
		return nil, err
	}
	if g.source == "" {
		return g.finish("--model", "MODEL")
	}
	return g.finish("--model", g.sourcePath())
}

// maxFactored bounds the first call for a deviation, whose time grows with the cube of the points.
const maxFactored = 5000

func (g *generator) readModel(data []byte) (*model.Model, error) {
	m, err := model.Parse(data)
	switch {
	case err != nil:
		return nil, err
	case m.Kind == model.Features:
		return nil, fault.Errorf("a kept feature map cannot be compiled; give gen its kernel, with %v and %v", fault.Dim, fault.Degree)
	case g.std && m.Process == nil:
		return nil, m.CheckDeviation()
	case g.std && m.Points.Rows > maxFactored:
		return nil, fault.Errorf("%v would factor a matrix of %d points in plain Go, and the limit is %d; fit the process with %v",
			fault.Deviation, m.Points.Rows, maxFactored, fault.Centers.Is("2000"))
	case g.probability && m.Probability == nil:
		return nil, m.CheckProbability()
	case g.dim > 0:
		return m.AtWidth(g.dim)
	}
	return m, nil
}

// A predictor is what the templates need to write the type of a model.
type predictor struct {
	*model.Model
	Type    string
	Kernel  *kernel
	Merged  *merged  // nil unless the points stay compressed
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

// addModelKernel writes the kernel of a dense predictor. One with compressed points needs only its description.
func (g *generator) addModelKernel(p *predictor) error {
	program, err := p.Program()
	if err != nil {
		return err
	}
	if p.Points.Sparse != nil {
		if p.Merged, err = g.mergedKernel(p.Model, program); err == nil {
			p.Kernel = &kernel{Prefix: g.draft.Prefix, Nonnegative: program.Nonnegative(), Typed: typed(program)}
			for _, param := range program.Params() {
				p.Kernel.Bound = append(p.Kernel.Bound, param.Name+" = "+strings.Join(numbers(param.Value, 64), ", "))
			}
			return nil
		}
		if err := fillIn(p.Model, err); err != nil {
			return err
		}
	}
	// The kernel is specialised to the model, but the header shows the flags as given.
	defer func(given int) { g.dim = given }(g.dim)
	g.dim = p.Columns.Width
	if p.Kernel, err = g.newKernel(program, g.draft.Prefix+"kernel"); err != nil {
		return err
	}
	return g.addKernel(p.Kernel, &g.draft.Support)
}

func (g *generator) addPredictor(m *model.Model) error {
	p := &predictor{
		Model: m, Type: g.name, Groups: []int{m.Points.Rows}, Outputs: len(m.Intercepts),
		File: filepath.Base(g.target.companion(dataFile)), Skip: len(g.target.dataHeader()),
	}
	err := g.addModelKernel(p)
	if err != nil {
		return err
	}
	if p.Merged == nil || len(m.Columns.Names)+len(m.Columns.Coded) > 0 {
		for j := range m.Columns.Width {
			p.Names = append(p.Names, m.Columns.Name(j))
		}
	}
	intercepts := m.Intercepts
	if m.Kind == model.Classifier {
		p.Groups, p.Pairs, intercepts = m.Counts, m.Pairs(), nil
		for _, class := range m.ClassOrder() {
			p.Sorted = append(p.Sorted, m.Classes[class])
		}
	}
	scaling := cmp.Or(m.Scaling, &model.Scaling{})
	numbers := slices.Concat(scaling.Mean, scaling.Scale, intercepts, m.Weights.Data, m.Points.Data)
	if p.Merged != nil {
		numbers = append(numbers, compressedNumbers(m.Points.Sparse)...)
	}
	if t := m.Trend; t != nil {
		p.Monomials, _ = model.Monomials(m.Columns.Width, t.Degree)
		numbers = slices.Concat(numbers, t.Center, t.Scale, t.Coefficients)
	}
	if g.probability {
		p.Probability = m.Probability
	}
	if g.std {
		p.Process, numbers = m.Process, slices.Concat(numbers, m.Process.RowWeights, m.Process.Precision)
	}
	if g.data, err = binary.Append([]byte(g.target.dataHeader()), binary.LittleEndian, []float64(numbers)); err != nil {
		return err
	}
	p.Checksum = crc32.ChecksumIEEE(g.data)
	err = cmp.Or(render(&g.draft.Main, "model.go.tmpl", p), g.addCells(m.Columns), render(&g.draft.Support, "model_support.go.tmpl", p))
	if p.Merged != nil {
		err = cmp.Or(err, render(&g.draft.Main, "model_sparse_methods.go.tmpl", p), render(&g.draft.Support, "model_sparse.go.tmpl", p))
	}
	if g.std {
		err = cmp.Or(err, render(&g.draft.Support, "model_process.go.tmpl", p))
	}
	if g.probability {
		err = cmp.Or(err, render(&g.draft.Support, "model_probability.go.tmpl", p))
	}
	return err
}

// Package estimator fits each kind of kernel model, and predicts with it. Package
// learn checks the settings and the data first.
package estimator

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/internal/backend/linalg"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/memory"
)

// Settings are those of all kinds of model, as package learn describes them.
type Settings struct {
	Standardize bool
	Threads     int
	Device      Device // for fits with centres; nil for none
	Seed        uint64
	Progress    func(stage string, done float64) // never nil
	Brief       bool                             // the model is only to be scored, so it needs no notes or probabilities

	C, Epsilon, Nu, Gap   float64
	CacheBytes            int
	ClassWeights          map[string]float64 // by model.Class
	Balanced, Probability bool

	Lambda   float64
	Trend    int // the degree, or NoTrend
	Centers  int // 0 for all rows
	Noise    float64
	HasNoise bool
	Restarts int

	Components int
	Map        []expand.Option
}

// NoTrend is the degree of a trend that has not even a constant.
const NoTrend = -1

// A Fit is a model, and what was found on the way to it.
type Fit struct {
	Model    *model.Model
	Program  *ast.Program // with every parameter bound
	Notes    []string
	Warnings []error
	OnDevice bool // Settings.Device took a part

	Condition     float64   // of the system that was solved; 0 if none
	LogLikelihood float64   // of a process
	Jitter        float64   // added to a diagonal so that it has a factor
	Shares        []float64 // of the variance, for each principal component
	Margins       []float64 // of an SVM's pairs, in the order of model.Model.Pairs
}

// A Method fits one kind of model.
type Method func(ctx context.Context, p *ast.Program, d Data, s Settings) (*Fit, error)

// A trainer is one fit in the making.
type trainer struct {
	Settings
	*Fit
	ctx    context.Context
	kernel kernel
	linalg linalg.Threads
	data   Data // as the kernel sees it
}

// begin leaves out the rows that weigh nothing, and scales the rest.
func begin(ctx context.Context, kind model.Kind, d Data, s Settings) (*trainer, error) {
	if slices.Contains(d.Weights, 0) {
		var rows []int
		for i, weight := range d.Weights {
			if weight > 0 {
				rows = append(rows, i)
			}
		}
		if rows == nil {
			return nil, fmt.Errorf("all %d rows have the weight 0", d.Len())
		}
		d = d.Subset(rows)
	}
	s.CacheBytes = int(min(float64(s.CacheBytes), memory.Room()/2))
	m := &model.Model{Version: model.Version, Kind: kind, Columns: d.Columns}
	t := &trainer{Settings: s, Fit: &Fit{Model: m}, ctx: ctx, linalg: linalg.Threads(s.Threads), data: d}
	if s.Standardize {
		var err error
		if t.data.X, err = d.full("standardizing"); err != nil {
			return nil, err
		}
		t.scale(standardScaling(t.data.X))
	}
	return t, ctx.Err()
}

// start is begin for a kernel whose parameters all have values or defaults.
func start(ctx context.Context, kind model.Kind, p *ast.Program, d Data, s Settings) (*trainer, error) {
	t, err := begin(ctx, kind, d, s)
	if err != nil {
		return nil, err
	}
	return t, t.setProgram(p)
}

func (t *trainer) setProgram(p *ast.Program) error {
	p, err := withBody(p, p.Body())
	if err != nil {
		return err
	}
	if t.kernel.Kernel, err = eval.Compile(p, eval.Threads(t.Threads)); err != nil {
		return err
	}
	if t.Program, err = model.BindDefaults(p); err == nil {
		t.Model.SetProgram(t.Program)
	}
	return err
}

func (t *trainer) notef(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

func (t *trainer) warnf(format string, args ...any) {
	t.Warnings = append(t.Warnings, fault.Errorf(format, args...))
}

// Random returns the seeded source for one purpose.
func (s Settings) Random(purpose uint64) *rand.Rand {
	return rand.New(rand.NewPCG(1+s.Seed, purpose))
}

// The purposes of random numbers.
const (
	forFolds = 1 + iota
	forCenters
	forRestarts
	forSamples
)

// sample returns up to count seeded rows, in their order.
func (t *trainer) sample(count int, purpose uint64) Data { return t.sampleOf(t.data, count, purpose) }

func (t *trainer) sampleOf(d Data, count int, purpose uint64) Data {
	if d.Len() <= count {
		return d
	}
	return d.Subset(slices.Sorted(slices.Values(t.Random(purpose).Perm(d.Len())[:count])))
}

package estimator

import (
	"context"
	"encoding/json"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/features/featuremap"
	"github.com/kexpr/kexpr/internal/files/model"
)

const aMap = "a feature map"

// Features keeps a feature map for the scaled data.
func Features(ctx context.Context, p *ast.Program, d Data, s Settings) (*Fit, error) {
	t, err := start(ctx, model.Features, p, d, s)
	if err != nil {
		return nil, err
	}
	x, err := t.data.full(aMap)
	if err != nil {
		return nil, err
	}
	options := append([]expand.Option{expand.Threads(s.Threads), expand.Seed(s.Seed)}, s.Map...)
	features, err := expand.NewContext(ctx, t.Program, d.Columns.Width, append(options, expand.Data(x))...)
	if err == nil {
		t.Notes, t.Warnings, err = featuremap.Inside(features).Review(ctx, x)
	}
	if err != nil {
		return nil, fault.Locate(err, d.Where)
	}
	t.Model.Map, err = json.Marshal(features)
	return t.Fit, err
}

func (p *Predictor) openMap() error {
	var features expand.Map
	if err := json.Unmarshal(p.file.Map, &features); err != nil {
		return fmt.Errorf(`in the model's "map": %w`, err)
	}
	if width := p.file.Columns.Width; features.Dim() != width || features.Len() == 0 {
		return fmt.Errorf("the model is damaged: its width is %d, but its map takes %d columns to %d", width, features.Dim(), features.Len())
	}
	featuremap.Inside(&features).SetThreads(p.threads)
	p.features, p.outputs = &features, features.Len()
	return nil
}

func (p *Predictor) transform(ctx context.Context, d Data) (*mat.Dense, error) {
	x, err := d.full(aMap)
	if err != nil {
		return nil, err
	}
	var phi mat.Dense
	return &phi, fault.Locate(p.features.Transform(ctx, &phi, x), d.Where)
}

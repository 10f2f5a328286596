package estimator

import (
	"context"
	"encoding/json"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/model"
)

// Features keeps the map that build makes for the scaled data.
func (t *Trainer) Features(d Data, build func(x *mat.Dense) (*expand.Map, error)) (*model.Model, error) {
	m, d := t.begin(model.Features, d)
	features, err := build(d.X)
	if err != nil {
		return nil, fault.Locate(err, d.Where)
	}
	m.Map, err = json.Marshal(features)
	return m, err
}

func (p *Predictor) openMap() error {
	var features expand.Map
	if err := json.Unmarshal(p.Model.Map, &features); err != nil {
		return fmt.Errorf(`in the model's "map": %w`, err)
	}
	if width := p.Model.Columns.Width; features.Dim() != width || features.Len() == 0 {
		return fmt.Errorf("the model is damaged: its width is %d, but its map takes %d columns to %d", width, features.Dim(), features.Len())
	}
	p.Outputs = features.Len()
	p.compute = func(ctx context.Context, d Data) (*mat.Dense, error) {
		var phi mat.Dense
		return &phi, fault.Locate(features.Transform(ctx, &phi, d.X), d.Where)
	}
	return nil
}

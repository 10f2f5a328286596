package main

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/features/featuremap"
	"github.com/kexpr/kexpr/internal/files/kx"
	"github.com/kexpr/kexpr/simplify"
)

// fields are the keywords of a Python object.
type fields map[string]any

// A formula is its text and its LaTeX.
type formula [2]string

func formulaOf(f interface {
	String() string
	LaTeX() string
}) formula {
	return formula{f.String(), f.LaTeX()}
}

// derivation has what all three answers share.
func derivation(assumptions []string, steps []simplify.Step) fields {
	list := make([]fields, len(steps))
	for i, s := range steps {
		list[i] = fields{"rule": s.Rule, "before": formulaOf(s.Before), "after": formulaOf(s.After)}
	}
	return fields{"assumptions": append([]string{}, assumptions...), "steps": list}
}

func (r *request) dim() simplify.Option { return simplify.Dim(int(r.Options["dim"])) }

func simplified(ctx context.Context, r *request) (any, error) {
	p, err := r.program()
	if err != nil {
		return nil, err
	}
	result, err := simplify.Simplify(ctx, p, r.dim())
	if err != nil {
		return nil, err
	}
	answer := derivation(result.Assumptions, result.Steps)
	if answer["expression"] = formulaOf(result.Expression); result.Kernel != nil {
		answer["kernel"] = formulaOf(result.Kernel)
	}
	return answer, nil
}

func proved(ctx context.Context, r *request) (any, error) {
	left, right, err := r.claim()
	if err != nil {
		return nil, err
	}
	proof, err := simplify.Prove(ctx, left, right, r.dim())
	if err != nil {
		return nil, err
	}
	answer := derivation(proof.Assumptions, proof.Steps)
	answer["verdict"], answer["reason"] = proof.Verdict, proof.Reason
	if e := proof.Counterexample; e != nil {
		answer["counterexample"] = fields{"x": e.X, "y": e.Y, "params": kx.AllShaped(left, e.Params), "left": e.Left, "right": e.Right}
	}
	return answer, nil
}

func checked(ctx context.Context, r *request) (any, error) {
	p, err := r.program()
	if err != nil {
		return nil, err
	}
	v, err := simplify.Check(ctx, p, r.dim())
	if err != nil {
		return nil, err
	}
	answer := derivation(v.Assumptions, v.Steps)
	answer["verdict"], answer["reason"], answer["conditional"] = v.Verdict, v.Reason, v.Conditional
	if w := v.Witness; w != nil {
		gram := make([][]string, len(w.Gram)) // JSON has no NaN
		for i, row := range w.Gram {
			for _, k := range row {
				gram[i] = append(gram[i], fmt.Sprint(k))
			}
		}
		answer["witness"] = fields{"points": w.Points, "params": kx.AllShaped(p, w.Params), "gram": gram}
	}
	return answer, nil
}

// mapOptions chooses a feature map. With no method it is the whole series.
func (r *request) mapOptions() (options []expand.Option) {
	counted := map[string]func(int) expand.Option{"degree": expand.Degree, "fourier": expand.Fourier, "nystrom": expand.Nystrom, "sketch": expand.Sketch}
	for name, option := range counted {
		if n, ok := r.Options[name]; ok {
			options = append(options, option(int(n)))
		}
	}
	if tolerance, ok := r.Options["map_tol"]; ok {
		options = append(options, expand.Tolerance(tolerance))
		if radius, ok := r.Options["radius"]; ok {
			options = append(options, expand.Radius(radius))
		}
	}
	if options == nil {
		options = append(options, expand.Exact())
	}
	if r.Options["renormalize"] != 0 {
		options = append(options, expand.Renormalize())
	}
	return options
}

func adviseDegree(err error) error {
	if errors.Is(err, featuremap.ErrEndless) {
		return fmt.Errorf("%w, so it needs a degree or a tol", err)
	}
	return err
}

func expanded(ctx context.Context, r *request) (any, error) {
	p, err := r.program()
	if err != nil {
		return nil, err
	}
	m, err := expand.NewContext(ctx, p, int(r.Options["dim"]), append(r.mapOptions(), expand.Symbolic())...)
	if err != nil {
		return nil, adviseDegree(err)
	}
	answer := fields{"exact": m.Exact(), "degree": m.Degree()}
	if radius, ok := r.Options["radius"]; ok {
		bound, err := m.Bound(radius)
		if err != nil {
			return nil, err
		}
		answer["bound"] = fmt.Sprint(bound) // which may be infinite
	}
	const mostNodes, fewest = 20e6, 64
	features, nodes := [][2]any{}, 0.0
	for t := range m.All(ctx) {
		nodes += float64(len(t.Index)) + float64(t.Expression.Size())
		if nodes*float64(m.Len())/math.Max(float64(min(fewest, m.Len())), float64(len(features)+1)) > mostNodes {
			return nil, fmt.Errorf("the formulas of %s are too long to list; lower the degree, or compute them with FeatureMap", fault.Count(m.Len(), "feature"))
		}
		features = append(features, [2]any{t.Index, formulaOf(t.Expression)})
	}
	answer["features"] = features
	return answer, ctx.Err()
}

package codegen

import (
	"context"
	"fmt"
	"strings"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/backend/gofunc"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/features/featuremap"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
)

const (
	maxRuns        = 100_000 // rows of tables, beyond which the compiler takes minutes
	maxStack       = 8192    // numbers that Features keeps on the stack
	maxUnrolled    = 1000    // features of a series that get a statement each, which is three times as fast as the tables
	listedFeatures = 21      // in the doc comment
)

// features is what the templates need for the methods Features and NumFeatures.
type features struct {
	*kernel
	*featuremap.Cut
	Dim     int
	Listed  string // the first formulas
	Parts   []featurePart
	Values  int    // formulas in the point
	Point   string // the body that computes them
	Scales  string // the body that computes the weights' factors in the fields
	Weights int    // how many weights have such factors
	Work    int
	Pooled  bool
}

// A featurePart says where one series finds its inputs, and puts its features.
type featurePart struct {
	featuremap.Plan
	At                          int // in a row
	Factor, From, To            int // in the values: the factor and its logarithm, then the coordinates From to To
	Guards                      []int
	WeightsAt, WeightsEnd       int // in the scaled weights; both 0 where no field enters
	Powers, Roots, Tails, Table string
}

// addFeatures adds the methods Features and NumFeatures.
func (g *generator) addFeatures(ctx context.Context, k *kernel) error {
	cut, err := g.cutSeries(ctx, k.program)
	if err != nil {
		return featuremap.Advised(err)
	}
	f := &features{kernel: k, Cut: cut, Dim: g.dim, Listed: firstFormulas(ctx, cut)}
	var values, scales []*ast.Node
	at, runs := 0, 0
	for _, series := range cut.Series.Parts {
		part := newFeaturePart(series, at, len(values))
		if times := series.Times; times != nil {
			part.WeightsAt, part.WeightsEnd, scales = len(scales)/2, (len(scales)+len(times))/2, append(scales, times...)
		}
		f.Parts, f.Work, values = append(f.Parts, part), max(f.Work, part.Work), append(values, series.Formulas()...)
		at, runs = at+part.Len, runs+len(part.Features)+len(part.Plan.Tails)
	}
	if runs > maxRuns {
		return fault.Errorf("%d features need tables of %d rows, over the limit of %d in generated code; lower %v, or use package expand", cut.Len, runs, maxRuns, fault.Degree)
	}
	f.Values, f.Weights = len(values), len(scales)/2
	f.Pooled = f.Work+f.Values+4*f.Weights > maxStack || g.float32 && cut.Len+g.dim > maxStack/2
	if f.Point, err = g.float64Body(k.program, values); err != nil {
		return err
	}
	if f.Weights > 0 {
		if f.Scales, err = g.float64Body(k.program, scales); err != nil {
			return err
		}
	}
	if err := render(&g.draft.Main, f, "features.go.tmpl"); err != nil {
		return err
	}
	if err := render(&g.draft.Support, f, "featurerows.go.tmpl"); err != nil {
		return err
	}
	return ctx.Err()
}

func (g *generator) cutSeries(ctx context.Context, p *ast.Program) (*featuremap.Cut, error) {
	expansion, err := featuremap.Expand(ctx, p, g.dim)
	if err != nil {
		return nil, err
	}
	arithmetic := featuremap.Numeric
	if featuremap.Unbound(p) != nil {
		arithmetic = featuremap.Symbolic
	}
	cut, err := expansion.Cut(ctx, g.degree, arithmetic)
	if err != nil {
		return nil, err
	}
	return cut, cut.Empty()
}

func firstFormulas(ctx context.Context, cut *featuremap.Cut) string {
	if cut.Degree > 64 { // exact coefficients would take long, for the sake of a comment
		return ""
	}
	var lines []string
	for _, formula := range cut.Formulas(ctx) {
		if len(lines) == listedFeatures {
			lines = append(lines, "...")
			break
		}
		lines = append(lines, fmt.Sprintf("dst[%d] = %v", len(lines), formula))
	}
	return strings.Join(lines, "\n")
}

func newFeaturePart(series featuremap.SeriesPart, at, values int) featurePart {
	plan := series.Plan()
	part := featurePart{Plan: plan, At: at, Factor: values, From: values + 2, To: values + 2 + len(series.Coordinates)}
	for i := range series.Guards {
		part.Guards = append(part.Guards, part.To+i)
	}
	part.Powers, part.Roots = gofunc.List(texts(plan.Powers, func(p int32) string { return fmt.Sprint(p) })), gofunc.List(numbers(plan.Roots, 64))
	run := func(r recurrence.Run) string { return fmt.Sprintf("{%d, %d, %d, %d}", r.From, r.Len, r.By, r.Weight) }
	part.Tails, part.Table = gofunc.List(texts(plan.Tails, run)), gofunc.List(texts(plan.Features, run))
	return part
}

// Unrolled returns the recurrence as statements, or "" if it is too long for that.
func (p featurePart) Unrolled() string {
	if p.Len > maxUnrolled || p.Low > p.High {
		return ""
	}
	var body strings.Builder
	work := func(at int32) string {
		if at == 0 {
			return ""
		}
		return fmt.Sprintf(" * work[%d]", at)
	}
	at := p.NumTails
	for i, highest := range p.Plan.Powers {
		for a, root := range p.Plan.Roots[:highest] {
			if a == 0 {
				fmt.Fprintf(&body, "work[%d] = u[%d]\n", at, i)
			} else {
				fmt.Fprintf(&body, "work[%d] = work[%d] * (u[%d] * %v)\n", at, at-1, i, root)
			}
			at++
		}
	}
	at = 1
	for _, run := range p.Plan.Tails {
		for i := range run.Len {
			fmt.Fprintf(&body, "work[%d] = work[%d]%s\n", at, run.By, work(run.From+i))
			at++
		}
	}
	body.WriteString("var scale, by float64\n")
	at, weight := 0, int32(-1)
	for _, run := range p.Features {
		if run.Weight != weight {
			weight = run.Weight
			fmt.Fprintf(&body, "\nscale = factor * weights[%d].Frac\n", weight)
		}
		fmt.Fprintf(&body, "by = scale%s\n", work(run.By))
		for i := range run.Len {
			fmt.Fprintf(&body, "dst[%d] = by%s\n", at, work(run.From+i))
			at++
		}
	}
	return body.String()
}

// WeightList returns the elements of the weights' table.
func (p featurePart) WeightList() string {
	return gofunc.List(texts(p.Weights, func(w recurrence.Wide) string { return fmt.Sprintf("{%v, %v}", w.Frac, w.Exp) }))
}

func texts[T any](values []T, text func(T) string) []string {
	list := make([]string, len(values))
	for i, v := range values {
		list[i] = text(v)
	}
	return list
}

// float64Body returns statements that store the formulas in dst. Both x and dst hold
// float64 whatever the fields do, since a power would magnify a coordinate's rounding.
func (g *generator) float64Body(p *ast.Program, formulas []*ast.Node) (string, error) {
	t, err := lower.Scalars(p, formulas, lower.Options{Dim: g.dim, Bake: true})
	if err != nil {
		return "", err
	}
	scope := g.scope(t, "len(x)")
	copies := map[string]string{}
	for i, field := range scope.Params {
		if g.float32 && t.Params[i].Vector {
			scope.Params[i] = fmt.Sprintf("field%d_", i)
			copies[scope.Params[i]] = fmt.Sprintf("%s := rt.Widened(make([]float64, 0, %d), %s)\n", scope.Params[i], g.dim, field)
		} else if g.float32 {
			scope.Params[i] = "float64(" + field + ")"
		}
	}
	results := make([]gofunc.Result, len(t.Outputs))
	for i, out := range t.Outputs {
		results[i] = gofunc.Result{Value: out.Value, Slice: "dst", At: gofunc.Int(i)}
	}
	scope.Float32 = false
	body := scope.Body(results...)
	for _, name := range scope.Params {
		if strings.Contains(body, name) {
			body = copies[name] + body
		}
	}
	return body, nil
}

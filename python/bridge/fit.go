package main

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/solve/estimator"
	"github.com/kexpr/kexpr/learn"
)

func whole(option func(int) learn.Option) func(float64) learn.Option {
	return func(n float64) learn.Option { return option(int(n)) }
}

func flag(option func() learn.Option) func(float64) learn.Option {
	return func(on float64) learn.Option {
		if on == 0 {
			return nil
		}
		return option()
	}
}

// fitOptions has package learn's options by Python's keywords.
var fitOptions = map[string]func(float64) learn.Option{
	"C": learn.C, "epsilon": learn.Epsilon, "nu": learn.Nu, "tol": learn.Gap, "alpha": learn.Lambda, "noise": learn.Noise,
	"cache_size": whole(learn.Cache), "trend": whole(learn.Trend), "centers": whole(learn.Centers),
	"restarts": whole(learn.Restarts), "n_components": whole(learn.Components), "threads": whole(learn.Threads),
	"probability": flag(learn.Probability), "fit_intercept": flag(learn.Intercept),
	"seed": func(seed float64) learn.Option { return learn.Seed(uint64(seed)) },
}

func fit(ctx context.Context, r *request) (any, error) {
	p, err := r.program()
	if err != nil {
		return nil, err
	}
	var options []learn.Option
	for name, value := range r.Options {
		if option := fitOptions[name]; option != nil {
			options = append(options, option(value))
		}
	}
	if learn.Kind(r.Kind) == learn.Features {
		options = append(options, learn.Map(r.mapOptions()...))
	}
	d := learn.Data{Values: entries[float64](r.Arrays["target"]), Weights: entries[float64](r.Arrays["weights"]), Columns: r.Names}
	if d.X, err = r.Arrays["x"].points(); err != nil {
		return nil, err
	}
	if rows := entries[int](r.Arrays["rows"]); rows != nil {
		d.X = renumbered(d.X, rows)
	}
	m, report, err := learn.Fit(ctx, learn.Kind(r.Kind), p, d, options...)
	if err != nil {
		return nil, adviseDegree(err)
	}
	warnings := worded(report.Warnings)
	// Beside a trend, a kernel need not be valid.
	if _, hasTrend := r.Options["trend"]; !hasTrend && r.Options["fit_intercept"] == 0 {
		warnings = append(warnings, doubtKernel(ctx, m)...)
	}
	return r.keep(m, fields{"report": report, "warnings": warnings}), nil
}

// A doubt is what was found of one kernel.
type doubt struct {
	kernel   string
	warnings []string
}

// lastDoubt saves a grid search from asking again for each fold.
var lastDoubt atomic.Pointer[doubt]

// doubtKernel warns if the model's kernel is refuted.
func doubtKernel(ctx context.Context, m *learn.Model) []string {
	p := m.Kernel()
	d := &doubt{kernel: fmt.Sprint(m.Dim(), estimator.Pastable(p))}
	if last := lastDoubt.Load(); last != nil && last.kernel == d.kernel {
		return last.warnings
	}
	if v := estimator.Refute(ctx, p, m.Dim()); v != nil {
		d.warnings = []string{strings.TrimSuffix(fmt.Sprintf("%s: %s; %s", estimator.Refuted, v.Reason, estimator.DomainAdvice(ctx, p, m.Dim(), v)), "; ")}
	}
	if ctx.Err() == nil {
		lastDoubt.Store(d)
	}
	return d.warnings
}

func worded(warnings []error) []string {
	texts := make([]string, len(warnings))
	for i, warning := range warnings {
		texts[i] = inPython(warning)
	}
	return texts
}

// renumbered has messages name the rows as the user's data has them.
func renumbered(x mat.Matrix, rows []int) mat.Matrix {
	_, cols := x.Dims()
	return estimator.Source{
		Matrix: x, Columns: columns.Layout{Width: cols},
		Where: func(row int) string { return fmt.Sprint("row ", rows[row]) },
	}
}

// rank numbers the distinct rows of x and their targets in ascending order, which
// is the same whether x is dense or sparse.
func rank(ctx context.Context, r *request) (any, error) {
	x, target, out := r.Arrays["x"], entries[float64](r.Arrays["target"]), entries[int](r.Arrays["out"])
	compareRows := x.rowOrder()
	compare := func(i, j int) int {
		if target != nil && target[i] != target[j] {
			return cmp.Compare(target[i], target[j])
		}
		return compareRows(i, j)
	}
	order := make([]int, x.Rows)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, compare)
	count := 0
	for at, row := range order {
		if at > 0 && compare(order[at-1], row) != 0 {
			count++
		}
		out[row] = count
	}
	return nil, ctx.Err()
}

// rowOrder compares two rows by their first entries that differ.
func (a array) rowOrder() func(i, j int) int {
	if a.Starts == 0 {
		m := a.dense()
		return func(i, j int) int { return slices.Compare(m.RawRowView(i), m.RawRowView(j)) }
	}
	starts, columns, values := a.compressed()
	return func(i, j int) (order int) {
		for p, q := starts[i], starts[j]; order == 0 && (p < starts[i+1] || q < starts[j+1]); {
			switch {
			case q == starts[j+1] || p < starts[i+1] && columns[p] < columns[q]:
				order, p = cmp.Compare(values[p], 0), p+1
			case p == starts[i+1] || columns[q] < columns[p]:
				order, q = cmp.Compare(0, values[q]), q+1
			default:
				order, p, q = cmp.Compare(values[p], values[q]), p+1, q+1
			}
		}
		return order
	}
}

func centers(_ context.Context, r *request) (any, error) {
	return estimator.CenterRows(int(r.Options["rows"]), int(r.Options["centers"]), uint64(r.Options["seed"])), nil
}

// chunked sets up ridge regression on the request's centres.
func (r *request) chunked(ctx context.Context) (*estimator.Chunked, error) {
	p, err := r.program()
	if err != nil {
		return nil, err
	}
	s := estimator.Settings{Lambda: r.Options["alpha"], Trend: estimator.NoTrend, Threads: r.threads()}
	if r.Options["fit_intercept"] != 0 {
		s.Trend = 0
	}
	return estimator.NewChunked(ctx, p, r.Arrays["centers"].dense(), s)
}

func sumChunk(ctx context.Context, r *request) (any, error) {
	c, err := r.chunked(ctx)
	if err != nil {
		return nil, err
	}
	sums, err := c.Sum(estimator.Data{
		X: r.Arrays["x"].dense(), Values: entries[float64](r.Arrays["target"]), Weights: entries[float64](r.Arrays["weights"]),
		Where: func(row int) string { return fmt.Sprint("row ", int(r.Options["top"])+row) },
	})
	if err != nil {
		return nil, err
	}
	return binary.Append(nil, binary.NativeEndian, sums)
}

func solveSums(ctx context.Context, r *request) (any, error) {
	c, err := r.chunked(ctx)
	if err != nil {
		return nil, err
	}
	fit, err := c.Solve(entries[float64](r.Arrays["sums"]))
	if err != nil {
		return nil, err
	}
	text, err := fit.Model.Encode()
	if err != nil {
		return nil, err
	}
	return r.open(text, fields{"warnings": worded(fit.Warnings)})
}

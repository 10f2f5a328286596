package featuremap

import (
	"context"
	"errors"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/backend/tile"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

var (
	innerProduct    = ast.New(ast.OpDot, term.X, term.Y)
	plainProgram, _ = ast.NewProgram(innerProduct, nil, false, "") // for formulas that assume nothing
)

// A crossGram computes formulas in x and y on the tile engine, for fixed points y.
type crossGram struct {
	kernel *rt.Kernel[float64]
	y      rt.Packed[float64]
}

func newCrossGram(p *ast.Program, y matrix, formulas ...*ast.Node) (*crossGram, error) {
	t, err := lower.Scalars(p, formulas, lower.Options{Dim: y.Cols, Bake: true})
	if err != nil {
		return nil, err
	}
	program, err := tile.Compile[float64](t, y.Cols, nil, rt.Active)
	if err != nil {
		return nil, err
	}
	kernel, err := program.Bind(nil)
	if err != nil {
		return nil, err
	}
	return &crossGram{kernel, kernel.Pack(y)}, nil
}

// gram fills a matrix for each formula. A result that is not finite is blamed on its row, for that reason.
func (c *crossGram) gram(ctx context.Context, x matrix, threads int, reason string, dst ...matrix) error {
	kernel := *c.kernel
	kernel.Threads = threads
	err := kernel.Gram(ctx, x, c.y, dst...)
	if bad, ok := errors.AsType[*rt.NotFiniteError](err); ok {
		return &fault.PointError{Row: bad.Row, Reason: reason}
	}
	return err
}

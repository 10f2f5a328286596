// Package check runs the suite on the panels that TestSuite adds to it.
package check

import (
	"slices"
	"testing"

	"github.com/kexpr/kexpr/internal/backend/gofunc"
	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/backend/suite"
	"github.com/kexpr/kexpr/internal/rt"
)

const width = gofunc.PanelWidth

type panel[T rt.Float] func(out *[width]T, x, y, u []T, vars []int)

func TestFloat64(t *testing.T) { run(t, float64Panels) }
func TestFloat32(t *testing.T) { run(t, float32Panels) }

func run[T rt.Float](t *testing.T, panels map[string]panel[T]) {
	t.Parallel()
	suite.Run(t, suite.Cases[T](t, random), func(t *testing.T, c suite.Case[T]) suite.Runner[T] {
		k, err := schedule.Bind[T](schedule.New(c.Tape), c.Dim, c.Params, 1, width)
		if err != nil {
			t.Fatal(err)
		}
		k.Tile = func(job *rt.Job[T]) bool {
			for p := range job.Panels {
				panels[c.Name]((*[width]T)(job.Out[p*width:]), job.X, job.Y[p*width*k.Right.Slots:], job.Uniform, job.Vars)
			}
			return !slices.ContainsFunc(job.Out[:job.Panels*width], func(v T) bool { return !rt.Finite(v) })
		}
		return suite.Tiled(t, k)
	})
}

package tile

import (
	"fmt"
	"slices"
	"testing"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/backend/suite"
	"github.com/kexpr/kexpr/internal/backend/tile/primitive"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
)

func TestSuite(t *testing.T) {
	t.Run("float64", runSuite[float64])
	t.Run("float32", runSuite[float32])
}

func runSuite[T rt.Float](t *testing.T) {
	t.Parallel()
	cases := suite.Cases[T](t, 250)
	for _, path := range rt.Supported().Included() {
		t.Run(fmt.Sprint(path), func(t *testing.T) {
			unused, ran := slices.Clone(primitive.All), 0
			suite.Run(t, cases, func(t *testing.T, c suite.Case[T]) suite.Runner[T] {
				p, err := Compile[T](c.Tape, c.Dim, c.Params, path)
				if err != nil {
					t.Fatal(err)
				}
				for _, step := range slices.Concat(p.direct.steps, p.withNorms.steps) {
					unused[step.primitive].Name = ""
				}
				ran++
				k, err := p.Bind(c.Params)
				if err != nil {
					t.Fatal(err)
				}
				return suite.Tiled(t, k)
			})
			for i, p := range unused {
				if ran == len(cases) && p.Name != "" && !p.Total && primitives[T](path).Funcs[i] != nil {
					t.Errorf("no case uses the primitive %s", p.Name)
				}
			}
		})
	}
}

func TestLongSumNeedsFewTiles(t *testing.T) {
	program, err := grammar.Parse("series(cos(n*x[0] - y[1])*x[1]*rbf(x, y, n), n, 1, 200)")
	if err != nil {
		t.Fatal(err)
	}
	code, err := lower.Kernel(program, lower.Options{Dim: 3})
	if err != nil {
		t.Fatal(err)
	}
	p, err := Compile[float64](code, 3, nil, rt.Portable)
	if err != nil {
		t.Fatal(err)
	}
	if own := p.direct; own.scratch > 8*primitive.Rows*own.panels*p.width {
		t.Errorf("it takes %d numbers for tiles of %d panels", own.scratch, own.panels)
	}
}

// Package check runs the suite on the tile functions that TestSuite adds to it.
package check

import (
	"testing"

	"github.com/kexpr/kexpr/internal/backend/fuse"
	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/backend/suite"
	"github.com/kexpr/kexpr/internal/rt"
)

type key struct {
	name string
	path rt.Path
}

type function[T rt.Float] struct {
	fuse.Tile
	run func(*rt.Job[T]) bool
}

func TestFloat64(t *testing.T) { run(t, float64Tiles) }
func TestFloat32(t *testing.T) { run(t, float32Tiles) }

func run[T rt.Float](t *testing.T, tiles map[key]function[T]) {
	t.Parallel()
	cases := suite.Cases[T](t, random)
	for _, path := range rt.Supported().Included()[1:] {
		t.Run(path.String(), func(t *testing.T) {
			suite.Run(t, cases, func(t *testing.T, c suite.Case[T]) suite.Runner[T] {
				tile := tiles[key{c.Name, path}]
				k, err := schedule.Bind[T](schedule.New(c.Tape), c.Dim, c.Params, tile.Rows, tile.Cols)
				if err != nil {
					t.Fatal(err)
				}
				k.Tile, k.Multiplies, k.Distance = tile.run, true, fuse.Distance(c.Tape)
				return suite.Tiled(t, k)
			})
		})
	}
}

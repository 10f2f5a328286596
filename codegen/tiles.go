package codegen

import (
	"fmt"
	"strings"

	"github.com/kexpr/kexpr/internal/backend/fuse"
	"github.com/kexpr/kexpr/internal/backend/gofunc"
	"github.com/kexpr/kexpr/internal/backend/vector"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// tiles is the code that describes a kernel to the run time, as an rt.Kernel.
type tiles struct {
	Uniform, Left, Right packing
	Vars                 string
	Panel                string // the body of the plain Go tile
	Width                int    // of its panels
	Cost                 int
	Symmetric            bool
	Native               []native // for each of the generator's architectures, or for none
	Distance             string   // the name of the rt.Distance that their tiles understand, if any
	Leeway               float64
	Metric               string // where that distance's weights start among the uniforms, if it has any
}

var distanceNames = map[rt.Distance]string{rt.Squared: "Squared", rt.Manhattan: "Manhattan", rt.Scaled: "Scaled", rt.Weighted: "Weighted"}

// A native is a kernel's assembly for one architecture.
type native struct {
	*kernel
	Assembly string
	Vector   []fuse.Tile // the functions in Assembly, fastest first
}

// A packing computes the values of one stage that the tiles read.
type packing struct {
	Size gofunc.Index
	Body string // "" when there are none, or they are the point's first coordinates
}

func (g *generator) tiles(k *kernel) (tiles, error) {
	t, err := lower.Kernel(k.program, lower.Options{Dim: g.dim, Bake: true, Float32: g.float32})
	if err != nil {
		return tiles{}, err
	}
	s := g.scope(t, "dim")
	vars := []string{"dim"}
	for i, param := range t.Params {
		if param.Vector {
			vars = append(vars, fmt.Sprintf("len(%s)", s.Params[i]))
		} else {
			vars = append(vars, "1")
		}
	}
	result := tiles{
		Uniform:   g.packing(t, "u", "dim", tape.Uniform),
		Left:      g.packing(t, "slots", "len(x)", tape.Left),
		Right:     g.packing(t, "slots", "len(y)", tape.Right),
		Vars:      strings.Join(vars, ", "),
		Panel:     s.Panel(),
		Width:     gofunc.PanelWidth,
		Cost:      t.Cost(),
		Symmetric: t.RoundsSymmetrically(),
	}
	precision := vector.Float64
	if g.float32 {
		precision = vector.Float32
	}
	for _, a := range g.archs {
		// A tape that is too large for assembly still runs as plain Go.
		if assembly, fused, err := fuse.Assemble(t, g.draft.Prefix+"tile", precision, a.Targets); err == nil {
			result.Native = append(result.Native, native{k, assembly, fused})
			distance := fuse.Distance(t)
			result.Distance, result.Leeway = distanceNames[distance], fuse.Leeway(t, precision)
			if distance.HasWeights() {
				result.Metric = s.Metric().String()
			}
		}
	}
	return result, nil
}

// addTiles adds the method tiles, and all that it needs, to the companions.
func (g *generator) addTiles(k *kernel) error {
	if err := render(&g.draft.Support, k, "tiles.go.tmpl"); err != nil || k.Tiles.Native == nil {
		return err
	}
	for i, native := range k.Tiles.Native {
		draft := &g.draft.Native[i]
		draft.Assembly += native.Assembly
		if err := render(&draft.Go, native, "native"); err != nil {
			return err
		}
	}
	return render(&g.draft.Other, k, "other")
}

func (g *generator) packing(t *tape.Tape, slice, dim string, stage tape.Stage) packing {
	return packing{g.scope(t, "dim").Slots(stage), g.scope(t, dim).Pack(slice, stage)}
}

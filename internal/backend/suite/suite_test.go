package suite

import (
	"testing"

	"github.com/kexpr/kexpr/internal/rt"
)

// The scalar machine computes in float64 alone.
func TestMachine(t *testing.T) {
	Run(t, Cases[float64](t, 100), func(t *testing.T, c Case[float64]) Runner[float64] {
		m, err := c.Tape.NewMachine(c.Dim, c.Params)
		if err != nil {
			t.Fatal(err)
		}
		return Runner[float64]{Gram: func(dst, x, y rt.Matrix[float64]) (err error) {
			for i := range x.Rows {
				m.Left(x.Row(i))
				for j := range y.Rows {
					m.Right(y.Row(j))
					m.Pair()
					v := m.Value(c.Tape.Outputs[0].Value)[0]
					if dst.Row(i)[j] = v; err == nil && !rt.Finite(v) {
						err = &rt.NotFiniteError{Row: i, Col: j, Value: v}
					}
				}
			}
			return err
		}}
	})
}

// Without norms, the cases would never reach the cheaper form of a distance.
func TestPointsAreScattered(t *testing.T) {
	for _, distance := range []rt.Distance{rt.Squared, rt.Manhattan} {
		for _, width := range []int{8, 16, 32, 64} {
			for _, s := range []shape{{7, 517, 65}, {9, 517, 64}, {9, 517, 1025}} {
				y, offered := points[float64](s, true), false
				k := &rt.Kernel[float64]{Left: rt.Side[float64]{Width: 1, Slots: s.dim}, Right: rt.Side[float64]{Width: width, Slots: s.dim}, Distance: distance}
				k.Tile = func(job *rt.Job[float64]) bool {
					offered = job.XNorms != nil
					return true
				}
				if Tiled(t, k).gram(t, y.Slice(0, 1), y); !offered {
					t.Errorf("no norms for distance %d in panels of %d, on %v", distance, width, s)
				}
				for i := range y.Data {
					y.Data[i] += 3
				}
				if Tiled(t, k).gram(t, y.Slice(0, 1), y); offered {
					t.Errorf("norms for distance %d away from the origin", distance)
				}
			}
		}
	}
}

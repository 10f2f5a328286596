// Package check tests the routines that TestEmitted adds to it.
package check

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kexpr/kexpr/internal/backend/routine"
	"github.com/kexpr/kexpr/internal/backend/vector/vectortest"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A set holds the routines for one path and precision, by name.
type set struct {
	path     rt.Path
	lanes    int
	routines map[string]any
}

var sets []*set

func register(path rt.Path, lanes int, name string, routine any) {
	if name == tape.Add.String() {
		sets = append(sets, &set{path, lanes, map[string]any{}})
	}
	sets[len(sets)-1].routines[name] = routine
}

func TestRoutines(t *testing.T) {
	for _, s := range sets {
		t.Run(fmt.Sprint(s.path, "x", s.lanes), func(t *testing.T) {
			if !slices.Contains(rt.Supported().Included(), s.path) {
				t.Skip("the processor lacks it")
			}
			if _, double := s.routines["dot"].(func(a, b *float64, n int) float64); double {
				check[float64](t, s)
			} else {
				check[float32](t, s)
			}
		})
	}
}

// apply runs an element-wise routine on rows of arguments.
func apply[T rt.Float](s *set, name string, rows [][]float64) (results []T, finite bool) {
	groups := (len(rows) + 12*s.lanes - 1) / (12 * s.lanes)
	var arrays [5][]T
	for i := range arrays {
		for j := range groups * 12 * s.lanes {
			row := rows[j%len(rows)]
			arrays[i] = append(arrays[i], T(row[i%len(row)]))
		}
	}
	pass := s.routines[name].(func(dst, a, b, c, d *T, n int) bool)
	finite = pass(&arrays[4][0], &arrays[0][0], &arrays[1][0], &arrays[2][0], &arrays[3][0], groups)
	return arrays[4][:len(rows)], finite
}

var special = []float64{
	0, 0.25, 0.5, 1, 1.5, 2, 3, 87.3, 88.7, 88.8, 89.4, 89.5, 104, 708.39, 709.78, 709.79, 710.47, 710.48, 746,
	1e4, 1<<23 + 1, 1<<52 + 1, 1e30, 1e300, 1e-30, 1e-42, 1e-310, math.MaxFloat32, math.MaxFloat64, math.Inf(1), math.NaN(),
}

// arguments returns special values, random ones of any size, and those of the exact table.
func arguments[T rt.Float](op tape.Op, exact [][]float64) (rows [][]float64) {
	r := rand.New(rand.NewPCG(1, uint64(op)))
	edge := func(i int) float64 { return special[i/2%len(special)] * float64(1-i%2*2) }
	for i := range 2 * len(special) {
		for j := range 1 + min(op.Arity()-1, 1)*2*len(special) {
			rows = append(rows, []float64{edge(i), edge(j), 5, 7})
		}
	}
	for range 2000 {
		spread := 1 << r.IntN(8)
		random := func() float64 { return math.Ldexp(r.NormFloat64(), r.IntN(spread)-spread/2) }
		rows = append(rows, []float64{random(), random(), random(), random()})
	}
	for _, row := range exact {
		rows = append(rows, []float64{row[0], row[len(row)-2], 0, 0})
	}
	for _, row := range rows {
		for i, v := range row {
			row[i] = float64(T(v))
		}
	}
	return rows
}

const limit = 4 // ulp

func check[T rt.Float](t *testing.T, s *set) {
	exact := vectortest.Exact(t)
	_, double := any(T(0)).(float64)
	compare := func(name string, op tape.Op, applies func(row []float64) bool) {
		skip := func(row []float64) bool { return !applies(row) }
		worst := 0.0
		rows := slices.DeleteFunc(slices.Clone(exact[op.String()]), skip)
		if double && len(rows) > 0 {
			got, _ := apply[T](s, name, rows)
			for i, row := range rows {
				if worst = max(worst, vectortest.ULPs(got[i], row[len(row)-1])); worst > limit {
					t.Errorf("%s %v: got %v, %.1f ulp off", name, row, got[i], worst)
					return
				}
			}
		}
		rows = slices.DeleteFunc(arguments[T](op, exact[op.String()]), skip)
		got, _ := apply[T](s, name, rows)
		for i, row := range rows {
			want := op.Apply(row[0], row[1], row[2], row[3])
			ulps := vectortest.ULPs(got[i], want)
			if double && vectortest.HugeAngle(op, row[0]) && math.Abs(float64(got[i])-want) < 0x1p-50 {
				continue
			} else if double {
				ulps -= limit // the scalar function has errors of its own
			}
			if worst = max(worst, ulps); worst > limit {
				t.Errorf("%s %v: got %v, want %v", name, row[:op.Arity()], got[i], want)
				return
			}
		}
		if len(exact[op.String()]) > 0 {
			t.Logf("%s is within %.1f ulp", name, worst)
		}
	}
	for _, op := range tape.ByElement() {
		compare(op.String(), op, func([]float64) bool { return true })
	}
	compare("nonpositive", tape.Exp, func(row []float64) bool { return !(row[0] > 0) })
	compare("fraction", tape.Pow, func(row []float64) bool { return routine.SmallFraction(row[1]) })

	checkExactValues[T](t, s)
	checkSpilling[T](t, s)
	checkSums[T](t, s)
}

// The diagonal of a normalised kernel rests on these.
func checkExactValues[T rt.Float](t *testing.T, s *set) {
	for name, row := range map[string][]float64{
		"exp": {0, 0, 1}, "nonpositive": {0, 0, 1}, "cos": {0, 0, 1}, "cospi": {4, 0, 1}, "cosh": {0, 0, 1},
		"sinpi": {3, 0, 0}, "log": {1, 0, 0}, "acos": {1, 0, 0}, "pow": {1, -7.3, 1}, "fraction": {1, -0.78, 1},
	} {
		if got, _ := apply[T](s, name, [][]float64{row}); got[0] != T(row[2]) {
			t.Errorf("%s %v is %v, want exactly %v", name, row[:2], got[0], row[2])
		}
	}
}

// Neither spilling nor a neighbour that takes a slow path may change a bit.
func checkSpilling[T rt.Float](t *testing.T, s *set) {
	rows := arguments[T](tape.Pow, nil)
	rand.New(rand.NewPCG(2, 3)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	narrow, _ := apply[T](s, "narrow", rows[1:])
	for _, name := range []string{"wide", "loadStore"} {
		wide, _ := apply[T](s, name, rows)
		for i, want := range narrow {
			if got := wide[i+1]; got != want && (got == got || want == want) {
				t.Fatalf("%v gives %v in %s and %v in narrow", rows[i+1], got, name, want)
			}
		}
	}
}

func checkSums[T rt.Float](t *testing.T, s *set) {
	a, want := make([]T, 6*s.lanes), T(0)
	for i := range a {
		a[i] = T(i)
		want += a[i] * a[i]
	}
	dot := s.routines["dot"].(func(a, b *T, n int) T)
	if got, none := dot(&a[0], &a[0], 3), dot(nil, nil, 0); got != want || none != 0 {
		t.Errorf("the dot products are %v and %v, want %v and 0", got, none, want)
	}
	for lane := range s.lanes + 1 {
		rows := slices.Repeat([][]float64{{1, 1}}, s.lanes+1)
		rows[lane] = []float64{1, float64(lane / s.lanes)}
		if _, finite := apply[T](s, "div", rows); finite != (lane == s.lanes) {
			t.Errorf("finite is %v for a division by %v in lane %d", finite, rows[lane][1], lane)
		}
	}
}

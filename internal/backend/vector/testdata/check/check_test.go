// Package check tests the routines that TestEmitted adds to it.
package check

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kexpr/kexpr/internal/rt"
)

// A set holds the routines for one path and precision, by name.
type set struct {
	path     rt.Path
	lanes    int
	routines map[string]any
}

var sets []*set

func register(path rt.Path, lanes int, name string, routine any) {
	if name == "div" {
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

// arguments returns pairs of special values, and random ones of any size.
func arguments() (rows [][]float64) {
	r := rand.New(rand.NewPCG(1, 2))
	edge := func(i int) float64 { return special[i/2] * float64(1-i%2*2) }
	for i := range 2 * len(special) {
		for j := range 2 * len(special) {
			rows = append(rows, []float64{edge(i), edge(j), 5, 7})
		}
	}
	for range 2000 {
		spread := 1 << r.IntN(8)
		random := func() float64 { return math.Ldexp(r.NormFloat64(), r.IntN(spread)-spread/2) }
		rows = append(rows, []float64{random(), random(), random(), random()})
	}
	return rows
}

// The values of the routines are for package suite to check.
func check[T rt.Float](t *testing.T, s *set) {
	checkSpilling[T](t, s)
	checkSums[T](t, s)
}

// Neither spilling nor a neighbour that takes a slow path may change a bit.
func checkSpilling[T rt.Float](t *testing.T, s *set) {
	rows := arguments()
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

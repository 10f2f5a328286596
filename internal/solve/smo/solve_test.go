package smo

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// plane is the Gram matrix of points in the plane.
type plane struct {
	points  [][2]float64
	kernel  func(a, b [2]float64) float64
	largest int // the most values asked for at once
}

func (p *plane) Among(active []int) (Rows, error) {
	return func(_ context.Context, dst []float64, lo, _ int) error {
		p.largest = max(p.largest, len(dst))
		for at := range dst {
			dst[at] = p.kernel(p.points[active[lo+at/len(active)]], p.points[active[at%len(active)]])
		}
		return nil
	}, nil
}

func (p *plane) Product(_ context.Context, dst []float64, columns []int, weights []float64) error {
	for i := range dst {
		dst[i] = 0
		for at, j := range columns {
			dst[i] += weights[at] * p.kernel(p.points[i], p.points[j])
		}
	}
	return nil
}

func linear(a, b [2]float64) float64 { return a[0]*b[0] + a[1]*b[1] }
func cauchy(a, b [2]float64) float64 {
	return 1 / (1 + (a[0]-b[0])*(a[0]-b[0]) + (a[1]-b[1])*(a[1]-b[1]))
}

func problem(points [][2]float64, positive []bool, kernel func(a, b [2]float64) float64, c float64) Problem {
	p := Problem{Gram: &plane{points: points, kernel: kernel}, Settings: Settings{Gap: 1e-3, CacheBytes: 64 << 20}}
	for i, x := range points {
		v := Variable{Target: -1, Least: -c}
		if positive[i] {
			v = Variable{Target: 1, Most: c}
		}
		p.Diagonal, p.Variables = append(p.Diagonal, kernel(x, x)), append(p.Variables, v)
	}
	return p
}

// noisy has overlapping classes, and repeated points with either label.
func noisy(n int, kernel func(a, b [2]float64) float64, c float64) Problem {
	random := rand.New(rand.NewPCG(uint64(n), 1))
	points, positive := make([][2]float64, n), make([]bool, n)
	for i := range points {
		if points[i] = [2]float64{random.NormFloat64(), random.NormFloat64()}; i%10 == 9 {
			points[i] = points[i-1]
		}
		positive[i] = points[i][0]+math.Sin(points[i][1])+0.4*random.NormFloat64() > 0
	}
	return problem(points, positive, kernel, c)
}

func solve(t *testing.T, p Problem) *Solution {
	t.Helper()
	s, err := Solve(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestWidestMargin(t *testing.T) {
	s := solve(t, problem([][2]float64{{1, 0}, {4, 4}, {0, 0}, {9, 9}}, []bool{false, true, false, true}, linear, 100))
	// The nearest points are 5 apart, so w = (3, 4)·2/25 and it is -1 at (1, 0).
	got, want := append(s.Weights, s.Intercept, s.Margin), []float64{-0.08, 0.08, 0, 0, -1.24, 2.5}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
		t.Errorf("weights, intercept and margin are %v, want %v", got, want)
	}
}

func TestOptimality(t *testing.T) {
	for name, p := range map[string]Problem{
		"small":          noisy(200, cauchy, 10),
		"in rounds":      noisy(smallProblem+500, cauchy, 1),
		"low rank":       noisy(smallProblem+1, linear, 3),
		"all at a bound": noisy(50, linear, 1e-4),
		"invalid kernel": noisy(100, func(a, b [2]float64) float64 { return math.Tanh(linear(a, b)) }, 1),
	} {
		t.Run(name, func(t *testing.T) {
			s, g, total := solve(t, p), p.Gram.(*plane), 0.0
			for i, weight := range s.Weights {
				total += weight
				lead := s.Intercept
				for j, w := range s.Weights {
					lead += w * g.kernel(g.points[i], g.points[j])
				}
				v := p.Variables[i]
				lead, weight, c := v.Target*lead, v.Target*weight, v.Most-v.Least
				if weight < 0 || weight > c || weight < c && lead < 1-p.Gap || weight > 0 && lead > 1+p.Gap {
					t.Fatalf("point %d has weight %v and lies at %v", i, weight, lead)
				}
			}
			if math.Abs(total) > 1e-9 {
				t.Errorf("the weights sum to %v", total)
			}
		})
	}
}

func TestSmallCacheChangesNothing(t *testing.T) {
	p := noisy(300, cauchy, 10)
	want := solve(t, p)
	for _, bytes := range []int{0, 100_000} {
		p := noisy(300, cauchy, 10)
		p.CacheBytes = bytes
		if got := solve(t, p); !slices.Equal(got.Weights, want.Weights) {
			t.Errorf("a cache of %d bytes gives other weights", bytes)
		}
		if largest := p.Gram.(*plane).largest; largest > shortPage*300 {
			t.Errorf("a cache of %d bytes fetched %d values at once", bytes, largest)
		}
	}
}

func TestGivesUp(t *testing.T) {
	p := noisy(300, linear, 1000)
	p.MaxSteps = 500
	_, err := Solve(t.Context(), p)
	if stalled, ok := errors.AsType[*StalledError](err); !ok || stalled.Steps != 500 {
		t.Errorf("got %v, want a stall after 500 steps", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Solve(ctx, p); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v from a cancelled context", err)
	}
}

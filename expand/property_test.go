package expand_test

import (
	"context"
	"errors"
	"flag"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/internal/prove/examine"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/sample"
	"github.com/kexpr/kexpr/internal/symbolic/termtest"
	"gonum.org/v1/gonum/mat"
)

var long = flag.Duration("long", 0, "draw kernels for so long, from seeds that the clock gives")

// eachSeed runs a property for so many fixed seeds, or for the time of a long run.
func eachSeed(t *testing.T, count int, property func(kernels)) {
	start := time.Now()
	for i := 0; (i < count || time.Since(start) < *long) && !t.Failed(); i++ {
		seed := uint64(i)
		if *long > 0 {
			seed += uint64(start.UnixNano())
		}
		if property(kernels{termtest.New(seed)}); t.Failed() {
			t.Logf("seed %d", seed)
		}
	}
}

// kernels draws mostly valid kernels of three columns, with the zeros, kinks and jumps that mislead a derivation.
type kernels struct{ termtest.Source }

func (k kernels) one(of ...string) string { return of[k.IntN(len(of))] }

// leaf fills a template in two points, U and V, and a number N that may be 0.
func (k kernels) leaf(templates, warps []string) string {
	warp := k.one(warps...)
	return strings.NewReplacer("U", strings.ReplaceAll(warp, "v", "x"), "V", strings.ReplaceAll(warp, "v", "y"),
		"N", k.one("0", "1", "0.5", "2", "[1,0,2][1]")).Replace(k.one(templates...))
}

func (k kernels) tree(depth int, leaf func() string) string {
	if depth == 0 || k.IntN(5) == 0 {
		return leaf()
	}
	shape := k.one("A + B", "A*B", "A*B", "1 + A", "2 - A + 2*A", "A^2", "exp(A/2)", "normalize(A)", "sqrt(A^2)", "(A^2)^1.5", "div0(A*B, B)",
		"div0(A, 3 - B)", "1/(3 - A)", "(1 - A/4)^-0.5", "-log(1 - A/4)", "cosh(A)", "abs(A)", "norm(1 + A)", "A^0", "0*A + B", "max(A, -1)")
	return strings.NewReplacer("A", "("+k.tree(depth-1, leaf)+")", "B", "("+k.tree(depth-1, leaf)+")").Replace(shape)
}

func (k kernels) points(size float64) *mat.Dense {
	x := mat.NewDense(5, 3, nil)
	x.Apply(func(i, _ int, _ float64) float64 {
		if i == 0 || k.IntN(4) == 0 {
			return 0
		}
		return size * float64(k.IntN(9)-4) / 4
	}, x)
	return x
}

// holds fails for a pair of rows at which the kernel is defined and out of reach. Any refusal is right, unless the map's own trial failed.
func holds(t *testing.T, source string, x *mat.Dense, method expand.Option, reach func(m *expand.Map, largest float64) float64) (mapped bool) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if *long > 0 {
		defer time.AfterFunc(time.Second, cancel).Stop()
	}
	p := parse(t, source)
	m, err := expand.NewContext(examine.Planted(ctx), p, 3, method)
	if errors.As(err, new(*examine.Contradiction)) {
		t.Errorf("%s: %v", source, err)
	}
	var phi mat.Dense
	if err != nil || m.Transform(ctx, &phi, x) != nil {
		return false
	}
	got := products(&phi)
	within := reach(m, mat.Max(got))
	got.Apply(func(i, j int, v float64) float64 {
		if k := sample.Value(p.Body(), reference.Values{X: x.RawRowView(i), Y: x.RawRowView(j)}); k.Defined() && math.Abs(k.Mid-v) > within+k.Rad {
			t.Errorf("%s at %v and %v is %v, and its map gives %v, not within %.2g", source, x.RawRowView(i), x.RawRowView(j), k.Mid, v, within)
		}
		return v
	}, got)
	return true
}

func TestRandomSeriesKeepTheirBounds(t *testing.T) {
	sweep(t)
	templates := []string{"dot(U,V)", "N + dot(U,V)", "N*dot(U,V)", "rbf(U,V,N)", "cosine(U,V)", "cos(N*sum(U - (V)))", "sum(U)*sum(V)", "div0(sum(U*(V)), sum(U)*sum(V))",
		"prod(series(((U)*(V))^n/factorial(n + 1), n, 0, inf))"}
	warps := []string{"v", "v", "v[0]", "v[-1]", "v[:-1]", "v*[1,0,2]", "abs(v[1])", "sin(v[1:])", "v[0] + 1", "if(v[0] < 0, 0, v[1])", "[[1,1,0],[2,2,0]] @ v"}
	mapped := 0
	eachSeed(t, 60, func(k kernels) {
		source, x := k.tree(1+k.IntN(2), func() string { return k.leaf(templates, warps) }), k.points([]float64{0.25, 1, 2}[k.IntN(3)])
		if holds(t, source, x, expand.Degree(k.IntN(6)), func(m *expand.Map, largest float64) float64 {
			limit, err := m.BoundOn(t.Context(), x)
			if err != nil {
				return math.Inf(1)
			}
			return limit + 1e-9*max(1, largest)
		}) {
			mapped++
		}
	})
	if t.Logf("%d kernels had a map", mapped); mapped < 20 {
		t.Error("that is too few")
	}
}

func TestRandomSpectraGiveTheirKernels(t *testing.T) {
	sweep(t)
	const count = 20_000
	templates := []string{"rbf(U,V,N)", "laplacian(U,V,N)", "matern32(U,V)", "matern(U,V,N + 0.2)", "rq(U,V,1,N + 1)", "cos(N*sum(U - (V)))", "wendland(U,V,2)", "white(U,V)", "1/cosh(dist(U,V))"}
	warps := []string{"v", "v[0]", "v[-1]", "v[:-1]", "v*[1,0,2]", "v + 1", "[[1,1,0],[2,2,1]] @ v"}
	mapped := 0
	eachSeed(t, 10, func(k kernels) {
		source := k.tree(1+k.IntN(2), func() string { return k.leaf(templates, warps) })
		if holds(t, source, k.points(1), expand.Fourier(count), func(_ *expand.Map, largest float64) float64 { return largest * 8 / math.Sqrt(count) }) {
			mapped++
		}
	})
	if t.Logf("%d kernels had a map", mapped); mapped < 3 {
		t.Error("that is too few")
	}
}

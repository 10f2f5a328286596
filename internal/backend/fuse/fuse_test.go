package fuse

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/backend/arch"
	"github.com/kexpr/kexpr/internal/backend/suite"
	"github.com/kexpr/kexpr/internal/backend/vector"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/release/slow"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

var kernels = []struct {
	source    string
	dim       int // 0 for any
	symmetric bool
}{
	{"rbf(x, y, 1/3)", 3, true},
	{"rbf(x, y)", 16, true},
	{"rbf(x, y, gamma)", 0, true},
	{"matern32(x, y, 3)", 64, true},
	{"laplacian(x, y)", 0, true},
	{"param l vector; matern52(x, y, l)", 0, true},
	{"(dot(x, y)/7 + 1)^3 + laplacian(x, y) + cosine(x, y)", 7, true},
	{"gaussian(x, y, 9)*periodic(x, y, 1, 1.3) + rq(x, y, 1.2, 0.78)", 1, true},
	{"periodic(x, y, p) + chi2(abs(x), abs(y)) + intersection(x, y)", 0, true},
	{"prod(1 + tanh(x*y)/4) + sum(tanh(x*y - sqdist(x, y)/9))", 0, true},
	{"prod(1 + x*y/4) + sum(abs(x - y)*dot(x, y))", 2, true},
	{"param w vector; dot(x[1:], y[1:]*2) + x[0]*exp(y[2]) + sum(exp(-w*sqdist(x[:2], y[1:3])))", 0, false},
	{"abs(x[0] - y[1])^0.3 + (2 + sin(x[1]*y[0]))^y[1]", 2, false},
	{"x[0]*y[1] + x[1]*y[0]", 2, false},
	{"exp(x[0])", 0, false},
	{"sqnorm(y)", 0, false},
	{"2", 0, true},
	{"series(cos(n*(x[0] - y[0]))*dot(x, y)^n/factorial(n), n, 0, 5)", 5, true},
}

func lowered(t *testing.T, source string, dim int, p vector.Precision) *tape.Tape {
	t.Helper()
	program, err := grammar.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	lowered, err := lower.Kernel(program, lower.Options{Dim: dim, Float32: p == vector.Float32})
	if err != nil {
		t.Fatal(err)
	}
	return lowered
}

const random = 10

// TestSuite assembles each case, and has testdata/check run them.
func TestSuite(t *testing.T) {
	slow.Only(t)
	at := slices.IndexFunc(arch.All, func(a arch.Arch) bool { return a.Name == runtime.GOARCH })
	if at < 0 {
		t.Skip("no assembly here")
	}
	double, doubleAsm := assembleCases[float64](t, vector.Float64, arch.All[at].Targets)
	single, singleAsm := assembleCases[float32](t, vector.Float32, arch.All[at].Targets)
	suite.Emitted(t, "testdata/check", `import "github.com/kexpr/kexpr/internal/rt"
		import "github.com/kexpr/kexpr/internal/backend/fuse"
		const random = `+fmt.Sprintln(random)+double+single, append(doubleAsm, singleAsm...)...)
}

func assembleCases[T rt.Float](t *testing.T, p vector.Precision, targets []*vector.Target) (declarations string, files []string) {
	var list strings.Builder
	for _, c := range slices.CompactFunc(suite.Cases[T](t, random), func(a, b suite.Case[T]) bool { return a.Tape == b.Tape }) {
		asm, tiles, err := Assemble(c.Tape, fmt.Sprintf("%s%v", c.Name, p), p, targets)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, asm)
		for _, tile := range tiles {
			declarations += fmt.Sprintf("func %s(job *rt.Job[%v]) bool\n", tile.Name, p)
			fmt.Fprintf(&list, "{%q, %d}: {%#v, %s},\n", c.Name, tile.Path, tile, tile.Name)
		}
	}
	return fmt.Sprintf("%svar %vTiles = map[key]function[%[2]v]{\n%s}\n", declarations, p, &list), files
}

func TestSymmetric(t *testing.T) {
	for _, k := range kernels {
		if got := lowered(t, k.source, k.dim, vector.Float64).RoundsSymmetrically(); got != k.symmetric {
			t.Errorf("%s rounds symmetrically: %v", k.source, got)
		}
	}
}

func TestTooLarge(t *testing.T) {
	huge := lowered(t, "series(sin(n*dot(x, y)), n, 1, 900)", 0, vector.Float64)
	if _, _, err := Assemble(huge, "k", vector.Float64, nil); err == nil {
		t.Error("no error")
	}
}

func TestJobLayout(t *testing.T) {
	if unsafe.Sizeof(0) != 8 {
		t.Skip("the offsets are those of 64-bit processors")
	}
	var j rt.Job[float32]
	got := [...]uintptr{
		unsafe.Offsetof(j.Out), unsafe.Offsetof(j.X), unsafe.Offsetof(j.Y), unsafe.Offsetof(j.Uniform), unsafe.Offsetof(j.V),
		unsafe.Offsetof(j.Vars), unsafe.Offsetof(j.Rows), unsafe.Offsetof(j.Panels), unsafe.Offsetof(j.Stride), unsafe.Offsetof(j.Stream),
		unsafe.Offsetof(j.XNorms), unsafe.Offsetof(j.YNorms), unsafe.Offsetof(j.Ahead), unsafe.Offsetof(j.Scales),
	}
	if want := [...]uintptr{
		jobOut, jobX, jobY, jobUniform, jobV, jobVars, jobRows, jobPanels, jobStride, jobStream, jobXNorms, jobYNorms, jobAhead, jobScales,
	}; got != want {
		t.Errorf("the fields of rt.Job are at %v, want %v", got, want)
	}
}

package fuse

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/backend/arch"
	"github.com/kexpr/kexpr/internal/backend/vector"
	"github.com/kexpr/kexpr/internal/backend/vector/vectortest"
	"github.com/kexpr/kexpr/internal/lower"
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

// TestTiles has the tests in testdata/check compare tiles with the tape's own machine.
func TestTiles(t *testing.T) {
	var files []string
	var decls, list strings.Builder
	for i, k := range kernels {
		for _, p := range []vector.Precision{vector.Float64, vector.Float32} {
			asm, tiles, err := Assemble(lowered(t, k.source, k.dim, p), fmt.Sprintf("k%d%v", i, p), p, arch.All[0].Targets)
			if err != nil {
				t.Fatal(err)
			}
			files = append(files, asm)
			for _, tile := range tiles {
				fmt.Fprintf(&decls, "func %s(job *rt.Job[%v]) bool\n", tile.Name, p)
				fmt.Fprintf(&list, "register(%q, %d, %#v, %s)\n", k.source, k.dim, tile, tile.Name)
			}
		}
	}
	vectortest.Run(t, "testdata/check", `import "github.com/kexpr/kexpr/internal/rt"
		import "github.com/kexpr/kexpr/internal/backend/fuse"
		func init() {`+list.String()+"}\n"+decls.String(), files...)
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
	if runtime.GOARCH != "amd64" {
		t.Skip("the offsets are those of amd64")
	}
	var j rt.Job[float32]
	got := [...]uintptr{
		unsafe.Offsetof(j.Out), unsafe.Offsetof(j.X), unsafe.Offsetof(j.Y), unsafe.Offsetof(j.Uniform), unsafe.Offsetof(j.V),
		unsafe.Offsetof(j.Vars), unsafe.Offsetof(j.Rows), unsafe.Offsetof(j.Panels), unsafe.Offsetof(j.Stride), unsafe.Offsetof(j.Stream),
		unsafe.Offsetof(j.XNorms), unsafe.Offsetof(j.YNorms), unsafe.Offsetof(j.Ahead),
	}
	if want := [...]uintptr{
		jobOut, jobX, jobY, jobUniform, jobV, jobVars, jobRows, jobPanels, jobStride, jobStream, jobXNorms, jobYNorms, jobAhead,
	}; got != want {
		t.Errorf("the fields of rt.Job are at %v, want %v", got, want)
	}
}

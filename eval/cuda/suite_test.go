//go:build linux

package cuda

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/internal/backend/ptx"
	"github.com/kexpr/kexpr/internal/backend/suite"
	"github.com/kexpr/kexpr/internal/release/slow"
	"github.com/kexpr/kexpr/internal/rt"
)

// cases returns the whole suite where slow tests are wanted. Otherwise it returns one in so many, less the slowest to interpret.
func cases[T rt.Float](t *testing.T, oneIn int) (some []suite.Case[T]) {
	if slow.Wanted() {
		return suite.Cases[T](t, 250)
	}
	for i, c := range suite.Cases[T](t, 40) {
		if (i+sizeOf[T]()/4)%oneIn == 0 && c.Dim < 1000 && c.Tape.Cost() < 300 {
			some = append(some, c)
		}
	}
	return some
}

func TestSuite(t *testing.T) {
	t.Run("float64", runSuite[float64])
	t.Run("float32", runSuite[float32])
}

func runSuite[T rt.Float](t *testing.T) {
	t.Parallel()
	d := testDevice(t)
	suite.Run(t, cases[T](t, 8), func(t *testing.T, c suite.Case[T]) suite.Runner[T] {
		e, err := newEngine[T](d, c.Tape, c.Dim, c.Params, 1)
		check(t, err)
		return suite.Runner[T]{
			Gram: func(dst, x, y rt.Matrix[T]) error {
				return e.with(t.Context(), y, func(y *pointSet[T]) error { return e.gram(t.Context(), dst, x, y, 0) })
			},
			MulVec: func(dst, x, y, v rt.Matrix[T]) error {
				return e.with(t.Context(), y, func(y *pointSet[T]) error { return e.mul(t.Context(), dst, x, y, v) })
			},
		}
	})
}

// assemble returns what ptxas says of a module, for an old card and a new one.
func assemble(t *testing.T, text string) (report string) {
	if _, err := exec.LookPath("ptxas"); err != nil {
		t.Skip("ptxas is not on PATH")
	}
	file := filepath.Join(t.TempDir(), "module.ptx")
	check(t, os.WriteFile(file, []byte(text), 0o600))
	for _, card := range []string{"sm_75", "sm_90"} {
		out, err := exec.Command("ptxas", "-v", "--warning-as-error", "-arch", card, "-o", file+".cubin", file).CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", card, err, out)
		}
		report += string(out)
	}
	return report
}

func TestSuiteAssembles(t *testing.T) {
	t.Run("float64", assembleSuite[float64])
	t.Run("float32", assembleSuite[float32])
}

func assembleSuite[T rt.Float](t *testing.T) {
	t.Parallel()
	for i, c := range cases[T](t, 41) {
		t.Run(c.Name, func(t *testing.T) {
			e, err := newEngine[T](nil, c.Tape, c.Dim, c.Params, 1)
			check(t, err)
			spec := []ptx.Spec{{Kind: ptx.Gram}, {Kind: ptx.Mul, Sums: 2}}[i%2]
			spec.Norms = e.plan.TakesNorms()
			assemble(t, e.plan.Module(spec))
		})
	}
}

// modulesOf returns the text of each module that a call loads.
func modulesOf(t *testing.T, call func(*Device) error) (texts []string) {
	f := newFake()
	f.edit = func(text string) string {
		texts = append(texts, text)
		return text
	}
	check(t, call(f.open(t)))
	return texts
}

func TestBenchmarkHasNoSpills(t *testing.T) {
	t.Run("float64", assembleBenchmark[float64])
	t.Run("float32", assembleBenchmark[float32])
}

func assembleBenchmark[T rt.Float](t *testing.T) {
	t.Parallel()
	const gauss, matern = "rbf(x, y)", "matern52(x, y, 2)"
	for _, w := range []struct {
		source       string
		dim, columns int
	}{{gauss, 3, 1}, {matern, 8, 1}, {matern, 8, 16}, {gauss, 64, 1}, {gauss, 784, 1}} {
		t.Run(fmt.Sprint(w), func(t *testing.T) {
			if w.dim == 784 && !slow.Wanted() {
				t.Skip("only a loop's count sets it apart from 64 columns")
			}
			texts := modulesOf(t, func(d *Device) error {
				y := normal[T](512 * w.dim)
				p, err := Prepare(d, compile(t, w.source), y, w.dim)
				check(t, err)
				if p.y.norms != (w.dim >= 64) {
					t.Errorf("the use of norms is %v", p.y.norms)
				}
				return p.Mul(t.Context(), make([]T, w.columns), y[:w.dim], normal[T](512*w.columns))
			})
			report := assemble(t, texts[0])
			t.Log(regexp.MustCompile(`Used \d+ registers`).FindAllString(report, -1))
			spills := regexp.MustCompile(`\d+ bytes spill`).FindAllString(report, -1)
			if spills == nil || slices.ContainsFunc(spills, func(s string) bool { return !strings.HasPrefix(s, "0 ") }) {
				t.Error(report)
			}
		})
	}
}

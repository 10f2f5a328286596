// Package vectortest helps to test floating-point functions and assembly.
package vectortest

import (
	_ "embed"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

//go:embed functions.txt
var functions string

// Exact returns, by the name of an operation, rows of its arguments followed by
// the exact result, rounded.
func Exact(t *testing.T) map[string][][]float64 {
	cases := map[string][][]float64{}
	for line := range strings.Lines(functions) {
		fields := strings.Fields(line)
		var row []float64
		for _, field := range fields[1:] {
			v, err := strconv.ParseFloat(field, 64)
			if err != nil {
				t.Fatal(err)
			}
			row = append(row, v)
		}
		cases[fields[0]] = append(cases[fields[0]], row)
	}
	return cases
}

// ULPs returns the error of got in units of its type's last place. Below the
// smallest normal number, 0 is right too.
func ULPs[T rt.Float](got T, want float64) float64 {
	digits, smallest := 53, 0x1p-1022
	if _, single := any(got).(float32); single {
		digits, smallest = 24, 0x1p-126
	}
	if got == T(want) || got != got && want != want || got == 0 && math.Abs(want) < smallest {
		return 0
	}
	_, exponent := math.Frexp(max(math.Abs(want), smallest))
	if ulps := math.Ldexp(math.Abs(float64(got)-want), digits-exponent); ulps >= 0 {
		return ulps
	}
	return math.Inf(1)
}

// HugeAngle reports whether the scalar op bounds only its absolute error at x.
func HugeAngle(op tape.Op, x float64) bool {
	return (op == tape.Sin || op == tape.Cos) && math.Abs(x) >= 0x1p40
}

// Run vets and runs the tests in dir, with Go declarations and assembly files
// added to their package, which is named check. To run them in an emulator,
// name it in KEXPR_TEST_EXEC, as for go test -exec.
func Run(t *testing.T, dir, declarations string, assembly ...string) {
	if runtime.GOARCH != "amd64" || rt.Supported() == rt.Portable {
		t.Skip("no vector path here")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		t.Fatal(err)
	}
	scratch := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(scratch, name)
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	added := map[string]string{filepath.Join(dir, "emitted.go"): write("emitted.go", "package check\n"+declarations)}
	for i, text := range assembly {
		name := "emitted" + strconv.Itoa(i) + ".s"
		added[filepath.Join(dir, name)] = write(name, "#include \"textflag.h\"\n"+text)
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": added})
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "go", "test", "-v", "-count=1", "-vet=asmdecl",
		"-overlay", write("overlay.json", string(overlay)), "-exec", os.Getenv("KEXPR_TEST_EXEC"))
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Fatal(err)
	}
}

package suite

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/kexpr/kexpr/internal/rt"
)

// Emitted runs the tests in dir, with Go declarations and assembly files
// added to their package, which is named check. To run them in an emulator,
// name it in KEXPR_TEST_EXEC, as for go test -exec.
func Emitted(t *testing.T, dir, declarations string, assembly ...string) {
	if assembly != nil && rt.Supported() == rt.Portable {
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
	cmd := exec.CommandContext(t.Context(), "go", "test", "-count=1", "-vet=off",
		"-overlay", write("overlay.json", string(overlay)), "-exec", os.Getenv("KEXPR_TEST_EXEC"))
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Fatal(err)
	}
}

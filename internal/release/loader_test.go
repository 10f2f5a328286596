package release

import (
	"os/exec"
	"strings"
	"testing"
)

// purego makes a program dynamic, so only those that ask for a card may link it.
func TestOnlyCUDALinksALoader(t *testing.T) {
	for pkg, want := range map[string]bool{"cmd/kexpr": false, "eval/cuda": true} {
		list := exec.Command("go", "list", "-deps", module+"/"+pkg)
		list.Env = append(list.Environ(), "GOOS=linux", "GOARCH=amd64")
		out, err := list.Output()
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Contains(string(out), "purego"); got != want {
			t.Errorf("that %s links purego is %v", pkg, got)
		}
	}
}

//go:build unix

package atomicfile_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/internal/files/atomicfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// start works in a new directory that holds the file "out".
func start(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("out", []byte("old"), 0o666))
}

// expect checks the content of "out" and the number of files beside it.
func expect(t *testing.T, content string, files int) {
	t.Helper()
	got, err := os.ReadFile("out")
	must(t, err)
	entries, err := os.ReadDir(".")
	must(t, err)
	if string(got) != content || len(entries) != files {
		t.Errorf("got %q in %v, want %q in %d files", got, entries, content, files)
	}
}

func TestKeepsModeAndLinks(t *testing.T) {
	start(t)
	must(t, os.Chmod("out", 0o662))
	must(t, os.Mkdir("sub", 0o777))
	must(t, os.Symlink("../out", "sub/link"))
	must(t, atomicfile.WriteBytes(t.Context(), "sub/link", []byte("new")))
	expect(t, "new", 2)
	info, err := os.Stat("out")
	must(t, err)
	if info.Mode() != 0o662 {
		t.Errorf("the mode is now %v", info.Mode())
	}
}

func TestCreatesWhatALinkPointsAt(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Symlink("out", "link"))
	must(t, atomicfile.WriteBytes(t.Context(), "link", []byte("new")))
	expect(t, "new", 2)
}

func TestFailureLeavesTheOldFile(t *testing.T) {
	start(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, want := range []error{errors.New("failed"), context.Canceled} {
		err := atomicfile.Write(ctx, "out", func(w io.Writer) error {
			io.WriteString(w, "half")
			if want != context.Canceled {
				return want
			}
			cancel()
			return nil
		})
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		expect(t, "old", 1)
	}
}

func TestRefusals(t *testing.T) {
	start(t)
	must(t, os.Link("out", "twin"))
	must(t, os.WriteFile("locked", nil, 0o444))
	for path, says := range map[string]string{
		"./out": "also an input", "twin": "also an input", ".": "is a directory", "absent/out": "no directory absent", "locked": "read-only",
	} {
		if err := atomicfile.WriteBytes(t.Context(), path, nil, "", "out"); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want an error that says %q", path, err, says)
		}
	}
	expect(t, "old", 3)
}

func TestWritesDescriptorsDirectly(t *testing.T) {
	start(t)
	r, pipe, err := os.Pipe()
	must(t, err)
	defer r.Close()
	log, err := os.OpenFile("out", os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	for _, file := range []*os.File{pipe, log} {
		must(t, atomicfile.WriteBytes(t.Context(), fmt.Sprint("/dev/fd/", file.Fd()), []byte("new")))
		must(t, file.Close())
	}
	if got, err := io.ReadAll(r); string(got) != "new" {
		t.Errorf("the pipe gave %q, %v", got, err)
	}
	expect(t, "oldnew", 1)
}

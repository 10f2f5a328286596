package atomicfile

import (
	"io/fs"
	"syscall"
	"testing"
)

// These give the answers that Go's source gives on Windows.

func TestAReparsePointIsAFile(t *testing.T) {
	for mode, want := range map[fs.FileMode]bool{fs.ModeIrregular | 0o666: false, 0o666: false, fs.ModeDevice | fs.ModeCharDevice: true, fs.ModeNamedPipe: true} {
		if isStream(mode) != want {
			t.Errorf("isStream(%v) is not %v", mode, want)
		}
	}
}

func TestAJunctionIsADirectory(t *testing.T) {
	dir, refuse := t.TempDir(), func(string) (string, error) { return "", syscall.ENOTDIR }
	if got, err := realDir(dir+"/.", refuse); got != dir || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := realDir(dir+"/absent/.", refuse); err == nil {
		t.Error("a directory that is not there passes")
	}
}

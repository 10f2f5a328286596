//go:build unix

package main

import (
	"bytes"
	"compress/gzip"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kexpr/kexpr/internal/files/npy"
)

func TestAClosedPipeKeepsTheStatus(t *testing.T) {
	for claim, want := range map[string]int{"x[0]==y[0]": 1, "x[0]==x[0]": 0} {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		r.Close()
		prove := exec.Command("kexpr", "prove", claim)
		prove.Stdout = w
		if err := prove.Run(); prove.ProcessState.ExitCode() != want {
			t.Errorf("%s: got %v, want status %d", claim, err, want)
		}
		w.Close()
	}
	if codes := closedPipeCodes("windows"); !slices.Contains(codes, 232) || !slices.Contains(codes, 109) {
		t.Errorf("%d lacks ERROR_NO_DATA or ERROR_BROKEN_PIPE", codes)
	}
}

func TestAHangUpLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	gram := exec.Command("sh", "-c", "exec kexpr gram 'rbf(x,y)' - -o k.csv")
	gram.Dir, gram.Stdin = dir, strings.NewReader(strings.Repeat("1.5\n2.25\n", 4000))
	if err := gram.Start(); err != nil {
		t.Fatal(err)
	}
	files := func() []string {
		names, _ := filepath.Glob(dir + "/*")
		return names
	}
	for deadline := time.Now().Add(time.Minute); files() == nil && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	gram.Process.Signal(syscall.SIGHUP)
	gram.Process.Signal(syscall.SIGHUP)
	if err := gram.Wait(); err == nil {
		t.Skip("SIGHUP is ignored, as under nohup")
	}
	if left := files(); left != nil || gram.ProcessState.ExitCode() != 2 {
		t.Errorf("%v, and it left %v", gram.ProcessState, left)
	}
}

func TestAMatrixBeyondUlimitIsRefused(t *testing.T) {
	if runtime.GOOS != "linux" || exec.Command("sh", "-c", "ulimit -v 3000000; exec kexpr version").Run() != nil {
		t.Skip("this build does not run under ulimit -v")
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Write(npy.Header(1<<15, 1<<15, 4))
	w.Close()
	gram := exec.Command("sh", "-c", "ulimit -v 3000000; exec kexpr gram 'dot(x,y)' -")
	gram.Stdin = &packed
	if out, _ := gram.CombinedOutput(); gram.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), "32768 by 32768 values needs 8.6 GB of memory") {
		t.Errorf("%v: %s", gram.ProcessState, out)
	}
}

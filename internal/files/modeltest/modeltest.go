// Package modeltest gives tests the sample models of testdata/models.
package modeltest

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Path returns the path of a file among the samples.
func Path(name string) string { return filepath.Join(root(), "testdata", "models", name) }

// root is the module's folder, above the one that a test runs in. A source file's own path is lost under -trimpath.
func root() string {
	dir := "."
	for range 8 {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Join(dir, "..")
	}
	return dir
}

// Read returns a file among the samples.
func Read(t testing.TB, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(Path(name))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// Names returns the names of the model files.
func Names(t testing.TB) (names []string) {
	files, err := os.ReadDir(Path("."))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		if ext := filepath.Ext(file.Name()); ext == ".json" || ext == ".model" {
			names = append(names, file.Name())
		}
	}
	return names
}

// Check fails unless got is what the named model must predict for new.csv, cell by cell.
func Check(t testing.TB, name string, got []string) {
	t.Helper()
	text := Read(t, strings.TrimSuffix(name, filepath.Ext(name))+".want")
	want := strings.Fields(strings.ReplaceAll(string(text), ",", " "))
	if !slices.EqualFunc(got, want, near) {
		t.Errorf("%s predicts\n%v, want\n%v", name, got, want)
	}
}

func near(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return a == b || errX == nil && errY == nil && math.Abs(x-y) < 1e-10
}

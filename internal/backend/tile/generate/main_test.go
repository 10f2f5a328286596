package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestPrimitivesAreFresh(t *testing.T) {
	all, err := files()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range all {
		got, err := os.ReadFile(filepath.Join("..", name))
		if err != nil || !bytes.Equal(bytes.ReplaceAll(got, []byte("\r\n"), []byte("\n")), want) {
			t.Errorf("%s is stale (%v); run go generate ./internal/backend/tile", name, err)
		}
	}
}

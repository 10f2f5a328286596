package main

import (
	"os"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/files/datafile"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/learn"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestOnlyKernelsSeparateTheRings(t *testing.T) {
	if kept := strings.ReplaceAll(string(must(os.ReadFile("rings.csv"))), "\r", ""); kept != rings() {
		t.Error("rings.csv is not what this program prints")
	}
	d := must(datafile.Read(t.Context(), "rings.csv", dataset.Options{Label: "ring"}))
	for source, separates := range map[string]bool{"dot(x, y)": false, string(must(os.ReadFile("lift.kx"))): true, "gaussian(x, y)": true} {
		score := must(learn.CrossValidate(t.Context(), learn.SVM, must(grammar.Parse(source)), learn.Data{X: d.X, Labels: d.Labels}, learn.C(10)))
		if separates && score.Accuracy < 1 || !separates && score.Accuracy > 0.75 {
			t.Errorf("%s: %v", source, score)
		}
	}
}

package main

import (
	"os"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/files/datafile"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/solve/estimator"
	"github.com/kexpr/kexpr/internal/solve/smo"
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
	d := estimator.DataOf(must(datafile.Read(t.Context(), "rings.csv", dataset.Options{Label: "ring"})))
	for source, separates := range map[string]bool{"dot(x, y)": false, string(must(os.ReadFile("lift.kx"))): true, "gaussian(x, y)": true} {
		trainer := must(estimator.NewTrainer(must(grammar.Parse(source)), false))
		score := must(estimator.CrossValidate(t.Context(), d, 5, true, func(d estimator.Data) (*model.Model, error) {
			m, _, err := trainer.SVM(t.Context(), d, smo.Settings{C: 10, Gap: 1e-3, CacheBytes: 1 << 20})
			return m, err
		}))
		if separates && score.Right < score.Rows || !separates && score.Right > score.Rows*3/4 {
			t.Errorf("%s: %v", source, score)
		}
	}
}

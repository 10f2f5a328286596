package main

import (
	"os"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/datafile"
	"github.com/kexpr/kexpr/internal/machine"
	"github.com/kexpr/kexpr/internal/model"
	"github.com/kexpr/kexpr/internal/svm"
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
	d := machine.DataOf(must(datafile.Read(t.Context(), "rings.csv", datafile.Options{Label: "ring"})))
	for source, separates := range map[string]bool{"dot(x, y)": false, string(must(os.ReadFile("lift.kx"))): true, "gaussian(x, y)": true} {
		trainer := must(machine.NewTrainer(must(grammar.Parse(source)), false))
		score := must(machine.CrossValidate(t.Context(), d, 5, true, func(d machine.Data) (*model.Model, error) {
			m, _, err := trainer.SVM(t.Context(), d, svm.Settings{C: 10, Gap: 1e-3, CacheBytes: 1 << 20})
			return m, err
		}))
		if separates && score.Right < score.Rows || !separates && score.Right > score.Rows*3/4 {
			t.Errorf("%s: %v", source, score)
		}
	}
}

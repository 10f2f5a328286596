package datafile

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/kexpr/kexpr/internal/files/dataset"
)

// BenchmarkRead reads about 100 MB of each kind of text.
func BenchmarkRead(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, kind := range []struct {
		name, start string
		cell        func(j int) string
	}{
		{"17-digits", "0", func(int) string { return fmt.Sprint(",", rng.NormFloat64()) }},
		{"4-decimals", "0", func(int) string { return fmt.Sprintf(",%.4f", rng.NormFloat64()) }},
		{"1-digit", "0", func(int) string { return fmt.Sprint(",", rng.IntN(10)) }},
		{"with-text", `2024-01-02,"Adélie"`, func(int) string { return fmt.Sprintf(",%.4f", rng.NormFloat64()) }},
		{"libsvm", "+1", func(j int) string { return fmt.Sprintf(" %d:%.6f", j+1, rng.NormFloat64()) }},
	} {
		b.Run(kind.name, func(b *testing.B) {
			var block []byte
			for range 5000 {
				block = append(block, kind.start...)
				for j := range 16 {
					block = append(block, kind.cell(j)...)
				}
				block = append(block, '\n')
			}
			text := bytes.Repeat(block, 100e6/len(block))
			path := filepath.Join(b.TempDir(), "data")
			if err := os.WriteFile(path, text, 0o666); err != nil {
				b.Fatal(err)
			}
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				d, err := Read(b.Context(), path, dataset.Options{})
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(8e-6*float64(len(d.X.RawMatrix().Data)), "matrix-MB")
			}
		})
	}
}

func BenchmarkWriteCSV(b *testing.B) {
	const n = 1000
	values := make([]float64, n*n)
	for i := range values {
		values[i] = rand.Float64()
	}
	for b.Loop() {
		w, err := NewWriter(io.Discard, Spec{Rows: n, Cols: n})
		if err != nil {
			b.Fatal(err)
		}
		if err := Write(w, values); err != nil {
			b.Fatal(err)
		}
	}
}

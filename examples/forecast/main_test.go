package main

import (
	"fmt"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestForecast(t *testing.T) {
	times, readings := observe(150)
	var out strings.Builder
	f, err := predict(t.Context(), &out, times, readings)
	if err != nil {
		t.Fatal(err)
	}
	fitted := map[string]float64{}
	for line := range strings.Lines(out.String()) {
		var name string
		var value float64
		if _, err := fmt.Sscan(line, &name, &value); err != nil {
			t.Fatal(err)
		}
		fitted[name] = value
	}
	if math.Abs(fitted["period"]-day) > 300 || math.Abs(fitted["noise"]-0.5) > 0.1 {
		t.Errorf("fitted %v, want a period of a day and noise of 0.5", fitted)
	}
	for i, at := range f.times {
		if miss := math.Abs(f.mean[i] - temperature(at)); miss > 2*f.deviation[i] {
			t.Fatalf("at %.0f the truth is %.2f from the mean, outside the band", at, miss)
		}
	}
	if known, last := f.deviation[len(f.times)/3], f.deviation[len(f.times)-1]; last < 1.4*known {
		t.Errorf("the deviation is %.2f among the readings and only %.2f three days after them", known, last)
	}

	path := filepath.Join(t.TempDir(), "forecast.png")
	if err := f.draw(path, times, readings); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := png.Decode(file); err != nil {
		t.Error(err)
	}
}

package plot

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/solve/estimator"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func render(f *Figure, format Format) *bytes.Buffer {
	var file bytes.Buffer
	return must(&file, f.Write(&file, format))
}

// texts returns what an SVG picture says. It must be well-formed XML.
func texts(f *Figure) (all []string) {
	for decoder := xml.NewDecoder(render(f, SVG)); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			return all
		}
		if text, ok := must(token, err).(xml.CharData); ok {
			all = append(all, string(text))
		}
	}
}

// halves decides by the first column: the left is one class, and the right the other.
const halves = `{"version": 1, "kind": "classifier", "kernel": "dot(x, y) # a comment",
"columns": {"width": 2, "names": ["<script>\u0000$a$", "b & c"]}, "scaling": {"mean": [100, 0], "scale": [10, 1]},
"classes": ["</text>", "z"], "counts": [1, 1], "intercepts": [0], "weights": [[0.5], [-0.5]], "points": [[-1, 0], [1, 0]]}`

func TestBoundary(t *testing.T) {
	f := must(Boundary(t.Context(), must(estimator.Open([]byte(halves), 0)), nil))
	for _, want := range []string{"dot(x, y)", "<script> $a$", "b & c", "</text>", "support vector", "100"} {
		if !slices.Contains(texts(f), want) {
			t.Errorf("the picture does not say %q", want)
		}
	}
	if !bytes.Equal(render(f, SVG).Bytes(), render(f, SVG).Bytes()) {
		t.Error("two runs give different files")
	}
	picture := must(png.Decode(render(f, PNG)))
	for x, blue := range map[int]bool{200: true, 500: false} {
		if r, _, b, _ := picture.At(x, 150).RGBA(); r == b || b > r != blue {
			t.Errorf("at %d the region has red %d and blue %d", x, r, b)
		}
	}
}

func TestContour(t *testing.T) {
	axis := floats.Span(make([]float64, 41), -2, 2)
	g := grid{axis, axis}
	radii := make([]float64, len(axis)*len(axis))
	for i := range radii {
		radii[i] = math.Hypot(g.at(i).X, g.at(i).Y)
	}
	for radius, want := range map[float64]int{1: 1, 2.5: 4, 9: 0} {
		paths := g.contour(radii, radius)
		if len(paths) != want || want == 1 && paths[0][0] != paths[0][len(paths[0])-1] {
			t.Errorf("a circle of radius %v has %d pieces, want %d, or is not closed", radius, len(paths), want)
		}
		for _, at := range slices.Concat(paths...) {
			if math.Abs(math.Hypot(at.X, at.Y)-radius) > 2e-3 {
				t.Errorf("%v is off the circle of radius %v", at, radius)
			}
		}
	}
}

func TestTruncationsApproachTheKernel(t *testing.T) {
	p := must(NewProfile(must(grammar.Parse("gaussian(x, y)")), []float64{1}, nil, nil))
	if err := p.AddTruncations(t.Context(), []int{2, 6, 20}); err != nil {
		t.Fatal(err)
	}
	var errs []float64
	for _, c := range p.curves[1:] {
		errs = append(errs, floats.Distance(c.values, p.curves[0].values, math.Inf(1)))
	}
	if !(errs[0] > errs[1] && errs[1] > errs[2] && errs[2] < 1e-8) || !slices.Contains(texts(p.Figure()), "degree 20") {
		t.Errorf("the errors are %v, and the picture says %q", errs, texts(p.Figure()))
	}
}

func TestAwkwardValuesAreDrawn(t *testing.T) {
	d := estimator.Data{X: mat.NewDense(3, 1, []float64{1, 2, 3})}
	for _, source := range []string{"0*dot(x, y)", "7 + 0*dot(x, y)", "1e307*dot(x, y)", "-1e-305*dot(x, y)", "1/dot(x, y)", "sqrt(dot(x, y))"} {
		p := must(grammar.Parse(source))
		for _, f := range []*Figure{must(NewProfile(p, []float64{1}, nil, nil)).Figure(), must(Gram(t.Context(), p, d, d.Subset([]int{0})))} {
			if svg := render(f, SVG).String(); strings.Contains(svg, "NaN,") || strings.Contains(svg, "Inf,") || !slices.Contains(texts(f), "k(x, y)") {
				t.Errorf("%s is not drawn properly", source)
			}
		}
	}
}

func TestProfileFollowsTheLengthScale(t *testing.T) {
	for source, want := range map[string]float64{
		"gaussian(x, y)": 5, "gaussian(x, y, 1/64)": 1.0625, "gaussian(x, y, 1024)": 4097, "dot(x, y)": 5, "1": 5, "1/(1 - dot(x, y))": 5,
	} {
		f := must(NewProfile(must(grammar.Parse(source)), []float64{1}, nil, nil))
		if got := f.positions[profilePoints-1]; got != want {
			t.Errorf("%s is drawn up to %v, want %v", source, got, want)
		}
	}
}

func TestLongTickLabelsAreThinned(t *testing.T) {
	for start, want := range map[float64]int{0: 6, 1.7e9: 3} {
		labels := 0
		for _, tick := range spacedTicks(start, start+2500) {
			if tick.Label != "" {
				labels++
			}
		}
		if labels != want {
			t.Errorf("from %v: %d labels, want %d", start, labels, want)
		}
	}
}

func TestTickLabels(t *testing.T) {
	for at, want := range map[float64]string{0: "0", 0.25: "0.25", 2000: "2000", 3e11: "3e11", -2.5e-7: "-2.5e-7", 1700000500: "1700000500", 1e300: "1e300"} {
		if got := tickLabel(at); got != want {
			t.Errorf("%v is written %q, want %q", at, got, want)
		}
	}
}

func TestProfileShowsSeveralPeriodsAndKernels(t *testing.T) {
	periodic := must(grammar.Parse("param p = 24 # hours\nlet l = 0.2 +\n 0.1\nperiodic(x, y, p, l)"))
	f := must(NewProfile(periodic, []float64{0}, nil, nil))
	const title = "param p = 24; let l = 0.2 + 0.1; periodic(x, y, p, l)"
	if end := f.positions[profilePoints-1]; math.Abs(end-60) > 1 || !slices.Contains(texts(f.Figure()), title) {
		t.Errorf("it is drawn up to %v, and says %q", end, texts(f.Figure()))
	}
	f = must(NewProfile(must(grammar.Parse("rq(x, y)")), []float64{0}, nil, nil, must(grammar.Parse("9*rbf(x, y)"))))
	if said := texts(f.Figure()); !slices.Contains(said, "rq(x, y)") || !slices.Contains(said, "9*rbf(x, y)") || !slices.Contains(said, "8") {
		t.Errorf("two kernels say %q", said)
	}
}

func TestDateTicks(t *testing.T) {
	for end, want := range map[float64]string{30000: "2025", 20300: "2024-10-04", 20001: "2024-10-04 00:00:00"} {
		if got := dateTicks(20000, end)[0].Label; got != want {
			t.Errorf("up to day %v, the first tick is %q, want %q", end, got, want)
		}
	}
}

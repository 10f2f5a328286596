package expand_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"testing"

	"github.com/kexpr/kexpr/expand"
	"gonum.org/v1/gonum/mat"
)

func TestSketch(t *testing.T) {
	sweep(t)
	const dim, count = 300, 8191
	x := points(4, dim, -0.05, 0.1)
	x.SetRow(3, make([]float64, dim))
	for _, source := range []string{
		"(dot(x,y) + 1)^3/8", "dot(x,y)^2", "normalize((1 + dot(x,y))^4)", "exp(dot(x,y))", "gaussian(x,y)", "exp(cosine(x,y))", "1/(3 - dot(x,y))",
		"dot(x,y) + rbf(x[:100], y[:100], 1)*(1 + dot(x[100:], y[100:]))",
	} {
		m, want := newMap(t, source, dim, expand.Sketch(count), expand.Data(x), expand.Seed(1)), gram(t, source, x)
		if d := distance(products(transform(t, m, x)), want); m.Len() != count || !(d < 7*mat.Max(want)/math.Sqrt(count)) {
			t.Errorf("%s: %d features are off by %.3g", source, m.Len(), d)
		}
	}
	near(t, "linear", products(transform(t, newMap(t, "2 + dot(x,y)", dim, expand.Sketch(400), expand.Data(x)), x)), gram(t, "2 + dot(x,y)", x), 1e-14)
}

// However few the features, their inner product is the kernel on average over the seeds.
func TestSketchHasNoBias(t *testing.T) {
	sweep(t)
	const source, seeds = "(1 + dot(x,y))^3", 250
	x := points(3, 4, -0.2, 0.6)
	data, err := json.Marshal(newMap(t, source, 4, expand.Sketch(13), expand.Data(x)))
	check(t, err)
	mean := mat.NewDense(3, 3, nil)
	for seed := range seeds {
		var m expand.Map
		check(t, json.Unmarshal(bytes.Replace(data, []byte(`"seed":"0"`), fmt.Appendf(nil, `"seed":"%d"`, seed), 1), &m))
		mean.Add(mean, products(transform(t, &m, x)))
	}
	mean.Scale(1.0/seeds, mean)
	near(t, "mean", mean, gram(t, source, x), 0.1)
}

func TestSketchRefusals(t *testing.T) {
	t.Parallel()
	x := points(3, 2, 5, 50)
	for source, pattern := range map[string]string{
		"matern32(x,y)": `no power series`, "(dot(x,y) - 1)^2": `negative`, "1/(1 - dot(x,y))": `radius of convergence`,
		"(1 + dot(x,y))^20": `21 terms.*raise the count`, "exp(dot(x,y))": `degree above 256`,
	} {
		_, err := expand.New(parse(t, source), 2, expand.Sketch(10), expand.Data(x))
		says(t, source, err, pattern)
	}
}

package expand_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/grammar"
)

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	p, err := grammar.Parse("gaussian(x, y, width)")
	must(err)
	m, err := expand.New(p, 2, expand.Degree(3), expand.Param("width", 1))
	must(err)

	var phi mat.Dense
	must(m.Transform(context.Background(), &phi, mat.NewDense(2, 2, []float64{0.7, 0.2, 0.1, 0.4})))
	fmt.Printf("%d features, inner product %.6f\n", m.Len(), mat.Dot(phi.RowView(0), phi.RowView(1)))
	// Output: 10 features, inner product 0.818715
}

func ExampleMap_Terms() {
	p, err := grammar.Parse("(dot(x, y) + c^2)^2")
	must(err)
	m, err := expand.New(p, 2, expand.Exact(), expand.Symbolic())
	must(err)
	for _, term := range m.Terms() {
		fmt.Println(term.Index, term.Expression)
	}
	// Output:
	// [0 0] c^2
	// [1 0] sqrt(2)*c*x[0]
	// [0 1] sqrt(2)*c*x[1]
	// [2 0] x[0]^2
	// [1 1] sqrt(2)*x[0]*x[1]
	// [0 2] x[1]^2
}

func ExampleTolerance() {
	p, err := grammar.Parse("gaussian(x, y)")
	must(err)
	m, err := expand.New(p, 3, expand.Tolerance(1e-6), expand.Radius(1))
	must(err)
	bound, err := m.Bound(1)
	must(err)
	fmt.Printf("degree %d, %d features, error up to %.1e\n", m.Degree(), m.Len(), bound)
	// Output: degree 9, 220 features, error up to 1.1e-07
}

// The degree depends on the data, so the map is saved for new points.
func ExampleData() {
	ctx, x := context.Background(), mat.NewDense(2, 2, []float64{0.7, 0.2, 0.1, 0.4})
	p, err := grammar.Parse("gaussian(x, y)")
	must(err)

	var phi mat.Dense
	m, err := expand.New(p, 2, expand.Tolerance(1e-6), expand.Data(x))
	must(err)
	must(m.Transform(ctx, &phi, x))
	saved, err := json.Marshal(m)
	must(err)
	fmt.Printf("%d features, saved as %.12s...\n", m.Len(), saved)
	// Output: 36 features, saved as {"version":1...
}

// As monomials, this kernel would have 4,590,551 features.
func ExampleSketch() {
	p, err := grammar.Parse("(1 + dot(x, y))^3")
	must(err)
	x := mat.NewDense(2, 300, nil)
	x.Apply(func(int, int, float64) float64 { return 0.02 }, x)
	m, err := expand.New(p, 300, expand.Sketch(4000), expand.Data(x))
	must(err)

	var phi mat.Dense
	must(m.Transform(context.Background(), &phi, x))
	fmt.Printf("%.1f\n", mat.Dot(phi.RowView(0), phi.RowView(1))) // about 1.12^3
	// Output: 1.4
}

func ExampleFourier() {
	p, err := grammar.Parse("matern12(x, y)")
	must(err)
	m, err := expand.New(p, 1, expand.Fourier(100_000), expand.Seed(1))
	must(err)

	var phi mat.Dense
	must(m.Transform(context.Background(), &phi, mat.NewDense(2, 1, []float64{3, 4})))
	fmt.Printf("%.2f\n", mat.Dot(phi.RowView(0), phi.RowView(1))) // about exp(-1)
	// Output: 0.37
}

// A map made from training data is saved, and later applied to new points.
func ExampleNystrom() {
	p, err := grammar.Parse("domain nonnegative; intersection(x, y)")
	must(err)
	m, err := expand.New(p, 1, expand.Nystrom(3), expand.Data(mat.NewDense(3, 1, []float64{1, 2, 4})))
	must(err)
	saved, err := json.Marshal(m)
	must(err)

	var later expand.Map
	var phi mat.Dense
	must(json.Unmarshal(saved, &later))
	must(later.Transform(context.Background(), &phi, mat.NewDense(2, 1, []float64{1.5, 3})))
	fmt.Printf("%.2f\n", mat.Dot(phi.RowView(0), phi.RowView(1)))
	// Output: 1.50
}

// Generate shows a kernel that "go generate" compiles to Go. It estimates a
// density by summing a Gaussian over samples, and imports nothing of kexpr.
//
// In a module of your own, add kexpr as a tool, as the README shows, and start
// the line below with "go tool kexpr".
package main

import (
	"fmt"
	"log"
	"math"
)

//go:generate go run github.com/kexpr/kexpr/cmd/kexpr gen --name Gauss --dim 2 -o gauss.go "param sigma = 0.5; normalize(exp(dot(x,y)/sigma^2))"

func main() {
	const dim = 2
	samples := []float64{0, 0, 0.5, 0, 0, 0.5, 3, 3}
	queries := []float64{0.2, 0.2, 1.5, 1.5, 3, 3}

	k := NewGauss()
	fmt.Printf("k(x, y) = %.6f\n", k.Eval(samples[:dim], queries[:dim]))

	weights := make([]float64, len(samples)/dim)
	for i := range weights {
		weights[i] = 1 / (2 * math.Pi * k.Sigma * k.Sigma * float64(len(weights)))
	}
	density := make([]float64, len(queries)/dim)
	if err := k.MulVec(density, queries, samples, weights, dim); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("density = %.4f\n", density)
}

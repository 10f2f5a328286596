// Rings prints two concentric rings of made-up points as CSV. README.md tells
// how kernels separate them.
package main

import (
	"fmt"
	"math"
	"math/rand/v2"
)

func main() { fmt.Print(rings()) }

func rings() string {
	both := []struct {
		name           string
		radius, spread float64
	}{{"inner", 0.6, 0.1}, {"outer", 1.6, 0.15}}

	random := rand.New(rand.NewPCG(1, 2))
	text := "x0,x1,ring\n"
	for range 80 {
		for _, ring := range both {
			radius := ring.radius + ring.spread*random.NormFloat64()
			sin, cos := math.Sincos(2 * math.Pi * random.Float64())
			text += fmt.Sprintf("%.3f,%.3f,%s\n", radius*cos, radius*sin, ring.name)
		}
	}
	return text
}

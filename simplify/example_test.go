package simplify_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/simplify"
)

func ExampleSimplify() {
	p, err := grammar.Parse("rbf(x,y,2)*rbf(x,y,3)")
	if err != nil {
		log.Fatal(err)
	}
	result, err := simplify.Simplify(context.Background(), p)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Expression, "is", result.Kernel)
	// Output: exp(-5*sqdist(x, y)) is rbf(x, y, 5)
}

func ExampleProve() {
	left, right, err := grammar.ParseClaim("l1dist(x,y) == dist(x,y)")
	if err != nil {
		log.Fatal(err)
	}
	for dim := 1; dim <= 2; dim++ {
		proof, err := simplify.Prove(context.Background(), left, right, simplify.Dim(dim))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(proof.Verdict, proof.Assumptions)
	}
	// Output:
	// proved [dim(x) = 1]
	// disproved [dim(x) = 2]
}

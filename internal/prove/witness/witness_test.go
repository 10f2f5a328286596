package witness_test

import (
	"testing"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/prove/witness"
	"github.com/kexpr/kexpr/internal/release/slow"
)

// The kernels that do fail are in the table that package simplify runs.

func TestRoundingIsNeverAWitness(t *testing.T) {
	slow.Only(t)
	for _, source := range []string{
		"prod(exp(x + y))",                                    // entries from 1e-300 to 1e300
		"exp(dot(x,y)) - 1 - dot(x,y)",                        // cancels near the origin
		"exp(-sqrt(sqnorm(x) + sqnorm(y) - 2*dot(x,y)))",      // rounds to the root of a negative number
		"(x[0] + 1e9)*(y[0] + 1e9) - 1e9*(x[0] + y[0] + 1e9)", // rounds to an asymmetric matrix
	} {
		p, err := grammar.Parse(source)
		if err != nil {
			t.Fatal(err)
		}
		search, err := witness.NewSearch(t.Context(), p, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, w := range []*witness.Witness{search.Briefly(), search.AtLength()} {
			if w != nil {
				t.Errorf("%s is valid, but at %v %v", source, w.Points, w)
			}
		}
	}
}

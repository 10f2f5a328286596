package examine

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kexpr/kexpr/internal/prove/witness"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
)

const fault = "; this is a fault in kexpr, so the answer is withheld"

// A Contradiction is a place where the reference shows an answer to be wrong.
type Contradiction struct {
	Claim     string // the answer, such as "the simplified form"
	At        reference.Values
	Got, Want float64 // by the answer, and by the formula as typed
}

func (c *Contradiction) Error() string {
	return fmt.Sprintf("%s gives %s at %s, but the formula as typed gives %s%s", c.Claim, number(c.Got), Place(c.At), number(c.Want), fault)
}

// A Refutation is a witness against a kernel that the rules showed to be valid.
type Refutation struct{ Witness *witness.Witness }

func (r *Refutation) Error() string {
	return fmt.Sprintf("the rules derive that the kernel is valid, but %v at %s%s", r.Witness, Points(r.Witness.Points, r.Witness.Params), fault)
}

// Observer, if set, is told of every contradiction. Only package strict sets it.
var Observer func(error)

type planted struct{}

// Planted returns a context in which contradictions are expected, and Observer is not told.
func Planted(ctx context.Context) context.Context { return context.WithValue(ctx, planted{}, true) }

// Report returns a contradiction. Each must pass through here, so that no test can overlook it.
func Report(ctx context.Context, contradiction error) error {
	if Observer != nil && ctx.Value(planted{}) == nil {
		Observer(contradiction)
	}
	return contradiction
}

// Place writes a pair of points and the values of the parameters.
func Place(at reference.Values) string {
	return strings.Join(append([]string{"x = " + vector(at.X), "y = " + vector(at.Y)}, named(at.Params)...), ", ")
}

// Points writes some points and the values of the parameters.
func Points(points [][]float64, params map[string][]float64) string {
	var texts []string
	for _, point := range points {
		texts = append(texts, vector(point))
	}
	return strings.Join(append(texts, named(params)...), ", ")
}

func named(params map[string][]float64) (texts []string) {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if value := params[name]; len(value) == 1 {
			texts = append(texts, name+" = "+number(value[0]))
		} else {
			texts = append(texts, name+" = "+vector(value))
		}
	}
	return texts
}

func vector(values []float64) string {
	const most = 32
	var texts []string
	for _, v := range values[:min(len(values), most)] {
		texts = append(texts, number(v))
	}
	if len(values) > most {
		texts = append(texts, "...")
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

func number(v float64) string {
	if math.IsNaN(v) {
		return "no value"
	}
	return strconv.FormatFloat(v+0, 'g', -1, 64)
}

package sample_test

import (
	"slices"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/sample"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
)

func parse(t *testing.T, source string) *ast.Program {
	t.Helper()
	p, err := grammar.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAwkwardReachesTheEdgesAndStaysInside(t *testing.T) {
	p := parse(t, "domain nonnegative; param c nonnegative; param s real; a*c*s*abs(x[0] - 37)")
	shapes, err := shape.Of(p, 0, p.Body())
	if err != nil {
		t.Fatal(err)
	}
	var places []reference.Values
	for awkward := sample.NewAwkward(p, shapes, p.Body()); awkward.Drawn < 128; {
		places = append(places, awkward.Next())
	}
	for _, c := range []struct {
		name  string
		drawn bool
		test  func(reference.Values) bool
	}{
		{"both points at the origin", true, func(v reference.Values) bool { return slices.Max(v.X) == 0 && slices.Max(v.Y) == 0 }},
		{"equal points", true, func(v reference.Values) bool { return len(v.X) > 1 && slices.Min(v.X) > 0 && slices.Equal(v.X, v.Y) }},
		{"the claim's own number", true, func(v reference.Values) bool { return v.X[0] == 37 }},
		{"the end of a range", true, func(v reference.Values) bool { return v.Params["c"][0] == 0 }},
		{"a real parameter below 0", true, func(v reference.Values) bool { return v.Params["s"][0] < 0 }},
		{"a parameter out of range", false, func(v reference.Values) bool { return v.Params["a"][0] <= 0 || v.Params["c"][0] < 0 }},
		{"a point outside the domain", false, func(v reference.Values) bool { return min(slices.Min(v.X), slices.Min(v.Y)) < 0 }},
	} {
		if slices.ContainsFunc(places, c.test) != c.drawn {
			t.Errorf("%s is drawn: %v", c.name, !c.drawn)
		}
	}
}

func TestProbeSeesOnlyWhatIsCertain(t *testing.T) {
	for source, want := range map[string]bool{
		"x[0] - a*y[0]":                     true,
		"param w vector; dot(w*x, y^2)":     true,
		"(x[0] + 1e9) + y[0] - 1e9":         false,
		"log(-x[0]) + y[1]":                 false,
		"x[7] - y[0]":                       false,
		"param w vector; gaussian(x, y, w)": false,
	} {
		if p := parse(t, source); sample.NewProbe(p, 3, nil).Asymmetric(p.Body()) != want {
			t.Errorf("%s is seen to be asymmetric: %v", source, !want)
		}
	}
}

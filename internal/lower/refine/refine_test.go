package refine_test

import (
	"math"
	"slices"
	"testing"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/tape"
)

func TestWhatAPairIsSpared(t *testing.T) {
	x, y, powers := []float64{2, 3}, []float64{8, 3}, map[string]float64{"p": 2.5, "q": 4000.5}
	for _, c := range []struct {
		source string
		op     tape.Op
		inLoop bool
		spared bool
		want   float64
	}{
		{"domain nonnegative; sum(sqrt(x*y))", tape.Sqrt, true, true, 7},
		{"sum(sqrt(x*y))", tape.Sqrt, true, false, 7},
		{"domain nonnegative; sum(sqrt(x*y)) - 7", tape.Sqrt, true, false, 0},
		{"prod(cos(x - y)*exp(-(x - y)^2/9))", tape.Exp, true, true, math.Cos(6) * math.Exp(-4)},
		{"prod((1 + abs(x - y))*exp(-abs(x - y)))", tape.Exp, true, false, 7 * math.Exp(-6)},
		{"(1 + dot(x,y))^p", tape.Log1p, false, true, math.Pow(26, 2.5)},
		{"(1 + dot(x,y)/1e6)^q", tape.Log1p, false, false, math.Exp(4000.5 * math.Log1p(25e-6))},
	} {
		program, err := grammar.Parse(c.source)
		if err != nil {
			t.Fatal(err)
		}
		values := map[string][]float64{}
		for _, p := range program.Params() {
			values[p.Name] = []float64{powers[p.Name]}
		}
		if program, err = program.Bind(values); err != nil {
			t.Fatal(err)
		}
		code, err := lower.Kernel(program, lower.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var params [][]float64
		for _, p := range program.Params() {
			params = append(params, p.Value)
		}
		m, err := code.NewMachine(len(x), params)
		if err != nil {
			t.Fatal(err)
		}
		m.Left(x)
		m.Right(y)
		m.Pair()
		has := slices.ContainsFunc(code.Instrs, func(in tape.Instr) bool { return in.Op == c.op && in.Stage == tape.Pair && in.Run == c.inLoop })
		if got := m.Value(code.Outputs[0].Value)[0]; has == c.spared || !(math.Abs(got-c.want) <= 1e-14*c.want) {
			t.Errorf("%s is %v, want %v, and a pair spared %v: %v\n%v", c.source, got, c.want, c.op, c.spared, code)
		}
	}
}

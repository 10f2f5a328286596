package tape

import (
	"strings"
	"testing"
)

func TestVerify(t *testing.T) {
	const p, two, table, x, scaled, y, product, sum = 0, 1, 2, 3, 4, 5, 6, 7
	for _, c := range []struct {
		want  string
		spoil func(*Tape)
	}{
		{"before its argument", func(t *Tape) { t.Instrs[scaled].Args[0] = y }},
		{"before its argument", func(t *Tape) { t.Tables[0][0] = sum }},
		{"wrong stage", func(t *Tape) { t.Instrs[scaled].Stage = Pair }},
		{"wrong stage", func(t *Tape) { t.Instrs[x].Stage = Right }},
		{"another length", func(t *Tape) { t.Instrs[y].Span.Len = Fixed(3) }},
		{"another length", func(t *Tape) { t.Instrs[sum].Span.Len = Fixed(3) }},
		{"run with a scalar", func(t *Tape) { t.Instrs[product].Run = false }},
		{"run with a scalar", func(t *Tape) { t.Instrs[sum].Args[0], t.Instrs[sum].Stage = two, Uniform }},
		{"that many arguments", func(t *Tape) { t.Instrs[product].Op = Exp }},
		{"that many arguments", func(t *Tape) { t.Instrs[product].Op = 200 }},
		{"from nowhere", func(t *Tape) { t.Params = nil }},
		{"from nowhere", func(t *Tape) { t.Instrs[table].Source.Index = 1 }},
		{"uniform scalars", func(t *Tape) { t.Instrs[p].Run, t.Instrs[p].Span.Len = true, Fixed(2) }},
		{"unused", func(t *Tape) { t.Tables[0][1] = p }},
		{"output 0", func(t *Tape) { t.Outputs[0].Value = product }},
		{"output 0", func(t *Tape) { t.Outputs[0].Param = 1 }},
	} {
		// dot([p, 2]*x, y)
		b, both := NewBuilder(), Span{Len: Fixed(2)}
		weights := b.Table([]ID{b.Load(Source{Kind: FromParam}, Span{Len: Fixed(1)}, true), b.Constant(2)})
		left := b.Emit(Mul, weights, b.Load(Source{Kind: FromX}, both, false))
		value := b.Reduce(Sum, b.Emit(Mul, left, b.Load(Source{Kind: FromY}, both, false)), both.Len)
		tape := &Tape{Outputs: []Output{{Value: value, Param: -1}}, Params: []Param{{Name: "p", Len: Fixed(1)}}}
		if err := b.Finish(tape); err != nil {
			t.Fatal(err)
		}
		c.spoil(tape)
		if err := tape.Verify(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

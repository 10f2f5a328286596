package suite

import (
	_ "embed"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// functions has rows of an operation, its arguments and the exact result, rounded.
//
//go:embed functions.txt
var functions string

var special = []float64{
	0, 0.25, 0.5, 1, 1.5, 2, 3, 4, 87.3, 88.7, 88.8, 89.4, 89.5, 104, 708.39, 709.78, 709.79, 710.47, 710.48, 746,
	1e4, 1<<23 + 1, 1<<52 + 1, 1e30, 1e300, 1e-30, 1e-42, 1e-310, math.MaxFloat32, math.MaxFloat64, math.Inf(1), math.NaN(),
}

// operations has a case for each operation by element, and for each cheaper
// routine. Argument i is y[i]/x[0], which puts it in the Pair stage.
func operations[T rt.Float](t *testing.T) (cases []Case[T]) {
	add := func(op tape.Op, alter func(b *tape.Builder, args []tape.ID)) {
		b := tape.NewBuilder()
		load := func(kind tape.SourceKind, i int) tape.ID {
			return b.Load(tape.Source{Kind: kind}, tape.Span{Start: tape.Fixed(i), Len: tape.Fixed(1)}, false)
		}
		var args []tape.ID
		for i := range op.Arity() {
			args = append(args, b.Emit(tape.Div, load(tape.FromY, i), load(tape.FromX, 0)))
		}
		alter(b, args)
		code := &tape.Tape{Dim: 4, Outputs: []tape.Output{{Value: b.Emit(op, args...), Param: -1}}}
		if err := b.Finish(code); err != nil {
			t.Fatal(err)
		}
		check := func(t *testing.T, r Runner[T]) { checkOperation(t, r, code) }
		cases = append(cases, Case[T]{Name: fmt.Sprint(op, "_", len(cases)), Tape: code, Dim: 4, check: check})
	}
	for _, op := range tape.ByElement() {
		add(op, func(*tape.Builder, []tape.ID) {})
	}
	add(tape.Exp, func(b *tape.Builder, args []tape.ID) { args[0] = b.Emit(tape.Neg, b.Emit(tape.Abs, args[0])) })
	for _, exponent := range []float64{-0.78125, 2.875} {
		add(tape.Pow, func(b *tape.Builder, args []tape.ID) { args[1] = b.Constant(exponent) })
	}
	return cases
}

// checkOperation compares the last instruction of a tape with the exact table
// where that has its arguments, and with the scalar machine elsewhere.
func checkOperation[T rt.Float](t *testing.T, r Runner[T], code *tape.Tape) {
	last := code.Instrs[code.Outputs[0].Value]
	y, exact := arguments[T](t, last.Op)
	got, _ := r.gram(t, rt.Dense([]T{1, 1, 1, 1}, 1, 4), y)
	m, err := code.NewMachine(4, nil)
	if err != nil {
		t.Fatal(err)
	}
	m.Left([]float64{1, 1, 1, 1})
	for j, got := range got.Data {
		m.Right(widen(y.Row(j), 1))
		m.Pair()
		var args [4]float64
		for i, id := range last.Operands() {
			args[i] = m.Value(id)[0]
		}
		want, tabled := exact[args]
		if !tabled {
			want = m.Value(code.Outputs[0].Value)[0]
		}
		most := Limit(last.Op, args[0], args[1], want)
		switch {
		case !Promised[T](last.Op, args[0], args[1]):
			continue
		case args[0] == math.Trunc(args[0]) && (want == 0 || want == 1) && math.Abs(args[0]) <= 4 && (most == limit || args[1] == 0):
			most = 0 // the diagonal of a normalised kernel rests on exp(0), cos(0), 1^y and the like
		case (last.Op == tape.Sin || last.Op == tape.Cos) && math.Abs(args[0]) >= 0x1p40 && math.Abs(float64(got)-want) < 0x1p-50:
			continue // there the scalar function bounds only its absolute error
		case !tabled && !single[T]():
			most *= 2 // the scalar function has errors of its own
		}
		if ulps := ULPs(got, want); ulps > most {
			t.Fatalf("%v%v is %v, want %v: %.1f ulp off", last.Op, args[:last.Op.Arity()], got, want, ulps)
		}
	}
}

// arguments returns rows of special values, of random ones of any size and of
// the exact table, and the results that the table has.
func arguments[T rt.Float](t *testing.T, op tape.Op) (rt.Matrix[T], map[[4]float64]float64) {
	var data []T
	edge := func(i int) T { return T(special[i/2%len(special)] * float64(1-i%2*2)) }
	for i := range 2 * len(special) {
		for j := range 1 + min(op.Arity()-1, 1)*2*len(special) {
			data = append(data, edge(i), edge(j), edge(3*i+j+1), edge(i+5*j+2))
		}
	}
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 4 * 2000 {
		spread := 1 << (i / 4 % 8)
		data = append(data, T(math.Ldexp(r.NormFloat64(), r.IntN(spread)-spread/2)))
	}
	exact := map[[4]float64]float64{}
	for line := range strings.Lines(functions) {
		if fields := strings.Fields(line); fields[0] == op.String() {
			var row [4]float64
			for i, field := range fields[1:] {
				var err error
				if row[i], err = strconv.ParseFloat(field, 64); err != nil {
					t.Fatal(err)
				}
			}
			want := row[op.Arity()]
			row[op.Arity()] = 0
			exact[row], data = want, append(data, T(row[0]), T(row[1]), 0, 0)
		}
	}
	if len(exact) == 0 && !op.ExactlyRounded() {
		t.Errorf("functions.txt has no values of %v", op)
	}
	return rt.Dense(data, len(data)/4, 4), exact
}

func widen[T rt.Float](point []T, factor float64) (wide []float64) {
	for _, v := range point {
		wide = append(wide, float64(v)*factor)
	}
	return wide
}

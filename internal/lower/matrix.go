package lower

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
	"github.com/kexpr/kexpr/internal/tape"
)

// mappedDifference returns A @ (x - y) at a cost of three operations a row for
// each pair, and not one an entry. It maps each point once, in twice the working
// precision, so that the images may cancel. It returns nil for any other node,
// for a matrix too small to gain, and for derivatives, which need x - y itself.
func (l *lowerer) mappedDifference(n *ast.Node) (result vector) {
	const fewestRows, fewestColumns = 3, 5
	rows, v := term.AsProduct(n)
	if len(rows) < fewestRows || l.Grad {
		return nil
	}
	parts := l.lower(v)
	length, difference := l.onTape(parts[0].n), l.Instr(parts[0].value.core)
	if len(parts) > 1 || length.Known() && length.Const < fewestColumns || difference.Op != tape.Sub || difference.Stage != tape.Pair {
		return nil
	}
	for _, side := range difference.Operands() {
		if in := l.Instr(side); !in.Run || in.Stage == tape.Pair {
			return nil
		}
	}
	for _, row := range rows {
		entries := l.lower(row)
		if len(entries) > 1 || entries[0].value.core != l.One {
			return nil
		}
		weights := l.quick(l.mul(entries[0].value, scaled{parts[0].value.factor, l.One}))
		high, low := l.wideDot(weights, difference.Args[0], length)
		otherHigh, otherLow := l.wideDot(weights, difference.Args[1], length)
		element := l.Emit(tape.Add, l.Emit(tape.Sub, high, otherHigh), l.Emit(tape.Sub, low, otherLow))
		result = append(result, l.single(l.wrap(element))...)
	}
	return result
}

// wideDot returns the dot of the runs a and x as the sum of two numbers of the
// working precision. Each product that matters is exact, so a compiler may fuse it.
func (l *lowerer) wideDot(a, x tape.ID, n tape.Length) (high, low tape.ID) {
	add := func(u, v tape.ID) tape.ID { return l.Emit(tape.Add, u, v) }
	sub := func(u, v tape.ID) tape.ID { return l.Emit(tape.Sub, u, v) }
	mul := func(u, v tape.ID) tape.ID { return l.Emit(tape.Mul, u, v) }
	sum := func(run tape.ID) tape.ID { return l.Reduce(tape.Sum, run, n) }
	// Veltkamp's splitting: head lacks the last log2(cut) bits of v.
	split := func(v tape.ID, cut float64) (head, tail tape.ID) {
		large := add(v, mul(v, l.Constant(cut)))
		head = sub(large, sub(large, v))
		return head, sub(v, head)
	}
	if l.Float32 { // the stage of a point runs in float64, and only its results are rounded
		return split(sum(mul(a, x)), 0x1p29)
	}
	a1, a2 := split(a, 0x1p27)
	x1, x2 := split(x, 0x1p27)
	first, second := mul(a1, x1), add(mul(a1, x2), mul(a2, x1))

	// Adding and taking away a bound rounds all terms to one grid, on which their sum is exact.
	bound := mul(l.Constant(4), sum(l.Emit(tape.Abs, first)))
	p, q := sub(add(first, bound), bound), sub(add(second, bound), bound)
	return sum(add(p, q)), sum(add(add(sub(first, p), sub(second, q)), mul(a2, x2)))
}

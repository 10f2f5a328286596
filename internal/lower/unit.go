package lower

import (
	"github.com/kexpr/kexpr/internal/lower/refine"
	"github.com/kexpr/kexpr/internal/lower/stabilize"
	"github.com/kexpr/kexpr/internal/tape"
)

// normalized keeps two promises that rounding would break: equal points give
// exactly 1, and a valid kernel stays within [-1, 1].
func (l *lowerer) normalized(unit stabilize.Unit) scaled {
	var ratio, selfX, selfY tape.ID
	if unit.U != nil {
		ratio, selfX, selfY = l.cosine(unit)
	} else {
		ratio, selfX, selfY = l.quick(l.scalar(unit.Value)), l.quick(l.scalar(unit.SelfX)), l.quick(l.scalar(unit.SelfY))
		if unit.Divides {
			ratio = l.overRoots(unit, ratio, l.moderate(selfX), l.moderate(selfY))
		}
		ratio = l.Emit(tape.Add, ratio, l.Emit(tape.Mul, l.Zero, ratio)) // an infinity is no 1 that rounding has pushed too far
	}
	slack := refine.FormatOf(l.Float32).Slack // well beyond what rounding does to a ratio near 1
	gap := l.Emit(tape.Sub, selfX, selfY)
	l.inRange[gap] = true // it is only compared with 0
	apart := l.Emit(tape.Abs, gap)
	if unit.Bounded {
		top, bottom := l.Emit(tape.Select, l.Zero, apart, l.One, l.Constant(1-slack)), l.Constant(-1)
		ratio = l.Emit(tape.Select, top, ratio, l.One, ratio)
		return l.wrap(l.Emit(tape.Select, ratio, bottom, bottom, ratio))
	}
	reach := l.Emit(tape.Select, l.Zero, apart, l.Zero, l.Constant(slack))
	return l.wrap(l.Emit(tape.Select, l.Emit(tape.Abs, l.Emit(tape.Sub, ratio, l.One)), reach, l.One, ratio))
}

// overRoots returns k/sqrt(a*b). It divides once a point, not once a pair.
func (l *lowerer) overRoots(unit stabilize.Unit, k, a, b tape.ID) tape.ID {
	divide := tape.Div
	if unit.ZeroAtZero {
		divide = tape.Div0
	}
	inverseRoot := func(self tape.ID) tape.ID { return l.Emit(divide, l.Emit(tape.Sqrt, self), self) }
	scale := l.Emit(tape.Mul, inverseRoot(a), inverseRoot(b))
	ratio := l.Emit(tape.Mul, k, scale)
	l.inRange[scale], l.inRange[ratio] = true, true
	return ratio
}

// moderate returns a kernel's diagonal, or NaN where that is so near an end of the range that the kernel may pass it.
func (l *lowerer) moderate(self tape.ID) tape.ID {
	f, nan := refine.FormatOf(l.Float32), l.Emit(tape.Div, l.Zero, l.Zero)
	small := l.Emit(tape.CondLess, l.Zero, self, nan, self)
	checked := l.Emit(tape.Select, l.Constant(f.Tiny*0x1p10), self, l.Emit(tape.Select, self, l.Constant(f.Huge/0x1p4), self, nan), small)
	l.inRange[checked] = true
	return checked
}

// cosine returns that of two vectors of any size, and their squared lengths once they are in range.
// It scales them by powers of two, so that orthogonal vectors of whole numbers still give exactly 0.
func (l *lowerer) cosine(unit stabilize.Unit) (ratio, selfU, selfV tape.ID) {
	dot := func(u, v vector) tape.ID {
		total := l.wrap(l.Zero)
		for _, s := range l.zip(unit.Product(), []vector{u, v}, func(pair []scaled) scaled { return l.mul(pair[0], pair[1]) }) {
			total = l.add(total, l.sum(s.value, l.onTape(s.n)))
		}
		return l.quick(total)
	}
	inRange := func(v vector) (result vector) {
		scale := refine.FormatOf(l.Float32).IntoRange(l.Builder, dot(v, v))
		for _, s := range v {
			element := l.Emit(tape.Mul, l.quick(s.value), scale)
			result, l.inRange[element] = append(result, segment{s.n, l.wrap(element)}), true
		}
		return result
	}
	u, v := inRange(l.lower(unit.U)), inRange(l.lower(unit.V))
	first := tape.ID(l.Len())
	selfU, selfV = dot(u, u), dot(v, v)
	ratio = l.overRoots(unit, dot(u, v), selfU, selfV)
	for id := first; id < tape.ID(l.Len()); id++ {
		l.inRange[id] = true
	}
	return ratio, selfU, selfV
}

package calculus

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// mostWaves is how many sines and cosines of the index one term may hold.
const mostWaves = 4

func (r reader) isWave(n *ast.Node) bool {
	return (n.Op() == ast.OpCos || n.Op() == ast.OpSin) && r.moves(n)
}

// withoutWaves takes the sines and cosines of the index out of a product, before the algebra splits their angles.
func (r reader) withoutWaves(n *ast.Node) (rest *ast.Node, waves []*ast.Node) {
	rest = term.One
	for factor, power := range term.Factors(n, r.moves) {
		if power > 0 && r.isWave(factor) {
			waves = append(waves, factor)
		} else {
			rest = term.Mul(rest, term.Pow(factor, term.Int(power)))
		}
	}
	if waves == nil {
		return n, nil
	}
	return rest, waves
}

// sumWaves sums a geometric series, with its weight, times sines and cosines of the index.
func (r reader) sumWaves(s summand) (sum, bool) {
	if len(s.waves) > mostWaves || len(s.uppers)+len(s.lowers)+len(s.poles) > 0 {
		return sum{}, false
	}
	if r.numeric && len(s.waves) > 1 && r.scope.Equal(r.at(term.Join(ast.OpMul, s.waves), term.Zero), term.Zero) {
		return sum{}, false // the single waves would cancel for a small ratio, so start a term later
	}
	if r.numeric && len(s.waves) == 2 && (s.waves[0].Op() == ast.OpSin || s.waves[1].Op() == ast.OpSin) {
		if total, ok := r.sumTwoWaves(s); ok {
			conditions := r.convergence(s)
			return sum{value: term.Mul(s.first(), total), conditions: conditions, partial: len(conditions) > 0}, true
		}
	}
	// A product of waves is a sum of single ones, each with a sign.
	type signed struct {
		sign int
		wave *ast.Node
	}
	waves := []signed{{1, s.waves[0]}}
	for _, factor := range s.waves[1:] {
		var products []signed
		for _, w := range waves {
			op, both, between := ast.OpSin, w.sign, w.sign
			if w.wave.Op() == factor.Op() {
				op = ast.OpCos
			}
			if factor.Op() == ast.OpSin && op == ast.OpCos {
				both = -both
			} else if factor.Op() == ast.OpSin {
				between = -between
			}
			a, b := w.wave.Arg(0), factor.Arg(0)
			products = append(products, signed{both, ast.New(op, term.Add(a, b))}, signed{between, ast.New(op, term.Sub(a, b))})
		}
		waves = products
	}
	total, vanishes := term.Zero, term.Zero
	for _, w := range waves {
		phase, step := r.phaseAndStep(w.wave)
		if r.moves(step) {
			return sum{}, false
		}
		total = term.Add(total, term.Mul(term.Ratio(w.sign, len(waves)), r.sumWave(s, w.wave.Op(), phase, step)))
		vanishes = r.scope.Tidy(term.Add(abs(ast.New(w.wave.Op(), phase)), abs(ast.New(ast.OpSin, step))))
	}
	result := sum{value: term.Mul(s.first(), total), conditions: r.convergence(s)}
	if len(waves) > 1 {
		result.partial = len(result.conditions) > 0
		return result, true
	}
	return r.unlessZero(r.unlessZero(result, vanishes), s.steady), true
}

// sumWave returns the sum over j of weight(j) * ratio^j * wave(phase + j*step).
func (r reader) sumWave(s summand, wave ast.Op, phase, step *ast.Node) *ast.Node {
	q := ratioSymbol
	top := term.Sub(ast.New(wave, phase), term.Mul(q, ast.New(wave, term.Sub(phase, step))))
	bottom := term.Add(term.Sub(term.One, term.Mul(term.Mul(term.Two, q), ast.New(ast.OpCos, step))), square(q))
	if r.numeric { // which does not cancel where the ratio is near 1 and the step near 0
		half := term.Div(step, term.Two)
		slope := ast.New(ast.OpCos, term.Sub(phase, half))
		if wave == ast.OpCos {
			slope = term.Neg(ast.New(ast.OpSin, term.Sub(phase, half)))
		}
		top = term.Add(term.Mul(term.Sub(term.One, q), ast.New(wave, phase)), term.Mul(q, term.Mul(chord(step), slope)))
		bottom = poissonDivisor(step)
	}
	return r.weighed(s, term.Div(top, bottom))
}

// ratioSymbol stands for the ratio of a series while its sum is differentiated.
var ratioSymbol = ast.NewParam("#q", false)

// sumTwoWaves sums ratio^j times two waves without a difference of two series, which would cancel where
// a sine is small, as near the ends of an interval in its eigenfunction expansion. By the addition
// theorem, each wave is a multiple of sin((j + 1)*step) plus one of the cosine.
func (r reader) sumTwoWaves(s summand) (*ast.Node, bool) {
	sin := func(t *ast.Node) *ast.Node { return ast.New(ast.OpSin, t) }
	cos := func(t *ast.Node) *ast.Node { return ast.New(ast.OpCos, t) }
	var steps, sines, cosines [2]*ast.Node
	for i, wave := range s.waves {
		phase, step := r.phaseAndStep(wave)
		if r.moves(step) {
			return nil, false
		}
		start := r.scope.Tidy(term.Sub(phase, step))
		if steps[i], sines[i], cosines[i] = step, cos(start), sin(start); term.Is(start, 0) {
			sines[i], cosines[i] = term.One, term.Zero
		}
		if wave.Op() == ast.OpCos {
			sines[i], cosines[i] = term.Neg(cosines[i]), sines[i]
		}
	}
	q, a, b := ratioSymbol, steps[0], steps[1]
	rest, divisor := term.Sub(term.One, q), term.Mul(poissonDivisor(term.Sub(a, b)), poissonDivisor(term.Add(a, b)))
	bothSines := term.Div(term.Mul(term.Mul(rest, term.Add(term.One, q)), term.Mul(sin(a), sin(b))), divisor)
	sineCosine := func(a, b *ast.Node) *ast.Node {
		apart := term.Mul(q, term.Mul(chord(term.Add(a, b)), chord(term.Sub(a, b))))
		return term.Div(term.Mul(sin(a), term.Add(term.Mul(square(rest), cos(b)), apart)), divisor)
	}
	halfCosine := func(t *ast.Node) *ast.Node {
		return term.Div(term.Sub(rest, term.Div(square(chord(t)), term.Two)), term.Mul(term.Two, poissonDivisor(t)))
	}
	total := term.Zero
	for _, part := range [][3]*ast.Node{
		{sines[0], sines[1], bothSines}, {sines[0], cosines[1], sineCosine(a, b)}, {cosines[0], sines[1], sineCosine(b, a)},
		{cosines[0], cosines[1], term.Add(halfCosine(term.Sub(a, b)), halfCosine(term.Add(a, b)))},
	} {
		if !term.Is(part[0], 0) && !term.Is(part[1], 0) {
			total = term.Add(total, term.Mul(term.Mul(part[0], part[1]), part[2]))
		}
	}
	return r.weighed(s, total), true
}

func (r reader) phaseAndStep(wave *ast.Node) (phase, step *ast.Node) {
	angle := wave.Arg(0)
	return r.scope.Tidy(r.at(angle, term.Zero)), r.scope.Tidy(term.Sub(term.SetCounter(angle, r.counter, term.Add(r.counter, term.One)), angle))
}

// chord returns the distance between two points of the unit circle that are an angle apart.
func chord(angle *ast.Node) *ast.Node {
	return term.Mul(term.Two, ast.New(ast.OpSin, term.Div(angle, term.Two)))
}

// poissonDivisor returns 1 - 2*q*cos(step) + q^2, in a form that does not cancel where q is near 1.
func poissonDivisor(step *ast.Node) *ast.Node {
	return term.Add(square(term.Sub(term.One, ratioSymbol)), term.Mul(ratioSymbol, square(chord(step))))
}

// weighed returns the sum with the weight of s, given that without it as a formula in the ratio.
func (r reader) weighed(s summand, plain *ast.Node) *ast.Node {
	q := ratioSymbol
	// A factor j*(j - 1)*... in each term is a derivative by the ratio.
	p, _ := ast.NewProgram(term.One, append(r.p.Params(), ast.Param{Name: q.Name(), Sign: ast.Real}), r.p.Nonnegative(), "")
	total, derived := term.Zero, plain
	for order, c := range s.weight.differences(0) {
		if order > 0 {
			derived = textbook(p, derived, q)
		}
		total = term.Add(total, times(ast.NewNumber(c), term.Mul(term.Pow(q, term.Int(order)), derived)))
	}
	return term.Replace(total, q, r.ratio(s))
}

package algebra

import (
	"math"
	"math/big"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/function"
	"github.com/kexpr/kexpr/internal/symbolic/interval"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A value is an expression in normal form. A scalar is one run of length 1.
type value struct {
	runs   []run
	bounds interval.Interval // they see what signs cannot, as that 2 + sin(a)*cos(b) is positive
}

// nothing is where a hull starts.
var nothing = interval.Interval{Lo: math.Inf(1), Hi: math.Inf(-1)}

func scalar(p poly) value { return value{[]run{{p, one}}, interval.All} }

func (v value) signs() Sign {
	var s Sign
	for _, part := range v.runs {
		s |= part.element.signs()
	}
	return s
}

// laws and binary give the normal form of each operation by element of which more is known than a row says.
var (
	laws   map[ast.Op]func(*ring, poly) poly
	binary map[ast.Op]func(*ring, poly, poly) poly
)

func init() {
	laws = map[ast.Op]func(*ring, poly) poly{
		ast.OpNeg:       func(_ *ring, p poly) poly { return neg(p) },
		ast.OpExp:       (*ring).exp,
		ast.OpLog:       (*ring).log,
		ast.OpSqrt:      func(r *ring, p poly) poly { return r.pow(p, half) },
		ast.OpAbs:       (*ring).abs,
		ast.OpSin:       (*ring).sin,
		ast.OpCos:       (*ring).cos,
		ast.OpFactorial: (*ring).factorial,
	}
	binary = map[ast.Op]func(*ring, poly, poly) poly{
		ast.OpAdd:  func(_ *ring, p, q poly) poly { return add(p, q) },
		ast.OpSub:  func(_ *ring, p, q poly) poly { return sub(p, q) },
		ast.OpMul:  (*ring).mul,
		ast.OpDiv:  (*ring).div,
		ast.OpPow:  (*ring).pow,
		ast.OpMin:  func(r *ring, p, q poly) poly { return r.extreme(p, q, -1) },
		ast.OpMax:  func(r *ring, p, q poly) poly { return r.extreme(p, q, 1) },
		ast.OpDiv0: func(r *ring, p, q poly) poly { return r.mul(p, r.inverse(q)) },
	}
}

func (r *ring) unary(op ast.Op, p poly) poly {
	switch {
	case laws[op] != nil:
		return laws[op](r, p)
	case isHyperbolic(op) && r.mode&byAngle != 0:
		return r.byExponentials(op, p)
	case function.Of(op).Arc != 0:
		return r.arc(op, p)
	}
	return r.tabled(op, p)
}

// tabled returns op(p) by what the table of functions says: exact values, parity and sign.
func (r *ring) tabled(op ast.Op, p poly) poly {
	row := function.Of(op)
	p = r.reduce(p)
	for _, at := range row.Exact {
		if compare(p, float(at)) == 0 {
			return float(row.Value(at))
		}
	}
	switch turned := len(p) > 0 && p[0].c.Sign() < 0; {
	case turned && row.Parity == function.Odd:
		return neg(r.tabled(op, neg(p)))
	case turned && row.Parity == function.Even:
		p = neg(p)
	}
	s := signsIn(row.Range.Hull())
	if like, ok := signedLike(op, p); ok {
		s &= like.signs()
	}
	return r.apply(op, p, s).poly()
}

func float(v float64) poly { return number(new(big.Rat).SetFloat64(v)) }

// poly returns the normal form of the scalar n.
func (r *ring) poly(n *ast.Node) poly { return r.read(n).runs[0].element }

// read returns the normal form of n, which must be defined wherever the ring's expressions are.
func (r *ring) read(n *ast.Node) value {
	v, known := r.values[n.Key()]
	if !known {
		v = r.readNew(n)
		r.spend(2 + len(v.runs) + len(v.runs[0].element)/4)
		if c := v.runs[0].element.constant(); c != nil && !n.IsVector() {
			v.bounds = interval.Rat(c)
		} else if r.cosine(n) {
			v.bounds = interval.Unit
		}
		v.bounds = v.signs().trim(v.bounds)
		for _, part := range v.runs {
			r.assume(part.element, signsIn(v.bounds))
		}
		r.values[n.Key()] = v
	}
	return v
}

// meaning returns n in simpler operations, or nil if it has none.
func (r *ring) meaning(n *ast.Node) *ast.Node {
	switch n.Op() {
	case ast.OpNormalize:
		r.spend(n.Size())
		return term.Normalized(n.Arg(0))
	case ast.OpIndex, ast.OpSlice:
		return r.shapes.Selected(n)
	case ast.OpSeries:
		if written := r.shapes.Sum(n); written != nil {
			r.spend(written.Size())
			return written
		}
		r.budget.cut = r.budget.cut || term.Weight(n) > shape.MaxWritten
		return overCoordinates(n)
	}
	return term.Definition(n)
}

// overCoordinates returns series(f(x[n], y[n]), n, 0, dim(x) - 1) as sum(f(x, y)), and otherwise nil.
func overCoordinates(series *ast.Node) *ast.Node {
	counter, last := series.Arg(1), series.Arg(3)
	isPoint := func(n *ast.Node) bool { return n.Equal(term.X) || n.Equal(term.Y) }
	if series.IsVector() || !term.Is(series.Arg(2), 0) || last.Op() != ast.OpSub || !term.Is(last.Arg(1), 1) ||
		last.Arg(0).Op() != ast.OpDim || !isPoint(last.Arg(0).Arg(0)) {
		return nil
	}
	body := term.Transform(series.Arg(0), func(n *ast.Node, recur func(*ast.Node) *ast.Node) *ast.Node {
		switch {
		case n.Op() == ast.OpIndex && isPoint(n.Arg(0)) && n.Arg(1).Equal(counter):
			return n.Arg(0)
		case n.Op().ByElement():
			return n.Map(recur)
		}
		return n
	})
	if !body.IsVector() || term.Contains(body, counter) {
		return nil
	}
	return ast.New(ast.OpSum, body)
}

func (r *ring) readNew(n *ast.Node) value {
	if !r.applies(n) {
		return r.readWhole(n)
	} else if meaning := r.meaning(n); meaning != nil {
		return r.read(meaning)
	} else if written := r.elementary(n); written != nil {
		return r.read(written)
	}
	switch op := n.Op(); {
	case op == ast.OpNumber:
		return scalar(number(n.Rat()))
	case op == ast.OpPi:
		return value{[]run{{r.pi(), one}}, interval.Pi}
	case op == ast.OpDim:
		return value{[]run{{r.length(n.Arg(0)), one}}, interval.Interval{Lo: 1, Hi: math.Inf(1)}}
	case op == ast.OpSum || op == ast.OpProd:
		return r.readReduction(op, r.read(n.Arg(0)))
	case op == ast.OpVector || op == ast.OpConcat:
		joined := value{bounds: nothing}
		for _, part := range n.Args() {
			joined = value{append(joined.runs, r.read(part).runs...), joined.bounds.Hull(r.read(part).bounds)}
		}
		return joined
	case op == ast.OpAsin && n.Arg(0).Op() == ast.OpSin && r.read(n.Arg(0).Arg(0)).bounds.Abs().Hi <= math.Pi/2:
		return r.read(n.Arg(0).Arg(0))
	case op == ast.OpAcos && n.Arg(0).Op() == ast.OpCos && r.read(n.Arg(0).Arg(0)).bounds.Abs().Hi <= math.Pi:
		return r.read(ast.New(ast.OpAbs, n.Arg(0).Arg(0)))
	case function.IsConditional(op):
		return r.readConditional(n)
	case function.IsSpecial(op):
		return r.readSpecial(n)
	case laws[op] != nil, function.Of(op) != nil:
		a := r.read(n.Arg(0))
		result := value{slices.Clone(a.runs), function.Bounds(op, a.bounds)}
		for i, part := range a.runs {
			result.runs[i].element = r.unary(op, part.element)
		}
		return result
	case binary[op] != nil:
		a, b := r.aligned(n.Arg(0), n.Arg(1))
		result := value{slices.Clone(a.runs), function.Bounds(op, a.bounds, b.bounds)}
		for i, part := range a.runs {
			result.runs[i].element = binary[op](r, part.element, b.runs[i].element)
		}
		return result
	}
	return r.readLeaf(n)
}

func (r *ring) readReduction(op ast.Op, v value) value {
	if op == ast.OpProd {
		product := one
		for _, part := range v.runs {
			product = r.mul(product, r.prod(part))
		}
		result := scalar(product)
		if v.bounds.Abs().Hi <= 1 {
			result.bounds = interval.Unit
		}
		return result
	}
	var terms []mono
	for _, part := range v.runs {
		terms = append(terms, r.sum(part)...)
	}
	return scalar(collect(terms))
}

// aligned reads two operands so that their runs match.
func (r *ring) aligned(m, n *ast.Node) (a, b value) {
	a, b = r.read(m), r.read(n)
	spread := func(s, like value) value {
		runs := slices.Clone(like.runs)
		for i := range runs {
			runs[i].element = s.runs[0].element
		}
		return value{runs, s.bounds}
	}
	whole := func(n *ast.Node, v value) value {
		if len(v.runs) > 1 {
			v.runs = []run{{r.leaf(n, v.signs()).poly(), r.length(n)}}
		}
		return v
	}
	switch {
	case !n.IsVector():
		return a, spread(b, a)
	case !m.IsVector():
		return spread(a, b), b
	case slices.EqualFunc(a.runs, b.runs, func(u, v run) bool { return compare(u.length, v.length) == 0 }):
		return a, b
	}
	return whole(m, a), whole(n, b)
}

func (r *ring) leaf(n *ast.Node, s Sign) *atom {
	key := n.Key()
	return r.intern("$"+string(key[:]), &atom{op: opLeaf, node: n, sign: s, varies: n.IsVector(), fixed: n.Op() == ast.OpPi})
}

// readLeaf reads a point, a parameter, a selection from one, or something opaque.
func (r *ring) readLeaf(n *ast.Node) value {
	root, from, to := n, 0, shape.End
	if n.Op() == ast.OpIndex || n.Op() == ast.OpSlice {
		selected, ok := shape.RangeOf(n)
		if !ok { // it counts from the end, or is a row of a matrix
			return value{[]run{{r.leaf(n, r.declaredSign(n)).poly(), r.length(n)}}, interval.All}
		}
		root, from, to = n.Arg(0), selected.From, selected.To
	}
	s := r.declaredSign(root)
	if !n.IsVector() {
		return scalar(r.leaf(n, s).poly())
	}
	if r.mode&byCoordinate == 0 {
		return value{[]run{{r.leaf(n, s).poly(), r.length(n)}}, interval.All}
	}
	r.length(root)
	form := r.shapes.Length(root)
	var tail []run
	if length, known := r.shapes.Known(form); to == shape.End && known {
		to = length
	} else if to == shape.End {
		to = max(from, r.shapes.Least(form)-1)
		rest := root
		if to > 0 {
			rest = shape.Range{From: to, To: shape.End}.Of(root)
		}
		tail = []run{{r.leaf(rest, s).poly(), r.length(rest)}}
	}
	if to < from || to == from && tail == nil {
		giveUp()
	}
	r.spend(to - from)
	v := value{bounds: interval.All}
	for i := from; i < to; i++ {
		v.runs = append(v.runs, run{r.leaf(shape.At(i).Of(root), s).poly(), one})
	}
	v.runs = append(v.runs, tail...)
	return v
}

func (r *ring) declaredSign(n *ast.Node) Sign {
	for n.Op() == ast.OpIndex || n.Op() == ast.OpSlice {
		n = n.Arg(0)
	}
	if param, ok := r.program.Param(n.Name()); ok && n.Op() == ast.OpParam {
		return [...]Sign{ast.Positive: Positive, ast.Nonnegative: Nonnegative, ast.Real: AnySign}[param.Sign]
	}
	if (n.Op() == ast.OpX || n.Op() == ast.OpY) && r.program.Nonnegative() {
		return Nonnegative
	}
	return AnySign
}

func (r *ring) length(n *ast.Node) poly {
	f := r.shapes.Length(n)
	if f == nil {
		giveUp()
	}
	f = r.shapes.Resolved(f)
	length := whole(f[0])
	for vector, times := range r.shapes.Terms(f) {
		dim := r.leaf(ast.New(ast.OpDim, vector), Positive)
		length = add(length, r.mul(whole(times), dim.poly()))
	}
	r.assume(length, Positive)
	return length
}

// cosine reports whether n is at most 1 in size by the Cauchy-Schwarz inequality.
func (r *ring) cosine(n *ast.Node) bool {
	scale := one
	if n.Op() == ast.OpDiv || n.Op() == ast.OpDiv0 {
		n, scale = n.Arg(0), r.poly0(n.Arg(1))
	}
	if n.Op() != ast.OpDot || !n.Arg(0).IsVector() || !n.Arg(1).IsVector() || scale == nil {
		return false
	}
	if scale.constant() != nil && n.Arg(0).Size()+n.Arg(1).Size() < 6 {
		return false // neither can be a unit vector
	}
	sqnorm := func(v *ast.Node) poly { return r.poly(ast.New(ast.OpSqNorm, v)) }
	most := r.mul(sqnorm(n.Arg(0)), sqnorm(n.Arg(1)))
	return r.signOf(sub(r.mul(scale, scale), most)).Nonnegative()
}

// poly0 returns the normal form of a scalar, and 0 for a vector.
func (r *ring) poly0(n *ast.Node) poly {
	if n.IsVector() {
		return nil
	}
	return r.poly(n)
}

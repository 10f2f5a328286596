package powerseries

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// The recurrences below come from differential equations such as y' = y*g' for
// y = exp(g). They hold in several variables too, with "multiply each term by its
// degree" as the derivative.

// collect returns the form whose terms fill adds.
func (e *Expander[T]) collect(fill func(*collector[T])) form[T] {
	c := &collector[T]{Expander: e, places: map[string]int{}}
	fill(c)
	return c.form()
}

func (e *Expander[T]) constant(n *ast.Node) series[T] {
	if e.err != nil {
		return series[T]{nil}
	}
	if value := e.ring.Constant(n); e.spend(e.ring.SumCost([]T{value})/4) && !e.ring.IsZero(value) {
		return series[T]{{{Coefficient: value}}}
	}
	return series[T]{nil}
}

// origin returns the value of s at 0.
func (e *Expander[T]) origin(s series[T]) *ast.Node {
	if len(s.at(0)) == 0 {
		return term.Zero
	}
	return e.ring.Node(s[0][0].Coefficient)
}

// sum returns the sum of each series times its sign.
func (e *Expander[T]) sum(addends []series[T], signs []int) series[T] {
	length := 0
	for _, s := range addends {
		length = max(length, len(s))
	}
	total := make(series[T], length)
	for n := range total {
		total[n] = e.collect(func(c *collector[T]) {
			for i, s := range addends {
				for _, t := range s.at(n) {
					c.add(t.Monomial, e.ring.Scale(t.Coefficient, signs[i], 1))
				}
			}
		})
	}
	return total.trimmed()
}

func (e *Expander[T]) mul(a, b series[T]) series[T] {
	if len(a) > len(b) {
		a, b = b, a
	}
	var product series[T]
	for n := 0; n <= min(e.degree, len(a)+len(b)-2) && e.err == nil; n++ {
		product = append(product, e.collect(func(c *collector[T]) {
			for k := max(0, n-len(b)+1); k <= min(n, len(a)-1); k++ {
				c.addProduct(a[k], b[n-k], 1, 1)
			}
		}))
	}
	return product.trimmed()
}

func (e *Expander[T]) wholePower(base series[T], exponent int) series[T] {
	const squaringUpTo = 16 // which rounds less
	if exponent > squaringUpTo && len(base) == 2 && len(base[0]) > 0 {
		return e.binomial(base, exponent)
	}
	result := e.constant(term.One)
	for ; exponent > 0; exponent /= 2 {
		if exponent%2 == 1 {
			result = e.mul(result, base)
		}
		if exponent > 1 {
			base = e.mul(base, base)
		}
	}
	return result
}

// binomial raises a constant plus a linear form, with no sums of products to work out.
func (e *Expander[T]) binomial(base series[T], exponent int) series[T] {
	times := func(a, b form[T], top, bottom int) form[T] {
		return e.collect(func(c *collector[T]) { c.addProduct(a, b, top, bottom) })
	}
	y := e.constant(term.One)
	for n := 1; n <= min(exponent, e.degree) && e.err == nil; n++ {
		y = append(y, times(y[n-1], base[1], exponent-n+1, n))
	}
	constant := e.wholePower(base[:1], exponent-len(y)+1).at(0)
	for n := len(y) - 1; n >= 0; n-- {
		y[n], constant = times(y[n], constant, 1, 1), times(constant, base[0], 1, 1)
	}
	return y.trimmed()
}

// power returns g^exponent, where g is not 0 at the origin.
func (e *Expander[T]) power(g series[T], exponent *ast.Node) series[T] {
	y := e.constant(term.Pow(e.origin(g), exponent))
	g = e.mul(g, e.constant(term.Div(term.One, e.origin(g))))
	scaled := e.mul(g, e.constant(exponent))
	for n := 1; n <= e.degree && e.err == nil; n++ {
		if len(g) == 2 && exponent.Uses(ast.UsesParam) { // each coefficient stays a product, whose sign is plain
			step := e.mul(g, e.constant(term.Sub(exponent, term.Int(n-1)))).at(1)
			y = append(y, e.collect(func(c *collector[T]) { c.addProduct(step, y[n-1], 1, n) }))
			continue
		}
		y = append(y, e.collect(func(c *collector[T]) {
			for k := 1; k <= min(n, len(g)-1); k++ {
				c.addProduct(scaled.at(k), y[n-k], k, n)
				c.addProduct(g[k], y[n-k], k-n, n)
			}
		}))
	}
	return y.trimmed()
}

// integral returns degree n of the y for which y' = sign*h*g'.
func (e *Expander[T]) integral(n, sign int, h, g series[T]) form[T] {
	return e.collect(func(c *collector[T]) {
		for k := 1; k <= min(n, len(g)-1); k++ {
			c.addProduct(g[k], h.at(n-k), sign*k, n)
		}
	})
}

// start returns the constant term of op(g).
func (e *Expander[T]) start(op ast.Op, g series[T]) series[T] {
	return e.constant(ast.New(op, e.origin(g)))
}

func (e *Expander[T]) exp(g series[T]) series[T] {
	y := e.constant(term.One)
	for n := 1; n <= e.degree && e.err == nil; n++ {
		y = append(y, e.integral(n, 1, y, g))
	}
	if len(g.at(0)) == 0 {
		return y.trimmed()
	}
	return e.mul(e.start(ast.OpExp, g), y.trimmed()) // last, so that rational sums stay rational
}

// pair returns f(g), where f' = sign*partner and partner' = backSign*f, as for a sine and cosine.
func (e *Expander[T]) pair(f, partner ast.Op, sign, backSign int, g series[T]) series[T] {
	y, z := e.start(f, g), e.start(partner, g)
	for n := 1; n <= e.degree && e.err == nil; n++ {
		y, z = append(y, e.integral(n, sign, z, g)), append(z, e.integral(n, backSign, y, g))
	}
	return y.trimmed()
}

// antiderivative returns op(g), given the derivative of op at g.
func (e *Expander[T]) antiderivative(op ast.Op, derivative, g series[T]) series[T] {
	y := e.start(op, g)
	for n := 1; n <= e.degree && e.err == nil; n++ {
		y = append(y, e.integral(n, 1, derivative, g))
	}
	return y.trimmed()
}

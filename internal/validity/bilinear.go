package validity

import (
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A form is the sum of weights[i][j]*features[i](x)*features[j](y), times a shared factor.
type form struct {
	shared   *ast.Node
	features []*ast.Node
	weights  map[[2]int]*ast.Node
}

func (f *form) place(feature *ast.Node) int {
	if !slices.ContainsFunc(f.features, feature.Equal) {
		f.features = append(f.features, feature)
	}
	return slices.IndexFunc(f.features, feature.Equal)
}

func (f *form) weight(i, j int) *ast.Node {
	if w := f.weights[[2]int{i, j}]; w != nil {
		return w
	}
	return term.Zero
}

// bilinear multiplies n out, and reads it as features of x, a matrix, and the same features of y.
func (p *prover) bilinear(n *ast.Node) *Step {
	if !p.thorough || p.variable != nil {
		return nil
	}
	return p.asForms(p.multipliedOut(n), "multiplied out, it is f(x)'*A*f(y) for a positive semi-definite matrix A")
}

// distanceMultipliedOut drops the terms in a single point, and shows minus the rest a kernel.
func (p *prover) distanceMultipliedOut(n *ast.Node) *Step {
	if !p.thorough || p.variable != nil {
		return nil
	}
	terms := p.multipliedOut(n)
	pairs, singles := split(terms, p.paired)
	if terms == nil || !p.symmetric(sumOf(singles)) {
		return nil
	}
	return p.asForms(append(mapped(pairs, negated), term.Zero), "multiplied out, it is f(x) + f(y) minus a kernel")
}

func (p *prover) asForms(terms []*ast.Node, rule string) *Step {
	if terms == nil {
		return nil
	}
	var shared []*ast.Node
	for _, f := range p.forms(terms) {
		if !p.semidefinite(f) {
			return nil
		}
		if !p.constant(f.shared) {
			shared = append(shared, f.shared)
		}
	}
	return byEach(rule, p.definite, shared...)
}

// forms sorts the terms by their factors that hold both points.
func (p *prover) forms(terms []*ast.Node) (forms []*form) {
	for _, t := range terms {
		forms = p.entered(forms, t, func(_ int, f *ast.Node) *ast.Node { return f })
	}
	return forms
}

// entered adds a term to the forms. Feature names the factor in x, at side 0, and that in y, at side 1.
func (p *prover) entered(forms []*form, t *ast.Node, feature func(side int, f *ast.Node) *ast.Node) []*form {
	parts := map[ast.Uses][]factor{}
	for _, f := range p.factors(t) {
		parts[p.points(f.base)] = append(parts[p.points(f.base)], f)
	}
	shared := sorted(parts[both])
	at := slices.IndexFunc(forms, func(f *form) bool { return f.shared.Equal(shared) })
	if at < 0 {
		at, forms = len(forms), append(forms, &form{shared: shared, weights: map[[2]int]*ast.Node{}})
	}
	f := forms[at]
	i, j := f.place(feature(0, sorted(parts[ast.UsesX]))), f.place(feature(1, sorted(mapped(parts[ast.UsesY], factor.swapped))))
	f.weights[[2]int{i, j}] = term.Add(f.weight(i, j), productOf(parts[0]))
	return forms
}

// metric reads n as u @ A @ v for a constant, positive semi-definite A.
func (p *prover) metric(n *ast.Node) (u, v *ast.Node, ok bool) {
	const most = 32 // rows
	if n.Op() != ast.OpDot {
		return nil, nil, false
	}
	u = n.Arg(0)
	rows, v := term.AsProduct(n.Arg(1))
	if rows == nil {
		u = n.Arg(1)
		rows, v = term.AsProduct(n.Arg(0))
	}
	if rows == nil || len(rows) > most || !u.Equal(v) && !u.Equal(term.Swapped(v)) || !u.IsVector() {
		return nil, nil, false
	}
	f := &form{features: rows, weights: map[[2]int]*ast.Node{}}
	for i, row := range rows {
		if !p.constant(row) {
			return nil, nil, false
		}
		for j := range rows {
			f.weights[[2]int{i, j}] = ast.New(ast.OpIndex, row, term.Int(j))
			if row.Op() == ast.OpVector && j < len(row.Args()) {
				f.weights[[2]int{i, j}] = row.Arg(j)
			}
		}
	}
	return u, v, p.semidefinite(f)
}

// semidefinite eliminates as Cholesky does, but divides only by pivots that are never 0.
func (p *prover) semidefinite(f *form) bool {
	size := len(f.features)
	for i := range size {
		for j := range i {
			if !p.equal(f.weight(i, j), f.weight(j, i)) {
				return false
			}
		}
	}
	for k := range size {
		pivot := f.weight(k, k)
		if !p.sign(pivot).Nonnegative() {
			return false
		}
		for i := k + 1; i < size; i++ {
			if term.Is(f.weight(k, i), 0) {
				continue
			}
			share := term.Div(f.weight(k, i), pivot)
			if !p.sign(pivot).Nonzero() {
				if share = p.ratio(f.weight(k, i), pivot); share == nil {
					return false
				}
			}
			for j := i; j < size; j++ {
				left := term.Sub(f.weight(i, j), term.Mul(share, f.weight(k, j)))
				if !p.afford(left) {
					return false
				}
				if left.Op() != ast.OpNumber {
					left = p.tidy(left)
				}
				f.weights[[2]int{i, j}] = left
			}
		}
	}
	return true
}

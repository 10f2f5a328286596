package featuremap

import (
	"cmp"
	"context"
	"sort"
	"sync"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
)

// A cache keeps what is known of an expansion's cores, since choosing a degree,
// cutting the series off, trying it and bounding it all ask for the same terms.
type cache struct {
	sync.Mutex
	series    map[ast.Key]knownTerms
	majorants map[ast.Key]powerseries.Majorant
}

type knownTerms struct {
	degree int
	terms  []powerseries.Term[wide]
}

func newCache() *cache {
	return &cache{series: map[ast.Key]knownTerms{}, majorants: map[ast.Key]powerseries.Majorant{}}
}

// numericTerms returns the series of a core without parameters. Callers must not change it.
func (e *Expansion) numericTerms(ctx context.Context, core *ast.Node, degree, work int) ([]powerseries.Term[wide], error) {
	e.cache.Lock()
	defer e.cache.Unlock()
	degree = min(degree, powerseries.Degree(core))
	known, ok := e.cache.series[core.Key()]
	if !ok || known.degree < degree {
		terms, err := powerseries.New(powerseries.Numbers{}, degree, budget.New(ctx, work)).Terms(core)
		if err != nil {
			return nil, err
		}
		known = knownTerms{degree, terms}
		e.cache.series[core.Key()] = known
	}
	return known.terms[:sort.Search(len(known.terms), func(i int) bool { return known.terms[i].Monomial.Degree() > degree })], nil
}

func (e *Expansion) majorant(ctx context.Context, part factorize.Part) (m powerseries.Majorant, err error) {
	e.cache.Lock()
	defer e.cache.Unlock()
	m, ok := e.cache.majorants[part.Core.Key()]
	if !ok {
		if m, err = powerseries.NewMajorant(e.Program, part.Core, budget.New(ctx, symbolicBudget*powerseries.ManyVariableCost)); err != nil {
			return m, cmp.Or(ctx.Err(), e.explain(err, part, 0))
		}
		e.cache.majorants[part.Core.Key()] = m
	}
	return m, nil
}

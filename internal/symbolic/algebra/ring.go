package algebra

import (
	"maps"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/symbolic/budget"
	"github.com/kexpr/kexpr/internal/symbolic/shape"
)

// A ring holds the atoms of some expressions and what is known wherever they
// are all defined. Polys of different rings never meet.
type ring struct {
	program *ast.Program
	shapes  *shape.System
	mode    mode
	budget  *effort
	given   []Condition // what holds here apart from definedness; branches inherit it

	e     *atom
	atoms []*atom
	knowledge

	// What was worked out so far. It stays true as knowledge grows, but may no longer be simplest.
	values   map[ast.Key]value
	factored map[string]mono
}

// knowledge is what a case of a proof may add to, and must give back.
type knowledge struct {
	interned map[string]*atom
	aliases  map[*atom]poly
	facts    []inequality
	absurd   bool // the assumptions contradict each other
	local    bool // some assumption holds for one element of a vector only
}

// A mode says how far a ring takes expressions apart.
type mode uint8

const (
	byCoordinate mode = 1 << iota // the leading elements of vectors stand by themselves
	byAngle                       // hyperbolic functions are exponentials, and products of waves are sums
	forWriting                    // the result is to be read, so little is multiplied out
)

func newRing(p *ast.Program, shapes *shape.System, m mode, b *effort) *ring {
	r := &ring{program: p, shapes: shapes, mode: m, budget: b}
	r.interned, r.aliases = map[string]*atom{}, map[*atom]poly{}
	r.forget()
	r.e = r.intern("e", &atom{op: opE, sign: Positive, fixed: true})
	return r
}

func (r *ring) forget() {
	r.values, r.factored = map[ast.Key]value{}, map[string]mono{}
	for _, a := range r.atoms {
		a.settled = false
	}
}

func (r *ring) intern(key string, a *atom) *atom {
	if known := r.interned[key]; known != nil {
		return known
	}
	a.id = len(r.atoms)
	r.atoms, r.interned[key] = append(r.atoms, a), a
	return a
}

func keyOf(op ast.Op, arg poly) string { return string(rune(op)) + ":" + arg.key() }

// apply returns the atom op(arg), and notes that its sign is within s.
func (r *ring) apply(op ast.Op, arg poly, s Sign) *atom {
	r.spend(len(arg))
	a := r.intern(keyOf(op, arg), &atom{op: op, arg: arg, sign: AnySign, varies: arg.has(varies), fixed: !arg.has(moves)})
	a.sign &= s
	return a
}

// suppose runs prove with the sign of a within s, and then forgets all that followed from it.
func (r *ring) suppose(a *atom, s Sign, prove func() bool) bool {
	before, atoms := r.knowledge, make([]atom, len(r.atoms))
	for i, a := range r.atoms {
		atoms[i] = *a
	}
	r.spend(len(atoms))
	r.interned, r.aliases, r.facts = maps.Clone(r.interned), maps.Clone(r.aliases), slices.Clip(r.facts)
	defer func() {
		r.knowledge, r.atoms = before, r.atoms[:len(atoms)]
		for i, a := range r.atoms {
			*a = atoms[i]
		}
		r.forget()
	}()
	r.local = r.local || a.varies
	r.assume(a.poly(), s)
	r.forget()
	for _, fact := range before.facts { // a product may now have just one factor of unknown sign
		r.mark(r.factor(fact.p), fact.signs())
	}
	return r.absurd || !r.feasible(r.inequalities(a.poly(), s)...) || prove()
}

// An effort is the budget of a scope's questions, and whether it sufficed.
type effort struct {
	budget.Budget
	cut bool // something was left undone for its size

	applied, withheld Law     // see Scope.Laws
	gap               ast.Key // of the difference of the two sides, which is no use of a law
}

// A unit of work is one product of two small terms, or about a microsecond.
const (
	quickBudget = 40_000  // for callers that ask many questions
	fullBudget  = 250_000 // for a question that the user asked
)

type exhausted struct{}

func (r *ring) spend(work int) {
	if !r.budget.Spend(work) {
		giveUp()
	}
}

// giveUp abandons the current attempt, over something too large to hold.
func giveUp() { panic(exhausted{}) }

// try runs work and reports whether it finished. The algebra recurses deeply
// and has this one way to fail, so it unwinds.
func (b *effort) try(work func()) (finished bool) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case exhausted:
			b.cut = true
		default:
			panic(fault)
		}
	}()
	work()
	return true
}

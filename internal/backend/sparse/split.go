package sparse

import (
	"slices"

	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/backend/tile"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A sum is a reduction of the Pair stage. If it splits, its term is a function
// of inputs, each of which has one background where its point is 0.
type sum struct {
	*loop
	id         tape.ID
	body       []tape.ID
	inputs     [tape.Pair][]tape.ID // the uniform ones are runs
	background [tape.Pair][]float64
	empty      float64 // the term where both points are 0
	factor     float64 // if not 0, a shared column adds this times the product of the inputs
}

// split compiles what is left of the Pair stage without its reductions. That reads
// each sum as a coordinate of y, so it runs on one row of x at a time.
func (p *Program) split() error {
	b, images, used := tape.NewBuilder(), map[tape.ID]tape.ID{}, [tape.Pair][]tape.ID{}
	var visit func(id tape.ID)
	visit = func(id tape.ID) {
		in := p.Instrs[id]
		if _, seen := images[id]; seen {
			return
		}
		switch images[id] = 0; {
		case in.Stage != tape.Pair:
			used[in.Stage] = append(used[in.Stage], id)
		case in.Op.Reduces():
			p.sums = append(p.sums, &sum{loop: p.loops[id], id: id})
		default:
			for _, arg := range in.Operands() {
				visit(arg)
			}
		}
	}
	for _, out := range p.Outputs {
		visit(out.Value)
	}
	p.scalars, p.indexed = used, true
	for i, s := range p.sums {
		// The coordinate of x is 0. It only makes the sum belong to the pair.
		images[s.id] = b.Emit(tape.Add, p.load(b, tape.Left, s.id, i, 1), p.load(b, tape.Right, s.id, i, 1))
		p.indexed = p.indexed && p.splits(s)
	}
	for _, id := range used[tape.Uniform] {
		images[id] = b.Constant(p.uniform.Value(id)[0])
	}
	for _, side := range sides {
		for i, id := range used[side] {
			images[id] = p.load(b, side, id, len(p.sums)+i, 1)
		}
	}
	for _, id := range p.stages[tape.Pair] {
		if _, needed := images[id]; needed && !p.Instrs[id].Op.Reduces() {
			p.replay(b, images, id)
		}
	}
	var rest tape.Tape
	for _, out := range p.Outputs {
		rest.Outputs = append(rest.Outputs, tape.Output{Value: images[out.Value], Param: -1})
	}
	var err error
	p.rest, err = p.tiles(b, &rest, len(p.sums)+max(len(used[tape.Left]), len(used[tape.Right])), nil)
	return err
}

var sides = [...]tape.Stage{tape.Left, tape.Right}

// load returns the nth run of some length in a point, to stand for id.
func (p *Program) load(b *tape.Builder, side tape.Stage, id tape.ID, n, length int) tape.ID {
	source := tape.Source{Kind: [...]tape.SourceKind{tape.Left: tape.FromX, tape.Right: tape.FromY}[side]}
	return b.Load(source, tape.Span{Start: tape.Fixed(n * length), Len: tape.Fixed(length)}, p.Nonnegative[id])
}

func (p *Program) replay(b *tape.Builder, images map[tape.ID]tape.ID, id tape.ID) {
	in := p.Instrs[id]
	args := in.Operands()
	for i, arg := range args {
		args[i] = images[arg]
	}
	images[id] = b.Emit(in.Op, args...)
}

func (p *Program) tiles(b *tape.Builder, t *tape.Tape, dim int, params [][]float64) (*rt.Kernel[float64], error) {
	if err := b.Finish(t); err != nil {
		return nil, err
	}
	code, err := tile.Compile[float64](t, dim, params, p.path)
	if err != nil {
		return nil, err
	}
	return code.Bind(params)
}

// splits reports whether the index can serve s, and prepares s for it. Two probes
// suggest the backgrounds. A point that has others is found when it is packed.
func (p *Program) splits(s *sum) bool {
	term := p.Term(s.id)
	if s.Op != tape.Sum || s.full || s.count == 0 || len(term.Hoisted) > 0 {
		return false
	}
	s.body = slices.Sorted(slices.Values(term.Body))
	for _, id := range term.Inputs {
		if in := p.Instrs[id]; in.Run || in.Stage != tape.Uniform {
			s.inputs[in.Stage] = append(s.inputs[in.Stage], id)
		}
	}
	m := p.newMachine()
	for _, side := range sides {
		for _, value := range []float64{0.75, 0.3125} {
			m.run(side, rt.SparseRow{Columns: []int{0}, Values: []float64{value}})
			m.choose(s.loop, side)
			m.compute(s.loop, side)
			if s.background[side] == nil {
				for _, id := range s.inputs[side] {
					s.background[side] = append(s.background[side], last(m.values[id]))
				}
			}
			if !m.regular(s, side) {
				return false
			}
		}
		m.vacate(s, side)
	}
	for _, id := range s.inputs[tape.Uniform] {
		m.gather(id, nil)
	}
	s.empty, s.factor = m.terms(s, 1)[0], p.factor(s)
	return rt.Finite(s.empty)
}

// factor recognises an inner product and a squared distance.
func (p *Program) factor(s *sum) float64 {
	top := p.Instrs[s.Args[0]]
	switch plain := []float64{0}; {
	case !slices.Equal(s.background[tape.Left], plain) || !slices.Equal(s.background[tape.Right], plain) || top.Op != tape.Mul:
	case len(s.body) == 1:
		return 1
	case len(s.body) == 2 && top.Args[0] == top.Args[1] && p.Instrs[top.Args[0]].Op == tape.Sub:
		return schedule.Factor(rt.Squared)
	}
	return 0
}

// commonTiles returns the kernel that sums s over some elements. A point has a run for each input.
func (p *Program) commonTiles(s *sum, elements []int) (*rt.Kernel[float64], error) {
	b, images, n := tape.NewBuilder(), map[tape.ID]tape.ID{}, len(elements)
	var t tape.Tape
	var params [][]float64
	for _, id := range p.Term(s.id).Inputs {
		switch in := p.Instrs[id]; {
		case in.Stage != tape.Uniform:
			images[id] = p.load(b, in.Stage, id, slices.Index(s.inputs[in.Stage], id), n)
		case !in.Run:
			images[id] = b.Constant(p.uniform.Value(id)[0])
		default:
			values := make([]float64, n)
			for i, element := range elements {
				values[i] = p.uniform.Value(id)[element]
			}
			images[id] = b.Load(tape.Source{Kind: tape.FromParam, Index: len(params)}, tape.Span{Len: tape.Fixed(n)}, p.Nonnegative[id])
			params, t.Params = append(params, values), append(t.Params, tape.Param{Vector: true, Len: tape.Fixed(n)})
		}
	}
	for _, id := range s.body {
		p.replay(b, images, id)
	}
	t.Outputs = []tape.Output{{Value: b.Reduce(tape.Sum, images[s.Args[0]], tape.Fixed(n)), Param: -1}}
	return p.tiles(b, &t, n*max(len(s.inputs[tape.Left]), len(s.inputs[tape.Right])), params)
}

func last(v []float64) float64 { return v[len(v)-1] }

// regular reports whether the inputs that were last computed for a side have the backgrounds of s.
func (m *machine) regular(s *sum, side tape.Stage) bool {
	return slices.EqualFunc(s.inputs[side], s.background[side], func(id tape.ID, want float64) bool { return last(m.values[id]) == want })
}

// vacate sets the inputs of a side to their backgrounds.
func (m *machine) vacate(s *sum, side tape.Stage) {
	for i, id := range s.inputs[side] {
		m.resize(id, 1)[0] = s.background[side][i]
	}
}

// terms returns n of them, from inputs that have n elements or one.
func (m *machine) terms(s *sum, n int) []float64 {
	for _, id := range s.body {
		m.apply(id, n)
	}
	return m.values[s.Args[0]]
}

package sparse

import (
	"slices"

	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A machine is tape.Machine for compressed points. A run holds the elements at
// which some point is not 0, and then one that stands for all the others.
type machine struct {
	*Program
	values   [][]float64 // by ID
	points   [tape.Pair]rt.SparseRow
	elements []int
	spare    []int
}

func (p *Program) newMachine() *machine {
	m := &machine{Program: p, values: make([][]float64, len(p.Instrs))}
	for id, in := range p.Instrs {
		if !in.Run {
			if m.values[id] = make([]float64, 1); in.Stage == tape.Uniform {
				copy(m.values[id], p.uniform.Value(tape.ID(id)))
			}
		}
	}
	return m
}

// run computes the scalars of a stage. That of Pair takes no point.
func (m *machine) run(stage tape.Stage, point rt.SparseRow) {
	if stage != tape.Pair {
		m.points[stage] = point
	}
	for _, id := range m.stages[stage] {
		switch in := &m.Instrs[id]; {
		case in.Op == tape.Load:
			m.resize(id, 1)[0] = 0
			copy(m.values[id], m.window(id).Values) // one entry or none
		case in.Op.Reduces():
			m.resize(id, 1)[0] = m.reduce(m.loops[id])
		default:
			m.apply(id, 1)
		}
	}
}

// window returns the entries that a Load reads.
func (m *machine) window(load tape.ID) rt.SparseRow {
	in := &m.Instrs[load]
	point, start := m.points[in.Stage], m.at(in.Span.Start)
	lo, _ := slices.BinarySearch(point.Columns, start)
	hi, _ := slices.BinarySearch(point.Columns, start+m.at(in.Span.Len))
	return rt.SparseRow{Columns: point.Columns[lo:hi], Values: point.Values[lo:hi]}
}

func (m *machine) reduce(l *loop) float64 {
	m.choose(l, tape.Pair)
	m.compute(l, tape.Pair)
	terms, n := m.values[l.Args[0]], len(m.elements)
	others := float64(l.count - n)
	if l.Op == tape.Sum {
		if others == 0 {
			return tape.Total(terms[:n])
		}
		return tape.Total(terms[:n]) + others*terms[n]
	}
	product := 1.0
	if others > 0 {
		product = rt.Pow(terms[n], others) // the error of math.Pow would grow with the width
	}
	for _, term := range terms[:n] {
		product *= term
	}
	return product
}

// choose lists the elements of l at which the points of a stage are not 0.
func (m *machine) choose(l *loop, stage tape.Stage) {
	m.elements = m.elements[:0]
	if l.full {
		for element := range l.count {
			m.elements = append(m.elements, element)
		}
		return
	}
	for _, load := range l.loads {
		if m.Instrs[load].Stage&^stage != 0 {
			continue
		}
		start, old, merged := m.at(m.Instrs[load].Span.Start), m.elements, m.spare[:0]
		for _, column := range m.window(load).Columns {
			for ; len(old) > 0 && old[0] <= column-start; old = old[1:] {
				if old[0] < column-start {
					merged = append(merged, old[0])
				}
			}
			merged = append(merged, column-start)
		}
		m.elements, m.spare = append(merged, old...), m.elements
	}
}

// compute does the runs of l that need only the points of a stage.
func (m *machine) compute(l *loop, stage tape.Stage) {
	for _, id := range l.runs {
		switch in := &m.Instrs[id]; {
		case in.Stage&^stage != 0:
		case in.Stage == tape.Uniform:
			m.gather(id, m.elements)
		case in.Op == tape.Load:
			dst, start, window, at := m.resize(id, len(m.elements)+1), m.at(in.Span.Start), m.window(id), 0
			clear(dst)
			for i, column := range window.Columns {
				for m.elements[at] < column-start {
					at++
				}
				dst[at] = window.Values[i]
			}
		default:
			m.apply(id, len(m.elements)+1)
		}
	}
}

// gather takes some elements of a uniform run, and its first for the others.
func (m *machine) gather(id tape.ID, elements []int) {
	dst, all := m.resize(id, len(elements)+1), m.uniform.Value(id)
	for i, element := range elements {
		dst[i] = all[element]
	}
	copy(dst[len(elements):], all)
}

func (m *machine) resize(id tape.ID, n int) []float64 { return grow(&m.values[id], n) }

func (m *machine) apply(id tape.ID, n int) { m.Instrs[id].ByElement(m.resize(id, n), m.values) }

// grow gives *s the length n, and any contents.
func grow(s *[]float64, n int) []float64 {
	*s = slices.Grow((*s)[:0], n)[:n]
	return *s
}

package tile

import (
	"unsafe"

	"github.com/kexpr/kexpr/internal/backend/tile/primitive"
	"github.com/kexpr/kexpr/internal/rt"
)

// run does a job whose outputs are matrices.
func (p *Program[T]) run(job *rt.Job[T]) bool {
	f := p.frames.Get().(*primitive.Frame[T])
	defer p.frames.Put(f)
	if job.V != nil {
		p.multiply(job, f)
		return true
	}
	var coming []T
	if f.Mode = primitive.Store; job.Stream && p.primitives.Fence != nil && fillsLines(job) {
		f.Mode = primitive.Stream
		defer p.primitives.Fence()
	} else if job.Stream {
		coming = job.Out
	}
	sums := f.Sums[:p.width/primitive.Vectors]
	clear(sums)
	f.Areas[primitive.Out] = primitive.Layout[T]{Row: job.Stride, Panel: p.width}
	f.Areas[primitive.Totals] = primitive.Layout[T]{Data: sums}
	p.tiles(job, f, job.Out, coming)
	return rt.Finite(sum(sums))
}

// multiply does a job that has a weight for each column.
func (p *Program[T]) multiply(job *rt.Job[T], f *primitive.Frame[T]) {
	lanes := p.width / primitive.Vectors
	clear(f.Sums[:job.Rows*lanes])
	f.Mode = primitive.Multiply
	f.Areas[primitive.Out] = primitive.Layout[T]{Panel: p.width}
	f.Areas[primitive.Totals] = primitive.Layout[T]{Data: f.Sums[:], Row: lanes}
	p.tiles(job, f, job.V, nil)
	for row := range job.Rows {
		job.Out[row] = sum(f.Sums[row*lanes:][:lanes])
	}
}

// sum adds up an even number of values.
func sum[T rt.Float](v []T) T {
	var even, odd T
	for ; len(v) >= 2; v = v[2:] {
		even, odd = even+v[0], odd+v[1]
	}
	return even + odd
}

// weigh does a job of rt.Kernel.Weigh.
func (p *Program[T]) weigh(job *rt.Job[T]) bool {
	f := p.frames.Get().(*primitive.Frame[T])
	f.Areas[primitive.Weights] = primitive.Layout[T]{Data: job.V, Row: job.Stride, Panel: p.width}
	f.Areas[primitive.Totals] = primitive.Layout[T]{Data: job.Out}
	p.tiles(job, f, nil, job.V)
	p.frames.Put(f)
	return true
}

// tiles does a job, a tile at a time. It prefetches coming, unless that is nil.
func (p *Program[T]) tiles(job *rt.Job[T], f *primitive.Frame[T], out, coming []T) {
	s := &p.direct
	if job.XNorms != nil {
		s = &p.withNorms
	}
	width, slots, panels := p.width, p.ySlots, s.panels
	if job.Rows < primitive.FewRows {
		panels *= primitive.Rows / job.Rows
	}
	f.Areas[primitive.Tiles] = primitive.Layout[T]{Data: job.Scratch, Row: panels * width, Panel: width}
	f.Areas[primitive.Spread] = primitive.Layout[T]{Data: job.Scratch, Row: width}
	f.Areas[primitive.XNorms] = primitive.Layout[T]{Data: job.XNorms}
	f.Areas[primitive.YNorms] = primitive.Layout[T]{Data: job.YNorms}
	f.Areas[primitive.Scales] = primitive.Layout[T]{Data: job.Scales}
	f.Areas[primitive.Uniform] = primitive.Layout[T]{Data: job.Uniform}
	f.Areas[primitive.X] = primitive.Layout[T]{Data: job.X, Row: 1}
	f.Areas[primitive.Y] = primitive.Layout[T]{Data: job.Y, Panel: slots * width}
	copy(f.Areas[primitive.UniformElement:], f.Areas[primitive.Uniform:primitive.UniformElement])
	f.Rows, f.Ahead, f.Coming, f.ComingStride = job.Rows, job.Ahead, nil, job.Stride
	for first := 0; first < job.Panels; first += panels {
		f.Panels = min(panels, job.Panels-first)
		f.Areas[primitive.Y].Start = first * slots * width
		f.Areas[primitive.YNorms].Start = first * 2 * width
		f.Areas[primitive.Out].Start, f.Areas[primitive.Weights].Start = first*width, first*width
		if coming != nil {
			f.Coming = &coming[first*width]
		}
		p.tile(s.steps, f, out, job.Plane)
	}
}

// fillsLines reports whether each row of the job's result starts a cache line.
func fillsLines[T rt.Float](job *rt.Job[T]) bool {
	first := &job.Out[0]
	return (uintptr(unsafe.Pointer(first))|uintptr(job.Stride|job.Plane)*unsafe.Sizeof(*first))%64 == 0
}

// tile runs the steps once.
func (p *Program[T]) tile(steps []step, f *primitive.Frame[T], out []T, plane int) {
	element := 0
	p.seek(f, element)
	for i := 0; i < len(steps); i++ {
		s := &steps[i]
		if s.Dst.Area == primitive.Out {
			f.Areas[primitive.Out].Data = out[s.plane*plane:]
		}
		if (element+1)&s.skips == 0 {
			p.primitives.Funcs[s.primitive](&s.Call, f)
		}
		f.Ahead += s.ahead * f.Panels
		if s.loop > 0 {
			if element++; element < s.Count {
				i -= s.loop
			} else {
				element = 0
			}
			p.seek(f, element)
		}
	}
}

// seek moves the runs that a loop reads to an element.
func (p *Program[T]) seek(f *primitive.Frame[T], element int) {
	f.Areas[primitive.UniformElement].Start = element * p.width
	f.Areas[primitive.Totals].Start = element * p.width
	f.Areas[primitive.XElement].Start = element * primitive.Rows
	f.Areas[primitive.YElement].Start = element*p.width + f.Areas[primitive.Y].Start
}

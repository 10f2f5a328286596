package tile

import (
	"unsafe"

	"github.com/kexpr/kexpr/internal/backend/tile/primitive"
	"github.com/kexpr/kexpr/internal/rt"
)

// run does a job whose outputs are matrices.
func (p *Program[T]) run(job *rt.Job[T]) bool {
	f := p.frames.Get().(*primitive.Frame[T])
	f.Total, f.Stream = 0, 0
	if job.Stream && p.primitives.Fence != nil && fillsLines(job) {
		f.Stream = 1
		defer p.primitives.Fence()
	}
	f.Areas[primitive.Out] = primitive.Layout[T]{Row: job.Stride, Panel: p.width}
	p.tiles(job, f, job.Out)
	finite := f.Total-f.Total == 0
	p.frames.Put(f)
	return finite
}

// weigh does a job of rt.Kernel.Weigh.
func (p *Program[T]) weigh(job *rt.Job[T]) bool {
	f := p.frames.Get().(*primitive.Frame[T])
	f.Areas[primitive.Weights] = primitive.Layout[T]{Data: job.V, Row: job.Stride, Panel: p.width}
	f.Areas[primitive.Totals] = primitive.Layout[T]{Data: job.Out}
	p.tiles(job, f, nil)
	p.frames.Put(f)
	return true
}

// tiles does a job, a tile at a time.
func (p *Program[T]) tiles(job *rt.Job[T], f *primitive.Frame[T], out []T) {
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
	f.Areas[primitive.Uniform] = primitive.Layout[T]{Data: job.Uniform}
	f.Areas[primitive.X] = primitive.Layout[T]{Data: job.X, Row: 1}
	f.Areas[primitive.Y] = primitive.Layout[T]{Data: job.Y, Panel: slots * width}
	copy(f.Areas[primitive.UniformElement:], f.Areas[primitive.Uniform:primitive.UniformElement])
	f.Rows, f.Ahead = job.Rows, job.Ahead
	for first := 0; first < job.Panels; first += panels {
		f.Panels = min(panels, job.Panels-first)
		f.Areas[primitive.Y].Start = first * slots * width
		f.Areas[primitive.YNorms].Start = first * 2 * width
		f.Areas[primitive.Out].Start, f.Areas[primitive.Weights].Start = first*width, first*width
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
		p.primitives.Funcs[s.primitive](&s.Call, f)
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

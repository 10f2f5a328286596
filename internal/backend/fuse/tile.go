package fuse

import (
	"fmt"

	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/backend/vector"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// The offsets of the fields of rt.Job, in bytes.
const (
	jobOut, jobX, jobY, jobUniform, jobV, jobVars = 0, 24, 48, 72, 96, 144
	jobRows, jobPanels, jobStride, jobStream      = 168, 176, 184, 200
	jobXNorms, jobYNorms, jobAhead, jobScales     = 208, 232, 256, 264
)

// What becomes of a job's results.
const (
	store = iota
	stream
	multiply
)

// A writer writes one tile function.
type writer struct {
	*plan
	shape
	f *vector.Func

	job, stride, mode vector.Int
	ahead             vector.Int            // a cursor at what to prefetch for later jobs
	slots             [tape.Pair]vector.Int // cursors at the uniforms and the two panels
	norms             [tape.Pair]vector.Int // cursors at the two panels of norms, where the job has them
	total             vector.Vec            // of all that is stored: finite if they all are

	scaled bool // the uniforms are Job.Scales, and stand for the metric
}

func writeTile(f *vector.Func, p *plan, s shape) {
	w := &writer{plan: p, shape: s, f: f, job: f.WordParam("job", "*Job")}
	w.slots[tape.Uniform] = f.LoadInt(w.job, jobUniform, "job.Uniform")
	w.slots[tape.Left] = f.LoadInt(w.job, jobX, "job.X")
	w.stride = f.LoadInt(w.job, jobStride, "job.Stride")
	out, rows := f.LoadInt(w.job, jobOut, "job.Out"), f.LoadInt(w.job, jobRows, "job.Rows")
	w.chooseMode(out)
	w.total = f.Zeros(1)

	if p.Distance == rt.NoDistance {
		w.allRows(out, rows)
	} else {
		norms := f.LoadInt(w.job, jobXNorms, "job.XNorms")
		f.If(vector.HasBits(norms, -1), func() {
			f.Comment("The distance comes from norms, wherever that does not cancel.")
			short := *w
			short.norms[tape.Left] = norms
			short.allRows(out, rows)
		}, func() { w.allRows(out, rows) })
	}
	if w.streams() {
		f.If(vector.HasBits(w.mode, stream), f.Fence, nil)
	}
	f.ReturnFinite(w.total)
}

// allRows does a whole panel of x at once, if there is a register tile, and
// anything less row by row.
func (w *writer) allRows(out, rows vector.Int) {
	f := w.f
	rowByRow := func() {
		f.Loop("row", rows, func() {
			w.panels(out, 1, 1)
			f.Advance(w.slots[tape.Left], 1)
			if w.shortcut() {
				f.Advance(w.norms[tape.Left], 1)
			}
			f.If(vector.Differs(w.mode, multiply), func() { f.SetInt(out, f.Offset(out, w.stride)) }, func() { f.Advance(out, 1) })
		})
	}
	if w.group == 0 {
		rowByRow()
	} else {
		f.If(vector.Differs(rows, w.rows), rowByRow, func() { w.panels(out, w.rows, w.group) })
	}
}

// streams reports whether bypassing the cache pays. It was measured to lose
// when each row gets a single cache line at a time.
func (w *writer) streams() bool { return w.vectors*w.f.Target.Bytes > vector.CacheLine }

func (w *writer) chooseMode(out vector.Int) {
	f := w.f
	f.Comment("The mode is %d to store, %d to stream whole cache lines, and %d to multiply by job.V.", store, stream, multiply)
	w.mode = f.Int(store)
	become := func(mode int) func() { return func() { f.SetInt(w.mode, f.Int(mode)) } }
	if w.streams() {
		f.If(vector.HasBits(f.LoadInt(w.job, jobStream, "job.Stream"), 1), become(stream), nil)
		f.If(vector.HasBits(out, vector.CacheLine-1), become(store), nil)
		f.If(vector.HasBits(w.stride, vector.CacheLine/f.Precision.Bytes()-1), become(store), nil)
	}
	f.If(vector.HasBits(f.LoadInt(w.job, jobV, "job.V"), -1), become(multiply), nil)
}

// width returns how far apart neighbouring slots of a stage are.
func (w *writer) width(stage tape.Stage) int {
	return [...]int{tape.Uniform: 1, tape.Left: w.rows, tape.Right: w.vectors * w.f.Lanes()}[stage]
}

// panels meets so many rows with every panel of y, a group of rows at a time.
func (w *writer) panels(first vector.Int, rows, group int) {
	f, cols := w.f, w.width(tape.Right)
	w.slots[tape.Right] = f.LoadInt(w.job, jobY, "job.Y")
	if rows > 1 {
		w.ahead = f.Offset(w.slots[tape.Right], f.LoadInt(w.job, jobAhead, "job.Ahead"))
	}
	tiled := w.tiled
	if w.shortcut() {
		tiled, w.norms[tape.Right] = w.withNorms, f.LoadInt(w.job, jobYNorms, "job.YNorms")
	}
	out, weights, sums := f.Cursor(first), f.LoadInt(w.job, jobV, "job.V"), f.Zeros(rows)
	f.Loop("panel", f.LoadInt(w.job, jobPanels, "job.Panels"), func() {
		tile := make([]vector.Vec, len(tiled))
		for i, id := range tiled {
			if w.shortcut() && w.Guarded[id] {
				tile[i] = w.cheaperSum(id, rows)
			} else {
				tile[i] = w.newScope(0, rows).reduce(id, 1)
			}
		}
		dst := f.Cursor(out)
		for top := 0; top < rows; top += group {
			if rows > 1 {
				f.Comment("Rows %d to %d of the tile.", top, top+group-1)
			}
			s := w.newScope(top, group)
			for i, id := range tiled {
				part := tile[i][top*w.vectors:][:group*w.vectors]
				if w.shortcut() && w.Guarded[id] {
					part = s.guardedDistance(id, part)
				}
				s.values[id] = part
			}
			w.deliver(s.value(w.Outputs[0].Value).Spread(group*w.vectors), dst, weights, sums[top:top+group])
		}
		f.Advance(out, cols)
		f.Advance(weights, cols)
		if w.shortcut() {
			f.Advance(w.norms[tape.Right], 2*cols)
		}
		all := w.Slots[tape.Right].Size
		f.SetInt(w.slots[tape.Right], w.variablePart(tape.Right, all))
		f.Advance(w.slots[tape.Right], all.Const*cols)
	})
	f.If(vector.HasBits(w.mode, multiply), func() {
		for row := range rows {
			f.StoreSum(first, row, sums[row:row+1])
		}
	}, nil)
}

// deliver writes rows of results at the cursor dst, or adds their products with
// the weights to sums.
func (w *writer) deliver(results vector.Vec, dst, weights vector.Int, sums vector.Vec) {
	f := w.f
	row := func(i int) vector.Vec { return results[i*w.vectors:][:w.vectors] }
	write := func(put func(vector.Int, int, vector.Vec)) func() {
		return func() {
			for i := range sums {
				put(dst, 0, row(i))
				f.SetInt(dst, f.Offset(dst, w.stride))
			}
		}
	}
	f.If(vector.Differs(w.mode, multiply), func() {
		if w.streams() {
			f.If(vector.Differs(w.mode, stream), write(f.Store), write(f.Stream))
		} else {
			write(f.Store)()
		}
		f.Set(w.total, f.Add(w.total, f.Total(results)))
	}, func() {
		for j := range w.vectors {
			weight := f.Load(weights, j*f.Lanes(), 1)
			for i := range sums {
				f.Set(sums[i:i+1], f.MulAdd(row(i)[j:j+1], weight, sums[i:i+1]))
			}
		}
	})
}

// place returns where a value lies among its stage's slots.
func (w *writer) place(id tape.ID) schedule.Place {
	if w.scaled && id == w.Metric {
		return schedule.Place{}
	}
	return w.Places[id]
}

// variablePart returns the address of a place in a stage's slots, but for its constant.
func (w *writer) variablePart(stage tape.Stage, at schedule.Place) vector.Int {
	address := w.slots[stage]
	for i, scale := range at.Scales {
		if scale != 0 {
			address = w.f.Offset(address, w.f.Linear(w.variable(i), scale*w.width(stage), 0))
		}
	}
	return address
}

func (w *writer) variable(i int) vector.Int {
	return w.f.LoadInt(w.f.LoadInt(w.job, jobVars, "job.Vars"), 8*i, fmt.Sprintf("job.Vars[%d]", i))
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/internal/files/csr"
	"github.com/kexpr/kexpr/internal/files/datafile"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/learn"
)

// pairFlags are what gram and matvec share.
type pairFlags struct {
	programFlags
	X       string `arg:"" help:"The points of the rows: a table, .npy or LIBSVM file, or - for standard input."`
	Y       string `arg:"" optional:"" help:"The points of the columns. By default, those of X."`
	Rows    string `placeholder:"A:B" help:"Compute only rows A to B, counted from 0 and without B. Either may be left out."`
	Float32 bool   `name:"float32" xor:"precision" help:"Round the data to float32, and compute and write in it."`
	threadsFlag
	scalingFlag
	deviceFlags
	outputFlags
	dataFlags
}

// A task is a kernel, its data and the rows that are wanted.
type task struct {
	program *ast.Program
	kernel  *eval.Kernel
	card    learn.Device  // nil for the processor
	x, y    *dataset.Data // the same for one data set
	lo, hi  int
}

func (f *pairFlags) task(s *session, otherInputs ...string) (t task, err error) {
	if err := f.checkOutput(append(otherInputs, f.file(), f.X, f.Y)...); err != nil {
		return t, err
	}
	if t.program, err = f.program(); err != nil {
		return t, err
	}
	if t.kernel, err = eval.Compile(t.program, eval.Threads(f.Threads)); err != nil {
		return t, f.inProgram(err)
	}
	if t.card, err = f.card(); err != nil {
		return t, err
	}
	f.compressed = true
	if t.x, t.y, err = f.readPair(s, f.X, f.Y); err != nil {
		return t, err
	}
	if err := cmp.Or(f.scale(t.x, t.y), t.storeAlike()); err != nil {
		return t, err
	}
	t.lo, t.hi, err = parseRows(f.Rows, t.x)
	return t, err
}

func parseRows(text string, x *dataset.Data) (lo, hi int, err error) {
	rows := x.Places.Rows
	ends := [2]int{0, rows}
	from, to, ok := strings.Cut(text, ":")
	for i, end := range []string{from, to} {
		if end = strings.TrimSpace(end); end != "" {
			if ends[i], err = strconv.Atoi(end); err != nil || !ok || ends[i] < 0 {
				return 0, 0, fmt.Errorf("--rows %s: expected A:B with whole numbers from 0, as in 100:200", text)
			}
		}
	}
	switch lo, hi = ends[0], ends[1]; {
	case lo >= rows || hi > rows:
		return 0, 0, fmt.Errorf("--rows %s: %s has only %d rows", text, x.Name, rows)
	case lo >= hi:
		return 0, 0, fmt.Errorf("--rows %s: that leaves no row, since B is not included", text)
	}
	return lo, hi, nil
}

// spec describes the task's result.
func (f *pairFlags) spec(s *session, t task, cols int) datafile.Spec {
	spec := datafile.Spec{Rows: t.hi - t.lo, Cols: cols, Float32: f.Float32, Names: f.header(t.x, cols, numbered("k"))}
	if labels := f.rowLabels(s, t.x, t.y); labels != nil {
		spec.Labels = labels[t.lo:t.hi]
	}
	return spec
}

// A table is a matrix that knows where its rows came from.
type table[T rt.Float] struct {
	rt.Matrix[T]
	where  func(row int) string
	sparse *csr.Matrix // if not nil, Matrix has just the rows, and as many columns as a row has entries
}

func tableOf(d *dataset.Data) *table[float64] {
	if d.Rows != nil {
		return &table[float64]{rt.Dense[float64](nil, d.Rows.Rows, 1+d.Rows.Entries()/d.Rows.Rows), d.Where, d.Rows}
	}
	raw := d.X.RawMatrix()
	return &table[float64]{Matrix: rt.Dense(raw.Data, raw.Rows, raw.Cols), where: d.Where}
}

// rows returns rows lo to hi, one after another.
func (t *table[T]) rows(lo, hi int) []T { return t.Data[lo*t.Cols : hi*t.Cols] }

// pointSets are the points of the rows and of the columns. For one data set, y is x.
type pointSets[T rt.Float] struct{ x, y *table[T] }

func (t task) points() pointSets[float64] {
	if x := tableOf(t.x); t.x == t.y {
		return pointSets[float64]{x, x}
	}
	return pointSets[float64]{tableOf(t.x), tableOf(t.y)}
}

// locate names the places in the files for an error about the rows of x from top on.
func (p pointSets[T]) locate(err error, top int) error {
	if bad, ok := errors.AsType[*eval.NotFiniteError](err); ok {
		if bad.Row += top; bad.Col < 0 {
			return fmt.Errorf("%s: %w", p.x.where(bad.Row), err)
		}
		return fmt.Errorf("%s and %s: %w", p.x.where(bad.Row), p.y.where(bad.Col), err)
	}
	if bad, ok := errors.AsType[*eval.InputError](err); ok {
		source := p.y
		if bad.Name == "x" {
			source, bad.Row = p.x, bad.Row+top
		}
		return fmt.Errorf("%s: %w", source.where(bad.Row), err)
	}
	return err
}

// writeRows writes a little at a time, since digits are slow and Ctrl-C must not wait.
func writeRows[T rt.Float](s *session, w *datafile.Writer, rows []T, cols int) error {
	for part := range slices.Chunk(rows, max(1, 1<<20/cols)*cols) {
		if err := cmp.Or(datafile.Write(w, part), s.ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

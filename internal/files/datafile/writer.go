package datafile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/libsvm"
	"github.com/kexpr/kexpr/internal/files/npy"
	"github.com/kexpr/kexpr/internal/files/scan"
	"github.com/kexpr/kexpr/internal/files/table"
	"github.com/kexpr/kexpr/internal/rt"
)

// chunkValues is about how many values one goroutine formats at a time.
const chunkValues = 1 << 14

// A Spec describes the matrix that a [Writer] is to write.
type Spec struct {
	Format     Format
	Rows, Cols int
	Float32    bool     // the rows are of float32
	Names      []string // a header for CSV and TSV, which starts with the labels' name if there are any; or nil
	Labels     []string // one to start each of the Rows, or nil. LIBSVM's are numbers, and 0 for nil; .npy has none
	Serial     int      // for LIBSVM, the first row's number in a precomputed kernel, from 1; 0 for plain rows
}

// A Writer streams a matrix, some rows at a time.
type Writer struct {
	spec    Spec
	out     *bufio.Writer
	written int      // rows
	buffers [][]byte // one for each goroutine
}

// NewWriter starts a matrix on w. Nothing reaches w before the first rows do.
func NewWriter(w io.Writer, spec Spec) (*Writer, error) {
	if spec.Cols < 1 || spec.Labels != nil && len(spec.Labels) != spec.Rows {
		return nil, fmt.Errorf("cannot write %d by %d values with %d labels", spec.Rows, spec.Cols, len(spec.Labels))
	}
	if at := slices.IndexFunc(spec.Labels, func(label string) bool { return !libsvm.IsLabel(label) }); at >= 0 && spec.Format == LIBSVM {
		return nil, fmt.Errorf("LIBSVM's labels are numbers, and %q is not one", spec.Labels[at])
	}
	m := &Writer{spec: spec, out: bufio.NewWriterSize(w, 64<<10), buffers: make([][]byte, runtime.GOMAXPROCS(0))}
	switch {
	case spec.Format == NPY:
		_, err := m.out.Write(npy.Header(spec.Rows, spec.Cols, m.bits()/8))
		return m, err
	case spec.Format != LIBSVM && spec.Names != nil:
		return m, m.writeCells(spec.Names)
	}
	return m, nil
}

func (w *Writer) bits() int {
	if w.spec.Float32 {
		return 32
	}
	return 64
}

// WriteText writes a row of labels. A .npy file takes only those that are numbers.
func (w *Writer) WriteText(cells ...string) error {
	if w.spec.Format == CSV || w.spec.Format == TSV {
		if w.spec.Labels != nil {
			cells = append([]string{w.spec.Labels[w.written]}, cells...)
		}
		w.written++
		return w.writeCells(cells)
	}
	values := make([]float64, len(cells))
	for i, text := range cells {
		var ok bool
		if values[i], ok = scan.ParsePlain([]byte(text), '.'); !ok {
			return fmt.Errorf("the label %q is text, which only CSV and TSV can hold", text)
		}
	}
	return Write(w, values)
}

// WriteMissing writes a row of NA, which is NaN in a .npy file.
func (w *Writer) WriteMissing() error {
	switch {
	case w.spec.Format == LIBSVM:
		return errors.New("LIBSVM's format cannot hold a row with missing values")
	case w.spec.Format != NPY:
		return w.WriteText(slices.Repeat([]string{"NA"}, w.spec.Cols)...)
	case w.spec.Float32:
		return Write(w, slices.Repeat([]float32{float32(math.NaN())}, w.spec.Cols))
	}
	return Write(w, slices.Repeat([]float64{math.NaN()}, w.spec.Cols))
}

// Close flushes the matrix, and fails if it did not get all of its rows.
func (w *Writer) Close() error {
	if w.written != w.spec.Rows {
		return fmt.Errorf("wrote %s of %d", fault.Count(w.written, "row"), w.spec.Rows)
	}
	return w.out.Flush()
}

func (w *Writer) writeCells(cells []string) error {
	_, err := w.out.Write(table.AppendCells(w.out.AvailableBuffer(), cells, w.spec.Format.delimiter()))
	return err
}

// Write writes whole rows, which lie one after another in values.
func Write[T rt.Float](w *Writer, values []T) error {
	cols, size := w.spec.Cols, int(unsafe.Sizeof(values[0]))
	if len(values)%cols != 0 || len(values)/cols > w.spec.Rows-w.written || 8*size != w.bits() {
		return fmt.Errorf("%d values of %d bits are not the next rows of this matrix", len(values), 8*size)
	}
	if w.spec.Format != NPY {
		return writeLines(w, values)
	}
	w.written += len(values) / cols
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return binary.Write(w.out, binary.LittleEndian, values)
	}
	_, err := w.out.Write(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*size))
	return err
}

// writeLines formats on every core, since digits cost more than most kernels do.
func writeLines[T rt.Float](w *Writer, values []T) error {
	cols := w.spec.Cols
	chunks := slices.Collect(slices.Chunk(values, max(1, chunkValues/cols)*cols))
	for round := range slices.Chunk(chunks, len(w.buffers)) {
		var group sync.WaitGroup
		for i, chunk := range round {
			first := w.written
			format := func() { w.buffers[i] = appendLines(w.buffers[i][:0], &w.spec, chunk, first) }
			if w.written += len(chunk) / cols; i < len(round)-1 {
				group.Go(format)
			} else {
				format()
			}
		}
		group.Wait()
		for _, buffer := range w.buffers[:len(round)] {
			if _, err := w.out.Write(buffer); err != nil {
				return err
			}
		}
	}
	return nil
}

func appendLines[T rt.Float](text []byte, spec *Spec, values []T, index int) []byte {
	bits := 8 * int(unsafe.Sizeof(values[0]))
	for row := range slices.Chunk(values, spec.Cols) {
		if spec.Format != LIBSVM {
			if spec.Labels != nil {
				text = table.AppendCells(text, spec.Labels[index:index+1], spec.Format.delimiter())
				text[len(text)-1], index = spec.Format.delimiter(), index+1
			}
			text = table.AppendRow(text, row, bits, spec.Format.delimiter())
			continue
		}
		label, serial := "0", 0
		if spec.Labels != nil {
			label = spec.Labels[index]
		}
		if spec.Serial > 0 {
			serial = spec.Serial + index
		}
		text = libsvm.AppendRow(text, row, bits, label, serial)
		index++
	}
	return text
}

// Package npy reads and writes NumPy's .npy arrays.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/scan"
)

// The format is read here and not by npyio, which lacks version 3 and float16,
// allocates whatever a header asks for, and panics on a damaged one.

const (
	Magic     = "\x93NUMPY"
	maxHeader = 1 << 20 // a matrix's header is about 128 bytes
	maxValues = 1 << 48 // keeps sizes in bytes far from overflow
)

// An array is what a .npy header describes.
type array struct {
	rows, cols int
	fortran    bool
	size       int // of one value
	decode     func([]byte) float64
	offset     int64 // of the values
}

var (
	typeKey  = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?)(\w)(\d*)[^'"]*['"]|\[)`)
	orderKey = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeKey = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)

	refused = map[string]string{
		"": "records (a structured array)", "V": "records or raw bytes", "c": "complex numbers", "O": "Python objects",
		"U": "strings", "S": "strings", "M": "dates (datetime64)", "m": "durations (timedelta64)", "f": "long doubles",
	}

	errHeader = errors.New("the .npy header is damaged or cut off")
)

// Read reads an array of one or two axes into d.
func Read(d *dataset.Data, src *scan.Source, req dataset.Request) error {
	a, err := readHeader(src)
	if err != nil {
		return err
	}
	values, err := a.readValues(src)
	if err != nil {
		return err
	}
	h := dataset.PlainHeading(a.cols)
	s, err := h.Choose(req, d)
	if err != nil {
		return err
	}
	d.Layout = h.Layout(s)
	kept := values[:0] // rows only move up, unless columns are picked or transposed
	if a.fortran || d.Picked != nil {
		kept = make([]float64, 0, a.rows*d.Width)
	}
	rowStep, colStep := a.cols, 1
	if a.fortran {
		rowStep, colStep = 1, a.rows
	}
	d.Places.Unit = "row"
	for i := range a.rows {
		if kept, err = addRow(d, kept, values[i*rowStep:], colStep, s, req); err != nil {
			return fmt.Errorf("row %d, %w", i, err)
		}
	}
	if err := d.CountRows(); err != nil {
		return err
	}
	d.X = mat.NewDense(d.Places.Rows, d.Width, kept)
	return nil
}

// addRow appends the selected values of a row whose columns are step apart.
func addRow(d *dataset.Data, kept, row []float64, step int, s dataset.Selection, req dataset.Request) ([]float64, error) {
	start, gap := len(kept), -1
	for _, at := range s.Columns {
		value := row[at*step]
		if math.IsInf(value, 0) {
			return nil, fmt.Errorf("column %d: %v is not a finite number", at, value)
		}
		if math.IsNaN(value) && gap < 0 {
			gap = at
		}
		kept = append(kept, value)
	}
	label := ""
	if s.Label >= 0 {
		if value := row[s.Label*step]; !math.IsNaN(value) {
			label = string(scan.AppendNumber(nil, value, 64))
		} else if req.Like == nil {
			gap = s.Label
		}
	}
	switch {
	case gap >= 0 && !req.DropMissing:
		return nil, fmt.Errorf("column %d: %w", gap, dataset.MissingValue("NaN"))
	case gap >= 0:
		d.Drop()
		return kept[:start], nil
	case s.Label >= 0:
		d.Labels = append(d.Labels, label)
	}
	d.Places.Add(d.Places.Rows + len(d.Dropped))
	return kept, nil
}

func readHeader(r io.Reader) (*array, error) {
	var start [len(Magic) + 2]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return nil, errHeader
	}
	var length [4]byte
	lengthSize := 4
	switch major := start[len(Magic)]; major {
	case 1:
		lengthSize = 2
	case 2, 3:
	default:
		return nil, fmt.Errorf("version %d of the .npy format is not known", major)
	}
	_, err := io.ReadFull(r, length[:lengthSize])
	size := binary.LittleEndian.Uint32(length[:])
	if err != nil || size > maxHeader {
		return nil, errHeader
	}
	header := make([]byte, size)
	if _, err := io.ReadFull(r, header); err != nil {
		return nil, errHeader
	}
	a := &array{offset: int64(len(start) + lengthSize + len(header))}
	return a, a.parseHeader(string(header))
}

func (a *array) parseHeader(header string) error {
	dtype, order, shape := typeKey.FindStringSubmatch(header), orderKey.FindStringSubmatch(header), shapeKey.FindStringSubmatch(header)
	if dtype == nil || order == nil || shape == nil {
		return errHeader
	}
	a.fortran = order[1] == "True"
	a.size, _ = strconv.Atoi(dtype[3])
	if a.decode = decoder(dtype[2]+dtype[3], dtype[1] == ">"); a.decode == nil {
		what, known := refused[dtype[2]]
		if !known {
			what = "values of type " + fault.Shorten(dtype[2]+dtype[3])
		}
		return fmt.Errorf("the array holds %s; only floats, integers and bool are read, so convert it with astype(float)", what)
	}
	axes := strings.FieldsFunc(shape[1], func(r rune) bool { return r < '0' || r > '9' })
	if len(axes) != 1 && len(axes) != 2 {
		return fmt.Errorf("the array has shape (%s), which is %d axes; points need 1 or 2, so reshape it to a row a point", fault.Shorten(shape[1]), len(axes))
	}
	rows, errRows := strconv.Atoi(axes[0])
	cols, errCols := strconv.Atoi(append(axes, "1")[1])
	switch {
	case errRows != nil, errCols != nil, cols > 0 && int64(rows) > maxValues/int64(cols):
		return fmt.Errorf("the header promises shape (%s), which is more than the file holds", fault.Shorten(shape[1]))
	case rows == 0, cols == 0:
		return fmt.Errorf("the array has shape (%s), so it is empty", shape[1])
	}
	a.rows, a.cols = rows, cols
	return nil
}

// decoder returns nil for a type that is not read.
func decoder(dtype string, bigEndian bool) func([]byte) float64 {
	var order binary.ByteOrder = binary.LittleEndian
	if bigEndian {
		order = binary.BigEndian
	}
	return map[string]func([]byte) float64{
		"f8": func(b []byte) float64 { return math.Float64frombits(order.Uint64(b)) },
		"f4": func(b []byte) float64 { return float64(math.Float32frombits(order.Uint32(b))) },
		"f2": func(b []byte) float64 { return halfFloat(order.Uint16(b)) },
		"i8": func(b []byte) float64 { return float64(int64(order.Uint64(b))) },
		"i4": func(b []byte) float64 { return float64(int32(order.Uint32(b))) },
		"i2": func(b []byte) float64 { return float64(int16(order.Uint16(b))) },
		"i1": func(b []byte) float64 { return float64(int8(b[0])) },
		"u8": func(b []byte) float64 { return float64(order.Uint64(b)) },
		"u4": func(b []byte) float64 { return float64(order.Uint32(b)) },
		"u2": func(b []byte) float64 { return float64(order.Uint16(b)) },
		"u1": func(b []byte) float64 { return float64(b[0]) },
		"b1": func(b []byte) float64 { return float64(min(b[0], 1)) },
	}[dtype]
}

// halfFloat decodes IEEE 754 binary16.
func halfFloat(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&0x1f), float64(bits&0x3ff)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 0x1f:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

// readValues trusts the header only as far as the file bears it out: a stream,
// whose size is unknown, gets memory as its data arrives.
func (a *array) readValues(src *scan.Source) ([]float64, error) {
	total := a.rows * a.cols
	promised := int64(total) * int64(a.size)
	mismatch := func(held string) error {
		return fmt.Errorf("the header promises %d by %d values in %d bytes, but the file holds %s", a.rows, a.cols, promised, held)
	}
	var values dataset.Pile[float64]
	if src.Size >= 0 {
		if held := src.Size - a.offset; held < promised {
			return nil, mismatch(fmt.Sprintf("only %d", held))
		}
		values.Reserve(total)
	}
	chunk := make([]float64, min(total, 1<<13))
	raw := make([]byte, len(chunk)*a.size)
	for values.Len < total {
		chunk = chunk[:min(len(chunk), total-values.Len)]
		n, err := io.ReadFull(src, raw[:len(chunk)*a.size])
		if err == io.EOF || err == io.ErrUnexpectedEOF {
			return nil, mismatch(fmt.Sprintf("only %d", values.Len*a.size+n))
		} else if err != nil {
			return nil, err
		}
		for i := range chunk {
			chunk[i] = a.decode(raw[i*a.size:])
		}
		values.Add(chunk...)
	}
	if _, err := src.ReadByte(); err == nil {
		return nil, mismatch("more; save one array to a file")
	} else if err != io.EOF {
		return nil, err
	}
	return values.Slice(), nil
}

// Header is a version 1 header, padded so that the values are aligned.
func Header(rows, cols, size int) []byte {
	const prefix, alignment = len(Magic) + 4, 64
	text := fmt.Sprintf("{'descr': '<f%d', 'fortran_order': False, 'shape': (%d, %d), }", size, rows, cols)
	text += strings.Repeat(" ", alignment-1-(prefix+len(text))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(text))), text...)
}

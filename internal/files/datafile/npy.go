package datafile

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
)

// The format is read here and not by npyio, which lacks version 3 and float16,
// allocates whatever a header asks for, and panics on a damaged one.

const (
	npyMagic     = "\x93NUMPY"
	maxNPYHeader = 1 << 20 // a matrix's header is about 128 bytes
	maxNPYValues = 1 << 48 // keeps sizes in bytes far from overflow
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
	npyType  = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?)(\w)(\d*)[^'"]*['"]|\[)`)
	npyOrder = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)

	npyRefused = map[string]string{
		"": "records (a structured array)", "V": "records or raw bytes", "c": "complex numbers", "O": "Python objects",
		"U": "strings", "S": "strings", "M": "dates (datetime64)", "m": "durations (timedelta64)", "f": "long doubles",
	}

	errNPYHeader = errors.New("the .npy header is damaged or cut off")
)

// readNPY reads an array of one or two axes into d.
func readNPY(d *Data, src *source, req request) error {
	a, err := readNPYHeader(src)
	if err != nil {
		return err
	}
	values, err := a.readValues(src)
	if err != nil {
		return err
	}
	h := plainHeading(a.cols)
	s, err := h.choose(req, d)
	if err != nil {
		return err
	}
	d.Layout = h.layout(s)
	kept := values[:0] // rows only move up, unless columns are picked or transposed
	if a.fortran || d.Picked != nil {
		kept = make([]float64, 0, a.rows*d.Width)
	}
	rowStep, colStep := a.cols, 1
	if a.fortran {
		rowStep, colStep = 1, a.rows
	}
	d.places.unit = "row"
	for i := range a.rows {
		if kept, err = addNPYRow(d, kept, values[i*rowStep:], colStep, s, req); err != nil {
			return fmt.Errorf("row %d, %w", i, err)
		}
	}
	if err := d.countRows(); err != nil {
		return err
	}
	d.X = mat.NewDense(d.places.rows, d.Width, kept)
	return nil
}

// addNPYRow appends the selected values of a row whose columns are step apart.
func addNPYRow(d *Data, kept, row []float64, step int, s selection, req request) ([]float64, error) {
	start, gap := len(kept), -1
	for _, at := range s.columns {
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
	if s.label >= 0 {
		if value := row[s.label*step]; !math.IsNaN(value) {
			label = string(AppendNumber(nil, value, 64))
		} else if req.like == nil {
			gap = s.label
		}
	}
	switch {
	case gap >= 0 && !req.DropMissing:
		return nil, fmt.Errorf("column %d: %w", gap, missingValue("NaN"))
	case gap >= 0:
		d.drop()
		return kept[:start], nil
	case s.label >= 0:
		d.Labels = append(d.Labels, label)
	}
	d.places.add(d.places.rows + len(d.Dropped))
	return kept, nil
}

func readNPYHeader(r io.Reader) (*array, error) {
	var start [len(npyMagic) + 2]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return nil, errNPYHeader
	}
	var length [4]byte
	lengthSize := 4
	switch major := start[len(npyMagic)]; major {
	case 1:
		lengthSize = 2
	case 2, 3:
	default:
		return nil, fmt.Errorf("version %d of the .npy format is not known", major)
	}
	_, err := io.ReadFull(r, length[:lengthSize])
	size := binary.LittleEndian.Uint32(length[:])
	if err != nil || size > maxNPYHeader {
		return nil, errNPYHeader
	}
	header := make([]byte, size)
	if _, err := io.ReadFull(r, header); err != nil {
		return nil, errNPYHeader
	}
	a := &array{offset: int64(len(start) + lengthSize + len(header))}
	return a, a.parseHeader(string(header))
}

func (a *array) parseHeader(header string) error {
	dtype, order, shape := npyType.FindStringSubmatch(header), npyOrder.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
	if dtype == nil || order == nil || shape == nil {
		return errNPYHeader
	}
	a.fortran = order[1] == "True"
	a.size, _ = strconv.Atoi(dtype[3])
	if a.decode = npyDecoder(dtype[2]+dtype[3], dtype[1] == ">"); a.decode == nil {
		what, known := npyRefused[dtype[2]]
		if !known {
			what = "values of type " + shorten(dtype[2]+dtype[3])
		}
		return fmt.Errorf("the array holds %s; only floats, integers and bool are read, so convert it with astype(float)", what)
	}
	axes := strings.FieldsFunc(shape[1], func(r rune) bool { return r < '0' || r > '9' })
	if len(axes) != 1 && len(axes) != 2 {
		return fmt.Errorf("the array has shape (%s), which is %d axes; points need 1 or 2, so reshape it to a row a point", shorten(shape[1]), len(axes))
	}
	rows, errRows := strconv.Atoi(axes[0])
	cols, errCols := strconv.Atoi(append(axes, "1")[1])
	switch {
	case errRows != nil, errCols != nil, cols > 0 && int64(rows) > maxNPYValues/int64(cols):
		return fmt.Errorf("the header promises shape (%s), which is more than the file holds", shorten(shape[1]))
	case rows == 0, cols == 0:
		return fmt.Errorf("the array has shape (%s), so it is empty", shape[1])
	}
	a.rows, a.cols = rows, cols
	return nil
}

// npyDecoder returns nil for a type that is not read.
func npyDecoder(dtype string, bigEndian bool) func([]byte) float64 {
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
func (a *array) readValues(src *source) ([]float64, error) {
	total := a.rows * a.cols
	promised := int64(total) * int64(a.size)
	mismatch := func(held string) error {
		return fmt.Errorf("the header promises %d by %d values in %d bytes, but the file holds %s", a.rows, a.cols, promised, held)
	}
	var values pile[float64]
	if src.size >= 0 {
		if held := src.size - a.offset; held < promised {
			return nil, mismatch(fmt.Sprintf("only %d", held))
		}
		values.reserve(total)
	}
	chunk := make([]float64, min(total, 1<<13))
	raw := make([]byte, len(chunk)*a.size)
	for values.len < total {
		chunk = chunk[:min(len(chunk), total-values.len)]
		n, err := io.ReadFull(src, raw[:len(chunk)*a.size])
		if err == io.EOF || err == io.ErrUnexpectedEOF {
			return nil, mismatch(fmt.Sprintf("only %d", values.len*a.size+n))
		} else if err != nil {
			return nil, err
		}
		for i := range chunk {
			chunk[i] = a.decode(raw[i*a.size:])
		}
		values.add(chunk...)
	}
	if _, err := src.ReadByte(); err == nil {
		return nil, mismatch("more; save one array to a file")
	} else if err != io.EOF {
		return nil, err
	}
	return values.slice(), nil
}

// npyHeader is a version 1 header, padded so that the values are aligned.
func npyHeader(rows, cols, size int) []byte {
	const prefix, alignment = len(npyMagic) + 4, 64
	text := fmt.Sprintf("{'descr': '<f%d', 'fortran_order': False, 'shape': (%d, %d), }", size, rows, cols)
	text += strings.Repeat(" ", alignment-1-(prefix+len(text))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(text))), text...)
}

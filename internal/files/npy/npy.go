// Package npy reads and writes NumPy's .npy arrays.
package npy

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/scan"
	"github.com/kexpr/kexpr/internal/memory"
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
	if held := src.Size - a.offset; src.Size >= 0 && held < a.bytes() {
		return a.mismatch(fmt.Sprint("only ", held))
	}
	values := &stream{array: a, src: src}
	next := values.read
	if a.fortran && a.rows > 1 && a.cols > 1 {
		if next, err = values.transposed(); err != nil {
			return err
		}
	}
	if err := (dataset.Array{Rows: a.rows, Cols: a.cols, Next: next}).Read(d, req); err != nil {
		return err
	}
	if _, err := src.ReadByte(); err != io.EOF {
		return cmp.Or(err, a.mismatch("more; save one array to a file"))
	}
	return nil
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

func (a *array) bytes() int64 { return int64(a.rows) * int64(a.cols) * int64(a.size) }

func (a *array) mismatch(held string) error {
	return fmt.Errorf("the header promises %d by %d values in %d bytes, but the file holds %s", a.rows, a.cols, a.bytes(), held)
}

// A stream gives an array's values in the order of its file.
type stream struct {
	*array
	src  *scan.Source
	done int64 // bytes
}

func (s *stream) read(values []float64) error {
	for chunk := range slices.Chunk(values, s.src.Reader.Size()/s.size) {
		raw, err := s.src.Peek(len(chunk) * s.size)
		if s.done += int64(len(raw)); err == io.EOF {
			return s.mismatch(fmt.Sprint("only ", s.done))
		} else if err != nil {
			return err
		}
		for i := range chunk {
			chunk[i] = s.decode(raw[i*s.size:])
		}
		_, _ = s.src.Discard(len(raw)) // they are in the buffer
	}
	return nil
}

// transposed reads all of a file that goes column by column, and gives its rows.
func (s *stream) transposed() (func(row []float64) error, error) {
	if err := memory.CheckMatrix(s.rows, s.cols); err != nil {
		return nil, err
	}
	values := make([]float64, s.rows*s.cols)
	return dataset.ByColumns(values, s.rows), s.read(values)
}

// Header is a version 1 header, padded so that the values are aligned.
func Header(rows, cols, size int) []byte {
	const prefix, alignment = len(Magic) + 4, 64
	text := fmt.Sprintf("{'descr': '<f%d', 'fortran_order': False, 'shape': (%d, %d), }", size, rows, cols)
	text += strings.Repeat(" ", alignment-1-(prefix+len(text))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(text))), text...)
}

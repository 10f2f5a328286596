// Package scan reads what the formats share: a file's bytes, and in text its
// encoding, lines, cells and numbers.
package scan

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const (
	gzipMagic = "\x1f\x8b"
	utf8BOM   = "\ufeff"
	headSize  = 512 // enough of a file to tell its kind and encoding
)

// foreignFormats are those that users try, by their first bytes.
var foreignFormats = []struct{ magic, advice string }{
	{"PK\x03\x04", "a zip archive, as .xlsx, .ods and .npz files are; save the sheet as CSV, or the array with numpy.save"},
	{"\xd0\xcf\x11\xe0", "an Excel workbook; save the sheet as CSV"},
	{"PAR1\x15", "a Parquet file; save it as CSV or .npy"},
	{"\x89HDF", "an HDF5 file; save it as CSV or .npy"},
	{"MATLAB 5", "a MATLAB file; save it as CSV"},
	{"CDF\x01", "a NetCDF file; save it as CSV or .npy"},
	{"CDF\x02", "a NetCDF file; save it as CSV or .npy"},
	{"ARROW1\x00", "an Arrow or Feather file; save it as CSV or .npy"},
	{"SQLite format", "an SQLite database; export a table as CSV"},
	{"\x80\x04\x95", "a Python pickle; save the array with numpy.save"},
	{"\x80\x05\x95", "a Python pickle; save the array with numpy.save"},
	{"RDX3\n", "an R workspace; save the table with write.csv"},
	{"X\n\x00\x00\x00", "an R object (.rds); save the table with write.csv"},
	{"$FL2@", "an SPSS file; save it as CSV"},
	{"<stata_dta>", "a Stata file; export it as CSV"},
	{"BZh91AY", "compressed with bzip2; pipe it through bzcat and name the file -"},
	{"\xfd7zXZ", "compressed with xz; pipe it through xzcat and name the file -"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd; pipe it through zstdcat and name the file -"},
}

// A Source is a file's bytes, decompressed.
type Source struct {
	*bufio.Reader
	Size  int64 // -1 for a stream
	Close func() error
}

// Open opens the file at path, or stdin for "-". Its reads fail once ctx is cancelled.
func Open(ctx context.Context, path string, stdin io.Reader) (*Source, error) {
	src := &Source{Size: -1, Close: func() error { return nil }}
	raw := cmp.Or[io.Reader](stdin, os.Stdin)
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, errors.Unwrap(err)
		}
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			src.Size = info.Size()
		}
		raw, src.Close = file, file.Close
	}
	src.Reader = bufio.NewReaderSize(readerFunc(func(p []byte) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		n, err := raw.Read(p)
		return n, cmp.Or(errors.Unwrap(err), err) // the caller adds the path
	}), 64<<10)
	if src.StartsWith(gzipMagic) {
		src.Reader, src.Size = bufio.NewReader(gunzip(src.Reader)), -1
	}
	return src, nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func gunzip(r io.Reader) io.Reader {
	plain, err := gzip.NewReader(r)
	return readerFunc(func(p []byte) (n int, _ error) {
		if err == nil {
			n, err = plain.Read(p)
		}
		if err == nil || err == io.EOF {
			return n, err
		}
		return n, fmt.Errorf("the gzip data is damaged or cut off (%w)", err)
	})
}

func (s *Source) StartsWith(magic string) bool {
	head, _ := s.Peek(len(magic))
	return string(head) == magic
}

// Text returns the content in an encoding that extends ASCII. Which one that
// is matters only to names and labels, so ToUTF8 decides it for each of those.
func (s *Source) Text() (io.Reader, error) {
	head, err := s.Peek(headSize)
	if err != nil && err != io.EOF {
		return nil, err
	}
	for _, format := range foreignFormats {
		if bytes.HasPrefix(head, []byte(format.magic)) {
			return nil, errors.New("the file is " + format.advice)
		}
	}
	if wide := wideEncoding(head); wide != nil {
		return wide.NewDecoder().Reader(s), nil
	}
	if bytes.ContainsAny(head, "\x01\x02\x03\x04\x05\x06") {
		return nil, errors.New("the file is binary, and not a table, a .npy file or a LIBSVM file")
	}
	return s, nil
}

// wideEncoding recognises UTF-32 by its byte-order mark, and UTF-16 by that or
// by the zero in every other byte. It returns nil for anything else.
func wideEncoding(head []byte) encoding.Encoding {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	starts := func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }
	switch {
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case starts("\xff\xfe"), starts("\xfe\xff"), zeros[1] > len(head)/4 && zeros[0] < zeros[1]/4+1:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case zeros[0] > len(head)/4 && zeros[1] < zeros[0]/4+1:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// ToUTF8 takes text that is not UTF-8 to be Windows-1252.
func ToUTF8(text []byte) string {
	if !utf8.Valid(text) {
		text, _ = charmap.Windows1252.NewDecoder().Bytes(text) // every byte decodes
	}
	return string(text)
}

// DecodeText returns the content of a text file as UTF-8, with no byte-order
// mark and "\n" for every line end. The file may be in UTF-8, UTF-16, UTF-32
// or Windows-1252.
func DecodeText(content []byte) string {
	if wide := wideEncoding(content[:min(len(content), headSize)]); wide != nil {
		content, _ = wide.NewDecoder().Bytes(content) // bad units become U+FFFD
	}
	text := ToUTF8(bytes.TrimPrefix(content, []byte(utf8BOM)))
	return strings.ReplaceAll(strings.ReplaceAll(strings.TrimSuffix(text, "\x1a"), "\r\n", "\n"), "\r", "\n")
}

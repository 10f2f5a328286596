// Package scan reads what the formats share: a file's bytes, and in text its
// encoding, lines, cells and numbers.
package scan

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	gzipMagic = "\x1f\x8b"
	utf8BOM   = "\ufeff"
)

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

// Text returns the content without its byte-order mark, and as UTF-8 if that says UTF-16.
func (s *Source) Text() io.Reader { return transform.NewReader(s, byMark()) }

func byMark() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// ToUTF8 takes a name or a label that is not UTF-8 to be Windows-1252, in which Excel saves CSV.
func ToUTF8(text []byte) string {
	if !utf8.Valid(text) {
		text, _ = charmap.Windows1252.NewDecoder().Bytes(text) // every byte decodes
	}
	return string(text)
}

// DecodeText returns the content of a text file as [Source.Text] and [ToUTF8] do, with "\n" for every line end.
func DecodeText(content []byte) string {
	content, _, _ = transform.Bytes(byMark(), content) // bad units become U+FFFD
	text := ToUTF8(content)
	return strings.ReplaceAll(strings.ReplaceAll(strings.TrimSuffix(text, "\x1a"), "\r\n", "\n"), "\r", "\n")
}

package table

import (
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/scan"
)

// A watch counts what a column holds.
type watch struct {
	at             int
	numbers, words int
	line           int    // of the first word, or else of the first number
	text           []byte // what stands there
}

func (w *watch) see(text []byte, line int, kind scan.Kind) {
	if kind == scan.Missing {
		return
	}
	isNumber := kind == scan.Number
	if w.words == 0 && (!isNumber || w.numbers == 0) {
		w.line, w.text = line, append(w.text[:0], text...)
	}
	if isNumber {
		w.numbers++
	} else {
		w.words++
	}
}

// isNumeric reports whether a column is meant to hold numbers. One of names may
// hold a few, such as the film 1917.
func (w *watch) isNumeric() bool { return w.numbers > 0 && 3*w.numbers >= w.words }

func (w *watch) looks() dataset.Look {
	look := dataset.LookOf(scan.Clean(w.text))
	switch {
	case w.words > 0 && (look == dataset.Truths || !w.isNumeric() || look == dataset.Dates && w.words >= w.numbers):
		return look
	case w.numbers > 0:
		return dataset.Numbers
	}
	return dataset.Empty
}

package table

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/scan"
)

// quickKind is the kind of a cell in its plainest spellings, which is enough
// to watch a column of text without allocating.
func quickKind(n scan.Notation, cell []byte) scan.Kind {
	if _, ok := scan.ParsePlain(cell, n.Decimal); ok {
		return scan.Number
	}
	if scan.IsMissing(string(cell)) {
		return scan.Missing
	}
	return scan.Word
}

// looseKind is the kind of a cell to the person who wrote it.
func looseKind(cell []byte) scan.Kind {
	_, kind := scan.Plain.Parse(cell)
	if kind == scan.Word && isDressed(cell) {
		return scan.Number
	}
	return kind
}

// dressed matches an amount with a currency, a unit, brackets or odd marks.
var dressed = regexp.MustCompile(`^(?:[A-Z]{3}[ '])?[-+([{='"<>~ \p{Sc}]*(?:\d[\d,' ]*\.?[\d,]*|\.\d+)[-)\]};'"%‰° \p{Sc}]*(?:[ '°]\pL{1,3}|[kcm]?[gm]|#.*)?$`)

// isDressed reports whether a word is a number to the person who wrote it.
func isDressed(cell []byte) bool {
	text := scan.ASCIINumber(cell)
	return strings.ContainsAny(text, "0123456789") && (dressed.MatchString(text) || scan.IsNumeric(cell))
}

// notANumber explains why a cell that must be a finite number is not one.
func notANumber(n scan.Notation, cell []byte) error {
	text := fault.Shorten(scan.Clean(cell))
	if _, kind := n.Parse(cell); kind == scan.Number {
		return fmt.Errorf("%q is not a finite number", text)
	}
	switch point, comma := scan.Readings(cell); {
	case point && comma:
		return fault.Errorf("%q may have a decimal mark or a mark between thousands; say which with %v or %v", text, fault.Decimal.Is("point"), fault.Decimal.Is("comma"))
	case comma && n.Decimal == '.':
		return fault.Errorf("%q has a decimal comma, but the file is read with decimal points; write all numbers one way, and name it with %v", text, fault.Decimal)
	case point && n.Decimal == ',':
		return fault.Errorf("%q has a decimal point, but the file is read with decimal commas; write all numbers one way, and name it with %v", text, fault.Decimal)
	case point || comma:
		return fault.Errorf("%q has marks between thousands; allow them by naming the decimal mark with %v", text, fault.Decimal)
	case isDressed(cell):
		return fault.Errorf("%q is not a plain number; save it without units or formatting, or choose other columns with %v", text, fault.Columns)
	}
	return fault.Errorf("%q is not a number; correct it, or choose other columns with %v", text, fault.Columns)
}

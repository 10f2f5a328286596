package scan

import (
	"bytes"
	"math"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Kind is what a cell holds.
type Kind int

const (
	Number Kind = iota // perhaps an infinite one
	Missing
	Word
)

// A Notation is a way to write numbers.
type Notation struct {
	Decimal byte // '.' or ','
	Grouped bool // the other mark, or a space, may stand between thousands
}

// Plain has a decimal point and no marks between thousands.
var Plain = Notation{Decimal: '.'}

// Parse reads a cell.
func (n Notation) Parse(cell []byte) (float64, Kind) {
	if value, ok := ParsePlain(cell, n.Decimal); ok {
		return value, Number
	}
	text := ASCIINumber(cell)
	if IsMissing(text) || text == "None" {
		return 0, Missing
	}
	if value, ok := ParsePlain([]byte(n.ungroup(text)), n.Decimal); ok {
		return value, Number
	}
	if unsigned := strings.TrimLeft(text, "+-"); strings.EqualFold(unsigned, "inf") || strings.EqualFold(unsigned, "infinity") {
		return math.Inf(1), Number
	}
	return 0, Word
}

// IsMissing reports the usual spellings of a missing value.
func IsMissing(text string) bool {
	switch text {
	case "", "NA", "N/A", "n/a", "na", "#N/A", "#NV", "<NA>", "NaN", "nan", "-nan", "NAN", "NaT", "NULL", "null", `\N`, "?":
		return true
	}
	return false
}

// powersOfTen are all that a uint64 holds. A float64 holds each exactly too.
var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// ParsePlain reads a sign, digits with a decimal mark, and an exponent. It is
// where reading spends its time, so the usual numbers take one pass.
func ParsePlain(cell []byte, decimal byte) (float64, bool) {
	if len(cell) == 0 {
		return 0, false
	}
	var start, negative int // set without branches, since signs are hard to predict
	if cell[0] == '-' {
		negative = 1
	}
	if (cell[0]-'+')&^2 == 0 { // + or -
		start = 1
	}
	mantissa, mark := readDigits(0, cell, start)
	end, places := mark, 0
	if mark < len(cell) && cell[mark] == decimal {
		mantissa, end = readDigits(mantissa, cell, mark+1)
		places = end - mark - 1
	}
	digits := mark - start + places
	switch {
	case digits == 0, end < len(cell) && !isExponent(cell[end:], end > mark):
		return 0, false
	case end < len(cell), digits >= len(powersOfTen):
		return parseLong(cell, mark, end), true
	}
	return float64(1-2*negative) * divide(mantissa, powersOfTen[places]), true
}

func readDigits(value uint64, cell []byte, at int) (_ uint64, end int) {
	for ; at < len(cell) && IsDigit(cell[at]); at++ {
		value = value*10 + uint64(cell[at]-'0')
	}
	return value, at
}

// divide returns the float64 nearest to n/power.
func divide(n, power uint64) float64 {
	if n <= 1<<53 {
		return float64(int64(n)) / float64(power) // both are exact
	}
	// A quotient of 63 or 64 bits, made odd if it is inexact, rounds as the exact one does.
	a, b := bits.LeadingZeros64(n), bits.LeadingZeros64(power)
	quotient, rest := bits.Div64(n<<a>>1, n<<a<<63, power<<b)
	return math.Ldexp(float64(quotient|min(rest, 1)), b-a-63)
}

// isExponent also takes Fortran's D, though only after a decimal mark.
func isExponent(text []byte, afterMark bool) bool {
	if letter := text[0] | 0x20; letter != 'e' && (letter != 'd' || !afterMark) {
		return false
	}
	text = text[1:]
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		text = text[1:]
	}
	return IsDigits(text)
}

// parseLong reads a well-formed number, given where its decimal mark and its
// exponent start. One that is too large becomes infinite.
func parseLong(cell []byte, mark, exponent int) float64 {
	text := append(make([]byte, 0, 32), cell...)
	if mark < exponent {
		text[mark] = '.'
	}
	if exponent < len(text) {
		text[exponent] = 'e'
	}
	value, _ := strconv.ParseFloat(string(text), 64)
	return value
}

func IsDigit(c byte) bool { return c-'0' <= 9 }

func IsDigits(text []byte) bool {
	for _, c := range text {
		if !IsDigit(c) {
			return false
		}
	}
	return len(text) > 0
}

// Clean returns a name or a label in one spelling, without the padding
// and the invisible characters that exports and web pages leave around it.
func Clean(cell []byte) string {
	return norm.NFC.String(strings.TrimFunc(ToUTF8(cell), func(r rune) bool {
		return r == 0 || unicode.IsSpace(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r)
	}))
}

// ASCIINumber replaces typographic minus signs and full-width characters, and
// turns the characters that can only stand between thousands into apostrophes.
func ASCIINumber(cell []byte) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '−', r == '–', r == '‐', r == '‑':
			return '-'
		case r == '\u00a0', r == '\u2009', r == '\u202f', r == '’':
			return '\''
		case '！' <= r && r <= '～':
			return r - '！' + '!'
		}
		return r
	}, Clean(cell))
}

var thousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:(?:,\d{3})+|(?:\.\d{3})+|(?: \d{3})+|(?:'\d{3})+)([.,]\d*)?$`)

// ungroup removes the marks between thousands, if text is grouped in threes by
// a mark that the notation allows.
func (n Notation) ungroup(text string) string {
	at := strings.IndexAny(text, ",. '")
	if at < 1 || !IsDigit(text[at-1]) || text[at] == n.Decimal || !n.Grouped && text[at] != '\'' {
		return text
	}
	match := thousands.FindStringSubmatch(text)
	if match == nil || match[1] != "" && match[1][0] != n.Decimal {
		return text
	}
	return strings.ReplaceAll(text, text[at:at+1], "")
}

// Readings reports whether a cell is a number with a decimal point, and whether
// it is one with a decimal comma. 1,234 is both.
func Readings(cell []byte) (point, comma bool) {
	if _, plain := ParsePlain(cell, '.'); plain && (len(cell) < 5 || cell[len(cell)-4] != '.') {
		return true, bytes.IndexByte(cell, '.') < 0
	}
	_, p := Notation{'.', true}.Parse(cell)
	_, c := Notation{',', true}.Parse(cell)
	return p == Number, c == Number
}

// IsNumeric reports whether a cell is a number in any notation.
func IsNumeric(cell []byte) bool {
	if _, ok := ParsePlain(cell, '.'); ok {
		return true
	}
	point, comma := Readings(cell)
	return point || comma
}

// AppendNumber appends the shortest digits that read back as value, which is a
// float of 32 or 64 bits. Like Python, it keeps exponents for the very large
// and the very small.
func AppendNumber(text []byte, value float64, bits int) []byte {
	if size := math.Abs(value); size == 0 || 1e-4 <= size && size < 1e16 {
		return strconv.AppendFloat(text, value, 'f', -1, bits)
	}
	return strconv.AppendFloat(text, value, 'e', -1, bits)
}

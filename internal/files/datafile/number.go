package datafile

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

// A kind is what a cell holds.
type kind int

const (
	number kind = iota // perhaps an infinite one
	missing
	word
)

// A notation is a way to write numbers.
type notation struct {
	decimal byte // '.' or ','
	grouped bool // the other mark, or a space, may stand between thousands
}

var plainNotation = notation{decimal: '.'}

// parse reads a cell.
func (n notation) parse(cell []byte) (float64, kind) {
	if value, ok := parsePlain(cell, n.decimal); ok {
		return value, number
	}
	text := asciiNumber(cell)
	if isMissing(text) || text == "None" {
		return 0, missing
	}
	if value, ok := parsePlain([]byte(n.ungroup(text)), n.decimal); ok {
		return value, number
	}
	if unsigned := strings.TrimLeft(text, "+-"); strings.EqualFold(unsigned, "inf") || strings.EqualFold(unsigned, "infinity") {
		return math.Inf(1), number
	}
	return 0, word
}

func isMissing(text string) bool {
	switch text {
	case "", "NA", "N/A", "n/a", "na", "#N/A", "#NV", "<NA>", "NaN", "nan", "-nan", "NAN", "NULL", "null", `\N`, "?":
		return true
	}
	return false
}

// powersOfTen are all that a uint64 holds. A float64 holds each exactly too.
var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// parsePlain reads a sign, digits with a decimal mark, and an exponent. It is
// where reading spends its time, so the usual numbers take one pass.
func parsePlain(cell []byte, decimal byte) (float64, bool) {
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
	for ; at < len(cell) && isDigit(cell[at]); at++ {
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
	return isDigits(text)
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

func isDigit(c byte) bool { return c-'0' <= 9 }

func isDigits(text []byte) bool {
	for _, c := range text {
		if !isDigit(c) {
			return false
		}
	}
	return len(text) > 0
}

// cleanText returns a name or a label in one spelling, without the padding
// and the invisible characters that exports and web pages leave around it.
func cleanText(cell []byte) string {
	return norm.NFC.String(strings.TrimFunc(toUTF8(cell), func(r rune) bool {
		return r == 0 || unicode.IsSpace(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r)
	}))
}

// asciiNumber replaces typographic minus signs and full-width characters, and
// turns the characters that can only stand between thousands into apostrophes.
func asciiNumber(cell []byte) string {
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
	}, cleanText(cell))
}

var thousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:(?:,\d{3})+|(?:\.\d{3})+|(?: \d{3})+|(?:'\d{3})+)([.,]\d*)?$`)

// ungroup removes the marks between thousands, if text is grouped in threes by
// a mark that the notation allows.
func (n notation) ungroup(text string) string {
	at := strings.IndexAny(text, ",. '")
	if at < 1 || !isDigit(text[at-1]) || text[at] == n.decimal || !n.grouped && text[at] != '\'' {
		return text
	}
	match := thousands.FindStringSubmatch(text)
	if match == nil || match[1] != "" && match[1][0] != n.decimal {
		return text
	}
	return strings.ReplaceAll(text, text[at:at+1], "")
}

// readings reports whether a cell is a number with a decimal point, and whether
// it is one with a decimal comma. 1,234 is both.
func readings(cell []byte) (point, comma bool) {
	if _, plain := parsePlain(cell, '.'); plain && (len(cell) < 5 || cell[len(cell)-4] != '.') {
		return true, bytes.IndexByte(cell, '.') < 0
	}
	_, p := notation{'.', true}.parse(cell)
	_, c := notation{',', true}.parse(cell)
	return p == number, c == number
}

// isNumeric reports whether a cell is a number in any notation.
func isNumeric(cell []byte) bool {
	if _, ok := parsePlain(cell, '.'); ok {
		return true
	}
	point, comma := readings(cell)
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

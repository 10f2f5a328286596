package datafile

import (
	"fmt"
	"math"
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

// exactPowers are the powers of ten that a float64 holds exactly.
var exactPowers = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// parsePlain reads a sign, digits with a decimal mark, and an exponent. Up to
// 15 digits are exact, so that one division rounds them correctly.
func parsePlain(cell []byte, decimal byte) (float64, bool) {
	i, sign := 0, 1.0
	if len(cell) > 0 && (cell[0] == '-' || cell[0] == '+') {
		if i++; cell[0] == '-' {
			sign = -1
		}
	}
	var mantissa int64
	digits, mark := 0, -1
	for ; i < len(cell); i++ {
		if c := cell[i]; isDigit(c) {
			mantissa = mantissa*10 + int64(c-'0')
			digits++
		} else if c == decimal && mark < 0 {
			mark = i
		} else {
			break
		}
	}
	switch {
	case digits == 0, i < len(cell) && !isExponent(cell[i:], mark >= 0):
		return 0, false
	case i < len(cell), digits >= len(exactPowers):
		return parseLong(cell, mark, i), true
	case mark < 0:
		return sign * float64(mantissa), true
	}
	return sign * float64(mantissa) / exactPowers[i-mark-1], true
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
	if mark >= 0 {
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

// dressed matches an amount with a currency, a unit, brackets or odd marks.
var dressed = regexp.MustCompile(`^(?:[A-Z]{3}[ '])?[-+(='"<>~ \p{Sc}]*(?:\d[\d,' ]*\.?[\d,]*|\.\d+)[-)'"%‰° \p{Sc}]*(?:[ '°]\pL{1,3}|[kcm]?[gm])?$`)

// isDressed reports whether a word is a number to the person who wrote it.
func isDressed(cell []byte) bool {
	text := asciiNumber(cell)
	return strings.ContainsAny(text, "0123456789") && (dressed.MatchString(text) || isNumeric(cell))
}

// notANumber explains why a cell that must be a finite number is not one.
func (n notation) notANumber(cell []byte) error {
	text := shorten(cleanText(cell))
	if _, kind := n.parse(cell); kind == number {
		return fmt.Errorf("%q is not a finite number", text)
	}
	switch point, comma := readings(cell); {
	case point && comma:
		return fmt.Errorf("%q may have a decimal mark or a mark between thousands; say which with --decimal point or --decimal comma", text)
	case comma && n.decimal == '.':
		return fmt.Errorf("%q has a decimal comma, but the file is read with decimal points; write all numbers one way, and name it with --decimal", text)
	case point && n.decimal == ',':
		return fmt.Errorf("%q has a decimal point, but the file is read with decimal commas; write all numbers one way, and name it with --decimal", text)
	case point || comma:
		return fmt.Errorf("%q has marks between thousands; allow them by naming the decimal mark with --decimal", text)
	case isDressed(cell):
		return fmt.Errorf("%q is not a plain number; save it without units or formatting, or choose other columns with --columns", text)
	}
	return fmt.Errorf("%q is not a number; correct it, or choose other columns with --columns", text)
}

// shorten keeps a runaway cell from flooding a message.
func shorten(text string) string {
	const most = 40
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return string([]rune(text)[:most]) + "..."
}

// label reads a cell as a label: "" if it is missing, and a number in Go's
// spelling if it is one.
func (n notation) label(cell []byte) string {
	text := cleanText(cell)
	if isMissing(text) {
		return ""
	}
	if _, plain := parsePlain(cell, '.'); plain && n.decimal == '.' && !strings.ContainsAny(text, "dD") {
		return text
	}
	if value, kind := n.parse(cell); kind == number && !math.IsInf(value, 0) && !isDigits([]byte(strings.TrimLeft(text, "+-"))) {
		return string(AppendNumber(nil, value, 64))
	}
	return text
}

package table

import (
	"bytes"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/scan"
)

// delimiters are those that are detected. An earlier one wins a tie.
var delimiters = []byte{'\t', ';', ',', '|', scan.Spaces}

// maxVoteBytes is how much of a row is looked at for the delimiter.
const maxVoteBytes = 4096

func parseDelimiter(option string) (byte, error) {
	switch strings.ToLower(option) {
	case "":
		return 0, nil
	case "comma":
		return ',', nil
	case "semicolon":
		return ';', nil
	case "tab", `\t`:
		return '\t', nil
	case "space", "spaces":
		return scan.Spaces, nil
	}
	if len(option) != 1 || strings.ContainsAny(option, "0123456789.+-eE\"\r\n") {
		return 0, fault.Errorf("%v %q is not comma, semicolon, tab, space or one character that no number holds", fault.Delimiter, option)
	}
	return option[0], nil
}

func parseDecimal(option string) (byte, error) {
	switch strings.ToLower(option) {
	case "":
		return 0, nil
	case ".", "point", "dot":
		return '.', nil
	case ",", "comma":
		return ',', nil
	}
	return 0, fault.Errorf("%v %q is not point or comma", fault.Decimal, option)
}

// declaredDelimiter reads the first line "sep=;" by which Excel is told one.
func declaredDelimiter(sample [][]byte) byte {
	if len(sample) > 0 {
		if rest, ok := bytes.CutPrefix(bytes.Trim(sample[0], `"`), []byte("sep=")); ok && len(rest) == 1 {
			return rest[0]
		}
	}
	return 0
}

// detectDelimiter lets the rows vote, so that a title cannot decide.
func detectDelimiter(sample [][]byte, decimal byte) byte {
	var votes [256]int
	voters := 0
	for _, line := range sample {
		line = scan.TrimBlanks(line[:min(len(line), maxVoteBytes)])
		if scan.IsComment(line) || decimal == ',' && scan.IsNumeric(line) {
			continue
		}
		if choice := bestDelimiter(line); choice != 0 {
			votes[choice]++
			if voters++; voters == scan.MaxVoters {
				break
			}
		}
	}
	if voters == 0 && decimal != ',' {
		if slices.ContainsFunc(sample, scan.IsNumeric) {
			return ',' // one column, unless a later row disagrees
		}
		return wordDelimiter(sample)
	}
	return slices.MaxFunc(delimiters, func(a, b byte) int { return votes[a] - votes[b] })
}

// bestDelimiter returns the one that puts most of a line's digits into numbers,
// or 0 if none splits a number off.
func bestDelimiter(line []byte) (best byte) {
	most := 0
	for _, delimiter := range delimiters {
		cells, _ := scan.SplitCells(nil, line, delimiter)
		if len(cells) < 2 {
			continue
		}
		digits, cutsText := 0, false
		for _, c := range cells {
			switch {
			case delimiter == ',' && bytes.IndexByte(c.Text, ' ') >= 0: // 0,5 250 is not 0 and 5250
			case scan.IsNumeric(c.Text):
				digits += countDigits(c.Text)
			case best == '\t', best != 0 && !c.Quoted && bytes.IndexByte(c.Text, best) >= 0:
				cutsText = true
			}
		}
		// Spaces also stand inside text, as in "1,room 101".
		if digits > most && !(delimiter == scan.Spaces && cutsText) {
			best, most = delimiter, digits
		}
	}
	return best
}

// wordDelimiter returns the delimiter that most lines have, where no number shows one.
func wordDelimiter(sample [][]byte) byte {
	var lines [256]int
	for _, line := range sample[:min(len(sample), scan.MaxVoters)] {
		for _, delimiter := range delimiters {
			if cells, _ := scan.SplitCells(nil, line[:min(len(line), maxVoteBytes)], delimiter); len(cells) > 1 && delimiter != scan.Spaces {
				lines[delimiter]++
			}
		}
	}
	if best := slices.MaxFunc(delimiters, func(a, b byte) int { return lines[a] - lines[b] }); 2*lines[best] > min(len(sample), scan.MaxVoters)/2 {
		return best
	}
	return ','
}

func countDigits(text []byte) (n int) {
	for _, c := range text {
		if scan.IsDigit(c) {
			n++
		}
	}
	return n
}

// detectNotation decides the decimal mark from the cells of the given columns
// that can be read only one way. Marks between thousands are allowed only if a
// cell such as 1,234.5 proves that the file has them. If every mark could be
// either, doubt is one such cell.
func detectNotation(rows []scan.Record, columns []int, delimiter byte) (n scan.Notation, doubt []byte) {
	var points, commas int
	var groupedPoint, groupedComma bool
	for _, row := range rows {
		for _, at := range columns {
			if at >= len(row.Cells) {
				continue
			}
			text := row.Cells[at].Text
			if !bytes.ContainsAny(text, ".,") {
				continue
			}
			switch point, comma := scan.Readings(text); {
			case point && comma:
				if doubt == nil {
					doubt = text
				}
			case point:
				points++
				groupedPoint = groupedPoint || bytes.ContainsAny(text, ", ")
			case comma:
				commas++
				groupedComma = groupedComma || bytes.ContainsAny(text, ". ")
			}
		}
	}
	switch {
	case commas > points:
		return scan.Notation{Decimal: ',', Grouped: groupedComma}, nil
	case points > 0:
		return scan.Notation{Decimal: '.', Grouped: groupedPoint}, nil
	case delimiter != ';':
		return scan.Plain, nil
	case bytes.IndexByte(doubt, ',') >= 0:
		return scan.Notation{Decimal: ','}, doubt
	}
	return scan.Plain, doubt
}

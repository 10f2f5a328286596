package ast

import (
	"fmt"
	"strings"
	"unicode"
)

// A Pos is a place in a program's text, in lines and characters from 1.
// The zero Pos is no place.
type Pos struct{ Line, Column int }

func (p Pos) String() string { return fmt.Sprintf("%d:%d", p.Line, p.Column) }

// An Error is a fault at a place in a program.
type Error struct {
	Pos     Pos
	Message string
	Source  string // the whole program
}

// Error returns "line:column: message", then the line with a caret under the place.
func (e *Error) Error() string {
	if e.Pos.Line < 1 {
		return e.Message
	}
	text := fmt.Sprintf("%v: %s", e.Pos, e.Message)
	if lines := strings.Split(e.Source, "\n"); e.Source != "" && e.Pos.Line <= len(lines) {
		text += "\n" + excerpt(lines[e.Pos.Line-1], e.Pos.Column-1)
	}
	return text
}

// excerpt shows the part of line around column at, and a caret.
func excerpt(line string, at int) string {
	const reach = 60
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' ' // keeps the caret aligned, and control codes off the terminal
		}
		return r
	}, line))
	at = max(0, min(at, len(runes)))
	start, end := max(0, at-reach), min(len(runes), at+reach)
	before, after := string(runes[start:at]), string(runes[at:end])
	if start > 0 {
		before = "..." + before
	}
	if end < len(runes) {
		after += "..."
	}
	return strings.TrimRight("  "+before+after, " ") + "\n  " + strings.Repeat(" ", len([]rune(before))) + "^"
}

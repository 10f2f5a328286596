package fault

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Count writes "1 row" or "2 rows".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Shorten keeps a runaway cell from flooding a message.
func Shorten(text string) string {
	const most = 40
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return string([]rune(text)[:most]) + "..."
}

// Quote quotes text that would garble a message.
func Quote(text string) string {
	if quoted := strconv.Quote(text); quoted[1:len(quoted)-1] != text || text == "" {
		return quoted
	}
	return text
}

// List lists as many items as a message has room for.
func List[T any](items []T, describe func(T) string) string {
	const most = 12
	var parts []string
	for _, item := range items[:min(len(items), most)] {
		parts = append(parts, describe(item))
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(parts, ", "), len(items)-most)
	}
	return strings.Join(parts, ", ")
}

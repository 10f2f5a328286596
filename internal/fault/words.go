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
	return Listed(len(items), func(i int) string { return describe(items[i]) })
}

// Listed is [List] for the items 0 to n-1.
func Listed(n int, describe func(int) string) string {
	const most = 12
	var parts []string
	for i := range min(n, most) {
		parts = append(parts, describe(i))
	}
	if n > most {
		return fmt.Sprintf("%s and %d more", strings.Join(parts, ", "), n-most)
	}
	return strings.Join(parts, ", ")
}

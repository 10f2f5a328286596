package release

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// Promise compares what the project offers now with the record at path. With update it
// records new lines. It never drops one, since that would break users' programs.
func Promise(path, now string, update bool) error {
	recorded, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	rest := words(now)
	for _, line := range words(string(recorded)) {
		at := slices.Index(rest, line)
		if at < 0 {
			return fmt.Errorf("%s promises %q, which is gone, changed or out of order", path, line)
		}
		rest = rest[at+1:]
	}
	switch {
	case now == string(recorded):
		return nil
	case update:
		return os.WriteFile(path, []byte(now), 0o644)
	}
	return fmt.Errorf("%s lacks what is new; if it is to be promised for good, run with -update", path)
}

// words returns the lines without their alignment, which a new field may change.
func words(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}

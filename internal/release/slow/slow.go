// Package slow keeps "go test ./..." to about three minutes on two cores. It takes every fourth row of
// the slowest tables, and leaves out the slow tests. All run when KEXPR_SLOW is set, as it is in CI.
package slow

import (
	"os"
	"testing"
)

// Wanted reports whether everything is to run.
func Wanted() bool { return os.Getenv("KEXPR_SLOW") != "" }

// Only skips a test unless everything is to run.
func Only(t *testing.T) {
	if !Wanted() {
		t.Skip("set KEXPR_SLOW=1 to run it")
	}
}

// Skips reports whether this run leaves out row i.
func Skips(i int) bool { return i%4 != 0 && !Wanted() }

// Rows returns those that this run takes.
func Rows[T any](all []T) (some []T) {
	for i, row := range all {
		if !Skips(i) {
			some = append(some, row)
		}
	}
	return some
}

// Package slow keeps "go test ./..." within three minutes on two cores. The slowest tables
// give it every fourth row, and all their rows when KEXPR_SLOW is set, as it is in CI.
package slow

import "os"

// Wanted reports whether every row is to run.
func Wanted() bool { return os.Getenv("KEXPR_SLOW") != "" }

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

// Package strict is for tests to import. It makes every contradiction that package
// examine finds a panic, so that a withheld answer hides no wrong rule.
package strict

import "github.com/kexpr/kexpr/internal/prove/examine"

func init() {
	examine.Observer = func(contradiction error) { panic(contradiction) }
}

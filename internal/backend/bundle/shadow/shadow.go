// Package shadow stands in for built-in names that a user's package hides
// with its own. Nothing imports it: package bundle copies what is needed.
package shadow

import (
	"cmp"
	"slices"
)

// BuiltinMin is the built-in function that this package hides.
func BuiltinMin[T cmp.Ordered](values ...T) T { return slices.Min(values) }

// BuiltinMax is the built-in function that this package hides.
func BuiltinMax[T cmp.Ordered](values ...T) T { return slices.Max(values) }

// BuiltinClear is the built-in function that this package hides.
func BuiltinClear[T any](s []T) {
	var zero T
	for i := range s {
		s[i] = zero
	}
}

// BuiltinCopy is the built-in function that this package hides.
func BuiltinCopy[T any](dst, src []T) int {
	return len(append(dst[:0], src[:slices.Min([]int{len(dst), len(src)})]...))
}

// BuiltinAny is the built-in type that this package hides.
type BuiltinAny = interface{}

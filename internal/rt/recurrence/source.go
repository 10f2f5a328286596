// Package recurrence computes the features of a power series, about one
// multiplication each. Generated code carries a copy of it.
//
// A feature is factor * weight * ∏ u[i]**a[i] / sqrt(a[i]!). Without its first
// coordinate the product is a tail that many features share, and in feature
// order neighbours have neighbouring tails. So a row is a few runs, each a
// slice of the tails times one number.
package recurrence

import "embed"

// Source holds the files to copy into generated code. They need only the
// standard library of Go 1.24 and package rt.
//
//go:embed recurrence.go rows.go wide.go
var Source embed.FS

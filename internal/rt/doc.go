// Package rt is the run time that the tile engine imports and that generated
// code carries a copy of. It needs only the standard library of Go 1.24.
//
// A back end describes a kernel as a [Kernel]: how to turn a point into slots,
// the numbers that depend on that point alone, and a tile function that
// computes a few rows of the Gram matrix from slots. This package packs the
// slots, shares the work among goroutines, and handles the edges, the mirror
// image of a symmetric matrix, products, errors and cancellation.
//
// Slots are packed in panels. A panel holds Side.Width points, slot by slot:
//
//	slot s of the panel's point i is panel[s*Width+i]
//
// so a vector load fetches one slot of neighbouring points. The last panel is
// filled up with copies of the last point. One call of the tile function, a
// [Job], meets one panel of x with a run of panels of y.
//
// The rest is what else generated code calls: the scalar functions that stand in
// for package math, the reading of dates and categories, and class probabilities.
package rt

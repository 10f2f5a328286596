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
// For a tape, the slots and uniforms are the values of Tape.Inputs in order: a
// scalar takes one place and a run takes its length.
package rt

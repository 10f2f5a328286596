// Package tape is the form that every back end computes: a
// list of floating-point instructions, each marked with what it depends on.
//
// An instruction yields a scalar or a run of elements. A run starts at a Load
// of several neighbouring numbers, passes through element-wise instructions
// (where scalars broadcast) and ends in a Sum or Prod. All runs that meet have
// one length, so a reduction is a single loop and no vector is ever built.
//
// A back end may fuse a Mul into the Add or Sum that is its only use. It must
// not fuse one into a Sub, or a*b - a*b would not be 0.
package tape

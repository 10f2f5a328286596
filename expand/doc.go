// Package expand derives feature maps: vectors φ(x) whose inner products
// φ(x)·φ(y) equal or approach a kernel k(x, y).
//
// By default the map comes from the kernel's power series, which is worked out
// from its formula. [Degree] or [Tolerance] says where to cut it off, and
// [Map.Bound] says how much that can lose. For a kernel with no power series, or
// for many columns, [Fourier] and [Nystrom] draw a random map instead.
//
// A [Map] is immutable and safe for concurrent use. Saved with encoding/json, it
// gives the same features in every later release.
package expand

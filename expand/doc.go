// Package expand derives feature maps: vectors φ(x) whose inner products
// φ(x)·φ(y) equal or approach a kernel k(x, y).
//
// By default the map comes from the kernel's power series, which is worked out
// from its formula. [Degree] or [Tolerance] says where to cut it off, and
// [Map.Bound] says how much that can lose; [Exact] keeps all of a polynomial. For
// many columns, [Sketch] hashes the series into few features. For a kernel with no
// power series, [Fourier] and [Nystrom] draw a random map instead.
//
// [Map.Transform] takes a gonum matrix with a row for each point, and [Map.Terms]
// gives the features as formulas. Saved with encoding/json, a map gives the same
// features in every later release.
package expand

// Package rt is the run time that the tile engine imports and that generated
// code carries a copy of. It needs only the standard library of Go 1.24.
package rt

// Float is a type that kernels compute in.
type Float interface{ float32 | float64 }

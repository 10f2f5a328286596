package rt

import "embed"

// Source holds the files to copy into generated code. Those with a build
// constraint declare the same names: arch_GOARCH.go and arch_GOARCH.s for each
// architecture that has assembly, and arch_portable.go for builds without.
//
//go:embed scalar.go cells.go probability.go gamma.go bessel.go kernel.go pack.go parallel.go
//go:embed sweep.go worker.go gram.go mulvec.go support.go shortcut.go path.go arch_*
var Source embed.FS

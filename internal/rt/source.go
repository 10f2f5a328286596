package rt

import "embed"

// Source holds the files to copy into generated code. Those with a build
// constraint come in pairs that declare the same names; without assembly, copy
// arch_portable.go and leave out the two arch_amd64 files.
//
//go:embed scalar.go kernel.go sweep.go gram.go mulvec.go shortcut.go path.go arch_*
var Source embed.FS

package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/kexpr/kexpr/internal/rt"
)

type versionCommand struct{}

func (*versionCommand) Help() string {
	return `KEXPR_CPU=avx512|avx2|portable caps the vector path.

Example:
  KEXPR_CPU=portable kexpr version`
}

func (*versionCommand) Run(s *session) error {
	version := "(unknown)"
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		version = build.Main.Version
	}
	path := rt.Active.String()
	if best := rt.Supported(); best != rt.Active {
		path += fmt.Sprintf(" (KEXPR_CPU caps %v)", best)
	}
	switch limit := os.Getenv("KEXPR_CPU"); limit {
	case "", rt.AVX512.String(), rt.AVX2.String(), rt.Portable.String():
	default:
		s.notef("KEXPR_CPU=%q is ignored: it is none of avx512, avx2 and portable", limit)
	}
	_, err := fmt.Fprintf(s.stdout, "kexpr %s %s %s/%s\nvector path: %s\nthreads: %d\n",
		version, runtime.Version(), runtime.GOOS, runtime.GOARCH, path, runtime.GOMAXPROCS(0))
	return err
}

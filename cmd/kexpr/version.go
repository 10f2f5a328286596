package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/internal/rt"
)

type versionCommand struct{}

func (*versionCommand) Help() string {
	return `KEXPR_CPU=avx512|avx2|neon|portable caps the vector path.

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
	if limit, names := os.Getenv("KEXPR_CPU"), rt.PathNames(); limit != "" && !slices.Contains(names, limit) {
		last := len(names) - 1
		s.notef("KEXPR_CPU=%q is ignored: it is none of %s and %s", limit, strings.Join(names[:last], ", "), names[last])
	}
	_, err := fmt.Fprintf(s.stdout, "kexpr %s %s %s/%s\nvector path: %s\nthreads: %d\n",
		version, runtime.Version(), runtime.GOOS, runtime.GOARCH, path, runtime.GOMAXPROCS(0))
	return err
}

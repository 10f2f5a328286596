// Package arch lists the architectures that have assembly. The names, build
// constraints and contents of generated files all follow from the list.
package arch

import (
	"strings"

	"github.com/kexpr/kexpr/internal/backend/neon"
	"github.com/kexpr/kexpr/internal/backend/vector"
	"github.com/kexpr/kexpr/internal/backend/x86"
)

// An Arch is a family of processors. Package rt has files arch_NAME.* for it.
type Arch struct {
	Name    string           // as in GOARCH
	Targets []*vector.Target // fastest first
}

// All lists the architectures.
var All = []Arch{
	{"amd64", []*vector.Target{x86.AVX512, x86.AVX2}},
	{"arm64", []*vector.Target{neon.NEON}},
}

// Constraint returns the build constraint that holds where the assembly of one
// of the architectures is in use.
func Constraint(archs ...Arch) string {
	var names []string
	for _, a := range archs {
		names = append(names, a.Name)
	}
	if len(names) == 1 {
		return names[0] + " && !purego"
	}
	return "(" + strings.Join(names, " || ") + ") && !purego"
}

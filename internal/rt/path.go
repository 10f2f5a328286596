package rt

import "os"

// A Path is a set of vector instructions.
type Path uint8

// The paths of every architecture. Those of one come slowest first, and each
// includes the ones before it.
const (
	Portable Path = iota
	AVX2
	AVX512
	NEON
)

var pathTable = [...]struct {
	name, arch string
	bytes      int
}{
	Portable: {"portable", "", 0},
	AVX2:     {"avx2", "amd64", 32},
	AVX512:   {"avx512", "amd64", 64},
	NEON:     {"neon", "arm64", 16},
}

func (p Path) String() string { return pathTable[p].name }

// VectorBytes returns the size of a vector register.
func (p Path) VectorBytes() int { return pathTable[p].bytes }

// Included returns the paths that a processor with p can take, slowest first.
func (p Path) Included() []Path {
	paths := []Path{Portable}
	for q := Portable + 1; q <= p; q++ {
		if pathTable[q].arch == pathTable[p].arch {
			paths = append(paths, q)
		}
	}
	return paths
}

// PathNames returns the values of KEXPR_CPU on all architectures, the portable one last.
func PathNames() (names []string) {
	for p := len(pathTable) - 1; p >= 0; p-- {
		names = append(names, Path(p).String())
	}
	return names
}

// Active is the best path that the processor and the system support, capped
// by KEXPR_CPU. A value that names no path of this architecture is ignored.
var Active = capPath(Supported(), os.Getenv("KEXPR_CPU"))

func capPath(best Path, limit string) Path {
	for _, p := range best.Included() {
		if p.String() == limit {
			return p
		}
	}
	return best
}

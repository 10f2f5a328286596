package rt

import "os"

// A Path is a set of vector instructions. Each includes those before it.
type Path uint8

// The paths, slowest first.
const (
	Portable Path = iota
	AVX2
	AVX512
)

func (p Path) String() string { return [...]string{"portable", "avx2", "avx512"}[p] }

// Active is the best path that the processor and the system support, capped
// by KEXPR_CPU. A value that names no path is ignored.
var Active = capPath(Supported(), os.Getenv("KEXPR_CPU"))

func capPath(best Path, limit string) Path {
	for p := range best {
		if p.String() == limit {
			return p
		}
	}
	return best
}

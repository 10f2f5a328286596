//go:build amd64 && !purego

package tile

import (
	"github.com/kexpr/kexpr/internal/backend/tile/primitive"
	"github.com/kexpr/kexpr/internal/rt"
)

func primitives[T rt.Float](path rt.Path) primitive.Set[T] {
	switch path {
	case rt.AVX512:
		return either[T](float64AVX512, float32AVX512)
	case rt.AVX2:
		return either[T](float64AVX2, float32AVX2)
	}
	return portable[T]()
}

// either returns the set that is for T.
func either[T rt.Float](double primitive.Set[float64], single primitive.Set[float32]) primitive.Set[T] {
	if set, ok := any(double).(primitive.Set[T]); ok {
		return set
	}
	return any(single).(primitive.Set[T])
}

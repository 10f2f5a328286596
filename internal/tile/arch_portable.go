//go:build !amd64 || purego

package tile

import (
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tile/primitive"
)

func primitives[T rt.Float](rt.Path) primitive.Set[T] { return portable[T]() }

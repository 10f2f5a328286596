//go:build !amd64 || purego

package tile

import (
	"github.com/kexpr/kexpr/internal/backend/tile/primitive"
	"github.com/kexpr/kexpr/internal/rt"
)

func primitives[T rt.Float](rt.Path) primitive.Set[T] { return portable[T]() }

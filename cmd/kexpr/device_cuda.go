//go:build cuda

package main

import (
	"github.com/kexpr/kexpr/eval/cuda"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/learn"
)

func openCard() (learn.Device, error) { return cuda.Open(0) }

func prepareOnCard[T rt.Float](t task, y []T, dim int) (prepared[T], error) {
	return cuda.Prepare(t.card.(*cuda.Device), t.kernel, y, dim)
}

package main

import (
	"context"
	"fmt"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/learn"
)

type threadsFlag struct {
	Threads int `placeholder:"N" help:"Use at most N threads. By default, one for each core."`
}

type deviceFlags struct {
	Device string `enum:"cpu,cuda" default:"cpu" placeholder:"NAME" help:"Compute on the cpu, or with cuda on an NVIDIA card (experimental: not yet run on hardware)."`
}

// card returns nil for the processor. The end of the process frees a card.
func (f *deviceFlags) card() (learn.Device, error) {
	if f.Device != "cuda" {
		return nil, nil
	}
	card, err := openCard()
	if err != nil {
		return nil, fmt.Errorf("--device cuda: %w", err)
	}
	return card, nil
}

// A prepared kernel has its points y on the processor or on a card.
type prepared[T rt.Float] interface {
	Gram(ctx context.Context, dst, x []T) error
	Rows(ctx context.Context, dst []T, lo, hi int) error
	Mul(ctx context.Context, dst, x, v []T) error
}

func prepare[T rt.Float](t task, y []T, dim int) (prepared[T], error) {
	if t.card != nil {
		return prepareOnCard(t, y, dim)
	}
	return eval.Prepare(t.kernel, y, dim)
}

// bandHeight returns the rows of a product's band, given those for the processor. A card needs many more to be busy.
func (t task) bandHeight(rows int) int {
	if t.card != nil {
		return max(rows, 1<<16)
	}
	return rows
}

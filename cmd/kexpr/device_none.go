//go:build !cuda

package main

import (
	"errors"

	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/learn"
)

var errNoCUDA = errors.New("this kexpr was built without it; build one with: go build -tags cuda ./cmd/kexpr")

func openCard() (learn.Device, error) { return nil, errNoCUDA }

func prepareOnCard[T rt.Float](task, []T, int) (prepared[T], error) { return nil, errNoCUDA }

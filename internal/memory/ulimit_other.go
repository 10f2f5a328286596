//go:build !linux

package memory

func ulimits() []limit { return nil }

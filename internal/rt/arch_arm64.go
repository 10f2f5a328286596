//go:build arm64 && !purego

package rt

// Supported returns the best path that the processor has. Every one has NEON.
func Supported() Path { return NEON }

func transposeVector[T Float]([]T, int, Matrix[T], bool) (rows, cols int) { return 0, 0 }

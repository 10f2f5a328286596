//go:build !(amd64 || arm64) || purego

package rt

// Supported returns the best path that this build can take.
func Supported() Path { return Portable }

func transposeVector[T Float]([]T, int, Matrix[T], bool) (rows, cols int) { return 0, 0 }

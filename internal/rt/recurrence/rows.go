package recurrence

import (
	"context"
	"math"
	"runtime"

	"github.com/kexpr/kexpr/internal/rt"
)

// ChunkRows returns how many rows of so many numbers are worth a goroutine's time.
func ChunkRows(width int) int { return max(1, 1<<16/(width+32)) }

// InChunks calls do for each run of so many rows, on several goroutines. It
// returns the error of the first chunk that has one.
func InChunks(ctx context.Context, rows, size, threads int, do func(lo, hi int) error) error {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	errs := make([]error, (rows+size-1)/size)
	rt.Parallel(len(errs), threads, func(chunk int) {
		if errs[chunk] = ctx.Err(); errs[chunk] == nil {
			errs[chunk] = do(chunk*size, min(rows, (chunk+1)*size))
		}
	})
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// Widened appends the values to dst.
func Widened(dst []float64, values []float32) []float64 {
	for _, v := range values {
		dst = append(dst, float64(v))
	}
	return dst
}

// Narrow rounds the features to float32, and returns their peak, given what Fill knew of it.
func Narrow(dst []float32, features []float64, peak float64) float64 {
	largest := 0.0
	for i, v := range features {
		if dst[i] = float32(v); math.Abs(v) > largest {
			largest = math.Abs(v)
		}
	}
	switch {
	case peak != 0:
		return peak
	case largest > math.MaxFloat32:
		return math.Inf(1)
	}
	return math.Log2(largest)
}

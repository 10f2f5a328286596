//go:build amd64 && !purego

package rt

// Supported returns the best path that the processor has and whose registers
// the system saves. macOS enables AVX-512 only after its first use, so it gets AVX2.
func Supported() Path {
	const (
		fmaXsaveAVX = 1<<12 | 1<<27 | 1<<28 // leaf 1, ECX
		avx2        = 1 << 5                // leaf 7, EBX
		avx512FDQ   = 1<<16 | 1<<17         // leaf 7, EBX
		ymmState    = 0x06                  // XCR0
		zmmState    = 0xe6                  // XCR0
	)
	leaves, _, _ := cpuid(0)
	if _, _, basic := cpuid(1); leaves < 7 || basic&fmaXsaveAVX != fmaXsaveAVX {
		return Portable
	}
	_, extended, _ := cpuid(7)
	switch state := xgetbv(); {
	case extended&avx2 == 0 || state&ymmState != ymmState:
		return Portable
	case extended&avx512FDQ != avx512FDQ || state&zmmState != zmmState:
		return AVX2
	}
	return AVX512
}

// transposeVector does the first rows and columns of Transpose, and returns how many.
func transposeVector[T Float](dst []T, stride int, src Matrix[T], stream bool) (rows, cols int) {
	rows, cols = src.Rows&^7, src.Cols&^3
	if Active == Portable || rows == 0 || cols == 0 {
		return 0, 0
	}
	dst = dst[:(cols-1)*stride+rows]
	from := src.Data[:(rows-1)*src.Stride+cols]
	switch to := any(&dst[0]).(type) {
	case *float64:
		transpose64(to, any(&from[0]).(*float64), stride, src.Stride, rows, cols, stream)
	case *float32:
		transpose32(to, any(&from[0]).(*float32), stride, src.Stride, rows, cols)
	}
	return rows, cols
}

func cpuid(leaf uint32) (a, b, c uint32)
func xgetbv() uint32

//go:noescape
func transpose64(dst, src *float64, dstStride, srcStride, rows, cols int, stream bool)

//go:noescape
func transpose32(dst, src *float32, dstStride, srcStride, rows, cols int)

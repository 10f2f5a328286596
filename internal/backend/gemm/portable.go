package gemm

import (
	"unsafe"

	"github.com/kexpr/kexpr/internal/rt"
)

// portableLanes is as many sums as hide the latency of an addition and still stay in registers.
const portableLanes = 8

func portable[T rt.Float]() *kernelSet[T] {
	return &kernelSet[T]{portableLanes, []microKernel[T]{portableKernel[T](Rows)}, []microKernel[T]{portableKernel[T](1)}}
}

func portableKernel[T rt.Float](rows int) microKernel[T] {
	return func(c *T, cStride int, a *T, aStride int, b *T, turns, rest int, scale *T, _ int) {
		depth := Stints*Unrolled*turns + rest
		out, left := unsafe.Slice(c, (rows-1)*cStride+portableLanes), unsafe.Slice(a, (rows-1)*aStride+depth)
		panel := unsafe.Slice((*[portableLanes]T)(unsafe.Pointer(b)), depth)
		for i := range rows {
			var s0, s1, s2, s3, s4, s5, s6, s7 T
			for k, v := range left[i*aStride:][:len(panel)] {
				p := &panel[k]
				s0, s1, s2, s3 = s0+v*p[0], s1+v*p[1], s2+v*p[2], s3+v*p[3]
				s4, s5, s6, s7 = s4+v*p[4], s5+v*p[5], s6+v*p[6], s7+v*p[7]
			}
			for j, sum := range [...]T{s0, s1, s2, s3, s4, s5, s6, s7} {
				out[i*cStride+j] += T(*scale * sum) // not fused, or the tiles at the edges would round otherwise
			}
		}
	}
}

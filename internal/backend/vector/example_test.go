package vector_test

import (
	"fmt"

	"github.com/kexpr/kexpr/internal/backend/vector"
	"github.com/kexpr/kexpr/internal/backend/x86"
)

// A micro-kernel: two rows of x against one vector of y.
func Example() {
	var file vector.File
	file.Func(x86.AVX2, vector.Float64, "sqdist", "sqdist sums n squared differences.", func(f *vector.Func) {
		dst, x, y, n := f.PointerParam("dst"), f.PointerParam("x"), f.PointerParam("y"), f.IntParam("n")
		sums := f.Zeros(2)
		f.Loop("column", n, func() {
			ys := f.Load(y, 0, 1)
			for row := range sums {
				d, sum := f.Sub(f.Broadcast(x, row), ys), sums[row:row+1]
				f.Set(sum, f.MulAdd(d, d, sum))
			}
			f.Advance(x, len(sums))
			f.Advance(y, f.Lanes())
		})
		f.Store(dst, 0, sums)
	})
	fmt.Print(file.Assembly())
	// Output:
	// // sqdist sums n squared differences.
	// //
	// // func sqdist(dst *float64, x *float64, y *float64, n int)
	// TEXT ·sqdist(SB), 0, $0-32
	// 	MOVQ         dst+0(FP), AX
	// 	MOVQ         x+8(FP), BX
	// 	MOVQ         y+16(FP), CX
	// 	MOVQ         n+24(FP), DX
	// 	VXORPD       Y0, Y0, Y0
	// 	VXORPD       Y1, Y1, Y1
	// 	TESTQ        $-1, DX
	// 	JZ           done1
	//
	// column2:
	// 	VMOVUPD      (CX), Y2
	// 	VBROADCASTSD (BX), Y3
	// 	VSUBPD       Y2, Y3, Y3
	// 	VFMADD231PD  Y3, Y3, Y0
	// 	VBROADCASTSD 8(BX), Y3
	// 	VSUBPD       Y2, Y3, Y2
	// 	VFMADD231PD  Y2, Y2, Y1
	// 	ADDQ         $16, BX
	// 	ADDQ         $32, CX
	// 	DECQ         DX
	// 	JNZ          column2
	//
	// done1:
	// 	VMOVUPD      Y0, (AX)
	// 	VMOVUPD      Y1, 32(AX)
	// 	VZEROUPPER
	// 	RET
}

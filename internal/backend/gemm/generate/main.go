// Generate writes the micro-kernels of the matrix product to the current
// directory. "go generate ./internal/backend/gemm" runs it.
package main

import (
	"fmt"
	"log"

	"github.com/kexpr/kexpr/internal/backend/arch/checkin"
	"github.com/kexpr/kexpr/internal/backend/gemm"
	"github.com/kexpr/kexpr/internal/backend/vector"
)

func main() {
	if err := (checkin.Package{Name: "gemm", Table: "kernels"}).Assemble(kernelSet); err != nil {
		log.Fatal(err)
	}
}

func kernelSet(file *vector.File, target *vector.Target, p vector.Precision) string {
	return fmt.Sprintf("&kernelSet[%v]{\n%d,\n%s,\n%s,\n}", p, target.Lanes(p), assemble(file, target, p, gemm.Rows), assemble(file, target, p, 1))
}

// assemble adds a micro-kernel of each width to file, and returns their list in Go.
// The sums of the widest take three quarters of the registers.
func assemble(file *vector.File, target *vector.Target, p vector.Precision, rows int) string {
	list := fmt.Sprintf("[]microKernel[%v]{\n", p)
	for vectors := 1; vectors <= target.Registers()/8; vectors++ {
		name := fmt.Sprintf("tile%dx%dFloat%d%s", rows, vectors, p, target.Name)
		doc := fmt.Sprintf("%s is the micro-kernel for a tile of %d × %d.", name, rows, vectors*target.Lanes(p))
		file.Func(target, p, name, doc, func(f *vector.Func) { microKernel(f, rows, vectors) })
		list += name + ",\n"
	}
	return list + "}"
}

func microKernel(f *vector.Func, rows, vectors int) {
	c, cStride := f.PointerParam("c"), f.IntParam("cStride")
	a, aStride := f.PointerParam("a"), f.IntParam("aStride")
	b, turns, rest := f.PointerParam("b"), f.IntParam("turns"), f.IntParam("rest")
	scale, next := f.PointerParam("scale"), f.Offset(a, f.IntParam("ahead"))
	width := vectors * f.Lanes()

	left, ahead := []vector.Int{a}, f.Cursor(c)
	for row := range rows - 1 {
		left = append(left, f.Offset(left[row], aStride))
	}
	sums := f.Zeros(rows * vectors)
	steps := func(n int) {
		for k := range n {
			f.Prefetch(b, k*width, width)
			columns := f.Load(b, k*width, vectors)
			for row := range rows {
				part := sums[row*vectors:][:vectors]
				f.Set(part, f.MulAdd(columns, f.Operand(left[row], k), part))
			}
		}
		for _, cursor := range left {
			f.Advance(cursor, n)
		}
		f.Advance(b, n*width)
	}
	f.If(vector.HasBits(turns, -1), func() {
		f.Repeat("stint", gemm.Stints, func() {
			for at := 0; at <= width; at += vector.CacheLine / f.Precision.Bytes() { // a row may straddle a line more
				f.PrefetchFar(f.Linear(ahead, 1, min(at, width-1)*f.Precision.Bytes()))
			}
			f.SetInt(ahead, f.Offset(ahead, cStride))
			f.Loop("turn", turns, func() {
				f.PrefetchFar(next)
				f.Advance(next, gemm.Unrolled)
				steps(gemm.Unrolled)
			})
		})
	}, nil)
	f.Loop("step", rest, func() { steps(1) })
	factor := f.Broadcast(scale, 0)
	for row := range rows {
		f.Store(c, 0, f.Add(f.Mul(sums[row*vectors:][:vectors], factor), f.Load(c, 0, vectors)))
		f.SetInt(c, f.Offset(c, cStride))
	}
}

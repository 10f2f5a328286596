package main

import "C"

import (
	"context"
	"unsafe"

	"github.com/kexpr/kexpr/eval"
)

//export kexprStart
func kexprStart(id uint64, text *byte, length int) { start(id, unsafe.Slice(text, length)) }

//export kexprWait
func kexprWait(id uint64) int { return object[call](id).wait() }

// kexprRead copies a call's reply, and reports whether the call succeeded.
//
//export kexprRead
func kexprRead(id uint64, dst *byte) bool {
	c := object[call](id)
	copy(unsafe.Slice(dst, len(c.reply)), c.reply)
	return !c.failed
}

//export kexprRelease
func kexprRelease(id uint64) { release(id) }

// kexprSmallGram computes a dense Gram matrix on the caller's thread, since waking
// another would take longer. If it fails, Python asks again by a request, to learn why.
//
//export kexprSmallGram
func kexprSmallGram(kernel uint64, single bool, out, x, y uintptr, xRows, yRows, dim int) (ok bool) {
	defer func() { _ = recover() }()
	dense := func(data uintptr, rows, cols int) array {
		return array{Data: address(data), Rows: rows, Cols: cols, Single: single}
	}
	return gramOf(context.Background(), object[eval.Kernel](kernel), dense(out, xRows, yRows), dense(x, xRows, dim), dense(y, yRows, dim)) == nil
}

//go:build linux || darwin

package main

import (
	"log"
	"os"
	"syscall"
	"unsafe"
)

// fenced returns a copy of s that ends or starts at a page that no one may touch.
func fenced[T any](s []T, atEnd bool) []T {
	if len(s) == 0 {
		return s
	}
	page, size := os.Getpagesize(), len(s)*int(unsafe.Sizeof(s[0]))
	inner := (size + page - 1) / page * page
	memory, err := syscall.Mmap(-1, 0, inner+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		log.Fatal(err)
	}
	if err := syscall.Mprotect(memory[page:][:inner], syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		log.Fatal(err)
	}
	start := page
	if atEnd {
		start += inner - size
	}
	copied := unsafe.Slice((*T)(unsafe.Pointer(&memory[start])), len(s))
	copy(copied, s)
	return copied
}

//go:build linux

package cuda

import (
	"bytes"
	"flag"
	"fmt"
	"syscall"
	"testing"
	"unsafe"

	"github.com/kexpr/kexpr/internal/backend/ptx"
)

var (
	onCard = flag.Bool("card", false, "run on the first NVIDIA card, where a test does not need the interpreter")
)

// A fake is a driver whose card is the interpreter. It panics at what a real one would not forgive.
type fake struct {
	version, cards, major int32
	warp                  int32 // few threads, so that small inputs take little time
	capacity              int
	edit                  func(text string) string
	launched              func()

	memory   memory
	used     int
	retained int
	thread   int // for which the context is current
	modules  map[uintptr]map[string]*program
	entries  []*program
	compiled int
	uploaded int // bytes
}

func newFake() *fake {
	return &fake{version: 12040, cards: 1, major: 9, warp: 2, capacity: 1 << 30, memory: make(memory, 1), modules: map[uintptr]map[string]*program{}}
}

// testDevice returns the interpreter or, with -card, the card.
func testDevice(t *testing.T) *Device {
	if !*onCard {
		return newFake().open(t)
	}
	d, err := Open(0)
	check(t, err)
	t.Cleanup(func() { check(t, d.Close()) })
	return d
}

func (f *fake) open(t *testing.T) *Device {
	d, err := open(f.driver(), 0)
	check(t, err)
	t.Cleanup(func() {
		check(t, d.Close())
		check(t, f.leak())
	})
	return d
}

func check(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func (f *fake) leak() error {
	if f.used+len(f.modules)+f.retained+f.thread != 0 {
		return fmt.Errorf("%d bytes, %d modules and %d contexts are left, and thread %d has one", f.used, len(f.modules), f.retained, f.thread)
	}
	return nil
}

// inContext does what needs the context.
func (f *fake) inContext(do func()) status {
	if f.thread != syscall.Gettid() || f.retained == 0 {
		panic("the context is not current for this thread")
	}
	do()
	return success
}

func set[T any](place *T, v T) status {
	*place = v
	return success
}

func (f *fake) driver() *driver {
	host := func(p unsafe.Pointer, size uintptr) []byte { return unsafe.Slice((*byte)(p), size) }
	return &driver{
		Init: func(uint32) status {
			if f.cards == 0 {
				return noDevice
			}
			return success
		},
		DriverGetVersion: func(v *int32) status { return set(v, f.version) },
		GetErrorName:     func(s status, name **byte) status { return set(name, &fmt.Appendf(nil, "CUDA_ERROR_%d\x00", s)[0]) },
		DeviceGetCount:   func(n *int32) status { return set(n, f.cards) },
		DeviceGet:        func(d *int32, ordinal int32) status { return set(d, ordinal) },
		DeviceGetName: func(name *byte, size, _ int32) status {
			copy(unsafe.Slice(name, size), "Interpreter\x00")
			return success
		},
		DeviceGetAttribute: func(v *int32, which, _ int32) status {
			return set(v, map[int32]int32{warpSize: f.warp, capabilityMajor: f.major}[which])
		},
		PrimaryCtxRetain:  func(*uintptr, int32) status { return set(&f.retained, f.retained+1) },
		PrimaryCtxRelease: func(int32) status { return set(&f.retained, f.retained-1) },
		CtxPushCurrent:    func(uintptr) status { return set(&f.thread, syscall.Gettid()) },
		CtxPopCurrent:     func(*uintptr) status { return f.inContext(func() { f.thread = 0 }) },
		CtxSynchronize:    func() status { return f.inContext(func() {}) },
		ModuleLoadDataEx: func(m *uintptr, text string, _ uint32, _ *int32, _ *uintptr) status {
			if f.compiled++; f.edit != nil {
				text = f.edit(text)
			}
			return f.inContext(func() { *m, f.modules[uintptr(f.compiled)] = uintptr(f.compiled), parse(text) })
		},
		ModuleGetFunction: func(entry *uintptr, m uintptr, name string) status {
			return f.inContext(func() { *entry, f.entries = uintptr(len(f.entries)), append(f.entries, f.modules[m][name]) })
		},
		ModuleUnload: func(m uintptr) status {
			return f.inContext(func() {
				for _, p := range f.modules[m] {
					*p = program{}
				}
				delete(f.modules, m)
			})
		},
		MemGetInfo: func(free, total *uintptr) status {
			return f.inContext(func() { *free, *total = uintptr(f.capacity-f.used), uintptr(f.capacity) })
		},
		MemAlloc: func(p *pointer, size uintptr) status {
			if size == 0 || f.used+int(size) > f.capacity {
				return outOfMemory
			}
			return f.inContext(func() {
				*p, f.memory, f.used = pointer(len(f.memory))<<32, append(f.memory, unwritten(int(size))), f.used+int(size)
			})
		},
		MemFree: func(p pointer) status {
			return f.inContext(func() {
				f.memory.at(p, 1)
				f.memory[p>>32], f.used = nil, f.used-len(f.memory[p>>32])
			})
		},
		MemsetD8: func(p pointer, v uint8, size uintptr) status {
			return f.inContext(func() { copy(f.memory.at(p, int(size)), bytes.Repeat([]byte{v}, int(size))) })
		},
		MemcpyHtoD: func(dst pointer, src unsafe.Pointer, size uintptr) status {
			return f.inContext(func() { f.uploaded += copy(f.memory.at(dst, int(size)), host(src, size)) })
		},
		MemcpyDtoH: func(dst unsafe.Pointer, src pointer, size uintptr) status {
			return f.inContext(func() { copy(host(dst, size), f.memory.at(src, int(size))) })
		},
		LaunchKernel: func(entry uintptr, gridX, gridY, gridZ, threads, blockY, blockZ, _ uint32, _ uintptr, places, _ *unsafe.Pointer) status {
			p := f.entries[entry]
			if gridX*gridY*threads == 0 || gridY > mostSegments || threads > ptx.Threads || gridZ*blockY*blockZ != 1 || p.shared > 48<<10 {
				panic("no card takes this launch")
			}
			var args [][]byte
			for i, place := range unsafe.Slice(places, len(p.params)) {
				args = append(args, host(place, uintptr(p.params[i])))
			}
			if f.launched != nil {
				f.launched()
			}
			return f.inContext(func() { p.run(f.memory, args, int(gridX), int(gridY), int(threads)) })
		},
	}
}

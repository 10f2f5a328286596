package cuda

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/kexpr/kexpr/internal/backend/ptx"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/rt"
)

// A Device is an open card. It is safe for concurrent use, and its calls take turns.
type Device struct {
	driver  *driver
	handle  int32
	context uintptr
	name    string
	warp    int

	turn    chan struct{} // is full during a call, and guards what follows
	closed  bool
	memory  map[pointer]bool
	modules []*module // the last used is last
}

var (
	errNotOpened = errors.New("the device did not come from Open")
	errClosed    = errors.New("the device is closed")
)

// Open returns the card of that number, from 0. If there is no driver or no such
// card, or one of them is too old, the error says so.
func Open(card int) (*Device, error) {
	cu, err := systemDriver()
	if err != nil {
		return nil, err
	}
	return open(cu, card)
}

func open(cu *driver, card int) (*Device, error) {
	const doing = "opening the card"
	var version, cards, major, minor, warp int32
	if err := cmp.Or(cu.check(doing, cu.Init(0)), cu.check(doing, cu.DriverGetVersion(&version))); err != nil {
		return nil, err
	}
	if version < ptx.OldestDriver {
		return nil, fmt.Errorf("the NVIDIA driver is too old: it has CUDA %d.%d, and kexpr needs %d.0", version/1000, version%1000/10, ptx.OldestDriver/1000)
	}
	if err := cu.check(doing, cu.DeviceGetCount(&cards)); err != nil {
		return nil, err
	}
	if card < 0 || card >= int(cards) {
		return nil, fmt.Errorf("there is no NVIDIA card %d: the driver sees %s", card, fault.Count(int(cards), "card"))
	}
	d := &Device{driver: cu, turn: make(chan struct{}, 1), memory: map[pointer]bool{}}
	if err := cu.check(doing, cu.DeviceGet(&d.handle, int32(card))); err != nil {
		return nil, err
	}
	name := make([]byte, 256)
	if err := cu.check(doing, cmp.Or(
		cu.DeviceGetName(&name[0], int32(len(name)-1), d.handle),
		cu.DeviceGetAttribute(&major, capabilityMajor, d.handle),
		cu.DeviceGetAttribute(&minor, capabilityMinor, d.handle),
		cu.DeviceGetAttribute(&warp, warpSize, d.handle),
	)); err != nil {
		return nil, err
	}
	if d.name, d.warp = goString(&name[0]), int(warp); major < ptx.OldestCard {
		return nil, fmt.Errorf("the card is too old: %s has compute capability %d.%d, and kexpr needs %d.0", d, major, minor, ptx.OldestCard)
	}
	if err := cu.check(doing, cu.PrimaryCtxRetain(&d.context, d.handle)); err != nil {
		return nil, err
	}
	return d, nil
}

// String returns the name of the card.
func (d *Device) String() string { return d.name }

// Close waits for a call in progress, and frees all that d holds on the card,
// prepared points too. Closing twice does nothing.
func (d *Device) Close() error {
	if d == nil || d.driver == nil {
		return errNotOpened
	}
	d.turn <- struct{}{}
	defer func() { <-d.turn }()
	if d.closed {
		return nil
	}
	d.closed = true
	err := d.inContext(func() (err error) {
		for p := range d.memory {
			err = cmp.Or(err, d.free(p))
		}
		for len(d.modules) > 0 {
			err = cmp.Or(err, d.unloadOldest())
		}
		return err
	})
	return cmp.Or(err, d.driver.check("closing the card", d.driver.PrimaryCtxRelease(d.handle)))
}

// use waits for its turn, and runs work, which may call the driver.
func (d *Device) use(ctx context.Context, work func() error) error {
	if d == nil || d.driver == nil {
		return errNotOpened
	}
	select {
	case d.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-d.turn }()
	if d.closed {
		return errClosed
	}
	return d.inContext(work)
}

// inContext keeps the goroutine on one thread, since a context is current for a
// thread. It leaves that thread's own context, if any, as it was.
func (d *Device) inContext(work func() error) (err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := d.driver.check("entering its context", d.driver.CtxPushCurrent(d.context)); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, d.driver.check("leaving its context", d.driver.CtxPopCurrent(new(uintptr)))) }()
	return work()
}

// room returns how many bytes a call may take. The driver needs some for itself.
func (d *Device) room() (int, error) {
	var free, total uintptr
	err := d.driver.check("measuring its memory", d.driver.MemGetInfo(&free, &total))
	return int(free / 4 * 3), err
}

// allocate returns 0 for no bytes.
func (d *Device) allocate(bytes int) (p pointer, err error) {
	if bytes == 0 {
		return 0, nil
	}
	if s := d.driver.MemAlloc(&p, uintptr(bytes)); s != success {
		return 0, d.driver.check(fmt.Sprintf("allocating %d bytes", bytes), s)
	}
	d.memory[p] = true
	return p, nil
}

// free leaves to Close what it fails to free.
func (d *Device) free(p pointer) error {
	if !d.memory[p] {
		return nil
	}
	err := d.driver.check("freeing memory", d.driver.MemFree(p))
	if err == nil {
		delete(d.memory, p)
	}
	return err
}

func (d *Device) clear(p pointer, bytes int) error {
	return d.driver.check("clearing memory", d.driver.MemsetD8(p, 0, uintptr(bytes)))
}

func sizeOf[T rt.Float]() int { return int(unsafe.Sizeof(T(0))) }

func upload[T rt.Float](d *Device, dst pointer, src []T) error {
	if len(src) == 0 {
		return nil
	}
	return d.driver.check("copying to the card", d.driver.MemcpyHtoD(dst, unsafe.Pointer(&src[0]), uintptr(len(src)*sizeOf[T]())))
}

func download[T rt.Float](d *Device, dst []T, src pointer) error {
	return d.driver.check("copying from the card", d.driver.MemcpyDtoH(unsafe.Pointer(&dst[0]), src, uintptr(len(dst)*sizeOf[T]())))
}

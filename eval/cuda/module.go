package cuda

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"
	"unsafe"

	"github.com/kexpr/kexpr/internal/backend/ptx"
	"github.com/kexpr/kexpr/internal/tape"
)

// A module is PTX that the driver has compiled.
type module struct {
	key                  moduleKey
	handle, pairs, total uintptr
	pace                 int // the instructions that one launch may take
}

// A moduleKey decides the text. A tape is for one precision and one length of everything.
type moduleKey struct {
	tape *tape.Tape
	dim  int
	spec ptx.Spec // less its Totals, which follow from the tape
}

const (
	mostModules = 64

	// The slowest cards, in float64, take about a sixth of a second for the first
	// pace. It then follows the clock, which changes no result.
	firstPace   = min(1<<34, math.MaxInt)
	shortLaunch = 20 * time.Millisecond
	longLaunch  = 100 * time.Millisecond
)

// module returns a compiled module, and writes its text only if it is new.
func (d *Device) module(key moduleKey, text func() string) (*module, error) {
	key.spec.Totals = nil
	if i := slices.IndexFunc(d.modules, func(m *module) bool { return m.key == key }); i >= 0 {
		m := d.modules[i]
		d.modules = append(slices.Delete(d.modules, i, i+1), m)
		return m, nil
	}
	if len(d.modules) == mostModules {
		if err := d.unloadOldest(); err != nil {
			return nil, err
		}
	}
	m, cu, log := &module{key: key, pace: firstPace}, d.driver, make([]byte, 1<<12)
	var pin runtime.Pinner
	defer pin.Unpin()
	pin.Pin(&log[0])
	options, values := []int32{errorLog, errorLogSize}, []uintptr{uintptr(unsafe.Pointer(&log[0])), uintptr(len(log) - 1)}
	const doing = "compiling the kernel"
	if err := cu.check(doing, cu.ModuleLoadDataEx(&m.handle, text(), uint32(len(options)), &options[0], &values[0])); err != nil {
		if log[0] != 0 {
			err = fmt.Errorf("%w: %s", err, goString(&log[0]))
		}
		return nil, err
	}
	if s := cmp.Or(cu.ModuleGetFunction(&m.pairs, m.handle, ptx.PairsEntry), cu.ModuleGetFunction(&m.total, m.handle, ptx.TotalEntry)); s != success {
		cu.ModuleUnload(m.handle)
		return nil, cu.check(doing, s)
	}
	d.modules = append(d.modules, m)
	return m, nil
}

func (d *Device) unloadOldest() error {
	m := d.modules[0]
	d.modules = slices.Delete(d.modules, 0, 1)
	return d.driver.check("unloading a kernel", d.driver.ModuleUnload(m.handle))
}

// keepPace learns from a launch of so many instructions.
func (m *module) keepPace(work int, took time.Duration) {
	switch {
	case took > longLaunch:
		m.pace = work / 2
	case took < shortLaunch:
		m.pace = max(m.pace, 2*work)
	}
}

// launch runs an entry and waits for it. An array, unless it is nil, is one more argument.
func (d *Device) launch(entry uintptr, blocks, segments, threads int, args []uint64, array unsafe.Pointer) error {
	var pin runtime.Pinner
	defer pin.Unpin()
	pin.Pin(&args[0])
	var places []unsafe.Pointer
	for i := range args {
		places = append(places, unsafe.Pointer(&args[i]))
	}
	if array != nil {
		pin.Pin(array)
		places = append(places, array)
	}
	s := d.driver.LaunchKernel(entry, uint32(blocks), uint32(segments), 1, uint32(threads), 1, 1, 0, 0, &places[0], nil)
	if s == success {
		s = d.driver.CtxSynchronize()
	}
	return d.driver.check("running the kernel", s)
}

package cuda

import (
	"fmt"
	"unsafe"
)

// A driver has the calls of NVIDIA's driver API, each under the symbol in its
// tag. Without _v2, a symbol is the old call with 32-bit sizes.
type driver struct {
	Init               func(flags uint32) status                       `symbol:"cuInit"`
	DriverGetVersion   func(version *int32) status                     `symbol:"cuDriverGetVersion"`
	GetErrorName       func(s status, name **byte) status              `symbol:"cuGetErrorName"`
	DeviceGetCount     func(count *int32) status                       `symbol:"cuDeviceGetCount"`
	DeviceGet          func(device *int32, ordinal int32) status       `symbol:"cuDeviceGet"`
	DeviceGetName      func(name *byte, size, device int32) status     `symbol:"cuDeviceGetName"`
	DeviceGetAttribute func(value *int32, which, device int32) status  `symbol:"cuDeviceGetAttribute"`
	PrimaryCtxRetain   func(context *uintptr, device int32) status     `symbol:"cuDevicePrimaryCtxRetain"`
	PrimaryCtxRelease  func(device int32) status                       `symbol:"cuDevicePrimaryCtxRelease_v2"`
	CtxPushCurrent     func(context uintptr) status                    `symbol:"cuCtxPushCurrent_v2"`
	CtxPopCurrent      func(context *uintptr) status                   `symbol:"cuCtxPopCurrent_v2"`
	CtxSynchronize     func() status                                   `symbol:"cuCtxSynchronize"`
	ModuleGetFunction  func(f *uintptr, m uintptr, name string) status `symbol:"cuModuleGetFunction"`
	ModuleUnload       func(module uintptr) status                     `symbol:"cuModuleUnload"`
	MemGetInfo         func(free, total *uintptr) status               `symbol:"cuMemGetInfo_v2"`
	MemAlloc           func(p *pointer, bytes uintptr) status          `symbol:"cuMemAlloc_v2"`
	MemFree            func(p pointer) status                          `symbol:"cuMemFree_v2"`
	MemsetD8           func(p pointer, to uint8, bytes uintptr) status `symbol:"cuMemsetD8_v2"`

	MemcpyHtoD func(dst pointer, src unsafe.Pointer, bytes uintptr) status `symbol:"cuMemcpyHtoD_v2"`
	MemcpyDtoH func(dst unsafe.Pointer, src pointer, bytes uintptr) status `symbol:"cuMemcpyDtoH_v2"`

	ModuleLoadDataEx func(module *uintptr, text string, count uint32, options *int32, values *uintptr) status `symbol:"cuModuleLoadDataEx"`

	LaunchKernel func(f uintptr, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes uint32, stream uintptr, args, extra *unsafe.Pointer) status `symbol:"cuLaunchKernel"`
}

// A pointer is an address on the card.
type pointer uint64

// A status is a CUresult.
type status int32

const (
	success        status = 0
	outOfMemory    status = 2
	stubLibrary    status = 34
	noDevice       status = 100
	noCompiler     status = 221
	unsupportedPTX status = 222
	driverMismatch status = 803
)

// The attributes of a card, and the options of the driver's compiler.
const (
	warpSize        = 10
	capabilityMajor = 75
	capabilityMinor = 76

	errorLog     = 5
	errorLogSize = 6
)

var causes = map[status]string{
	outOfMemory:    "the card's memory is full",
	stubLibrary:    "there is no NVIDIA driver, only the toolkit's stub of it",
	noDevice:       "there is no NVIDIA card, or CUDA_VISIBLE_DEVICES hides it",
	noCompiler:     "the NVIDIA driver lacks its compiler, libnvidia-ptxjitcompiler",
	unsupportedPTX: "the NVIDIA driver is too old",
	driverMismatch: "the NVIDIA driver's library and its kernel module are of different versions",
}

// check returns nil for success, and else an error that says what was being done.
func (d *driver) check(doing string, s status) error {
	if s == success {
		return nil
	}
	name := fmt.Sprint("CUDA error ", s)
	if text := (*byte)(nil); d.GetErrorName(s, &text) == success {
		name = goString(text)
	}
	if cause, ok := causes[s]; ok {
		return fmt.Errorf("%s (%s while %s)", cause, name, doing)
	}
	return fmt.Errorf("the NVIDIA driver failed while %s: %s", doing, name)
}

func goString(text *byte) string {
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(text), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(text, n))
}

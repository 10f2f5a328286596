//go:build linux && (amd64 || arm64)

package cuda

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/eval"
)

func wantError(t *testing.T, err error, text string) {
	if t.Helper(); err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("the error is %v, want %q in it", err, text)
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	_, err := loadDriver(t.TempDir() + "/libcuda.so.1")
	wantError(t, err, "there is no NVIDIA driver")
	_, err = loadDriver("libc.so.6")
	wantError(t, err, "driver is too old: it lacks cuInit")
	_, err = open(newFake().driver(), 1)
	wantError(t, err, "no NVIDIA card 1: the driver sees 1 card")
	wantError(t, new(Device).Gram(t.Context(), compile(t, "1"), new(mat.Dense), random(1, 1), random(1, 1)), "did not come from Open")
	for want, change := range map[string]func(*fake){
		"there is no NVIDIA card":             func(f *fake) { f.cards = 0 },
		"driver is too old: it has CUDA 10.2": func(f *fake) { f.version = 10020 },
		"card is too old: Interpreter":        func(f *fake) { f.major = 6 },
		"the card's memory is full":           func(f *fake) { f.capacity = 1000 },
	} {
		f := newFake()
		change(f)
		d, err := open(f.driver(), 0)
		if err == nil {
			err = d.Gram(t.Context(), compile(t, "rbf(x, y)"), new(mat.Dense), random(9, 2), random(9, 2))
			check(t, d.Close())
			wantError(t, d.Gram(t.Context(), compile(t, "1"), new(mat.Dense), random(1, 1), random(1, 1)), "closed")
		}
		wantError(t, err, want)
		check(t, f.leak())
	}
}

func TestEachCallMayFail(t *testing.T) {
	const dim = 33
	k, failed := compile(t, "a*dot(x, y)", eval.Param("a", 2)), map[string]bool{}
	for doomed := 1; ; doomed++ {
		f, calls, name := newFake(), 0, ""
		cu := f.driver()
		for field, call := range reflect.ValueOf(cu).Elem().Fields() {
			real := reflect.ValueOf(call.Interface())
			call.Set(reflect.MakeFunc(field.Type, func(args []reflect.Value) []reflect.Value {
				if calls++; calls != doomed {
					return real.Call(args)
				}
				// What cannot be tried again takes effect, or nobody could help a leak.
				if name = field.Name; slices.Contains([]string{"CtxPopCurrent", "ModuleUnload", "PrimaryCtxRelease"}, name) {
					real.Call(args)
				}
				return []reflect.Value{reflect.ValueOf(status(999))}
			}))
		}
		d, err := open(cu, 0)
		if err == nil {
			_, faults := results(t, d, k, random(1, dim), random(2, dim), 1)
			p, prepareErr := Prepare(d, k, normal[float32](dim), dim)
			if prepareErr == nil {
				prepareErr = p.Close()
			}
			if name != "MemFree" && name != "CtxPushCurrent" && f.used > 0 {
				t.Errorf("call %d, %s, leaves %d bytes on an open card", doomed, name, f.used)
			}
			before := name
			if err = cmp.Or(cmp.Or(faults[:]...), prepareErr, d.Close()); before == "" && name == "CtxPushCurrent" {
				clear(f.modules) // they end with the context
			}
		}
		if check(t, f.leak()); name == "" {
			check(t, err)
			break
		}
		wantError(t, err, "CUDA_ERROR_999")
		failed[name] = true
	}
	if want := reflect.TypeFor[driver]().NumField() - 1; len(failed) != want { // all but GetErrorName
		t.Errorf("of %d calls, these failed: %v", want, failed)
	}
}

func TestCancellingStopsTheLaunches(t *testing.T) {
	f, launches := newFake(), 0
	f.capacity = 20000
	ctx, cancel := context.WithCancel(t.Context())
	f.launched = func() {
		launches++
		cancel()
	}
	err := f.open(t).Gram(ctx, compile(t, "dot(x, y)"), new(mat.Dense), random(99, 2), random(999, 2))
	if !errors.Is(err, context.Canceled) || launches != 1 || f.used != 0 {
		t.Errorf("the error is %v after %d launches, with %d bytes left", err, launches, f.used)
	}
}

func TestPaceFollowsTheClock(t *testing.T) {
	for took, want := range map[time.Duration]int{time.Millisecond: 200, 50 * time.Millisecond: 100, time.Second: 50} {
		m := module{pace: 100}
		if m.keepPace(100, took); m.pace != want {
			t.Errorf("after %v the pace is %d, want %d", took, m.pace, want)
		}
	}
}

func TestCallsMatchTheHeader(t *testing.T) {
	file := os.Getenv("KEXPR_CUDA_H")
	if file == "" {
		t.Skip("KEXPR_CUDA_H does not name NVIDIA's cuda.h")
	}
	text, err := os.ReadFile(file)
	check(t, err)
	find := func(pattern string, args ...any) string {
		if match := regexp.MustCompile(fmt.Sprintf(pattern, args...)).FindSubmatch(text); match != nil {
			return string(match[1])
		}
		return ""
	}
	types := map[string]string{
		"int": "int32", "unsignedint": "uint32", "unsignedchar": "uint8", "char": "uint8", "size_t": "uintptr",
		"CUresult": "cuda.status", "CUdevice": "int32", "CUdevice_attribute": "int32", "CUjit_option": "int32", "CUdeviceptr": "cuda.pointer",
		"CUcontext": "uintptr", "CUmodule": "uintptr", "CUfunction": "uintptr", "CUstream": "uintptr",
	}
	for field := range reflect.TypeFor[driver]().Fields() {
		symbol := field.Tag.Get("symbol")
		name := strings.TrimSuffix(symbol, "_v2")
		if current := cmp.Or(find(`#define %s\s+(?:\w+\()?(%[1]s_v\d)`, name), name); symbol != current {
			t.Errorf("the header calls %s, not %s", current, symbol)
		}
		params := strings.Split(find(`CUresult CUDAAPI %s\(([^)]*)\);`, name), ",")
		if params[0] == "void" {
			params = nil
		}
		if len(params) != field.Type.NumIn() {
			t.Fatalf("%s takes %q", name, params)
		}
		for i, param := range params {
			words := slices.DeleteFunc(strings.Fields(strings.ReplaceAll(param, "*", " ")), func(w string) bool { return w == "const" })
			base, stars := strings.Join(words[:len(words)-1], ""), strings.Repeat("*", strings.Count(param, "*"))
			want := []string{stars + types[base]}
			if base == "void" {
				want = []string{stars[1:] + "unsafe.Pointer", stars[1:] + "uintptr"}
			}
			if stars == "*" && strings.Contains(param, "const") {
				want = append(want, "string")
			}
			if got := field.Type.In(i).String(); !slices.Contains(want, got) {
				t.Errorf("%s takes %s, not %s", name, param, got)
			}
		}
	}
	for name, value := range map[string]status{
		"CUDA_SUCCESS": success, "CUDA_ERROR_OUT_OF_MEMORY": outOfMemory, "CUDA_ERROR_STUB_LIBRARY": stubLibrary, "CUDA_ERROR_NO_DEVICE": noDevice,
		"CUDA_ERROR_JIT_COMPILER_NOT_FOUND": noCompiler, "CUDA_ERROR_UNSUPPORTED_PTX_VERSION": unsupportedPTX, "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH": driverMismatch,
		"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR": capabilityMajor, "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR": capabilityMinor,
		"CU_DEVICE_ATTRIBUTE_WARP_SIZE": warpSize, "CU_JIT_ERROR_LOG_BUFFER": errorLog, "CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES": errorLogSize,
	} {
		if want := find(`\b%s\s*= (\d+)`, name); want != fmt.Sprint(value) {
			t.Errorf("%s is %q, not %d", name, want, value)
		}
	}
}

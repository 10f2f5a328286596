//go:build amd64 || arm64

package cuda

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/ebitengine/purego"
)

// systemDriver stays loaded, since the driver's threads outlive any context.
var systemDriver = sync.OnceValues(func() (*driver, error) { return loadDriver("libcuda.so.1") })

func loadDriver(file string) (*driver, error) {
	library, err := purego.Dlopen(file, purego.RTLD_NOW)
	if err != nil {
		return nil, fmt.Errorf("there is no NVIDIA driver: %w", err)
	}
	d := new(driver)
	for field, call := range reflect.ValueOf(d).Elem().Fields() {
		symbol := field.Tag.Get("symbol")
		code, err := purego.Dlsym(library, symbol)
		if err != nil {
			return nil, fmt.Errorf("the NVIDIA driver is too old: it lacks %s", symbol)
		}
		purego.RegisterFunc(call.Addr().Interface(), code)
	}
	return d, nil
}

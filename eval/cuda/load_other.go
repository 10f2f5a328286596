//go:build !linux || !(amd64 || arm64)

package cuda

import "errors"

func systemDriver() (*driver, error) {
	return nil, errors.New("there is no NVIDIA driver that kexpr can load: it needs Linux on amd64 or arm64")
}

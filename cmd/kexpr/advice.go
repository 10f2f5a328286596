package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kexpr/kexpr/internal/fault"
)

// flags has the library's options that are not "--" and the name in lower case.
var flags = map[string]string{
	"Tolerance":   "--tol",
	"Param":       "-p",
	"Fourier":     "features --method fourier",
	"Sketch":      "features --method sketch",
	"Nystrom":     "--method nystrom",
	"DropMissing": "--drop-missing",
	"ClassWeight": "--class-weight",
	"Deviation":   "--std",
	"OneHot":      "--one-hot",
	"IndexBase":   "--index-base",
	"NoHeader":    "--no-header",
}

func flagFor(o fault.Option) string {
	return strings.TrimSpace(cmp.Or(flags[o.Name], "--"+strings.ToLower(o.Name)) + " " + o.Value)
}

// notef tells the user something on standard error. Where an error among the
// arguments advises an option of the library, it names the flag.
func (s *session) notef(format string, args ...any) {
	fmt.Fprintln(s.stderr, "kexpr:", fault.Word(fault.Errorf(format, args...), flagFor))
}

package main

import (
	"cmp"
	"errors"
	"io/fs"
	"strings"
	"syscall"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/features/featuremap"
)

// A bug is a panic that was caught.
type bug string

func (b bug) Error() string { return "a bug in kexpr: " + string(b) }

// A failure has what Python needs to raise the right exception.
type failure struct {
	Message string `json:"message"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Errno   int    `json:"errno"`
	Bug     bool   `json:"bug"`
}

func failureOf(err error) failure {
	f := failure{Message: inPython(featuremap.Advised(err))}
	if at, ok := errors.AsType[*ast.Error](err); ok {
		f.Line, f.Column = at.Pos.Line, at.Pos.Column
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		f.Errno = int(errno)
	} else if errors.Is(err, fs.ErrNotExist) {
		f.Errno = int(syscall.ENOENT)
	}
	_, f.Bug = errors.AsType[bug](err)
	return f
}

// keywords has the library's options that Python does not spell in lower case.
var keywords = map[string]string{
	"Param": "a keyword or params", "C": "C", "Gap": "tol", "Tolerance": "tol", "Lambda": "alpha", "Cache": "cache_size", "ClassWeight": "class_weight",
	"Components": "n_components", "Intercept": "fit_intercept", "Deviation": "return_std", "Standardize": "a StandardScaler",
	"Fourier": `FeatureMap(method="fourier")`, "Nystrom": `FeatureMap(method="nystrom")`, "Sketch": `FeatureMap(method="sketch")`,
}

// inPython words a message with Python's names for the options that it advises.
func inPython(err error) string {
	return fault.Word(err, func(o fault.Option) string {
		keyword := cmp.Or(keywords[o.Name], strings.ToLower(o.Name))
		switch {
		case o.Value == "":
			return keyword
		case o.Name == fault.Param.Name:
			return keyword + ", as in " + o.Value
		}
		return keyword + "=" + o.Value
	})
}

package fault

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// An Option is something that a caller can set, with a value if a message
// suggests one. Its name is the library's, as in Option{Name: "Dim"}; a front
// end has other words for it, such as a flag.
type Option struct{ Name, Value string }

// The options that more than one stage advises.
var (
	Param   = Option{Name: "Param"}
	Dim     = Option{Name: "Dim"}
	Degree  = Option{Name: "Degree"}
	Fourier = Option{Name: "Fourier"}
	Nystrom = Option{Name: "Nystrom"}
)

// Is returns the option with a value.
func (o Option) Is(value string) Option { return Option{o.Name, value} }

func (o Option) String() string {
	if o.Value != "" {
		return "the option " + o.Name + "(" + o.Value + ")"
	}
	return "the option " + o.Name
}

// advice is an error that keeps its format and arguments, to be worded again.
type advice struct {
	error
	format string
	args   []any
}

func (a *advice) Unwrap() error { return a.error }

// Errorf is [fmt.Errorf] for an error or a note with an [Option] among its
// arguments. The result may be wrapped in the usual ways.
func Errorf(format string, args ...any) error {
	return &advice{fmt.Errorf(format, args...), format, args}
}

// Quoting is for an error, such as an ast.Error, that has the text of inner but cannot wrap it.
func Quoting(outer, inner error) error { return &advice{outer, "%v", []any{inner}} }

// Word returns the message of err with each option as word gives it.
func Word(err error, word func(Option) string) string {
	a, ok := errors.AsType[*advice](err)
	if !ok {
		return err.Error()
	}
	args := slices.Clone(a.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Option:
			args[i] = word(arg)
		case error:
			args[i] = errors.New(Word(arg, word))
		}
	}
	return strings.Replace(err.Error(), fmt.Errorf(a.format, a.args...).Error(), fmt.Errorf(a.format, args...).Error(), 1)
}

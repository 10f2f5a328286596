package fault

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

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

package eval

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// A NotFiniteError names the first pair, row by row, at which a result is NaN or infinite.
type NotFiniteError struct {
	Row, Col int // the rows of x and of y, from 0; Col is -1 when only a product's sum overflows
	Value    float64

	subject string
	caveats []string
}

func (e *NotFiniteError) Error() string {
	if e.Col < 0 {
		return fmt.Sprintf("the product is not finite (%v) at row %d: its sum overflows", e.Value, e.Row)
	}
	cause := "it overflows or divides by 0"
	if math.IsNaN(e.Value) {
		cause = strings.Join(append([]string{"it is undefined there, or a part of it overflows or underflows"}, e.caveats...), "; ")
	}
	return fmt.Sprintf("%s is not finite (%v) at the pair (%d, %d): %s", e.subject, e.Value, e.Row, e.Col, cause)
}

// explain turns an error of the run time into this package's.
func (k *Kernel) explain(t *tape.Tape, err error) error {
	bad, ok := errors.AsType[*rt.NotFiniteError](err)
	if !ok {
		return err
	}
	subject := "the kernel"
	if out := t.Outputs[bad.Output]; out.Param >= 0 {
		subject = "the derivative by " + k.params[out.Param].Name
		if k.params[out.Param].Vector {
			subject += fmt.Sprintf("[%d]", out.Start.Const)
		}
	}
	return &NotFiniteError{bad.Row, bad.Col, bad.Value, subject, t.Caveats}
}

// An InputError names the first entry of an input that is not finite, or is a
// negative coordinate for a program that says "domain nonnegative".
type InputError struct {
	Name     string // of the argument: "x", "y", "v" or "w"
	Row, Col int    // from 0
	Value    float64
}

func newInputError(name string, row, col int, value float64) error {
	return &InputError{name, row, col, value}
}

func (e *InputError) Error() string {
	cause := "which is not finite"
	if rt.Finite(e.Value) {
		cause = `but the program says "domain nonnegative"`
	}
	return fmt.Sprintf("%s has %v in row %d, column %d, %s", e.Name, e.Value, e.Row, e.Col, cause)
}

// Unwrap gives a fault in x or y as the error that a bad point has in every package.
func (e *InputError) Unwrap() error {
	if e.Name != "x" && e.Name != "y" {
		return nil
	}
	return &fault.PointError{Row: e.Row, Reason: fmt.Sprintf("x[%d] is %v, which is outside the kernel's domain", e.Col, e.Value)}
}

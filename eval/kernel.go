// Package eval computes kernels on data: single values, Gram matrices, their
// products with vectors, and their derivatives by the parameters.
//
// [Compile] turns a parsed program into a [Kernel]. Its methods take gonum
// matrices with a row for each point. For float32, for serving one point after
// another and for a matrix too large to hold, see [Prepare]. For points that are
// mostly 0, see [Sparse].
//
// The work runs on AVX-512, AVX2 or NEON where the processor has them, and on all
// cores; the results do not depend on the number of threads. The environment
// variable KEXPR_CPU (avx512, avx2, neon or portable) caps the vector path.
//
// As in gonum, a destination that is empty is resized, and one that is not must
// have the right shape. It must not share memory with an input. Unlike gonum,
// this package returns an error for such faults. After an error the contents of
// a destination are unspecified.
package eval

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/eval/internal/operands"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// A Kernel is a compiled program with a value for each parameter. It takes
// points of any number of columns that the program allows. It is immutable and
// safe for concurrent use.
type Kernel struct {
	program *ast.Program      // with every parameter bound
	params  []ast.Param       // those of program
	values  [][]float64       // those of params
	check   *operands.Checker // with the number of threads

	plans *cache // shared with the copies that have other values
	bound cache  // what depends on the values too
}

// An Option sets something in [Compile] or [Kernel.With].
type Option func(*settings)

type settings struct {
	values  map[string][]float64
	threads int
}

// Param gives a parameter its value: one number, or the entries of a vector.
func Param(name string, value ...float64) Option {
	value = slices.Clone(value)
	return func(s *settings) { s.values[name] = value }
}

// Threads sets the most goroutines that one call uses. The default, 0, stands
// for runtime.GOMAXPROCS. Small inputs use none but the caller's.
func Threads(n int) Option { return func(s *settings) { s.threads = n } }

// Compile returns the kernel of a program. Every parameter needs a value, from
// [Param], from ast.Program.Bind or from its default. A fault that depends on
// the number of columns is reported by the first call that has points.
func Compile(p *ast.Program, options ...Option) (*Kernel, error) {
	if p == nil || p.Body() == nil {
		return nil, errors.New("there is no program to compile")
	}
	k, err := (&Kernel{program: p, params: p.Params(), check: new(operands.Checker), plans: new(cache)}).With(options...)
	if err != nil {
		return nil, err
	}
	if _, err := lower.Kernel(k.program, lower.Options{}); err != nil && !errors.Is(err, lower.ErrNeedsDim) {
		return nil, err
	}
	return k, nil
}

// With returns a copy of k with the options applied. The copy shares the
// compiled code, unless a new value changes the formula's shape, as a vector's
// length, a whole exponent or the end of a series does.
func (k *Kernel) With(options ...Option) (*Kernel, error) {
	if k.checker() == nil {
		return nil, operands.ErrNotCompiled
	}
	s := settings{values: map[string][]float64{}, threads: k.check.Threads}
	for _, param := range k.params {
		if param.Value == nil && param.Default != nil {
			s.values[param.Name] = param.Default
		}
	}
	for _, option := range options {
		if option != nil {
			option(&s)
		}
	}
	if s.threads < 0 {
		return nil, fmt.Errorf("the number of threads is %d, and must not be negative", s.threads)
	}
	program, err := k.program.Bind(s.values)
	if err != nil {
		return nil, err
	}
	check := &operands.Checker{Nonnegative: program.Nonnegative(), Threads: s.threads, Outside: newInputError}
	next := &Kernel{program: program, params: program.Params(), check: check, plans: k.plans}
	var unbound []string
	for _, param := range next.params {
		if next.values = append(next.values, param.Value); param.Value == nil {
			unbound = append(unbound, param.Name)
		}
	}
	if unbound != nil {
		return nil, unboundError(unbound)
	}
	return next, nil
}

// checker returns nil for a kernel that did not come from Compile.
func (k *Kernel) checker() *operands.Checker {
	if k == nil {
		return nil
	}
	return k.check
}

func unboundError(names []string) error {
	subject := "parameter " + names[0] + " has"
	if len(names) > 1 {
		subject = "parameters " + strings.Join(names, ", ") + " have"
	}
	return fault.Errorf("%s no value; bind one with %v, or declare a default: param %s = 1", subject, fault.Param.Is(names[0]+"=1"), names[0])
}

// String returns the program, and a comment with the value of each parameter.
func (k *Kernel) String() string {
	if k.checker() == nil {
		return "no kernel"
	}
	text, mark := k.program.String(), "  # "
	for _, param := range k.params {
		text, mark = fmt.Sprintf("%s%s%s = %v", text, mark, param.Name, term.Value(param.Value, param.Vector)), ", "
	}
	return text
}

// Params returns the parameters, each with its Value: the declared ones in the
// order of their declarations, then the others as the text first mentions them.
//
// The Sign of one that is not Declared only describes its present value: it may be
// given any other, and its Sign then follows. That of a declared one is enforced.
func (k *Kernel) Params() []ast.Param {
	if k.checker() == nil {
		return nil
	}
	return k.program.Params()
}

// Values returns the values of [Kernel.Params] in one new slice, with the
// entries of a vector in order. Derivatives come in the same order.
func (k *Kernel) Values() []float64 {
	if k == nil {
		return nil
	}
	return slices.Concat(k.values...)
}

// WithValues is [Kernel.With] for all parameters, given as [Kernel.Values] lists
// them. It suits the loop of an optimiser. To have it refuse a negative value, declare
// the parameter: param a positive.
func (k *Kernel) WithValues(values []float64) (*Kernel, error) {
	if k == nil {
		return nil, operands.ErrNotCompiled
	}
	if want := len(k.Values()); len(values) != want {
		return nil, fmt.Errorf("there are %d values, and the kernel's parameters take %d", len(values), want)
	}
	var options []Option
	for _, param := range k.params {
		options = append(options, Param(param.Name, values[:len(param.Value)]...))
		values = values[len(param.Value):]
	}
	return k.With(options...)
}

package featuremap

import (
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/features/factorize"
	"github.com/kexpr/kexpr/internal/features/powerseries"
	"github.com/kexpr/kexpr/internal/symbolic/term"
)

// Limits that keep a derivation within seconds, and a map within a gigabyte.
const (
	maxFeatures = 2_000_000
	maxDegree   = 10_000
	maxDim      = 100_000
)

var errOtherMethods = fault.Errorf("approximate it with %v (for a function of x - y) or %v (for any valid kernel)", fault.Fourier, fault.Nystrom)

var errFewerFeatures = fault.Errorf("sketch it with %v, or %w", fault.Option{Name: "Sketch"}, errOtherMethods)

// ErrEndless says that a kernel is not known to be a polynomial in its inner products.
var ErrEndless = errors.New("the kernel's series is not known to end")

// Advised lets fault.Word find the options in the refusal of a kernel with no power
// series. Callers are promised a bare *ast.Error there, which holds only text.
func Advised(err error) error {
	if at, ok := errors.AsType[*ast.Error](err); ok && strings.HasSuffix(at.Message, errOtherMethods.Error()) {
		return fault.Quoting(err, errOtherMethods)
	}
	return err
}

func (e *Expansion) noSeries(at *ast.Node, reason string) error {
	return term.Errorf(e.Program, at, "the kernel has no power series, since %s; %v", reason, errOtherMethods)
}

// explain words an error of package powerseries.
func (e *Expansion) explain(err error, part factorize.Part, degree int) error {
	if singular, ok := errors.AsType[*powerseries.SingularError](err); ok {
		return e.noSeries(singular.Node, "it is not analytic where the inner product is 0")
	}
	if !errors.Is(err, powerseries.ErrTooLong) {
		return err
	}
	count := mostMonomials(len(part.Coordinates), degree)
	if count.Cmp(big.NewInt(maxFeatures)) > 0 {
		return tooMany("up to "+countText(count), degree)
	}
	if part.Core.Uses(ast.UsesParam) {
		return fault.Errorf("the symbolic coefficients up to degree %d are over the limit on arithmetic; lower the degree, or bind the parameters with %v", degree, fault.Param)
	}
	return fmt.Errorf("working out up to %v features of degree %d is over the limit on arithmetic; lower the degree, or %w", count, degree, errOtherMethods)
}

func tooMany(count string, degree int) error {
	return fmt.Errorf("degree %d gives %s features, over the limit of %d; lower the degree, use fewer columns, %w",
		degree, count, maxFeatures, errFewerFeatures)
}

func countText(count *big.Int) string {
	if count.BitLen() > 100 {
		return new(big.Float).SetInt(count).Text('e', 3)
	}
	return count.String()
}

var errDiverges = fmt.Errorf("the points may lie outside the series' radius of convergence; scale them down, or %w", errOtherMethods)

func negative(coefficient string, degree int) error {
	return fault.Errorf("the series has a negative coefficient, %s, at degree %d, and a feature needs its square root; "+
		"kexpr check shows whether the kernel is valid at all, and if it is, %v approximates it", coefficient, degree, fault.Nystrom)
}

package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kexpr/kexpr/internal/fault"
)

// A Trend is a polynomial that is added to a regression. Its variables are
// (x[j] − Center[j]) / Scale[j], and its constant is the model's intercept.
type Trend struct {
	Degree       int     `json:"degree"`
	Center       Numbers `json:"center"`
	Scale        Numbers `json:"scale"`
	Coefficients Numbers `json:"coefficients"` // one for each of the Monomials
}

// A Monomial is an earlier one times a variable. They count from 1, and 0 is the constant.
type Monomial struct{ Parent, Column int }

// MaxMonomials is the most that a trend may have.
const MaxMonomials = 2000

// Monomials lists those of degree 1 and up, by degree and then with earlier
// columns first. It reports false if they are too many.
func Monomials(width, degree int) (list []Monomial, ok bool) {
	all := []Monomial{{}}
	for from := 0; degree > 0; degree-- {
		for to := len(all); from < to; from++ {
			for column := all[from].Column; column < width; column++ {
				if len(all) > MaxMonomials {
					return nil, false
				}
				all = append(all, Monomial{from, column})
			}
		}
	}
	return all[1:], true
}

// Terms sets dst to 1 and then the value of each monomial at x.
func (t *Trend) Terms(dst, x []float64, monomials []Monomial) {
	dst[0] = 1
	for i, m := range monomials {
		dst[i+1] = dst[m.Parent] * ((x[m.Column] - t.Center[m.Column]) / t.Scale[m.Column])
	}
}

// A Process is what a Gaussian process needs for the deviation of a prediction.
// docs/models.md has the formulas.
type Process struct {
	Noise      float64 `json:"noise"`                 // the variance of an observation's error
	Jitter     float64 `json:"jitter,omitempty"`      // added to the diagonal of the points' Gram matrix
	RowWeights Numbers `json:"row_weights,omitempty"` // each divides its point's noise
	Precision  Numbers `json:"precision,omitempty"`   // where the points are centres: an upper triangle, row by row
}

// A Probability turns a classifier's decisions into probabilities.
type Probability struct {
	// Platt's sigmoid of each pair, in the order of the intercepts, gives the probability of its class A.
	Slopes  Numbers `json:"slopes,omitempty"`
	Offsets Numbers `json:"offsets,omitempty"`

	Marks Numbers `json:"marks,omitempty"` // in their place, for LIBSVM's one-class models
}

// CheckProbability fails unless the model gives probabilities.
func (m *Model) CheckProbability() error {
	if m.Probability == nil {
		return fault.Errorf("the model has no probabilities; they need an SVM that was fitted with %v, or by svm-train -b 1", fault.Probability)
	}
	return nil
}

// CheckDeviation fails unless the model gives a deviation.
func (m *Model) CheckDeviation() error {
	if m.Process == nil {
		return fault.Errorf("%v needs a Gaussian process that kexpr fitted, and the model is none", fault.Deviation)
	}
	return nil
}

// leastVersion returns the oldest version of the format that can hold the model.
func (m *Model) leastVersion() int {
	if m.Points.Sparse != nil || m.Trend != nil || m.Process != nil || m.Probability != nil || m.Columns.Extended() {
		return 2
	}
	return 1
}

// checkExtras is check for the keys of version 2.
func (m *Model) checkExtras() error {
	value := m.Kind == Regression && len(m.Intercepts) == 1
	switch {
	case m.Version < m.leastVersion():
		return errors.New(`"coded" and "classes" in "columns", "trend", "process" and "probability" need "version" 2`)
	case (m.Trend != nil || m.Process != nil) && !value || m.Trend != nil && m.Process != nil:
		return errors.New(`only a regression with one output has a "trend" or a "process", and none has both`)
	case m.Probability != nil && m.Kind != Classifier:
		return errors.New(`only a classifier has a "probability"`)
	case m.Trend != nil:
		return m.Trend.check(m.Columns.Width)
	case m.Process != nil:
		return m.Process.check(m.Points.Rows)
	case m.Probability != nil && m.Probability.Marks == nil:
		if pairs := len(m.Intercepts); len(m.Probability.Slopes) != pairs || len(m.Probability.Offsets) != pairs {
			return fmt.Errorf(`"probability" needs "slopes" and "offsets" for each of %d pairs`, pairs)
		}
	}
	return nil
}

func (t *Trend) check(width int) error {
	if len(t.Center) != width || len(t.Scale) != width || slices.Min(t.Scale) <= 0 {
		return fmt.Errorf(`"trend" needs a "center" and a positive "scale" for each of %d columns`, width)
	}
	if monomials, ok := Monomials(width, t.Degree); !ok || t.Degree < 1 || len(monomials) != len(t.Coefficients) {
		return fmt.Errorf(`"trend" has %d "coefficients", which do not fit its "degree" of %d`, len(t.Coefficients), t.Degree)
	}
	return nil
}

func (p *Process) check(points int) error {
	switch {
	case p.Noise < 0 || p.Jitter < 0:
		return errors.New(`"process" has a negative "noise" or "jitter"`)
	case p.RowWeights != nil && (len(p.RowWeights) != points || slices.Min(p.RowWeights) <= 0):
		return fmt.Errorf(`"row_weights" needs a positive number for each of %d points`, points)
	case p.Precision != nil && len(p.Precision) != points*(points+1)/2:
		return fmt.Errorf(`"precision" has %d numbers, which are no triangle for %d points`, len(p.Precision), points)
	}
	return nil
}

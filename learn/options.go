package learn

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/solve/estimator"
)

// An Option sets something in a fit. One that the [Kind] does not take is an error.
type Option func(*settings)

type settings = estimator.Settings

const defaultFolds = 5

func newSettings(options []Option) settings {
	s := settings{
		C: 1, Epsilon: 0.1, Nu: 0.5, Gap: 1e-3, CacheBytes: 512 << 20,
		Lambda: 1, Trend: estimator.NoTrend, Restarts: 5, Components: 2,
		Params: map[string][]float64{}, Progress: func(string, float64) {},
	}
	for _, option := range options {
		if option != nil {
			option(&s)
		}
	}
	if s.Grid != nil && !slices.Contains(s.Given, fault.Folds) {
		s.Folds = defaultFolds
	}
	return s
}

// own is an option that only some kinds take.
func own(name fault.Option, set func(*settings)) Option {
	return func(s *settings) {
		s.Given = append(s.Given, name)
		set(s)
	}
}

// Param binds a parameter of the kernel: one number, or the entries of a vector.
func Param(name string, value ...float64) Option {
	value = slices.Clone(value)
	return func(s *settings) { s.Params[name] = value }
}

// Standardize brings each column to mean 0 and deviation 1 first. The model does the same to new points.
func Standardize() Option { return func(s *settings) { s.Standardize = true } }

// Seed chooses the folds, the centres, the restarts and a random map. The default is 0.
func Seed(seed uint64) Option { return func(s *settings) { s.Seed = seed } }

// Threads sets the most goroutines that a fit and its model use. The default, 0, stands for runtime.GOMAXPROCS.
func Threads(n int) Option { return func(s *settings) { s.Threads = n } }

// Progress has a fit call report now and then, with what it is doing and an estimate
// from 0 to 1 of how much of that is done. The calls come one at a time, from any goroutine.
func Progress(report func(stage string, done float64)) Option {
	var turn sync.Mutex
	return func(s *settings) {
		if report == nil {
			return
		}
		s.Progress = func(stage string, done float64) {
			turn.Lock()
			defer turn.Unlock()
			if !(done > 0) {
				done = 0
			}
			report(stage, min(done, 1))
		}
	}
}

// Folds adds the score of n-fold cross-validation to the report.
func Folds(n int) Option { return own(fault.Folds, func(s *settings) { s.Folds = n }) }

// Tune tries each value by cross-validation, in 5 folds by default, and fits the model with
// the best. Several make a grid. The name is that of a parameter that is not bound, or
// else "c", "epsilon", "nu", "lambda" or "noise". Of equal scores the first wins.
func Tune(name string, values ...float64) Option {
	axis := estimator.GridAxis{Name: name, Values: slices.Clone(values)}
	return own(fault.Tune, func(s *settings) { s.Grid = append(s.Grid, axis) })
}

// C is the cost of a unit of error beyond the margin or the tube. The default is 1.
func C(c float64) Option { return own(fault.C, func(s *settings) { s.C = c }) }

// Epsilon is the half-width of the tube within which an error costs nothing. The default is 0.1.
func Epsilon(epsilon float64) Option {
	return own(fault.Epsilon, func(s *settings) { s.Epsilon = epsilon })
}

// Nu is about the share of the rows that become outliers. The default is 0.5.
func Nu(nu float64) Option { return own(fault.Nu, func(s *settings) { s.Nu = nu }) }

// Gap is the optimality gap at which the solver stops, as LIBSVM's -e is. The default is 0.001.
func Gap(gap float64) Option { return own(fault.Gap, func(s *settings) { s.Gap = gap }) }

// Cache is the most memory for rows of the Gram matrix. The default is 512.
func Cache(megabytes int) Option {
	return own(fault.Cache, func(s *settings) { s.CacheBytes = min(max(megabytes, math.MinInt>>20), math.MaxInt>>20) << 20 })
}

// ClassWeight multiplies the weight of each row of a class.
func ClassWeight(label string, weight float64) Option {
	return own(fault.ClassWeight, func(s *settings) {
		if s.ClassWeights == nil {
			s.ClassWeights = map[string]float64{}
		}
		s.ClassWeights[model.Class(label)] = weight
	})
}

// Balanced weighs each class in inverse proportion to its number of rows, as scikit-learn does.
func Balanced() Option { return own(fault.ClassWeight, func(s *settings) { s.Balanced = true }) }

// Probability prepares a classifier for [Model.Probabilities], by Platt's scaling. That takes five more fits.
func Probability() Option { return own(fault.Probability, func(s *settings) { s.Probability = true }) }

// Lambda is the penalty: the weights α solve (K + λI)α = y. The default is 1.
func Lambda(lambda float64) Option { return own(fault.Lambda, func(s *settings) { s.Lambda = lambda }) }

// Intercept adds a constant that is not penalised, as a [Trend] of any degree does.
func Intercept() Option {
	return own(fault.Intercept, func(s *settings) {
		if !slices.Contains(s.Given, fault.Trend) {
			s.Trend = 0
		}
	})
}

// Trend adds a polynomial that is not penalised, as SciPy's RBFInterpolator does.
// A kernel that is only conditionally positive definite, such as a thin-plate spline, needs one.
func Trend(degree int) Option { return own(fault.Trend, func(s *settings) { s.Trend = degree }) }

// Centers builds the model on so many seeded rows, and still fits it to all. Memory then
// grows with the data and the square of count. With every row a centre it is the exact model.
func Centers(count int) Option { return own(fault.Centers, func(s *settings) { s.Centers = count }) }

// Noise fixes the variance of an observation's error, which is otherwise learned.
func Noise(variance float64) Option {
	return own(fault.Noise, func(s *settings) { s.Noise, s.HasNoise = variance, true })
}

// Restarts is how many seeded starts a process tries beside its own. The default is 5.
func Restarts(n int) Option { return own(fault.Restarts, func(s *settings) { s.Restarts = n }) }

// Components is how many principal components to keep. The default is 2.
func Components(n int) Option { return own(fault.Components, func(s *settings) { s.Components = n }) }

var mapOption = fault.Option{Name: "Map"}

// Map chooses the feature map, with the options of expand.New. The fit supplies the data.
func Map(options ...expand.Option) Option {
	options = slices.Clone(options)
	return own(mapOption, func(s *settings) {
		s.Map = func(ctx context.Context, p *ast.Program, x *mat.Dense) (*expand.Map, error) {
			supplied := []expand.Option{expand.Data(x), expand.Threads(s.Threads)}
			if s.Seed != 0 {
				supplied = append(supplied, expand.Seed(s.Seed))
			}
			return expand.NewContext(ctx, p, x.RawMatrix().Cols, append(supplied, options...)...)
		}
	})
}

// A knob is an option that is one number, and can be tuned.
type knob struct {
	name   fault.Option
	option func(float64) Option
	value  func(*settings) float64
}

var knobs = []knob{
	{fault.C, C, func(s *settings) float64 { return s.C }},
	{fault.Epsilon, Epsilon, func(s *settings) float64 { return s.Epsilon }},
	{fault.Nu, Nu, func(s *settings) float64 { return s.Nu }},
	{fault.Lambda, Lambda, func(s *settings) float64 { return s.Lambda }},
	{fault.Noise, Noise, func(s *settings) float64 { return s.Noise }},
}

func (k knob) key() string { return strings.ToLower(k.name.Name) }

// knobs returns those that the kind of model takes.
func (m method) knobs() []knob {
	return slices.DeleteFunc(slices.Clone(knobs), func(k knob) bool { return !slices.Contains(m.options, k.name) })
}

func (j *job) checkSettings() error {
	for _, name := range j.Given {
		if scores := name == fault.Folds || name == fault.Tune; !slices.Contains(j.options, name) && !(scores && j.labels != unlabelled) {
			return fault.Errorf("%v is not for a model of the kind %s", name, j.kind)
		}
	}
	if j.kind == Features && j.Map == nil {
		return fault.Errorf("a model of the kind %s needs %v", j.kind, mapOption)
	}
	const positive, notNegative = "positive and finite", "finite and not negative"
	type limit struct {
		name  fault.Option
		value float64
		ok    bool
		want  string
	}
	limits := []limit{
		{fault.C, j.C, j.C > 0, positive},
		{fault.Epsilon, j.Epsilon, j.Epsilon >= 0, notNegative},
		{fault.Nu, j.Nu, j.Nu > 0 && j.Nu <= 1, "above 0 and at most 1"},
		{fault.Gap, j.Gap, j.Gap > 0 && j.Gap <= 1, "above 0 and at most 1"},
		{fault.Cache, float64(j.CacheBytes >> 20), j.CacheBytes > 0, "at least 1"},
		{fault.Lambda, j.Lambda, j.Lambda >= 0, notNegative},
		{fault.Noise, j.Noise, j.Noise >= 0, notNegative},
		{fault.Trend, float64(j.Trend), j.Trend >= 0, "at least 0"},
		{fault.Centers, float64(j.Centers), j.Centers >= 1, "at least 1"},
		{fault.Restarts, float64(j.Restarts), j.Restarts >= 0, "at least 0"},
		{fault.Components, float64(j.Components), j.Components >= 1, "at least 1"},
		{fault.Folds, float64(j.Folds), j.Folds >= 2, "at least 2"},
	}
	for _, label := range sortedKeys(j.ClassWeights) {
		limits = append(limits, limit{fault.ClassWeight, j.ClassWeights[label], j.ClassWeights[label] >= 0, notNegative})
	}
	for _, l := range limits {
		if slices.Contains(j.Given, l.name) && (!l.ok || math.IsInf(l.value, 0)) {
			return fault.Errorf("%v must be %s, not %v", l.name, l.want, l.value)
		}
	}
	return checkThreads(j.Threads)
}

func checkThreads(n int) error {
	if n < 0 {
		return fault.Errorf("%v must be at least 0, not %d", fault.Threads, n)
	}
	return nil
}

func sortedKeys(m map[string]float64) []string { return slices.Sorted(maps.Keys(m)) }

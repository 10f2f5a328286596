package main

import (
	"fmt"
	"strings"

	"github.com/kexpr/kexpr/internal/features/featuremap"
	"github.com/kexpr/kexpr/learn"
)

type fitCommand struct {
	SVM      fitSVM      `cmd:"" name:"svm" help:"Fit a support vector classifier."`
	SVR      fitSVR      `cmd:"" name:"svr" help:"Fit support vector regression."`
	OneClass fitOneClass `cmd:"" name:"oneclass" help:"Fit the region of the data, to find outliers."`
	Ridge    fitRidge    `cmd:"" help:"Fit kernel ridge regression."`
	GP       fitGP       `cmd:"" name:"gp" help:"Fit a Gaussian process, and learn its kernel's parameters."`
	PCA      fitPCA      `cmd:"" name:"pca" help:"Fit kernel principal components."`
	Features fitFeatures `cmd:"" help:"Keep a feature map, to apply it to new data."`
}

func (*fitCommand) Help() string {
	return "Example:\n\n  kexpr fit svm 'rbf(x, y)' train.csv --label kind --standardize --folds 5 -o model.json"
}

// scoredFlags are for the models that predict labels.
type scoredFlags struct {
	fitFlags
	Weight string   `placeholder:"COLUMN" help:"The column that says how much each row counts. It is never a coordinate."`
	Folds  *int     `placeholder:"N" help:"Also report the score of N-fold cross-validation."`
	Tune   []string `sep:"none" placeholder:"NAME=V1,V2" help:"Try these values of a parameter, or of c, epsilon, nu, lambda or noise, in --folds (5), and fit the best. Repeat it for a grid."`
	Seed   uint64   `placeholder:"S" help:"Choose the folds, centres and restarts. By default, 0."`
}

func (f *scoredFlags) run(s *session, job fitting) error {
	job.options = append(job.options, learn.Seed(f.Seed), given(f.Folds, learn.Folds))
	for _, axis := range f.Tune {
		name, text, ok := strings.Cut(axis, "=")
		if !ok {
			return fmt.Errorf("--tune %s: expected a name and its values, as in c=1,10,100", axis)
		}
		values, err := parseNumbers(text)
		if err != nil {
			return fmt.Errorf("--tune %s: %w", axis, err)
		}
		job.options, job.searches = append(job.options, learn.Tune(strings.TrimSpace(name), values...)), true
	}
	job.weight, job.labelled = f.Weight, job.kind != learn.OneClass || f.Folds != nil || f.Tune != nil
	return f.fitFlags.run(s, job)
}

// given returns the option for a flag that may be absent, or nil.
func given[T int | float64](flag *T, option func(T) learn.Option) learn.Option {
	if flag == nil {
		return nil
	}
	return option(*flag)
}

// solverFlags are for the support vector machines.
type solverFlags struct {
	Gap   float64 `default:"0.001" help:"Stop when the optimality gap is below this, as LIBSVM's -e does."`
	Cache int     `default:"512" placeholder:"MB" help:"The most memory for rows of the Gram matrix (512)."`
}

func (f solverFlags) and(options ...learn.Option) []learn.Option {
	return append(options, learn.Gap(f.Gap), learn.Cache(f.Cache))
}

type fitSVM struct {
	scoredFlags
	C           float64  `name:"c" default:"1" help:"The cost of a point inside the margin. Larger values follow the data more closely."`
	ClassWeight []string `placeholder:"LABEL=W" help:"Multiply the cost for these classes, as in 1=7,0=0.5. Or balanced: in inverse proportion to their sizes."`
	Probability bool     `help:"Also fit probabilities, for predict --probability. That takes five more fits."`
	solverFlags
}

func (*fitSVM) Help() string {
	return "Example:\n\n  kexpr fit svm 'rbf(x, y, g)' train.csv --label kind --tune c=1,10,100 --tune g=0.1,1 -o model.json"
}

func (c *fitSVM) Run(s *session) error {
	options := c.and(learn.C(c.C))
	if c.Probability {
		options = append(options, learn.Probability())
	}
	for _, item := range c.ClassWeight {
		if item == "balanced" {
			options = append(options, learn.Balanced())
			continue
		}
		at := strings.LastIndex(item, "=") // a label may have one too
		weight, err := parseNumbers(item[at+1:])
		if at < 0 || err != nil || len(weight) != 1 {
			return fmt.Errorf("--class-weight %s: expected balanced, or LABEL=WEIGHT as in 1=7,0=0.5", item)
		}
		options = append(options, learn.ClassWeight(strings.TrimSpace(item[:at]), weight[0]))
	}
	return c.run(s, fitting{kind: learn.SVM, options: options})
}

type fitSVR struct {
	scoredFlags
	C       float64 `name:"c" default:"1" help:"The cost of a unit of error beyond the tube. Larger values follow the data more closely."`
	Epsilon float64 `default:"0.1" help:"The half-width of the tube, within which an error costs nothing."`
	solverFlags
}

func (*fitSVR) Help() string {
	return "Example:\n\n  kexpr fit svr 'rbf(x, y)' train.csv --label price --c 10 --epsilon 0.05 -o model.json"
}

func (c *fitSVR) Run(s *session) error {
	return c.run(s, fitting{kind: learn.SVR, options: c.and(learn.C(c.C), learn.Epsilon(c.Epsilon))})
}

type fitOneClass struct {
	scoredFlags
	Nu float64 `default:"0.5" help:"About the share of the rows that become outliers."`
	solverFlags
}

func (*fitOneClass) Help() string {
	return "The model labels outliers -1 and the rest 1. Only --folds and --tune need such labels. Example:\n\n" +
		"  kexpr fit oneclass 'rbf(x, y)' normal.csv --standardize --nu 0.05 -o model.json"
}

func (c *fitOneClass) Run(s *session) error {
	return c.run(s, fitting{kind: learn.OneClass, options: c.and(learn.Nu(c.Nu))})
}

type centersFlag struct {
	Centers *int `placeholder:"M" help:"Build the model on M seeded rows, and fit it to all. Memory grows with the square of M, not of the rows."`
}

type fitRidge struct {
	scoredFlags
	Lambda    float64 `default:"1" help:"The penalty: the weights solve (K + lambda*I)*alpha = y."`
	Intercept bool    `help:"Add a constant b, which is not penalised."`
	Trend     *int    `placeholder:"D" help:"Add a polynomial of degree D, which is not penalised. Splines and variograms need one."`
	centersFlag
}

func (*fitRidge) Help() string {
	return "Examples:\n\n  kexpr fit ridge 'matern52(x, y)' train.csv --label price --lambda 0.1 -o model.json\n" +
		"  kexpr fit ridge 'thinplate(x, y)' survey.csv --label height --trend 1 --lambda 0 -o model.json"
}

func (c *fitRidge) Run(s *session) error {
	options := []learn.Option{learn.Lambda(c.Lambda), given(c.Trend, learn.Trend), given(c.Centers, learn.Centers)}
	if c.Intercept {
		options = append(options, learn.Intercept())
	}
	return c.run(s, fitting{kind: learn.Ridge, options: options, hasTrend: c.Intercept || c.Trend != nil})
}

type fitGP struct {
	scoredFlags
	Noise    *float64 `placeholder:"V" help:"The variance of an observation's error. By default it is learned."`
	Restarts *int     `placeholder:"N" help:"How many seeded starts to try beside the first (5)."`
	centersFlag
}

func (*fitGP) Help() string {
	return "It learns every parameter that -p does not bind, starting from its default or else from the data's scale. Example:\n\n" +
		"  kexpr fit gp 'param l vector; a*matern52(x, y, l)' train.csv --label price -o model.json"
}

func (c *fitGP) Run(s *session) error {
	options := []learn.Option{given(c.Noise, learn.Noise), given(c.Restarts, learn.Restarts), given(c.Centers, learn.Centers)}
	return c.run(s, fitting{kind: learn.GP, options: options, searches: true})
}

type fitPCA struct {
	fitFlags
	Components int `default:"2" help:"How many components to keep."`
}

func (*fitPCA) Help() string {
	return "Example:\n\n  kexpr fit pca 'rbf(x, y)' points.csv --standardize --components 3 -o model.json"
}

func (c *fitPCA) Run(s *session) error {
	return c.run(s, fitting{kind: learn.PCA, options: []learn.Option{learn.Components(c.Components)}})
}

type fitFeatures struct {
	fitFlags
	mapFlags
}

func (*fitFeatures) Help() string {
	return "Example:\n\n  kexpr fit features 'rbf(x, y)' points.csv --method nystrom --count 100 -o map.json"
}

func (c *fitFeatures) Run(s *session) error {
	options, err := c.mapFlags.options()
	if err != nil {
		return err
	}
	return featuremap.Advised(c.run(s, fitting{kind: learn.Features, options: []learn.Option{learn.Map(options...)}}))
}

package learn

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"

	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/solve/estimator"
)

// A Report says what a fit found. What does not apply to its kind is zero. Its JSON leaves out the warnings.
type Report struct {
	Kind     Kind                 `json:"kind"`
	Rows     int                  `json:"rows"`
	Kernel   string               `json:"kernel"`   // a program that has the values of Params as its defaults
	Params   map[string][]float64 `json:"params"`   // given, tuned or learned
	Settings map[string]float64   `json:"settings"` // those of "c", "epsilon", "nu", "lambda" and "noise" that apply

	Points        int       `json:"points,omitempty"`         // that the model keeps: support vectors, centres or all rows
	Margins       []float64 `json:"margins,omitempty"`        // an SVM's 1/|w| for each pair of classes, or 0 if it has none
	Shares        []float64 `json:"shares,omitempty"`         // of the variance, for each principal component
	Condition     float64   `json:"condition,omitempty"`      // an estimate for the system that was solved exactly
	Jitter        float64   `json:"jitter,omitempty"`         // added to the diagonal of a Gram matrix so that it has a factor
	LogLikelihood float64   `json:"log_likelihood,omitempty"` // a process's marginal one

	Score  *Score  `json:"score,omitempty"`  // of cross-validation
	Trials []Trial `json:"trials,omitempty"` // of tuning

	Notes    []string `json:"notes"` // the above, in words
	Warnings []error  `json:"-"`     // reasons to doubt the model
}

// A Trial is one point of the grid that [Tune] searched.
type Trial struct {
	Values map[string]float64 `json:"values"`
	Score  *Score             `json:"score"` // nil if its fit failed, which a warning explains
}

func (r *Report) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Report) describe(j job, fit *estimator.Fit) {
	m := fit.Model
	r.Kind, r.Rows, r.Kernel, r.Points = j.kind, j.data.Len(), estimator.Pastable(fit.Program), m.Points.Rows
	r.Params, r.Settings = map[string][]float64{}, map[string]float64{}
	for _, param := range fit.Program.Params() {
		r.Params[param.Name] = param.Value
	}
	if m.Process != nil {
		j.Noise = m.Process.Noise
	}
	for _, k := range j.knobs() {
		r.Settings[k.key()] = k.value(&j.settings)
	}
	for _, margin := range fit.Margins {
		if !rt.Finite(margin) {
			margin = 0
		}
		r.Margins = append(r.Margins, margin)
	}
	r.Shares, r.Condition, r.Jitter, r.LogLikelihood = fit.Shares, min(fit.Condition, math.MaxFloat64), fit.Jitter, fit.LogLikelihood
	r.Notes, r.Warnings = append(r.Notes, fit.Notes...), append(r.Warnings, fit.Warnings...)
}

// A Score compares predictions with labels. A measure that has no meaning is NaN, and is left out of the JSON.
type Score struct {
	Rows     int     // that had a label
	Accuracy float64 // a classifier's, from 0 to 1
	RMSE, R2 float64 // a regression's root mean squared error, and its R²

	text string
}

func scoreOf(tally *estimator.Score, classifier bool) Score {
	s := Score{Rows: tally.Rows, Accuracy: math.NaN(), text: tally.String()}
	if s.RMSE, s.R2 = tally.Errors(); classifier {
		s.Accuracy = float64(tally.Right) / float64(tally.Rows)
	}
	return s
}

// String gives the score in words.
func (s Score) String() string { return s.text }

// MarshalJSON writes the keys "rows", and "accuracy" or "rmse" and "r2".
func (s Score) MarshalJSON() ([]byte, error) {
	measures := map[string]float64{"rows": float64(s.Rows), "accuracy": s.Accuracy, "rmse": s.RMSE, "r2": s.R2}
	maps.DeleteFunc(measures, func(_ string, value float64) bool { return !rt.Finite(value) })
	return json.Marshal(measures)
}

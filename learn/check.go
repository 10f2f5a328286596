package learn

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/solve/estimator"
)

// takes reports whether the kind of model has a use for an option.
func (m method) takes(option fault.Option) bool {
	switch option {
	case fault.Param, fault.Standardize, fault.Threads, seedOption, progressOption, onOption:
		return true
	case fault.Folds, fault.Tune:
		return m.labels != unlabelled
	}
	return slices.Contains(m.options, option)
}

func (j *job) checkSettings() error {
	for _, name := range j.given {
		if !j.takes(name) {
			return fault.Errorf("%v is not for a model of the kind %s", name, j.kind)
		}
	}
	if j.kind == Features && !j.has(mapOption) {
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
		{fault.Folds, float64(j.folds), j.folds >= 2, "at least 2"},
	}
	for _, label := range slices.Sorted(maps.Keys(j.ClassWeights)) {
		limits = append(limits, limit{fault.ClassWeight, j.ClassWeights[label], j.ClassWeights[label] >= 0, notNegative})
	}
	for _, l := range limits {
		if j.has(l.name) && (!l.ok || math.IsInf(l.value, 0)) {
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

// prepareLabels leaves the data with the labels that the kind of model takes.
func (j *job) prepareLabels() (err error) {
	d := &j.data
	switch labelled := d.Labels != nil || d.Values != nil; {
	case j.labels == unlabelled && d.Weights != nil:
		return fmt.Errorf("a model of the kind %s takes no weights", j.kind)
	case j.labels == unlabelled, j.labels == inliers && j.folds == 0:
		d.Labels, d.Values = nil, nil
		return nil
	case j.labels == inliers && !labelled:
		return errors.New("cross-validation needs labels: 1 for a row that belongs, and -1 for an outlier")
	case !labelled:
		return fmt.Errorf("a model of the kind %s needs labels", j.kind)
	case slices.Contains(d.Labels, ""):
		return fmt.Errorf("%s: the label is empty", d.Where(slices.Index(d.Labels, "")))
	case j.labels == numbers && d.Values == nil:
		*d, err = d.WithValues()
		return err
	case j.labels == numbers:
		return nil
	}
	*d = asClasses(*d)
	return j.checkClasses()
}

func (j *job) checkClasses() error {
	known, members := estimator.Classes(j.data.Labels)
	for class, label := range known {
		if j.labels == inliers && label != "1" && label != "-1" {
			return fmt.Errorf("%s: the label %.40q is neither 1, for a row that belongs, nor -1, for an outlier", j.data.Where(members[class][0]), label)
		}
	}
	for _, label := range slices.Sorted(maps.Keys(j.ClassWeights)) {
		if !slices.Contains(known, label) {
			return fault.Errorf("%v: there is no class %.40q; the classes are %s", fault.ClassWeight, label, fault.List(known, fault.Quote))
		}
	}
	return nil
}

package main

import (
	"bytes"
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/files/atomicfile"
	"github.com/kexpr/kexpr/internal/solve/estimator"
	"github.com/kexpr/kexpr/learn"
)

func (r *request) model() *learn.Model { return object[learn.Model](r.Object) }

// keep stores a model, and adds what Python shows of it to the reply.
func (r *request) keep(m *learn.Model, reply fields) fields {
	objects.Store(r.Keep, m)
	file := estimator.Of(m).File()
	reply["model"] = fields{
		"kind": file.Kind, "source": file.Kernel, "params": parametersOf(m.Kernel().Params()),
		"dim": m.Dim(), "widens": file.Columns.MayWiden, "names": file.Columns.Names, "outputs": m.Outputs(), "classes": m.Classes(),
		"intercepts": file.Intercepts, "has_probabilities": file.Probability != nil, "has_deviations": file.Process != nil,
	}
	return reply
}

func load(_ context.Context, r *request) (any, error) {
	return r.open(entries[byte](r.Arrays["text"]), fields{})
}

// open is keep for the text of a model's file.
func (r *request) open(text []byte, reply fields) (fields, error) {
	m, err := learn.Load(bytes.NewReader(text), learn.Threads(r.threads()))
	if err != nil {
		return nil, err
	}
	return r.keep(m, reply), nil
}

func encode(_ context.Context, r *request) (any, error) {
	var text bytes.Buffer
	err := r.model().Save(&text)
	return text.Bytes(), err
}

func save(ctx context.Context, r *request) (any, error) {
	return nil, atomicfile.Write(ctx, string(entries[byte](r.Arrays["path"])), r.model().Save)
}

// applied is an operation that applies a model to the points x, and fills out.
func applied(apply func(ctx context.Context, m *learn.Model, out array, x mat.Matrix) error) operation {
	return func(ctx context.Context, r *request) (any, error) {
		x, err := r.Arrays["x"].points()
		if err != nil {
			return nil, err
		}
		return nil, apply(ctx, r.model(), r.Arrays["out"], x)
	}
}

var (
	predict = applied(func(ctx context.Context, m *learn.Model, out array, x mat.Matrix) error {
		return m.Predict(ctx, out.dense(), x)
	})
	probabilities = applied(func(ctx context.Context, m *learn.Model, out array, x mat.Matrix) error {
		return m.Probabilities(ctx, out.dense(), x)
	})
	deviations = applied(func(ctx context.Context, m *learn.Model, out array, x mat.Matrix) error {
		return m.Deviations(ctx, out.vector(), x)
	})

	// classify gives each label's place among the model's classes.
	classify = applied(func(ctx context.Context, m *learn.Model, out array, x mat.Matrix) error {
		places := map[string]int{}
		for place, class := range m.Classes() {
			places[class] = place
		}
		labels, err := m.Classify(ctx, x)
		for i, label := range labels {
			entries[int](out)[i] = places[label]
		}
		return err
	})
)

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"unicode/utf8"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/files/datafile"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/files/scan"
	"github.com/kexpr/kexpr/internal/solve/estimator"
)

type predictCommand struct {
	Model    string `arg:"" help:"A model from kexpr fit, or from LIBSVM's svm-train."`
	Data     string `arg:"" help:"The new points, a row each."`
	Decision bool   `help:"Print a classifier's decision value, positive for the label that sorts last. More classes than two give a column for each pair."`
	outputFlags
	dataFlags
}

func (*predictCommand) Help() string {
	return "With labels, the score goes to standard error. Example:\n\n  kexpr predict model.json test.csv --label kind"
}

func (c *predictCommand) Run(s *session) error {
	if err := c.checkOutput(c.Model, c.Data); err != nil {
		return err
	}
	m, err := readModel(c.Model)
	if err != nil {
		return err
	}
	if c.Decision && m.Kind != model.Classifier {
		return fmt.Errorf("--decision needs a classifier, and %s is of the kind %s", c.Model, m.Kind)
	}
	d, err := c.readLike(s, c.Data, m.Columns)
	if err != nil {
		return err
	}
	p, err := estimator.NewPredictor(m, d.Width)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Model, err)
	}
	spec := datafile.Spec{Rows: d.X.RawMatrix().Rows + len(d.Dropped), Cols: p.Outputs, Labels: c.rowLabels(s, d, nil)}
	labels := m.Kind == model.Classifier && !c.Decision
	if labels {
		spec.Cols = 1
	}
	if spec.Labels != nil && len(d.Dropped) > 0 {
		return errors.New("LIBSVM's format cannot hold the rows with missing values; write CSV or .npy")
	}
	var score estimator.Score
	err = c.writeMatrix(s, spec, func(w *datafile.Writer) error {
		out := predictions{Writer: w, predictor: p, labels: labels, dropped: d.Dropped}
		return p.Each(s.ctx, estimator.DataOf(d), func(top int, values *mat.Dense) error {
			if d.Labels != nil {
				score.Add(p, values, d.Labels[top:])
			}
			return out.write(values)
		})
	})
	if err == nil && score.Rows > 0 {
		s.notef("%v", &score)
	}
	return err
}

// modelText returns a model file's text, in whichever encoding it was saved.
func modelText(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if bytes.HasPrefix(text, []byte("{\n ")) && utf8.Valid(text) {
		return text, err // as fit wrote it; decoding would take as long as parsing
	}
	return []byte(scan.DecodeText(text)), err
}

func readModel(path string) (*model.Model, error) {
	text, err := modelText(path)
	if err != nil {
		return nil, err
	}
	m, err := model.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// predictions writes a line for every row of the data file, dropped or not.
type predictions struct {
	*datafile.Writer
	predictor *estimator.Predictor
	labels    bool  // write the class and not the values
	dropped   []int // the dropped rows that are still to come
	line      int
}

func (w *predictions) write(values *mat.Dense) error {
	for rest, width := values.RawMatrix().Data, w.predictor.Outputs; ; {
		for ; len(w.dropped) > 0 && w.dropped[0] == w.line; w.dropped, w.line = w.dropped[1:], w.line+1 {
			if err := w.WriteMissing(); err != nil {
				return err
			}
		}
		rows := len(rest) / width
		if len(w.dropped) > 0 {
			rows = min(rows, w.dropped[0]-w.line)
		}
		if rows == 0 {
			return nil
		}
		if err := w.writeRun(rest[:rows*width]); err != nil {
			return err
		}
		rest, w.line = rest[rows*width:], w.line+rows
	}
}

func (w *predictions) writeRun(values []float64) error {
	if !w.labels {
		return datafile.Write(w.Writer, values)
	}
	for decisions := range slices.Chunk(values, w.predictor.Outputs) {
		if err := w.WriteText(w.predictor.Model.Classes[w.predictor.Vote(decisions)]); err != nil {
			return err
		}
	}
	return nil
}
